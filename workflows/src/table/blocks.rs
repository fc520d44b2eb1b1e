//! Cuts a stream of text into blocks of whole rows, for threads to parse.

use std::io::{Cursor, Read};

use memchr::{memchr, memrchr, memrchr2};

use super::Quoting;
use super::bytes::{Bytes, read_error};
use super::layout::Unit;
use super::quotes::QuotedRows;
use super::row::{Dialect, Row};
use super::rows;
use crate::error::Fault;
use crate::{Advice, Error, InputFault, Job, Result};

const BLOCK_BYTES: usize = 1 << 19;
const MAX_ROW_BYTES: usize = 32 << 20;

/// A text that is being cut into blocks.
pub(super) struct Blocks {
    pub name: String,
    pub unit: Unit,
    pub dialect: Dialect,
    /// Whether the rows are JSON records, which changes the advice for a row that is too long.
    pub is_json: bool,
    block_bytes: usize,
    text: Bytes,
    quoted: Option<(Dialect, QuotedRows)>,
    /// Bytes that have been read, but not yet handed out.
    pending: Vec<u8>,
    /// The first line of the next block.
    line: u64,
    ended: bool,
    lacks_last_line_end: bool,
}

/// Whole rows. The last one has a line end too.
#[derive(Default, Clone)]
pub(super) struct Block {
    /// Only the first `length` bytes count: the buffer never shrinks, so it is zeroed once.
    buffer: Vec<u8>,
    length: usize,
    first_line: u64,
    /// The file's last line, if the file stops in it with no line end.
    pub unended_line: Option<u64>,
}

impl Blocks {
    pub fn new(name: String, text: Bytes, dialect: Dialect) -> Self {
        Self {
            name,
            unit: Unit::Line,
            dialect,
            is_json: false,
            block_bytes: BLOCK_BYTES,
            text,
            quoted: None,
            pending: Vec::new(),
            line: 1,
            ended: false,
            lacks_last_line_end: false,
        }
    }

    /// For a text whose header was put before the file's own first line.
    pub fn count_lines_from_zero(&mut self) {
        self.line = 0;
    }

    /// Makes the blocks no larger than this, unless one row is.
    pub fn limit_size(&mut self, bytes: usize) {
        self.block_bytes = bytes.clamp(1, BLOCK_BYTES);
    }

    /// How many threads can share what is left: one, if it has all been read and makes one block.
    pub fn threads(&self) -> usize {
        if self.ended { 1 } else { rayon::current_num_threads() }
    }

    /// Fills a block with the next rows. Returns `false` if the text is over.
    pub fn next(&mut self, block: &mut Block, job: &Job) -> Result<bool> {
        let mut filled = self.pending.len();
        block.make_room(filled);
        block.buffer[..filled].copy_from_slice(&self.pending);

        // The block doubles until it holds a whole row.
        let length = loop {
            let wanted = self.block_bytes.max(2 * filled).min(MAX_ROW_BYTES.max(filled + 1));
            block.make_room(wanted);
            filled += self.read_into(&mut block.buffer[filled..wanted], job)?;
            if self.ended {
                break filled;
            }
            let length = self.length_of_whole_rows(&block.buffer[..filled]);
            if length > 0 {
                break length;
            }
            if filled >= MAX_ROW_BYTES {
                return Err(self.long_row_error());
            }
        };

        self.pending.clear();
        self.pending.extend_from_slice(&block.buffer[length..filled]);
        block.length = length;
        block.first_line = self.line;
        self.line += self.dialect.count_lines(block.bytes());
        if !self.has_line_end(block.bytes()) {
            block.buffer[length] = self.dialect.newline;
            block.length += 1;
            self.line += 1;
            self.lacks_last_line_end = true;
        }
        block.unended_line = self.lacks_last_line_end.then(|| self.line - 1);
        Ok(length > 0)
    }

