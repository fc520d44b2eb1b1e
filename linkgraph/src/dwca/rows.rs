//! The rows in some lines of a table's file.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};

use super::descriptor::{Dialect, Field, Table};
use super::line_ends::other_line_end;
use super::split::{Ending, Splitter, unquoted};
use crate::{Error, trim_id};

const NOT_UTF8: &str = "the text is not UTF-8: meta.xml must give its encoding";

/// Text that begins with a row.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    pub bytes: &'a [u8],
    pub first_line: u64,
    /// Whether the file ends with it.
    pub is_last: bool,
}

/// What is left of some lines after their last whole row.
#[derive(Clone, Copy)]
pub(super) struct Rest {
    pub start: usize,
    pub line: u64,
}

#[derive(Clone, Copy)]
pub(super) struct RowReader<'a> {
    table: &'a Table,
    location: &'a str,
    columns: &'a [usize],
    /// How many fields the table describes.
    width: usize,
    usual_cells: Option<usize>,
}

impl<'a> RowReader<'a> {
    pub fn new(table: &'a Table, location: &'a str, columns: &'a [usize], usual_cells: Option<usize>) -> Self {
        Self {
            table,
            location,
            columns,
            width: table.width(),
            usual_cells,
        }
    }

    /// Calls `visit` with each whole row that is not blank.
    pub fn read<S>(
        self,
        lines: Lines<'_>,
        state: &mut S,
        visit: impl Fn(&mut S, &Row<'_>) -> Result<(), Error>,
    ) -> Result<Rest, Error> {
        let dialect = &self.table.dialect;
        // Where few of the cells are read, it is quicker to check those alone.
        let is_mostly_read = self.width < 4 * self.columns.len();
        let text = if is_mostly_read {
            simdutf8::basic::from_utf8(lines.bytes).unwrap_or_default()
        } else {
            ""
        };
        let mut splitter = Splitter::new(dialect, self.columns, lines.bytes.len());
        let mut rest = Rest {
            start: 0,
            line: lines.first_line,
        };
        while rest.start < lines.bytes.len() {
            let ending = splitter.split(&lines.bytes[rest.start..]);
            if ending != Ending::Terminator && !lines.is_last {
                break;
            }
            if ending == Ending::EndOfTextInQuotes {
                return Err(fault(self.location, rest.line, "a quote opens here and never closes"));
            }
            let span = rest.start..rest.start + splitter.length;
            let row = Row {
                reader: &self,
                bytes: &lines.bytes[span.clone()],
                text: text.get(span.clone()).unwrap_or_default(),
                splitter: &splitter,
                line: rest.line + splitter.inner_lines,
            };
            if row.is_several_rows() {
                let cause = "a stray quote here runs on over the next rows: remove it, or set fieldsEnclosedBy=\"\"";
                return Err(fault(self.location, rest.line, cause));
            }
            if row.has_other_line_ends() {
                let cause = "the line ends change here, from one kind to another: save the file with one kind";
                return Err(fault(self.location, rest.line, cause));
            }
            if !is_blank(row.bytes, dialect) {
                row.check_width(ending)?;
                visit(state, &row)?;
            }
            rest = Rest {
                start: lines.bytes.len().min(span.end + 1),
                line: row.line + 1,
            };
        }
        Ok(rest)
    }
}

pub(super) struct Row<'a> {
    reader: &'a RowReader<'a>,
    bytes: &'a [u8],
    /// The same bytes, if all those of the block are known to be UTF-8. Only the cells that are read have to be.
    text: &'a str,
    splitter: &'a Splitter<'a>,
    /// Its last line.
    line: u64,
}

