//! A part's bytes as they are in the file, through a window that grows as the reading goes on.

use std::fs::File;
use std::io::{Read, Take};

use super::Watch;
use super::part::Part;
use super::waves::wave_bytes;
use crate::error::Error;

/// Reads begin at this size and double, so that fetching one record costs little.
const FIRST_READ_BYTES: usize = 1 << 16;

pub(super) struct Input<'a> {
    part: &'a Part,
    watch: Watch<'a>,
    file: Take<File>,
    window: Vec<u8>,
    /// How many bytes of the window have been used.
    used: usize,
    /// The offset in the part of the first byte that has not been used.
    offset: u64,
    /// The size of the next read.
    read_bytes: usize,
}

impl<'a> Input<'a> {
    pub fn open(part: &'a Part, offset: u64, watch: Watch<'a>) -> Result<Self, Error> {
        Ok(Self {
            part,
            watch,
            file: part.open(offset)?,
            window: Vec::new(),
            used: 0,
            offset,
            read_bytes: FIRST_READ_BYTES,
        })
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Tells the caller how far the reading is, and fails if the caller wants to stop.
    pub fn report_progress(&self) -> Result<(), Error> {
        let should_continue = (self.watch)(self.part.bytes_before + self.offset);
        if should_continue {
            Ok(())
        } else {
            Err(Error::Interrupted)
        }
    }

    /// The bytes of the window that have not been used.
    pub fn rest(&self) -> &[u8] {
        &self.window[self.used..]
    }

    /// Whether the window reaches the end of the part.
    pub fn is_all_read(&self) -> bool {
        self.file.limit() == 0
    }

    pub fn advance(&mut self, length: usize) {
        self.used += length;
        self.offset += length as u64;
    }

    /// Goes to another offset. The file is opened again only if that is outside the window.
    pub fn jump(&mut self, offset: u64) -> Result<(), Error> {
        let window_start = self.offset - self.used as u64;
        let window_end = window_start + self.window.len() as u64;
        if (window_start..=window_end).contains(&offset) {
            self.used = (offset - window_start) as usize;
            self.offset = offset;
        } else {
            *self = Self::open(self.part, offset, self.watch)?;
        }
        Ok(())
    }

    /// Reads more if less than half a read is left in the window.
    pub fn fill(&mut self) -> Result<(), Error> {
        self.at_least(self.read_bytes / 2)?;
        Ok(())
    }

    /// The unused bytes of the window. They are fewer than `length` only at the end of the part.
    pub fn at_least(&mut self, length: usize) -> Result<&[u8], Error> {
        if self.rest().len() < length && !self.is_all_read() {
            self.report_progress()?;
            self.window.drain(..self.used);
            self.used = 0;
            self.window.reserve(self.read_bytes);
            let read = self
                .file
                .by_ref()
                .take(self.read_bytes as u64)
                .read_to_end(&mut self.window);
            // The file may have become shorter since it was measured.
            if read.map_err(|error| self.part.io_error(error))? == 0 {
                self.file.set_limit(0);
            }
            self.read_bytes = (2 * self.read_bytes).min(wave_bytes() / 2);
        }
        Ok(self.rest())
    }

    /// The next bytes, up to `max_bytes`, of a part that is not compressed and so needs no window.
    pub fn take_piece(&mut self, max_bytes: usize) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::with_capacity(self.read_bytes);
        let read = self.file.by_ref().take(self.read_bytes as u64).read_to_end(&mut bytes);
        self.offset += read.map_err(|error| self.part.io_error(error))? as u64;
        self.read_bytes = (2 * self.read_bytes).min(max_bytes);
        Ok(bytes)
    }

    /// Goes to where these bytes next are, or else to the end.
    pub fn skip_to(&mut self, magic: &[u8]) -> Result<(), Error> {
        loop {
            let rest = self.at_least(magic.len())?;
            let length = rest.len();
            let found = memchr::memmem::find(rest, magic);
            if found.is_some() || length < magic.len() {
                self.advance(found.unwrap_or(length));
                return Ok(());
            }
            // The last bytes may be the first of the magic.
            self.advance(length + 1 - magic.len());
        }
    }
}