    /// Reads until the buffer is full or the text ends, and returns the number of bytes read.
    fn read_into(&mut self, buffer: &mut [u8], job: &Job) -> Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() && !self.ended {
            let read = self.text.read(&mut buffer[filled..]);
            let length = read.map_err(|error| read_error(&self.name, error, job))?;
            filled += length;
            self.ended = length == 0;
        }
        Ok(filled)
    }

    fn length_of_whole_rows(&mut self, text: &[u8]) -> usize {
        match self.dialect.quoting {
            Quoting::None => memrchr(self.dialect.newline, text).map_or(0, |at| at + 1),
            _ => length_of_quoted_rows(text, self.quoted_rows()),
        }
    }

    fn has_line_end(&self, text: &[u8]) -> bool {
        match text.last() {
            None | Some(b'\n') => true,
            // In JSON, a carriage return is only white space.
            Some(b'\r') => self.dialect.quoting != Quoting::None || self.dialect.newline == b'\r',
            Some(_) => false,
        }
    }

    fn long_row_error(&self) -> Error {
        let cause = format!("the row is past the limit of {} MiB", MAX_ROW_BYTES >> 20);
        let fault = if self.is_json {
            Fault::new(InputFault::LimitExceeded, cause).with_advice(Advice::NameRecords)
        } else {
            let cause = format!("{cause}. A quote may be left open");
            Fault::new(InputFault::LimitExceeded, cause).with_advice(Advice::IgnoreQuotes)
        };
        self.error_at(self.line, fault)
    }

    /// The error for a fault in a line of this text.
    pub fn error_at(&self, line: u64, fault: Fault) -> Error {
        fault.at(&self.name, self.unit.position(line))
    }

    /// The parser for the current dialect. It is kept, because making one costs as much as reading a thousand rows.
    fn quoted_rows(&mut self) -> &mut QuotedRows {
        if matches!(&self.quoted, Some((dialect, _)) if dialect.delimiter != self.dialect.delimiter) {
            self.quoted = None;
        }
        let (_, parser) = self
            .quoted
            .get_or_insert_with(|| (self.dialect, QuotedRows::new(self.dialect)));
        parser
    }

    /// The text that has not been handed out.
    pub fn into_rest(self) -> impl Read + Send {
        Cursor::new(self.pending).chain(self.text)
    }

    /// Takes back a block from `offset` on, to be handed out again.
    pub fn put_back(&mut self, block: &Block, offset: usize) {
        self.pending
            .splice(..0, block.buffer[offset..block.length].iter().copied());
        self.line = block.first_line + self.dialect.count_lines(&block.buffer[..offset]);
    }
}

impl Block {
    /// Grows the buffer to hold `length` bytes and a line end.
    fn make_room(&mut self, length: usize) {
        if self.buffer.len() <= length {
            self.buffer.resize(length + 1, 0);
        }
    }

    pub fn len(&self) -> usize {
        self.length
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    pub fn first_lines(&self, count: usize) -> Self {
        let length = memchr::memchr_iter(b'\n', self.bytes())
            .take(count)
            .last()
            .map_or(0, |end| end + 1);
        Self {
            buffer: self.buffer[..length].to_vec(),
            length,
            first_line: self.first_line,
            unended_line: None,
        }
    }

    pub fn first_line(&self) -> u64 {
        self.first_line
    }

    /// Calls `visit` with each row that is not blank, and its offset. `error_at` makes the error for a line.
    #[inline(always)]
    pub fn for_each_row(
        &self,
        dialect: Dialect,
        error_at: impl Fn(u64, Fault) -> Error,
        visit: impl FnMut(&Row<'_>, usize) -> Result<()>,
    ) -> Result<()> {
        let bytes = self.bytes();
        let text = str::from_utf8(bytes).map_err(|error| {
            let line = self.first_line + dialect.count_lines(&bytes[..error.valid_up_to()]);
            let cause =
                "the text is not UTF-8, though the file began as if it were: name its encoding, or save it as UTF-8";
            error_at(line, Fault::new(InputFault::BadEncoding, cause))
        })?;
        let lines = rows::Lines {
            text,
            first_line: self.first_line,
            is_cut: self.unended_line.is_some(),
        };
        rows::for_each(
            lines,
            dialect,
            |line, bad_quote| error_at(line, bad_quote.into()),
            visit,
        )
    }
}

/// The length of the whole rows that a text begins with. Only the rows that have a quote are parsed to find it.
fn length_of_quoted_rows(text: &[u8], quoted: &mut QuotedRows) -> usize {
    let line_start = |from: usize, to: usize| memrchr2(b'\n', b'\r', &text[from..to]).map_or(from, |at| from + at + 1);
    let mut known = 0;
    while let Some(quote) = memchr(b'"', &text[known..]) {
        let start = line_start(known, known + quote);
        let is_final = text.len() - start > BLOCK_BYTES;
        match quoted.length(&text[start..], is_final) {
            Some(length) => known = start + length,
            None => return start,
        }
    }
    line_start(known, text.len())
}
