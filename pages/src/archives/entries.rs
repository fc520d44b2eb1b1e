//! Cutting a stream into records, and finding the next one after damage.

use bytes::Bytes;

use super::boundaries::{begins_with_separator, find_record, is_boundary, is_of_another_record, without_padding};
use super::damage::DamageCause;
use super::pieces::Fault;
use super::stream::{Location, Stream};
use crate::error::Error;
use crate::strings::first_bytes;
use crate::warc::header::{Format, Header, START_BYTES};
use crate::warc::message::MAX_HEAD_BYTES;
use crate::warc::record::Extent;

const MAX_HEADER_BYTES: usize = 1 << 20;
/// Going back in a file that was packed in one piece means unpacking it again, so it is done only this often.
const MAX_REWINDS: usize = 8;

/// After a block, this many bytes are read to see whether the next record begins there.
const LOOKAHEAD_BYTES: usize = 2 * START_BYTES;
/// The search for the next record reads at least this many bytes at a time.
const SEARCH_BYTES: usize = 4 * START_BYTES;

/// A record of any kind, as it is stored.
pub(super) struct Entry {
    pub location: Location,
    pub header: Header,
    pub block: Bytes,
    pub extent: Extent,
}

/// The records of one part, in order.
pub(super) struct Entries<'a> {
    stream: Stream<'a>,
    /// The format of the last record.
    format: Option<Format>,
    /// The largest block that is held.
    max_block_bytes: usize,
    /// How often the stream has gone back far, after a stated length proved wrong.
    rewinds: usize,
    /// Whether damage has been reported since the last sound record. Any more before the next one is the same damage.
    is_in_damage: bool,
    /// What is wrong, and where.
    pub damage: Vec<(Location, DamageCause)>,
}

/// The bytes up to the next record.
struct Gap {
    /// The first of them, as many as may be held.
    held: Vec<u8>,
    length: u64,
    ends_the_stretch: bool,
}

impl<'a> Entries<'a> {
    /// `max_bytes` is the size limit for a page.
    pub fn new(stream: Stream<'a>, max_bytes: usize) -> Self {
        let max_block_bytes = max_bytes.saturating_add(MAX_HEAD_BYTES);
        Self {
            stream,
            format: None,
            max_block_bytes,
            rewinds: 0,
            is_in_damage: false,
            damage: Vec::new(),
        }
    }

    pub fn is_at_a_record(&mut self) -> Result<bool, Error> {
        Ok(Format::of(without_padding(self.stream.at_least(START_BYTES)?)).is_some())
    }

    /// The record that was found at this place before.
    pub fn at(&mut self, location: Location) -> Result<Option<Entry>, Error> {
        if self.stream.go_to(location)? {
            self.next()
        } else {
            Ok(None)
        }
    }

    pub fn next(&mut self) -> Result<Option<Entry>, Error> {
        loop {
            let bytes = self.stream.at_least(1)?;
            if bytes.is_empty() {
                if let Some(fault) = self.stream.fault() {
                    self.report(self.stream.location(), fault.into());
                }
                if !self.stream.next_stretch()? {
                    return Ok(None);
                }
                continue;
            }
            let padding = bytes.len() - without_padding(bytes).len();
            if padding > 0 {
                self.stream.take(padding);
            } else if let Some(entry) = self.read_entry()? {
                return Ok(Some(entry));
            }
        }
    }

    /// Reads the record that should begin here. If it is lost, the damage is reported and the result is `None`.
    fn read_entry(&mut self) -> Result<Option<Entry>, Error> {
        let location = self.stream.location();
        let Some(header) = self.read_header()? else {
            self.stream.take(1);
            let gap = self.read_gap(0)?;
            self.report(location, self.fault_after(&gap).unwrap_or(DamageCause::NoRecord));
            return Ok(None);
        };

        self.format = Some(header.format);
        self.is_in_damage = false;
        let (block, extent) = match self.read_sound_block(&header)? {
            Some(sound) => sound,
            None => self.recover_block(location, &header)?,
        };

        // A member's checksum comes after its record, so only now can it show that the record is wrong.
        let is_last = without_padding(self.stream.at_least(START_BYTES)?).is_empty();
        if is_last && self.stream.fault() == Some(Fault::Corrupt) {
            self.report(location, DamageCause::Corrupt);
            return Ok(None);
        }
        Ok(Some(Entry {
            location,
            header,
            block,
            extent,
        }))
    }

    fn read_header(&mut self) -> Result<Option<Header>, Error> {
        let mut wanted = START_BYTES;
        loop {
            let bytes = first_bytes(self.stream.at_least(wanted)?, wanted);
            if let Some(header) = Header::read(bytes) {
                self.stream.take(header.bytes);
                return Ok(Some(header));
            }
            let may_be_longer =
                bytes.len() == wanted && Format::of(bytes).is_some() && find_record(self.format, &bytes[1..]).is_none();
            if !may_be_longer || wanted == MAX_HEADER_BYTES {
                return Ok(None);
            }
            wanted *= 2;
        }
    }

