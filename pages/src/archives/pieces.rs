//! A part's bytes, unpacked, a piece at a time.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Take};

use super::Watch;
use super::packing::{Decoder, Inflated, inflate_ahead};
use super::part::Part;
use super::waves::wave_bytes;
use crate::error::Error;

/// Reads begin at this size and double, so that fetching one record costs little.
const FIRST_BYTES: usize = 1 << 16;
const PIECE_BYTES: usize = 1 << 20;

/// Why the bytes of a member stopped too soon.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    /// The file ends. The bytes that came are right.
    Cut,
    /// The last bytes that came may be wrong.
    Corrupt,
}

pub(super) struct Piece {
    pub bytes: Vec<u8>,
    /// The offset of the gzip member or the zstd frame that begins with it, if one does.
    pub member: Option<u64>,
    pub fault: Option<Fault>,
}

pub(super) struct Pieces<'a> {
    input: Input<'a>,
    decoder: Option<Decoder>,
    /// The offset of the member that is being unpacked.
    open_member: Option<u64>,
    ahead: VecDeque<Inflated>,
    /// Members before this offset have had their chance to be in `ahead`.
    looked_ahead_to: u64,
}

/// The file's own bytes.
struct Input<'a> {
    part: &'a Part,
    watch: Watch<'a>,
    file: Take<File>,
    window: Vec<u8>,
    /// How much of the window has been used.
    used: usize,
    /// That of the first byte which has not.
    offset: u64,
    read_bytes: usize,
}

impl<'a> Pieces<'a> {
    pub fn open(part: &'a Part, watch: Watch<'a>) -> Result<Self, Error> {
        Ok(Self {
            input: Input::open(part, 0, watch)?,
            decoder: Decoder::of(part)?,
            open_member: None,
            ahead: VecDeque::new(),
            looked_ahead_to: 0,
        })
    }

    /// Goes to another offset. In a packed file, a member must begin there.
    pub fn jump(&mut self, offset: u64) -> Result<(), Error> {
        self.open_member = None;
        if offset < self.input.offset {
            self.ahead.clear();
            self.looked_ahead_to = 0;
        }
        self.input.jump(offset)
    }

    pub fn is_plain(&self) -> bool {
        self.decoder.is_none()
    }

    pub fn next(&mut self) -> Result<Option<Piece>, Error> {
        self.input.tell_progress()?;
        if self.is_plain() {
            let bytes = self.input.take_piece()?;
            return Ok((!bytes.is_empty()).then_some(Piece {
                bytes,
                member: None,
                fault: None,
            }));
        }
        if self.open_member.is_none() {
            if let Some(inflated) = self.inflated_ahead()? {
                return Ok(Some(Piece {
                    bytes: inflated.bytes,
                    member: Some(inflated.offset),
                    fault: None,
                }));
            }
            if self.input.at_least(1)?.is_empty() {
                return Ok(None);
            }
        }
        self.unpack_piece().map(Some)
    }

    /// The member that begins here, if it could be inflated whole beside its neighbours.
    fn inflated_ahead(&mut self) -> Result<Option<Inflated>, Error> {
        if !matches!(self.decoder, Some(Decoder::Gzip(_))) {
            return Ok(None);
        }
        let offset = self.input.offset;
        if offset >= self.looked_ahead_to {
            self.input.at_least(self.input.read_bytes / 2)?;
            let is_last = self.input.file.limit() == 0;
            let (inflated, end) = inflate_ahead(self.input.rest(), offset, is_last, wave_bytes());
            self.ahead = inflated.into();
            self.looked_ahead_to = end;
        }
        while self.ahead.front().is_some_and(|member| member.offset < offset) {
            self.ahead.pop_front();
        }
        if self.ahead.front().is_none_or(|member| member.offset > offset) {
            return Ok(None);
        }
        let member = self.ahead.pop_front();
        self.input
            .jump(offset + member.as_ref().map_or(0, |member| member.packed_length as u64))?;
        Ok(member)
    }

