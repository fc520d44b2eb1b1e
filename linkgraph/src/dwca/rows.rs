//! The rows of a table's files.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use csv::{ByteRecord, ReaderBuilder, Terminator};
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Part;
use super::container::Container;
use super::descriptor::{Field, Table};
use crate::{Error, Progress};

const MAX_ROW_BYTES: usize = 64 << 20;
/// Fed to the parser as one more row. If it does not come out as one, a quote was left open.
const END_MARK: &[u8] = b"\0end\0";

pub(super) struct Row<'a> {
    cells: &'a ByteRecord,
    location: &'a str,
    line: u64,
    /// How many fields the table describes.
    width: usize,
}

impl Row<'_> {
    /// The trimmed cell, or nothing if there is no such column.
    pub fn cell(&self, index: Option<usize>) -> Result<&str, Error> {
        let bytes = index.and_then(|index| self.cells.get(index)).unwrap_or_default();
        let text =
            str::from_utf8(bytes).map_err(|_| self.error("the text is not UTF-8: meta.xml must give its encoding"))?;
        Ok(text.trim())
    }

    /// A field's cell or, where that is empty, its default.
    pub fn value<'a>(&'a self, field: &'a Field) -> Result<&'a str, Error> {
        self.cell(field.index).map(|cell| if cell.is_empty() { &field.default } else { cell })
    }

    /// Whether the row leaves out its last fields, which then read as empty.
    pub fn is_short(&self) -> bool {
        self.cells.len() < self.width
    }

    /// Where the row is, and how many fields it has.
    pub fn describe(&self) -> String {
        format!("{}, line {}, with {} of {} fields", self.location, self.line, self.cells.len(), self.width)
    }

    fn error(&self, cause: impl ToString) -> Error {
        Error::malformed(format!("{}, line {}", self.location, self.line), cause)
    }
}

/// Calls `visit` with each row that is not blank.
pub(super) fn for_each_row<E: From<Error>>(
    container: &Container,
    table: &Table,
    progress: &Progress,
    mut visit: impl FnMut(&Row<'_>) -> Result<(), E>,
) -> Result<(), E> {
    table.locations.iter().try_for_each(|location| {
        container
            .read(location, |file| read_file(file, location, table, table.dialect.header_lines, progress, &mut visit))
    })
}

/// As [`for_each_row`], for one part.
pub(super) fn for_each_row_of<E: From<Error>>(
    part: Part,
    container: &Container,
    table: &Table,
    progress: &Progress,
    mut visit: impl FnMut(&Row<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let not_its_own = || Error::BadOption("the part is not one of this archive's".into());
    let location = table.locations.get(part.file).ok_or_else(not_its_own)?;
    let mut file = container.unpacked(location)?.ok_or_else(not_its_own)?;
    file.seek(SeekFrom::Start(part.start)).map_err(Error::from)?;
    let (place, header_lines) = match part.start {
        0 => (location.clone(), table.dialect.header_lines),
        start => (format!("{location} from byte {start}"), 0),
    };
    read_file(&mut file.take(part.end.saturating_sub(part.start)), &place, table, header_lines, progress, &mut visit)
}

fn read_file<E: From<Error>>(
    file: &mut dyn Read,
    location: &str,
    table: &Table,
    header_lines: usize,
    progress: &Progress,
    visit: &mut impl FnMut(&Row<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let dialect = &table.dialect;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .encoding(Some(dialect.encoding).filter(|&encoding| encoding != UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(true);
    let since_row = Cell::new(0);
    let bytes_read = Cell::new(0);
    let metered = Metered { inner: decoder.build(file), since_row: &since_row, total: &bytes_read, progress };
    let mut text = BufReader::with_capacity(1 << 16, metered);
    let failure = |line: u64, error: &dyn ToString| {
        progress
            .check()
            .err()
            .unwrap_or_else(|| Error::malformed(format!("{location}, line {line}"), error.to_string()))
    };
    let mut header_bytes = 0;
    for line in 1..=header_lines as u64 {
        let length = text.skip_until(dialect.terminator).map_err(|error| failure(line, &error))?;
        if length == 0 {
            break;
        }
        header_bytes += length as u64;
    }
    let ending = [&[dialect.terminator], END_MARK].concat();
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(dialect.delimiter)
        .terminator(Terminator::Any(dialect.terminator))
        .quoting(dialect.quote.is_some())
        .quote(dialect.quote.unwrap_or(b'"'))
        .buffer_capacity(1 << 16)
        .from_reader(text.chain(&ending[..]));

    let last_index = table.fields.iter().filter_map(|field| field.index).chain(table.id).max();
    let width = last_index.map_or(0, |last| last.saturating_add(1));
    let (mut cells, mut line) = (ByteRecord::new(), header_lines as u64);
    while reader.read_byte_record(&mut cells).map_err(|error| failure(line + 1, &error))? {
        since_row.set(0);
        // The parser counts line feeds, and stands just past the row's own.
        let by_feeds = dialect.terminator == b'\n';
        let breaks_inside = || cells.as_slice().iter().filter(|&&byte| by_feeds && byte == b'\n').count() as u64;
        line = if by_feeds { header_lines as u64 + reader.position().line() - 1 } else { line + 1 };
        if cells.as_slice().ends_with(END_MARK) {
            return match cells.as_slice().len() == END_MARK.len() {
                true => Ok(()),
                false => {
                    Err(failure(line + u64::from(by_feeds) - breaks_inside(), &"a quote opens here and never closes")
                        .into())
                }
            };
        }
        if dialect.quote.is_some() && is_several_rows(&cells, dialect.delimiter) {
            return Err(failure(
                line - breaks_inside(),
                &"a stray quote here runs on over the next rows: remove it, or set fieldsEnclosedBy=\"\"",
            )
            .into());
        }
        let row = Row { cells: &cells, location, line, width };
        if cells.as_slice().trim_ascii().is_empty() {
            continue;
        }
        // The parser is past the file's last byte only if it took the line end of `ending` for this row's.
        let has_line_end = header_bytes + reader.position().byte() <= bytes_read.get();
        if row.is_short() && !has_line_end {
            let cause = format!("the file stops after {} of the row's {width} fields: it is truncated", cells.len());
            return Err(row.error(cause).into());
        }
        if !table.described && cells.len() > width {
            return Err(row.error(format!("the header has {width} fields, but the row has {}", cells.len())).into());
        }
        visit(&row)?;
    }
    Ok(())
}

/// Whether a row spans lines that each have a whole row's delimiters.
fn is_several_rows(cells: &ByteRecord, delimiter: u8) -> bool {
    if !cells.as_slice().contains(&b'\n') || cells.len() < 3 {
        return false;
    }
    let written = cells.iter().collect::<Vec<_>>().join(&delimiter);
    written.split(|&byte| byte == b'\n').all(|line| line.split(|&byte| byte == delimiter).count() == cells.len())
}

/// Reports progress, and stops a row that never ends before it fills the memory.
struct Metered<'a, R> {
    inner: R,
    since_row: &'a Cell<usize>,
    total: &'a Cell<u64>,
    progress: &'a Progress,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.since_row.set(self.since_row.get() + length);
        self.total.set(self.total.get() + length as u64);
        if self.since_row.get() > MAX_ROW_BYTES {
            return Err(io::Error::other(format!(
                "the row is past the limit of {} MiB: is a quote left open?",
                MAX_ROW_BYTES >> 20
            )));
        }
        self.progress.advance(length as u64).map_err(io::Error::other)?;
        Ok(length)
    }
}
