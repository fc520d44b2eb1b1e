//! A part's unpacked bytes, in stretches.
//!
//! A stretch begins with each member that begins with a record, and after each fault. So it is one record in a file as
//! crawlers write them, and the whole file if that is plain or was packed in one piece. No record is read past the end
//! of its stretch, whatever length it claims.

use bytes::{Buf, Bytes};

use super::Watch;
use super::part::Part;
use super::pieces::{Fault, Piece, Pieces};
use crate::error::Error;
use crate::warc::header::Format;

/// A place in a part.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Location {
    /// The offset in the file. If the file is compressed, it is where the stretch begins.
    pub offset: u64,
    /// How many unpacked bytes of the stretch come before it.
    pub within: u64,
}

/// A place in any of the parts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    /// The part's number.
    pub part: usize,
    pub location: Location,
}

pub(super) struct Stream<'a> {
    pieces: Pieces<'a>,
    buffer: Bytes,
    /// The location of the buffer's first byte.
    location: Location,
    /// Whether the buffer holds all that is left of the stretch.
    has_ended: bool,
    /// Why the stretch ended, once it has.
    fault: Option<Fault>,
    /// The first piece of the next stretch, if it has been read.
    next: Option<Piece>,
}

impl<'a> Stream<'a> {
    pub fn open(part: &'a Part, watch: Watch<'a>) -> Result<Self, Error> {
        let pieces = Pieces::open(part, watch)?;
        let location = Location::default();
        let mut stream = Self {
            pieces,
            buffer: Bytes::new(),
            location,
            has_ended: true,
            fault: None,
            next: None,
        };
        stream.next_stretch()?;
        Ok(stream)
    }

    pub fn location(&self) -> Location {
        self.location
    }

    /// The fault at which the stretch ends. It is known only once the buffer reaches that end.
    pub fn fault(&self) -> Option<Fault> {
        self.fault
    }

    /// Drops what remains of this stretch, and begins the next. The result is false at the end of the part.
    pub fn next_stretch(&mut self) -> Result<bool, Error> {
        let piece = match self.next.take() {
            Some(piece) => Some(piece),
            None => self.pieces.next()?,
        };
        self.buffer.clear();
        self.fault = piece.as_ref().and_then(|piece| piece.fault);
        self.has_ended = piece.is_none() || self.fault.is_some();
        let Some(piece) = piece else { return Ok(false) };
        if let Some(offset) = piece.member {
            self.location = Location { offset, within: 0 };
        }
        self.buffer = piece.bytes.into();
        Ok(true)
    }

    /// The buffered bytes. They are fewer than `length` only at the end of the stretch.
    pub fn at_least(&mut self, length: usize) -> Result<&[u8], Error> {
        // New pieces are joined to the buffer. If the buffer is empty and one piece is enough, nothing is copied.
        let mut joined: Option<Vec<u8>> = None;
        while !self.has_ended && joined.as_ref().map_or(self.buffer.len(), Vec::len) < length {
            let Some(bytes) = self.next_piece()? else { break };
            match &mut joined {
                Some(joined) => joined.extend_from_slice(&bytes),
                None if self.buffer.is_empty() => joined = Some(bytes),
                None => joined = Some([&self.buffer[..], &bytes].concat()),
            }
        }
        if let Some(joined) = joined {
            self.buffer = joined.into();
        }
        Ok(&self.buffer)
    }

    /// The next piece of this stretch.
    fn next_piece(&mut self) -> Result<Option<Vec<u8>>, Error> {
        let piece = self.pieces.next()?;
        // A damaged member has a stretch of its own, so that it casts no doubt on the record before it.
        let begins_a_stretch =
            |piece: &Piece| piece.member.is_some() && (piece.fault.is_some() || Format::of(&piece.bytes).is_some());
        match piece {
            Some(piece) if !begins_a_stretch(&piece) => {
                self.fault = piece.fault;
                self.has_ended = piece.fault.is_some();
                Ok(Some(piece.bytes))
            }
            other => {
                self.next = other;
                self.has_ended = true;
                Ok(None)
            }
        }
    }

    /// Takes the first `length` of the buffered bytes.
    pub fn take(&mut self, length: usize) -> Bytes {
        let taken = self.buffer.slice(..length);
        self.buffer.advance(length);
        self.location = self.after(self.location, length as u64);
        taken
    }

    /// The place that is `length` unpacked bytes after another.
    pub fn after(&self, location: Location, length: u64) -> Location {
        if self.pieces.is_plain() {
            Location {
                offset: location.offset.saturating_add(length),
                within: 0,
            }
        } else {
            Location {
                within: location.within.saturating_add(length),
                ..location
            }
        }
    }

    /// Goes to a place without holding the bytes on the way. The result is false if the stretch ends first.
    pub fn go_to(&mut self, goal: Location) -> Result<bool, Error> {
        let is_on_the_way = goal.offset == self.location.offset && goal.within >= self.location.within;
        if !is_on_the_way {
            if self.next.as_ref().is_none_or(|next| next.member != Some(goal.offset)) {
                self.next = None;
                self.pieces.jump(goal.offset)?;
            }
            self.location = Location {
                offset: goal.offset,
                within: 0,
            };
            if !self.next_stretch()? {
                return Ok(false);
            }
        }

        while self.location < goal {
            let length = (self.at_least(1)?.len() as u64).min(goal.within - self.location.within);
            if length == 0 {
                return Ok(false);
            }
            self.take(length as usize);
        }
        Ok(true)
    }
}