    fn unpack_piece(&mut self) -> Result<Piece, Error> {
        let mut piece = Piece {
            bytes: Vec::with_capacity(FIRST_BYTES / 4),
            member: None,
            fault: None,
        };
        let Some(decoder) = &mut self.decoder else {
            return Ok(piece);
        };
        if self.open_member.is_none() {
            decoder.begin_member();
            piece.member = Some(self.input.offset);
        }
        let start = *self.open_member.get_or_insert(self.input.offset);
        while piece.bytes.len() < PIECE_BYTES && self.open_member.is_some() {
            let filled = piece.bytes.len();
            if filled == piece.bytes.capacity() {
                piece.bytes.reserve(filled);
            }
            match decoder.step(self.input.at_least(1)?, &mut piece.bytes) {
                Some((0, false)) if piece.bytes.len() == filled => piece.fault = Some(Fault::Cut),
                Some((taken, has_ended)) => {
                    self.input.advance(taken);
                    self.open_member = self.open_member.filter(|_| !has_ended);
                }
                None => piece.fault = Some(Fault::Corrupt),
            }
            if piece.fault.is_some() {
                // A member that was cut short has taken the start of the next for its own end.
                self.open_member = None;
                self.input.jump(start + 1)?;
                self.input.skip_to(decoder.magic())?;
                let is_followed = !self.input.rest().is_empty();
                piece.fault = if is_followed { Some(Fault::Corrupt) } else { piece.fault };
            }
        }
        Ok(piece)
    }
}

impl<'a> Input<'a> {
    fn open(part: &'a Part, offset: u64, watch: Watch<'a>) -> Result<Self, Error> {
        Ok(Self {
            part,
            watch,
            file: part.open(offset)?,
            window: Vec::new(),
            used: 0,
            offset,
            read_bytes: FIRST_BYTES,
        })
    }

    fn tell_progress(&self) -> Result<(), Error> {
        if (self.watch)(self.part.bytes_before + self.offset) {
            Ok(())
        } else {
            Err(Error::Interrupted)
        }
    }

    fn rest(&self) -> &[u8] {
        &self.window[self.used..]
    }

    fn advance(&mut self, length: usize) {
        self.used += length;
        self.offset += length as u64;
    }

    fn jump(&mut self, offset: u64) -> Result<(), Error> {
        let window_start = self.offset - self.used as u64;
        match offset
            .checked_sub(window_start)
            .filter(|&used| used <= self.window.len() as u64)
        {
            Some(used) => {
                self.used = used as usize;
                self.offset = offset;
            }
            None => *self = Self::open(self.part, offset, self.watch)?,
        }
        Ok(())
    }

    /// The bytes at hand, which are fewer than `length` only at the end of the file.
    fn at_least(&mut self, length: usize) -> Result<&[u8], Error> {
        if self.rest().len() < length && self.file.limit() > 0 {
            self.tell_progress()?;
            self.window.drain(..self.used);
            self.used = 0;
            self.window.reserve(self.read_bytes);
            let read = self
                .file
                .by_ref()
                .take(self.read_bytes as u64)
                .read_to_end(&mut self.window);
            if read.map_err(|error| self.part.failure(error))? == 0 {
                self.file.set_limit(0);
            }
            self.read_bytes = (2 * self.read_bytes).min(wave_bytes() / 2);
        }
        Ok(self.rest())
    }

    /// The next bytes of a file that needs no unpacking, and so no window.
    fn take_piece(&mut self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::with_capacity(self.read_bytes);
        let read = self.file.by_ref().take(self.read_bytes as u64).read_to_end(&mut bytes);
        self.offset += read.map_err(|error| self.part.failure(error))? as u64;
        self.read_bytes = (2 * self.read_bytes).min(PIECE_BYTES);
        Ok(bytes)
    }

    /// Goes to where these bytes next are, or else to the end.
    fn skip_to(&mut self, magic: &[u8]) -> Result<(), Error> {
        loop {
            let rest = self.at_least(magic.len())?;
            let length = rest.len();
            let found = memchr::memmem::find(rest, magic);
            if found.is_some() || length < magic.len() {
                self.advance(found.unwrap_or(length));
                return Ok(());
            }
            self.advance(length + 1 - magic.len());
        }
    }
}
