//! Cuts a stream of text into blocks of whole rows, for threads to parse.

use std::io::{Cursor, Read};

use memchr::{memchr, memrchr, memrchr2};

use super::Quoting;
use super::bytes::{Bytes, read_error};
use super::quotes::{BadQuote, QuotedRows};
use super::row::{Dialect, Row};
use super::rows;
use crate::{Error, Job, Result};

const BLOCK_BYTES: usize = 1 << 19;
const MAX_ROW_BYTES: usize = 32 << 20;

pub(super) struct Blocks {
    pub name: String,
    /// What a row's number counts.
    pub unit: &'static str,
    pub dialect: Dialect,
    /// What to say of a row that is past the limit.
    pub long_row_advice: &'static str,
    block_bytes: usize,
    text: Bytes,
    quoted: Option<(Dialect, QuotedRows)>,
    /// Read, but not yet handed out.
    pending: Vec<u8>,
    line: u64,
    ended: bool,
    lacks_last_line_end: bool,
}

/// Whole rows, the last with a line end.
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
            unit: "line",
            dialect,
            long_row_advice: "is a quote left open? If quotes are plain text, give quoting=\"none\" or --quoting none",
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

    /// Fills the next block, unless the text is over.
    pub fn next(&mut self, block: &mut Block, job: &Job) -> Result<bool> {
        let mut filled = self.pending.len();
        block.buffer.resize(block.buffer.len().max(filled + 1), 0);
        block.buffer[..filled].copy_from_slice(&self.pending);
        let length = loop {
            let wanted = self.block_bytes.max(2 * filled).min(MAX_ROW_BYTES.max(filled + 1));
            block.buffer.resize(block.buffer.len().max(wanted + 1), 0);
            while filled < wanted && !self.ended {
                let read = self
                    .text
                    .read(&mut block.buffer[filled..wanted])
                    .map_err(|error| read_error(&self.name, error, job))?;
                (filled, self.ended) = (filled + read, read == 0);
            }
            if self.ended {
                break filled;
            }
            let text = &block.buffer[..filled];
            let whole = match self.dialect.quoting {
                Quoting::None => memrchr(self.dialect.newline, text).map_or(0, |at| at + 1),
                _ => whole_rows(text, self.quoted_rows()),
            };
            match whole {
                0 if filled < MAX_ROW_BYTES => {}
                0 => {
                    let cause = format!(
                        "the row is past the limit of {} MiB: {}",
                        MAX_ROW_BYTES >> 20,
                        self.long_row_advice
                    );
                    return Err(Error::input(
                        format!("{}, {} {}", self.name, self.unit, self.line),
                        cause,
                    ));
                }
                length => break length,
            }
        };
        self.pending.clear();
        self.pending.extend_from_slice(&block.buffer[length..filled]);
        (block.length, block.first_line) = (length, self.line);
        self.line += self.dialect.count_lines(&block.buffer[..length]);
        let is_ended = match block.buffer[..length].last() {
            None | Some(b'\n') => true,
            // In JSON, a carriage return is only white space.
            Some(b'\r') => self.dialect.quoting != Quoting::None || self.dialect.newline == b'\r',
            Some(_) => false,
        };
        if !is_ended {
            block.buffer[length] = self.dialect.newline;
            (block.length, self.line, self.lacks_last_line_end) = (length + 1, self.line + 1, true);
        }
        block.unended_line = self.lacks_last_line_end.then(|| self.line - 1);
        Ok(length > 0)
    }

    /// The parser for the current dialect: making one costs as much as reading a thousand rows.
    fn quoted_rows(&mut self) -> &mut QuotedRows {
        self.quoted
            .take_if(|(dialect, _)| dialect.delimiter != self.dialect.delimiter);
        &mut self
            .quoted
            .get_or_insert_with(|| (self.dialect, QuotedRows::new(self.dialect)))
            .1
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

    /// Calls `visit` with each row that is not blank, and its offset. `fault` makes the error for a line.
    #[inline(always)]
    pub fn for_each_row(
        &self,
        dialect: Dialect,
        fault: impl Fn(u64, &str) -> Error,
        visit: impl FnMut(&Row<'_>, usize) -> Result<()>,
    ) -> Result<()> {
        let bytes = &self.buffer[..self.length];
        let text = str::from_utf8(bytes).map_err(|error| {
            let line = self.first_line + dialect.count_lines(&bytes[..error.valid_up_to()]);
            fault(
                line,
                "the text is not UTF-8, though the file began as if it were: name its encoding, or save it as UTF-8",
            )
        })?;
        let bad_quote = |line, cause: BadQuote| fault(line, cause.describe());
        rows::for_each(
            text,
            self.first_line,
            dialect,
            self.unended_line.is_some(),
            bad_quote,
            visit,
        )
    }
}

/// The length of the whole rows that a text begins with. Only rows with a quote need to be parsed to know it.
fn whole_rows(text: &[u8], quoted: &mut QuotedRows) -> usize {
    let line_start = |from: usize, to: usize| memrchr2(b'\n', b'\r', &text[from..to]).map_or(from, |at| from + at + 1);
    let mut known = 0;
    while let Some(quote) = memchr(b'"', &text[known..]) {
        let start = line_start(known, known + quote);
        match quoted.length(&text[start..], text.len() - start > BLOCK_BYTES) {
            Some(length) => known = start + length,
            None => return start,
        }
    }
    line_start(known, text.len())
}
