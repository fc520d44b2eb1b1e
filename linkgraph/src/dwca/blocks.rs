//! Cutting a text into blocks of whole lines.

use std::io::{self, BufRead, Read};

use super::rows::{Lines, Origin};
use crate::{Cause, Error, Progress};

const BLOCK_BYTES: usize = 1 << 18;
pub(super) const MAX_ROW_BYTES: usize = 64 << 20;
pub(super) const ROW_TOO_LONG: Cause = Cause::RowTooLong { limit: MAX_ROW_BYTES };
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub(super) struct Block {
    /// Only the first `length` bytes count. The buffer never shrinks, so it is zeroed only once.
    buffer: Vec<u8>,
    length: usize,
    first_line: u64,
    is_last: bool,
}

impl Block {
    pub fn lines(&self) -> Lines<'_> {
        Lines {
            bytes: &self.buffer[..self.length],
            first_line: self.first_line,
            is_last: self.is_last,
        }
    }
}

/// Cuts a text into blocks. A block ends at the end of a line, unless one line fills it.
pub(super) struct Blocks<'a, R> {
    text: R,
    origin: Origin<'a>,
    terminator: u8,
    progress: &'a Progress,
    /// The bytes that were read, but are not yet in a block.
    pending: Vec<u8>,
    line: u64,
    has_ended: bool,
}

impl<'a, R: BufRead> Blocks<'a, R> {
    pub fn new(text: R, origin: Origin<'a>, terminator: u8, progress: &'a Progress) -> Self {
        Self {
            text,
            origin,
            terminator,
            progress,
            pending: Vec::new(),
            line: 1,
            has_ended: false,
        }
    }

    /// Passes over the header, whose lines may end in another way than the rows.
    pub fn skip_lines(&mut self, count: usize, terminator: u8) -> Result<(), Error> {
        for _ in 0..count {
            let skipped = self.text.by_ref().take(MAX_ROW_BYTES as u64).skip_until(terminator);
            match skipped.map_err(|error| self.origin.error(self.line, Cause::Unreadable(error)))? {
                0 => break,
                MAX_ROW_BYTES => return Err(self.origin.error(self.line, ROW_TOO_LONG)),
                length => self.progress.advance(length as u64)?,
            }
            self.line += 1;
        }

        // A header may have been put in front of a file that had a byte order mark.
        let mut start = self.text.by_ref().take(BYTE_ORDER_MARK.len() as u64);
        if let Err(error) = start.read_to_end(&mut self.pending) {
            return Err(self.origin.error(self.line, Cause::Unreadable(error)));
        }
        if self.pending == BYTE_ORDER_MARK {
            self.pending.clear();
        }
        Ok(())
    }

    /// Fills the next block. Returns `false` if the text is over.
    pub fn next(&mut self, block: &mut Block) -> Result<bool, Error> {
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
                Err(error) => {
                    let line = self.line_after(&block.buffer[..filled]);
                    return Err(self.origin.error(line, Cause::Unreadable(error)));
                }
            }
        }

        let text = &block.buffer[..filled];
        block.length = match memchr::memrchr(self.terminator, text) {
            Some(end) if !self.has_ended => end + 1,
            _ => filled,
        };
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
