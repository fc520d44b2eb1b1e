//! A part's bytes, unpacked, a piece at a time.

use std::collections::VecDeque;

use super::Watch;
use super::damage::DamageCause;
use super::input::Input;
use super::packing::{Decoder, Inflated, inflate_ahead};
use super::part::Part;
use super::waves::wave_bytes;
use crate::error::Error;

/// A piece begins with room for this many bytes, which doubles as it fills.
const FIRST_PIECE_BYTES: usize = 1 << 14;
const MAX_PIECE_BYTES: usize = 1 << 20;

/// Why the bytes of a member stopped too soon.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    /// The file ends. The bytes that came are right.
    Cut,
    /// The last bytes that came may be wrong.
    Corrupt,
}

impl From<Fault> for DamageCause {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Cut => Self::Truncated,
            Fault::Corrupt => Self::Corrupt,
        }
    }
}

pub(super) struct Piece {
    pub bytes: Vec<u8>,
    /// If the piece begins a gzip member or a Zstandard frame, the offset of that member.
    pub member: Option<u64>,
    pub fault: Option<Fault>,
}

impl Piece {
    fn new(bytes: Vec<u8>, member: Option<u64>) -> Self {
        Self {
            bytes,
            member,
            fault: None,
        }
    }
}

pub(super) struct Pieces<'a> {
    input: Input<'a>,
    /// `None` if the part is not compressed.
    decoder: Option<Decoder>,
    /// The offset of the member that is being unpacked.
    open_member: Option<u64>,
    /// Members that were inflated on all threads, before their turn.
    ahead: VecDeque<Inflated>,
    /// Members before this offset have already been tried for `ahead`.
    looked_ahead_to: u64,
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

    /// Goes to another offset. In a compressed file, a member must begin there.
    pub fn jump(&mut self, offset: u64) -> Result<(), Error> {
        self.open_member = None;
        if offset < self.input.offset() {
            self.ahead.clear();
            self.looked_ahead_to = 0;
        }
        self.input.jump(offset)
    }

    pub fn is_plain(&self) -> bool {
        self.decoder.is_none()
    }

    pub fn next(&mut self) -> Result<Option<Piece>, Error> {
        self.input.report_progress()?;
        if self.is_plain() {
            let bytes = self.input.take_piece(MAX_PIECE_BYTES)?;
            return Ok(if bytes.is_empty() {
                None
            } else {
                Some(Piece::new(bytes, None))
            });
        }
        if self.open_member.is_none() {
            if let Some(inflated) = self.take_inflated()? {
                return Ok(Some(Piece::new(inflated.bytes, Some(inflated.offset))));
            }
            if self.input.at_least(1)?.is_empty() {
                return Ok(None);
            }
        }
        self.unpack_piece().map(Some)
    }

    /// The gzip member that begins here, if it could be inflated whole, together with its neighbours.
    fn take_inflated(&mut self) -> Result<Option<Inflated>, Error> {
        if !matches!(self.decoder, Some(Decoder::Gzip(_))) {
            return Ok(None);
        }
        let offset = self.input.offset();
        if offset >= self.looked_ahead_to {
            self.input.fill()?;
            let (inflated, end) = inflate_ahead(self.input.rest(), offset, self.input.is_all_read(), wave_bytes());
            self.ahead = inflated.into();
            self.looked_ahead_to = end;
        }

        while let Some(member) = self.ahead.pop_front() {
            if member.offset == offset {
                self.input.jump(offset + member.packed_length as u64)?;
                return Ok(Some(member));
            }
            if member.offset > offset {
                self.ahead.push_front(member);
                break;
            }
        }
        Ok(None)
    }

    /// Unpacks on this thread, until the piece is full or its member ends.
    fn unpack_piece(&mut self) -> Result<Piece, Error> {
        let mut piece = Piece::new(Vec::with_capacity(FIRST_PIECE_BYTES), None);
        let Some(decoder) = &mut self.decoder else {
            return Ok(piece);
        };
        if self.open_member.is_none() {
            decoder.begin_member();
            piece.member = Some(self.input.offset());
        }
        let member_start = *self.open_member.get_or_insert(self.input.offset());

        while piece.bytes.len() < MAX_PIECE_BYTES && self.open_member.is_some() && piece.fault.is_none() {
            let filled = piece.bytes.len();
            if filled == piece.bytes.capacity() {
                piece.bytes.reserve(filled);
            }
            let Some(progress) = decoder.step(self.input.at_least(1)?, &mut piece.bytes) else {
                piece.fault = Some(Fault::Corrupt);
                break;
            };
            self.input.advance(progress.taken);
            if progress.has_ended {
                self.open_member = None;
            } else if progress.taken == 0 && piece.bytes.len() == filled {
                piece.fault = Some(Fault::Cut);
            }
        }

        if piece.fault.is_some() {
            // A member that was cut short has read on into the next, so the search for that one starts from its own
            // start.
            self.open_member = None;
            self.input.jump(member_start + 1)?;
            self.input.skip_to(decoder.magic())?;
            let has_next_member = !self.input.rest().is_empty();
            if has_next_member {
                piece.fault = Some(Fault::Corrupt);
            }
        }
        Ok(piece)
    }
}