impl<'a> Row<'a> {
    /// The trimmed cell, or nothing if there is no such column. As for GBIF, a database's `NULL` or `\N` is nothing.
    #[inline(always)]
    pub fn cell(&self, index: Option<usize>) -> Result<Cow<'a, str>, Error> {
        let Some(span) = index
            .and_then(|index| self.splitter.cell(index))
            .filter(|span| !span.is_empty())
        else {
            return Ok("".into());
        };
        let is_quoted = Some(self.bytes[span.start]) == self.reader.table.dialect.quote;
        let written = match self.text.get(span.clone()) {
            Some(written) => written,
            None => str::from_utf8(&self.bytes[span]).map_err(|_| self.error(NOT_UTF8))?,
        };
        let cell = if is_quoted {
            self.unquoted(written)
        } else {
            trim_id(written).into()
        };
        Ok(if cell.eq_ignore_ascii_case("null") || cell == "\\N" {
            "".into()
        } else {
            cell
        })
    }

    /// A field's cell or, where that is empty, its default.
    #[inline(always)]
    pub fn value(&self, field: &'a Field) -> Result<Cow<'a, str>, Error> {
        let cell = self.cell(field.index)?;
        Ok(if cell.is_empty() {
            field.default.as_str().into()
        } else {
            cell
        })
    }

    /// Whether the row leaves out its last fields, which then read as empty.
    pub fn is_short(&self) -> bool {
        self.splitter.cells < self.reader.width
    }

    /// Whether the row has values past its header's last name, so that its cells may have slipped out of their columns.
    pub fn is_too_wide(&self) -> bool {
        let RowReader { table, width, .. } = *self.reader;
        if table.described || self.splitter.cells <= width {
            return false;
        }
        let mut last_cells = self
            .bytes
            .rsplit(|&byte| byte == table.dialect.delimiter)
            .take(self.splitter.cells - width);
        last_cells.any(|cell| !is_blank(cell, &table.dialect))
    }

    /// Where the row is, and how many fields it has.
    pub fn describe(&self) -> String {
        let RowReader { location, width, .. } = self.reader;
        format!(
            "{location}, line {}, with {} of {width} fields",
            self.line, self.splitter.cells
        )
    }

    fn unquoted(&self, written: &'a str) -> Cow<'a, str> {
        let quote = written.as_bytes()[0];
        let inside = &written[1..];
        match memchr(quote, inside.as_bytes()) {
            Some(end) if matches!(&inside[end + 1..], "" | "\r") => trim_id(&inside[..end]).into(),
            _ => {
                let content = unquoted(written.as_bytes(), &self.reader.table.dialect);
                String::from_utf8_lossy(&content).trim().to_owned().into()
            }
        }
    }

    #[inline]
    fn check_width(&self, ending: Ending) -> Result<(), Error> {
        let cells = self.splitter.cells;
        let width = self.reader.width;
        if cells < width && ending != Ending::Terminator {
            return Err(self.error(format!(
                "the file stops after {cells} of the row's {width} fields: it is truncated"
            )));
        }
        Ok(())
    }

    /// Whether the row spans lines that each have a whole row's delimiters.
    #[inline]
    fn is_several_rows(&self) -> bool {
        let dialect = &self.reader.table.dialect;
        let has_lines = match dialect.terminator {
            b'\n' => self.splitter.inner_lines > 0,
            _ => dialect.quote.is_some() && self.bytes.contains(&b'\n'),
        };
        let is_whole = |line| memchr_iter(dialect.delimiter, line).count() + 1 == self.splitter.cells;
        has_lines && self.splitter.cells >= 3 && self.bytes.split(|&byte| byte == b'\n').all(is_whole)
    }

    /// Whether it is several rows, with line ends of another kind than the file's first ones between them.
    #[inline]
    fn has_other_line_ends(&self) -> bool {
        let Some(usual) = self
            .reader
            .usual_cells
            .filter(|&usual| self.splitter.cells + 1 >= 2 * usual)
        else {
            return false;
        };
        let dialect = &self.reader.table.dialect;
        let Some(other) = other_line_end(dialect.terminator) else {
            return false;
        };
        let mut quotes = 0;
        let mut whole_rows = 0;
        for line in self.bytes.split(|&byte| byte == other) {
            quotes += dialect.quote.map_or(0, |quote| memchr_iter(quote, line).count());
            if quotes % 2 == 0 && memchr_iter(dialect.delimiter, line).count() + 1 >= usual {
                whole_rows += 1;
            }
        }
        whole_rows > 1
    }

    #[cold]
    pub fn error(&self, cause: impl ToString) -> Error {
        fault(self.reader.location, self.line, cause)
    }
}

/// Whether a row's cells hold nothing but white space.
#[inline]
fn is_blank(row: &[u8], dialect: &Dialect) -> bool {
    let may_be_nothing =
        |&byte: &u8| byte.is_ascii_whitespace() || byte == dialect.delimiter || Some(byte) == dialect.quote;
    row.iter().all(may_be_nothing) && unquoted(row, dialect).trim_ascii().is_empty()
}

pub(super) fn fault(location: &str, line: u64, cause: impl ToString) -> Error {
    Error::malformed(format!("{location}, line {line}"), cause)
}
