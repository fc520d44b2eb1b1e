//! The rows in some lines of a table's file.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};

use super::UnevenRow;
use super::line_ends::other_line_end;
use super::split::{Ending, Splitter, unquoted};
use super::table::{Dialect, Field, Table};
use crate::{Cause, Error, Place, trim_id};

/// If more than one column in this many is read, whole blocks are checked for UTF-8. Otherwise single cells are.
const MOSTLY_READ: usize = 4;
/// With fewer cells, a quoted cell of several lines is too easily mistaken for several rows.
const MIN_CELLS_FOR_STRAY_QUOTE: usize = 3;

/// Where some text comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub file: &'a str,
    /// Where the text starts in the file. Lines are counted from there.
    pub first_byte: u64,
}

impl Origin<'_> {
    fn place(self, line: u64) -> Place {
        Place {
            file: Some(self.file.to_owned()),
            line: Some(line),
            first_byte: self.first_byte,
        }
    }

    #[cold]
    pub fn error(self, line: u64, cause: Cause) -> Error {
        Error::at(self.place(line), cause)
    }
}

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
    pub origin: Origin<'a>,
    columns: &'a [usize],
    /// How many fields the table describes.
    width: usize,
    /// How many cells most rows of the file have, if that is known.
    usual_cells: Option<usize>,
}

impl<'a> RowReader<'a> {
    pub fn new(table: &'a Table, origin: Origin<'a>, columns: &'a [usize], usual_cells: Option<usize>) -> Self {
        Self {
            table,
            origin,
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
        let is_mostly_read = self.width < MOSTLY_READ * self.columns.len();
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
                return Err(self.origin.error(rest.line, Cause::UnclosedQuote));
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
                return Err(self.origin.error(rest.line, Cause::StrayQuote));
            }
            if row.has_other_line_ends() {
                return Err(self.origin.error(rest.line, Cause::MixedLineEnds));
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
    /// The same bytes as text if the whole block is known to be UTF-8, and otherwise empty. Only the cells that are
    /// read have to be UTF-8.
    text: &'a str,
    splitter: &'a Splitter<'a>,
    /// Its last line.
    line: u64,
}

impl<'a> Row<'a> {
    /// The trimmed cell, or an empty text if there is no such column. A database's `NULL` or `\N` is empty too, as it
    /// is for GBIF.
    #[inline(always)]
    pub fn cell(&self, index: Option<usize>) -> Result<Cow<'a, str>, Error> {
        let span = index.and_then(|index| self.splitter.cell(index)).unwrap_or_default();
        if span.is_empty() {
            return Ok("".into());
        }

        let is_quoted = Some(self.bytes[span.start]) == self.reader.table.dialect.quote;
        let written = match self.text.get(span.clone()) {
            Some(written) => written,
            None => str::from_utf8(&self.bytes[span]).map_err(|_| self.error(Cause::NotUtf8))?,
        };
        let cell = if is_quoted {
            self.unquoted(written)
        } else {
            trim_id(written).into()
        };
        let is_null = cell.eq_ignore_ascii_case("null") || cell == "\\N";
        Ok(if is_null { "".into() } else { cell })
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
    pub fn as_uneven(&self) -> UnevenRow {
        UnevenRow {
            place: self.reader.origin.place(self.line),
            fields: self.splitter.cells,
            expected: self.reader.width,
        }
    }

    /// The trimmed content of a cell that begins with a quote. It is borrowed unless there are quotes inside.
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

    /// A short row with no line end means that the file was cut off.
    #[inline]
    fn check_width(&self, ending: Ending) -> Result<(), Error> {
        if self.is_short() && ending != Ending::Terminator {
            return Err(self.error(Cause::TruncatedRow {
                fields: self.splitter.cells,
                expected: self.reader.width,
            }));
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
        has_lines
            && self.splitter.cells >= MIN_CELLS_FOR_STRAY_QUOTE
            && self.bytes.split(|&byte| byte == b'\n').all(is_whole)
    }

    /// Whether this is really several rows, whose line ends are of another kind than those at the start of the file.
    #[inline]
    fn has_other_line_ends(&self) -> bool {
        let Some(usual) = self.reader.usual_cells else {
            return false;
        };
        // Two rows that run together have one cell fewer than twice the usual number.
        if self.splitter.cells + 1 < 2 * usual {
            return false;
        }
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
    pub fn error(&self, cause: Cause) -> Error {
        self.reader.origin.error(self.line, cause)
    }
}

/// Whether a row's cells hold nothing but white space.
#[inline]
fn is_blank(row: &[u8], dialect: &Dialect) -> bool {
    let may_be_nothing =
        |&byte: &u8| byte.is_ascii_whitespace() || byte == dialect.delimiter || Some(byte) == dialect.quote;
    row.iter().all(may_be_nothing) && unquoted(row, dialect).trim_ascii().is_empty()
}