    /// The block, if it ends where its header says. If not, the stream stays where it is.
    fn read_sound_block(&mut self, header: &Header) -> Result<Option<(Bytes, Extent)>, Error> {
        let Some(length) = header.length else { return Ok(None) };
        if length > self.max_block_bytes as u64 {
            return Ok(self
                .skip_large_block(header, length)?
                .map(|head| (head, Extent::TooLarge)));
        }

        let length = length as usize;
        let bytes = self.stream.at_least(length.saturating_add(LOOKAHEAD_BYTES))?;
        let extent = match bytes.get(length..) {
            Some(rest) if is_boundary(rest) => Extent::Whole,
            Some(rest) if begins_with_separator(rest, header) => Extent::Doubtful,
            _ => return Ok(None),
        };
        Ok(Some((self.stream.take(length), extent)))
    }

    /// Goes past a block that is too large to hold, and gives its start. If the block does not end where its header
    /// says, the stream stays where it is.
    fn skip_large_block(&mut self, header: &Header, length: u64) -> Result<Option<Bytes>, Error> {
        if self.rewinds == MAX_REWINDS {
            return Ok(None);
        }
        let start = self.stream.location();
        let head = Bytes::copy_from_slice(first_bytes(self.stream.at_least(MAX_HEAD_BYTES)?, MAX_HEAD_BYTES));

        // Reaching the last byte shows that the block is all there.
        let last_byte = self.stream.after(start, length - 1);
        if self.stream.go_to(last_byte)?
            && let Some(rest) = self.stream.at_least(LOOKAHEAD_BYTES)?.get(1..)
            && (is_boundary(rest) || begins_with_separator(rest, header))
        {
            self.stream.take(1);
            return Ok(Some(head));
        }

        // Going back to near the start of a member costs little, so it does not count.
        if start.within > MAX_HEADER_BYTES as u64 {
            self.rewinds += 1;
        }
        self.stream.go_to(start)?;
        Ok(None)
    }

    /// Reads a block whose stated length cannot be relied on, as far as the next record.
    fn recover_block(&mut self, location: Location, header: &Header) -> Result<(Bytes, Extent), Error> {
        let start = self.stream.location();
        let gap = self.read_gap(self.max_block_bytes)?;
        let fault = self.fault_after(&gap);
        let separator = header.separator;
        let mut block = gap.held;

        // The stated length may be right after all, with the damage in what follows the block.
        if let Some(end) = header.length.and_then(|stated| usize::try_from(stated).ok())
            && let Some(excess) = block.get(end..)
            && (excess.starts_with(separator) || is_of_another_record(excess))
        {
            let separator_length = if excess.starts_with(separator) {
                separator.len()
            } else {
                0
            };
            let damage_start = self.stream.after(start, (end + separator_length) as u64);
            self.report(damage_start, fault.unwrap_or(DamageCause::NoRecord));
            block.truncate(end);
            return Ok((block.into(), Extent::Doubtful));
        }

        let is_too_large = gap.length > block.len() as u64;
        // The end of a block that is too large was not held, so its separator is assumed.
        let has_separator = is_too_large || block.ends_with(separator);
        let found = if has_separator {
            gap.length.saturating_sub(separator.len() as u64)
        } else {
            gap.length
        };
        match (fault, header.length) {
            (Some(fault), _) => self.report(location, fault),
            (None, Some(stated)) if stated == found => {}
            (None, Some(stated)) => self.report(location, DamageCause::WrongLength { found, stated }),
            (None, None) => self.report(location, DamageCause::NoLength),
        }

        if is_too_large {
            block.truncate(MAX_HEAD_BYTES);
            block.shrink_to_fit();
            return Ok((block.into(), Extent::TooLarge));
        }
        block.truncate(found as usize);
        let is_cut = !has_separator && header.length.is_none_or(|stated| found < stated);
        Ok((block.into(), if is_cut { Extent::Cut } else { Extent::Doubtful }))
    }

    /// Goes on to the next record or to the end of the stretch, and holds at most `max_held` of the bytes on the way.
    fn read_gap(&mut self, max_held: usize) -> Result<Gap, Error> {
        let mut gap = Gap {
            held: Vec::new(),
            length: 0,
            ends_the_stretch: false,
        };
        loop {
            let bytes = self.stream.at_least(SEARCH_BYTES)?;
            let next_record = find_record(self.format, bytes);
            gap.ends_the_stretch = next_record.is_none() && bytes.len() < SEARCH_BYTES;
            let length = match next_record {
                Some(start) => start,
                None if gap.ends_the_stretch => bytes.len(),
                // The last bytes may be the first of a record, so they are searched again.
                None => bytes.len() - START_BYTES,
            };

            let room = max_held - gap.held.len();
            gap.held.extend_from_slice(&bytes[..length.min(room)]);
            gap.length += length as u64;
            self.stream.take(length);
            if next_record.is_some() || gap.ends_the_stretch {
                return Ok(gap);
            }
        }
    }

    /// The fault in the compressed data at which a gap ended, if it ended at one.
    fn fault_after(&self, gap: &Gap) -> Option<DamageCause> {
        if gap.ends_the_stretch {
            self.stream.fault().map(DamageCause::from)
        } else {
            None
        }
    }

    fn report(&mut self, location: Location, mut cause: DamageCause) {
        if self.is_in_damage {
            return;
        }
        if cause == DamageCause::Corrupt && location.within > 0 {
            cause = DamageCause::CorruptHereOrEarlier;
        }
        self.damage.push((location, cause));
        self.is_in_damage = true;
    }
}
