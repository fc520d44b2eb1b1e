//! A table's files as blocks of lines, whose rows are read on several threads.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Part;
use super::container::Container;
use super::descriptor::{Dialect, Table};
use super::line_ends::{LineEnds, PEEKED_BYTES};
use super::rows::{Lines, Rest, Row, RowReader, fault};
use crate::waves::in_waves;
use crate::{Error, Progress};

const BLOCK_BYTES: usize = 1 << 18;
const MAX_ROW_BYTES: usize = 64 << 20;

/// One reading of a table.
pub(super) struct Scan<'a> {
    pub container: &'a Container,
    pub table: &'a Table,
    /// The part to read, or else all.
    pub part: Option<Part>,
    /// The only columns whose cells will be asked for.
    pub columns: &'a [usize],
    pub progress: &'a Progress,
}

impl Scan<'_> {
    /// Calls `visit`, on any thread, with each row that is not blank and the state of its block. Those states then go to
    /// `finish` in order, which must leave them empty. A state may be dropped instead, and its rows visited again.
    pub fn run<S: Default + Send, E: From<Error>>(
        &self,
        visit: impl Fn(&mut S, &Row<'_>) -> Result<(), Error> + Sync + Copy,
        mut finish: impl FnMut(&mut S) -> Result<(), E>,
    ) -> Result<(), E> {
        let header_lines = self.table.dialect.header_lines;
        let Some(part) = self.part else {
            for location in &self.table.locations {
                self.container.read(location, |file| {
                    self.read(file, location, header_lines, visit, &mut finish)
                })?;
            }
            return Ok(());
        };
        let not_its_own = || Error::BadOption("the part is not one of this archive's".into());
        let location = self.table.locations.get(part.file).ok_or_else(not_its_own)?;
        let mut file = self.container.unpacked(location)?.ok_or_else(not_its_own)?;
        file.seek(SeekFrom::Start(part.start)).map_err(Error::from)?;
        let mut file = file.take(part.end.saturating_sub(part.start));
        match part.start {
            0 => self.read(&mut file, location, header_lines, visit, &mut finish),
            start => self.read(
                &mut file,
                &format!("{location} from byte {start}"),
                0,
                visit,
                &mut finish,
            ),
        }
    }

    /// Each block is read as if it began with a row. Where it does not, because a quoted cell has several lines or a row
    /// is very long, it is read again together with the start of that row.
    fn read<S: Default + Send, E: From<Error>>(
        &self,
        file: &mut dyn Read,
        location: &str,
        header_lines: usize,
        visit: impl Fn(&mut S, &Row<'_>) -> Result<(), Error> + Sync + Copy,
        finish: &mut impl FnMut(&mut S) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut text = decoded(file, &self.table.dialect);
        let mut start = Vec::new();
        text.by_ref()
            .take(PEEKED_BYTES)
            .read_to_end(&mut start)
            .map_err(|error| fault(location, 1, error))?;
        let mut table = self.table.clone();
        let line_ends = LineEnds::find(&table, &start, header_lines);
        table.dialect.terminator = line_ends.of_rows;
        let mut blocks = Blocks::new(
            io::Cursor::new(start).chain(text),
            location,
            table.dialect.terminator,
            self.progress,
        );
        blocks.skip_lines(header_lines, line_ends.of_header)?;
        let reader = RowReader::new(&table, location, self.columns, line_ends.usual_cells);
        let mut open_row = OpenRow::default();
        in_waves(
            |piece: &mut Piece<S>| Ok(blocks.next(&mut piece.block)?),
            |piece| piece.outcome = Some(reader.read(piece.block.lines(), &mut piece.state, visit)),
            |Piece { block, state, outcome }| {
                let mut lines = block.lines();
                if !open_row.bytes.is_empty() {
                    *state = S::default();
                    let Some(longer) = open_row.extend(lines) else {
                        return Ok(());
                    };
                    lines = longer;
                    *outcome = Some(reader.read(lines, state, visit));
                }
                finish(state)?;
                let Some(rest) = outcome.take().transpose()? else {
                    return Ok(());
                };
                open_row = OpenRow::new(lines, rest);
                if open_row.bytes.len() > MAX_ROW_BYTES {
                    let cause = format!(
                        "the row is past the limit of {} MiB: is a quote left open?",
                        MAX_ROW_BYTES >> 20
                    );
                    return Err(fault(location, rest.line, cause).into());
                }
                Ok(())
            },
        )
    }
}

#[derive(Default)]
struct Piece<S> {
    block: Block,
    state: S,
    outcome: Option<Result<Rest, Error>>,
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

    /// Gives all its text once that has doubled, so that a long row is not read again for each block.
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

#[derive(Default)]
struct Block {
    /// Only the first `length` bytes count: the buffer never shrinks, so it is zeroed once.
    buffer: Vec<u8>,
    length: usize,
    first_line: u64,
    is_last: bool,
}

impl Block {
    fn lines(&self) -> Lines<'_> {
        Lines {
            bytes: &self.buffer[..self.length],
            first_line: self.first_line,
            is_last: self.is_last,
        }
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

/// Cuts a text at the ends of lines, where it has any.
struct Blocks<'a, R> {
    text: R,
    location: &'a str,
    terminator: u8,
    progress: &'a Progress,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    line: u64,
    has_ended: bool,
}

impl<'a, R: BufRead> Blocks<'a, R> {
    fn new(text: R, location: &'a str, terminator: u8, progress: &'a Progress) -> Self {
        Self {
            text,
            location,
            terminator,
            progress,
            pending: Vec::new(),
            line: 1,
            has_ended: false,
        }
    }

    fn skip_lines(&mut self, count: usize, terminator: u8) -> Result<(), Error> {
        for _ in 0..count {
            let failed = |cause: String| fault(self.location, self.line, cause);
            let mut line = self.text.by_ref().take(MAX_ROW_BYTES as u64);
            match line.skip_until(terminator).map_err(|error| failed(error.to_string()))? {
                0 => break,
                MAX_ROW_BYTES => {
                    return Err(failed(format!(
                        "the row is past the limit of {} MiB",
                        MAX_ROW_BYTES >> 20
                    )));
                }
                length => self.progress.advance(length as u64)?,
            }
            self.line += 1;
        }
        // A header may have been put in front of a file that had a byte order mark.
        const MARK: &[u8] = "\u{feff}".as_bytes();
        let read = self
            .text
            .by_ref()
            .take(MARK.len() as u64)
            .read_to_end(&mut self.pending);
        read.map_err(|error| fault(self.location, self.line, error))?;
        if self.pending == MARK {
            self.pending.clear();
        }
        Ok(())
    }

    /// Fills the next block, unless the text is over.
    fn next(&mut self, block: &mut Block) -> Result<bool, Error> {
        if self.has_ended {
            return Ok(false);
        }
        if block.buffer.is_empty() {
            block.buffer = vec![0; BLOCK_BYTES];
        }
        let mut filled = self.pending.len();
        block.buffer[..filled].copy_from_slice(&self.pending);
        while filled < BLOCK_BYTES && !self.has_ended {
            match self.text.read(&mut block.buffer[filled..]) {
                Ok(0) => self.has_ended = true,
                Ok(length) => filled += length,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(fault(self.location, self.line_after(&block.buffer[..filled]), error)),
            }
        }
        let text = &block.buffer[..filled];
        let last_end = memchr::memrchr(self.terminator, text).filter(|_| !self.has_ended);
        block.length = last_end.map_or(filled, |end| end + 1);
        block.first_line = self.line;
        block.is_last = self.has_ended;
        self.line = self.line_after(text);
        self.pending.clear();
        self.pending.extend_from_slice(&text[block.length..]);
        self.progress.advance(block.length as u64)?;
        Ok(true)
    }

    fn line_after(&self, text: &[u8]) -> u64 {
        self.line + memchr::memchr_iter(self.terminator, text).count() as u64
    }
}
