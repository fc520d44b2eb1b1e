//! Cutting a stream into records, and finding the next one after damage.

use bytes::Bytes;
use memchr::memmem;

use super::pieces::Fault;
use super::stream::{Location, Stream};
use crate::error::Error;
use crate::warc::header::{Format, Header, START_BYTES};
use crate::warc::message::MAX_HEAD_BYTES;
use crate::warc::record::Extent;

const MAX_HEADER_BYTES: usize = 1 << 20;
/// Going back in a file that was packed in one piece means unpacking it again, so it is done only this often.
const MAX_RETURNS: usize = 8;

const CORRUPT: &str = "the compressed data is damaged";
/// Only the checksum at the end shows some damage, when the records before have been given out.
const CORRUPT_BEFORE: &str = "the compressed data is damaged here or earlier, so any record before it that shares that \
                              offset may be wrong";
const CUT: &str = "the file ends too soon";
const NO_RECORD: &str = "no record begins here";

/// A record of any kind, as it is stored.
pub(super) struct Entry {
    pub location: Location,
    pub header: Header,
    pub block: Bytes,
    pub extent: Extent,
}

pub(super) struct Entries<'a> {
    stream: Stream<'a>,
    /// That of the last record.
    format: Option<Format>,
    /// The largest block that is held.
    most_bytes: usize,
    returns: usize,
    /// Whether damage has been reported since the last sound record. What follows it is then part of it.
    is_in_damage: bool,
    /// What is wrong, and where.
    pub damage: Vec<(Location, String)>,
}

/// The bytes up to the next record, or as many of them as are held.
struct Gap {
    start: Vec<u8>,
    length: u64,
    ends_the_stretch: bool,
}

