//! Reading a table's rows on several threads, a block of lines at a time.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Part;
use super::blocks::{Block, Blocks, MAX_ROW_BYTES, ROW_TOO_LONG};
use super::container::Container;
use super::line_ends::{LineEnds, PEEKED_BYTES};
use super::rows::{Lines, Origin, Rest, Row, RowReader};
use super::table::{Dialect, Table};
use crate::waves::in_waves;
use crate::{BadOption, Cause, Error, Progress};

/// One reading of a table.
pub(super) struct Scan<'a> {
    pub container: &'a Container,
    pub table: &'a Table,
    /// The part to read, or `None` for the whole table.
    pub part: Option<Part>,
    /// The only columns whose cells will be asked for.
    pub columns: &'a [usize],
    pub progress: &'a Progress,
}

impl Scan<'_> {
    /// Calls `visit`, on any thread, with each row that is not blank, and with a state that belongs to the row's block.
    ///
    /// The states then go to `finish` in order, which must leave them empty. A state may also be dropped, and its rows
    /// visited again.
    pub fn run<S: Default + Send, E: From<Error>>(
        &self,
        visit: impl Fn(&mut S, &Row<'_>) -> Result<(), Error> + Sync + Copy,
        mut finish: impl FnMut(&mut S) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some(part) = self.part else {
            for location in &self.table.locations {
                let origin = Origin {
                    file: location,
                    first_byte: 0,
                };
                self.container
                    .read(location, |file| self.read(file, origin, visit, &mut finish))?;
            }
            return Ok(());
        };

        let foreign_part = || Error::from(BadOption::Part);
        let location = self.table.locations.get(part.file).ok_or_else(foreign_part)?;
        let mut file = self.container.unpacked(location)?.ok_or_else(foreign_part)?;
        file.seek(SeekFrom::Start(part.start)).map_err(Error::from)?;
        let mut file = file.take(part.end.saturating_sub(part.start));
        let origin = Origin {
            file: location,
            first_byte: part.start,
        };
        self.read(&mut file, origin, visit, &mut finish)
    }

    /// Reads one file, or one part of it.
    ///
    /// Each block is read as if it began with a row. It may not, if a quoted cell has several lines or a row is very
    /// long. The block is then read again, together with the start of that row.
    fn read<S: Default + Send, E: From<Error>>(
        &self,
        file: &mut dyn Read,
        origin: Origin<'_>,
        visit: impl Fn(&mut S, &Row<'_>) -> Result<(), Error> + Sync + Copy,
        finish: &mut impl FnMut(&mut S) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut text = decoded(file, &self.table.dialect);
        let mut start = Vec::new();
        let peeked = text.by_ref().take(PEEKED_BYTES).read_to_end(&mut start);
        peeked.map_err(|error| origin.error(1, Cause::Unreadable(error)))?;

        let mut table = self.table.clone();
        let header_lines = if origin.first_byte == 0 {
            table.dialect.header_lines
        } else {
            0
        };
        let line_ends = LineEnds::find(&table, &start, header_lines);
        table.dialect.terminator = line_ends.of_rows;
        let mut blocks = Blocks::new(
            io::Cursor::new(start).chain(text),
            origin,
            line_ends.of_rows,
            self.progress,
        );
        blocks.skip_lines(header_lines, line_ends.of_header)?;

        let reader = RowReader::new(&table, origin, self.columns, line_ends.usual_cells);
        let mut open_row = OpenRow::default();
        in_waves(
            |piece: &mut Piece<S>| Ok(blocks.next(&mut piece.block)?),
            |piece| piece.outcome = Some(reader.read(piece.block.lines(), &mut piece.state, visit)),
            |piece| piece.finish(&mut open_row, reader, visit, finish),
        )
    }
}

/// A block, and what came of reading it.
#[derive(Default)]
struct Piece<S> {
    block: Block,
    state: S,
    /// It is `None` until the block is read.
    outcome: Option<Result<Rest, Error>>,
}

impl<S: Default> Piece<S> {
    /// Hands the state to `finish`. If a row was left open before this block, the block is first read again with it.
    fn finish<E: From<Error>>(
        &mut self,
        open_row: &mut OpenRow,
        reader: RowReader<'_>,
        visit: impl Fn(&mut S, &Row<'_>) -> Result<(), Error>,
        finish: &mut impl FnMut(&mut S) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut lines = self.block.lines();
        if !open_row.bytes.is_empty() {
            self.state = S::default();
            let Some(longer) = open_row.extend(lines) else {
                return Ok(());
            };
            lines = longer;
            self.outcome = Some(reader.read(lines, &mut self.state, visit));
        }

        // The rows before an error are finished first.
        finish(&mut self.state)?;
        let Some(rest) = self.outcome.take().transpose()? else {
            return Ok(());
        };
        *open_row = OpenRow::new(lines, rest);
        if open_row.bytes.len() > MAX_ROW_BYTES {
            return Err(reader.origin.error(rest.line, ROW_TOO_LONG).into());
        }
        Ok(())
    }
}

/// The start of a row that goes on past its block, and the blocks since.
#[derive(Default)]
struct OpenRow {
    bytes: Vec<u8>,
    line: u64,
    /// How many bytes are known not to hold the row's end.
    searched: usize,
}

impl OpenRow {
    fn new(lines: Lines<'_>, rest: Rest) -> Self {
        let bytes = lines.bytes[rest.start..].to_vec();
        Self {
            searched: bytes.len(),
            bytes,
            line: rest.line,
        }
    }

    /// Adds a block. Returns all the text once it has doubled, so that a long row is not read again for each block.
    fn extend(&mut self, more: Lines<'_>) -> Option<Lines<'_>> {
        self.bytes.extend_from_slice(more.bytes);
        let is_due = more.is_last || self.bytes.len() > MAX_ROW_BYTES.min(2 * self.searched);
        is_due.then_some(Lines {
            bytes: &self.bytes,
            first_line: self.line,
            is_last: more.is_last,
        })
    }
}

/// The file as UTF-8, with no byte order mark.
fn decoded(file: impl Read, dialect: &Dialect) -> impl BufRead {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder
        .encoding(Some(dialect.encoding).filter(|&encoding| encoding != UTF_8))
        .bom_override(true)
        .strip_bom(true)
        .utf8_passthru(true);
    BufReader::new(decoder.build(file))
}