impl<'a> Entries<'a> {
    /// `max_bytes` is the largest page.
    pub fn new(stream: Stream<'a>, max_bytes: usize) -> Self {
        let most_bytes = max_bytes.saturating_add(MAX_HEAD_BYTES);
        Self {
            stream,
            format: None,
            most_bytes,
            returns: 0,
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
                    self.report(self.stream.location(), cause_of(fault));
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

    /// Gives `None` if what is here is lost.
    fn read_entry(&mut self) -> Result<Option<Entry>, Error> {
        let location = self.stream.location();
        let Some(header) = self.read_header()? else {
            self.stream.take(1);
            let gap = self.read_gap(0)?;
            let fault = self.stream.fault().filter(|_| gap.ends_the_stretch);
            self.report(location, fault.map_or(NO_RECORD, cause_of));
            return Ok(None);
        };
        self.format = Some(header.format);
        self.is_in_damage = false;
        let (block, extent) = match self.read_sound_block(&header)? {
            Some(sound) => sound,
            None => self.recover_block(location, &header)?,
        };
        // The checksum comes after the record, and shows only then that it cannot be trusted.
        let is_last = without_padding(self.stream.at_least(START_BYTES)?).is_empty();
        if is_last && self.stream.fault() == Some(Fault::Corrupt) {
            self.report(location, CORRUPT);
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
            let bytes = self.stream.at_least(wanted)?;
            let bytes = &bytes[..bytes.len().min(wanted)];
            if let Some(header) = Header::read(bytes) {
                self.stream.take(header.bytes);
                return Ok(Some(header));
            }
            let may_go_on =
                bytes.len() == wanted && Format::of(bytes).is_some() && find_record(self.format, &bytes[1..]).is_none();
            if !may_go_on || wanted == MAX_HEADER_BYTES {
                return Ok(None);
            }
            wanted *= 2;
        }
    }

    /// The block, if it ends where its header says. If not, the stream stays where it is.
    fn read_sound_block(&mut self, header: &Header) -> Result<Option<(Bytes, Extent)>, Error> {
        let Some(length) = header.length else { return Ok(None) };
        // With its separator there, it is the next record that is damaged. ARC's one line end is too little to go by.
        let is_separated = |rest: &[u8]| header.format == Format::Warc && rest.starts_with(header.separator);
        if let Some(length) = usize::try_from(length).ok().filter(|&length| length <= self.most_bytes) {
            let bytes = self.stream.at_least(length.saturating_add(2 * START_BYTES))?;
            let extent = match bytes.get(length..) {
                Some(rest) if is_boundary(rest) => Extent::Whole,
                Some(rest) if is_separated(rest) => Extent::Doubtful,
                _ => return Ok(None),
            };
            return Ok(Some((self.stream.take(length), extent)));
        }
        if self.returns == MAX_RETURNS {
            return Ok(None);
        }
        let start = self.stream.location();
        let bytes = self.stream.at_least(MAX_HEAD_BYTES)?;
        let head = Bytes::copy_from_slice(&bytes[..bytes.len().min(MAX_HEAD_BYTES)]);
        // Reaching the last byte shows that the block is all there.
        if self.stream.go_to(self.stream.after(start, length - 1))?
            && self
                .stream
                .at_least(2 * START_BYTES)?
                .get(1..)
                .is_some_and(|rest| is_boundary(rest) || is_separated(rest))
        {
            self.stream.take(1);
            return Ok(Some((head, Extent::TooLarge)));
        }
        if start.within > MAX_HEADER_BYTES as u64 {
            self.returns += 1;
        }
        self.stream.go_to(start)?;
        Ok(None)
    }

    /// Takes a block to reach to the next record, as its stated length cannot be relied on.
    fn recover_block(&mut self, location: Location, header: &Header) -> Result<(Bytes, Extent), Error> {
        let Header {
            length: stated,
            separator,
            ..
        } = *header;
        let start = self.stream.location();
        let Gap {
            start: mut block,
            length,
            ends_the_stretch,
        } = self.read_gap(self.most_bytes)?;
        let fault = self.stream.fault().filter(|_| ends_the_stretch);
        let stated_end = stated.and_then(|stated| usize::try_from(stated).ok());
        if let Some(end) = stated_end
            && let Some(excess) = block.get(end..)
            && (excess.starts_with(separator) || is_of_another_record(excess))
        {
            let next = end
                + if excess.starts_with(separator) {
                    separator.len()
                } else {
                    0
                };
            self.report(self.stream.after(start, next as u64), fault.map_or(NO_RECORD, cause_of));
            block.truncate(end);
            return Ok((block.into(), Extent::Doubtful));
        }
        let has_separator = block.ends_with(separator) || length > block.len() as u64;
        let found = length - if has_separator { separator.len() as u64 } else { 0 }.min(length);
        match (fault, stated) {
            (Some(fault), _) => self.report(location, cause_of(fault)),
            (None, Some(stated)) if stated == found => {}
            (None, Some(stated)) => self.report(location, &format!("the record has {found} bytes, but says {stated}")),
            (None, None) => self.report(location, "the record's length cannot be read"),
        }
        if length > block.len() as u64 {
            block.truncate(MAX_HEAD_BYTES);
            block.shrink_to_fit();
            return Ok((block.into(), Extent::TooLarge));
        }
        block.truncate(found as usize);
        let is_cut = !has_separator && stated.is_none_or(|stated| found < stated);
        Ok((block.into(), if is_cut { Extent::Cut } else { Extent::Doubtful }))
    }

    /// Goes on to the next record or to the end of the stretch, and holds at most `most_bytes`.
    fn read_gap(&mut self, most_bytes: usize) -> Result<Gap, Error> {
        let mut gap = Gap {
            start: Vec::new(),
            length: 0,
            ends_the_stretch: false,
        };
        loop {
            let bytes = self.stream.at_least(4 * START_BYTES)?;
            let found = find_record(self.format, bytes);
            gap.ends_the_stretch = found.is_none() && bytes.len() < 4 * START_BYTES;
            // The last bytes may be the first of a record.
            let length = found.unwrap_or_else(|| bytes.len() - if gap.ends_the_stretch { 0 } else { START_BYTES });
            gap.start
                .extend_from_slice(&bytes[..length.min(most_bytes - gap.start.len())]);
            gap.length += length as u64;
            self.stream.take(length);
            if found.is_some() || gap.ends_the_stretch {
                return Ok(gap);
            }
        }
    }

    fn report(&mut self, location: Location, cause: &str) {
        if !self.is_in_damage {
            let cause = if cause == CORRUPT && location.within > 0 {
                CORRUPT_BEFORE
            } else {
                cause
            };
            self.damage.push((location, cause.to_owned()));
        }
        self.is_in_damage = true;
    }
}

/// Before the first record, the next may be of either format.
fn find_record(format: Option<Format>, bytes: &[u8]) -> Option<usize> {
    format.map_or_else(|| Format::find_either(bytes), |format| format.find(bytes))
}

/// Whether the bytes past a block's stated length may be what is left of a later record, whose links would then pass for
/// this one's. They are the block's own if they are too few for that, or are text with no trace of a header.
fn is_of_another_record(excess: &[u8]) -> bool {
    const LEAST_RECORD_BYTES: usize = 64;
    let is_text = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace();
    let has_header = [&b"WARC-"[..], b"\nHTTP/"]
        .iter()
        .any(|trace| memmem::find(excess, trace).is_some());
    excess.len() >= LEAST_RECORD_BYTES && (has_header || !excess.iter().all(is_text))
}

fn cause_of(fault: Fault) -> &'static str {
    match fault {
        Fault::Cut => CUT,
        Fault::Corrupt => CORRUPT,
    }
}

/// Line ends part the records. A power cut may leave zeros, and an editor a byte order mark.
fn without_padding(bytes: &[u8]) -> &[u8] {
    let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    &bytes[bytes
        .iter()
        .take_while(|byte| matches!(byte, b'\r' | b'\n' | 0))
        .count()..]
}

/// Whether a block can end before these bytes. Zeros may be the block's own, so only line ends may come between.
fn is_boundary(bytes: &[u8]) -> bool {
    let rest = &bytes[bytes
        .iter()
        .take(START_BYTES)
        .take_while(|byte| matches!(byte, b'\r' | b'\n'))
        .count()..];
    let is_padded = rest.len() < bytes.len() && without_padding(&rest[..rest.len().min(START_BYTES)]).is_empty();
    rest.is_empty() || is_padded || Format::of(rest).is_some()
}
