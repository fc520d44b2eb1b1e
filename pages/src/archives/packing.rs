//! How a file is compressed, and undoing that for one member at a time.

use std::io::Read;

use flate2::{Decompress, FlushDecompress, Status};
use rayon::prelude::*;
use zstd::stream::raw::{self, Operation, OutBuffer};

use super::part::Part;
use crate::error::Error;
use crate::warc::header::{Format, START_BYTES};

const GZIP_MAGIC: &[u8] = b"\x1f\x8b\x08";
const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
/// That of the skippable frame in which a `.warc.zst` keeps its dictionary.
const DICTIONARY_MAGIC: &[u8] = b"\x5d\x2a\x4d\x18";
const MAX_DICTIONARY_BYTES: u64 = 32 << 20;
/// A larger member is inflated piece by piece.
const MAX_WHOLE_BYTES: usize = 4 << 20;

pub(super) enum Decoder {
    Gzip(Decompress),
    Zstd(raw::Decoder<'static>),
}

/// A gzip member that was inflated before its turn.
pub(super) struct Inflated {
    pub offset: u64,
    pub packed_length: usize,
    pub bytes: Vec<u8>,
}

fn read_dictionary(mut frame: impl Read) -> std::io::Result<Vec<u8>> {
    let mut stored = Vec::new();
    frame.read_to_end(&mut stored)?;
    if !stored.starts_with(ZSTD_MAGIC) {
        return Ok(stored);
    }
    let mut dictionary = Vec::new();
    zstd::Decoder::new(&stored[..])?
        .take(MAX_DICTIONARY_BYTES)
        .read_to_end(&mut dictionary)?;
    Ok(dictionary)
}

impl Decoder {
    /// The one that a part's first bytes call for, or `None` if it is plain.
    pub fn of(part: &Part) -> Result<Option<Self>, Error> {
        let mut start = Vec::new();
        part.open(0)?
            .take(8)
            .read_to_end(&mut start)
            .map_err(|error| part.failure(error))?;
        if start.starts_with(GZIP_MAGIC) {
            return Ok(Some(Self::Gzip(Decompress::new_gzip(15))));
        }
        let is_skippable = matches!(start[..], [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]);
        if !is_skippable && !start.starts_with(ZSTD_MAGIC) {
            return Self::past_damage(part);
        }
        let dictionary_length = match start.strip_prefix(DICTIONARY_MAGIC).and_then(<[u8]>::first_chunk) {
            Some(&length) => u64::from(u32::from_le_bytes(length)).min(MAX_DICTIONARY_BYTES),
            None => 0,
        };
        let dictionary = read_dictionary(part.open(8)?.take(dictionary_length));
        match dictionary.and_then(|dictionary| Self::zstd(&dictionary)) {
            Ok(decoder) => Ok(Some(decoder)),
            Err(error) => {
                let cause = format!("its dictionary cannot be read ({error})");
                Err(Error::BadFile {
                    path: part.name.clone().into(),
                    cause,
                })
            }
        }
    }

    /// For a part that does not begin with a member. It is packed all the same if it has members, and no plain record.
    fn past_damage(part: &Part) -> Result<Option<Self>, Error> {
        let mut start = Vec::new();
        for length in [START_BYTES, MAX_WHOLE_BYTES] {
            start.clear();
            part.open(0)?
                .take(length as u64)
                .read_to_end(&mut start)
                .map_err(|error| part.failure(error))?;
            if Format::of(&start).is_some() || Format::find_either(&start).is_some() {
                return Ok(None);
            }
        }
        let count = |magic| memchr::memmem::find_iter(&start, magic).count();
        match (count(GZIP_MAGIC), count(ZSTD_MAGIC)) {
            (0, 0) => Ok(None),
            (gzip, zstd) if gzip > zstd => Ok(Some(Self::Gzip(Decompress::new_gzip(15)))),
            _ => Self::zstd(&[]).map(Some).map_err(|error| part.failure(error)),
        }
    }

    fn zstd(dictionary: &[u8]) -> std::io::Result<Self> {
        let mut decoder = raw::Decoder::with_dictionary(dictionary)?;
        // As `zstd --long=31` writes.
        decoder.set_parameter(raw::DParameter::WindowLogMax(31))?;
        Ok(Self::Zstd(decoder))
    }

    /// The bytes with which a member begins.
    pub fn magic(&self) -> &'static [u8] {
        match self {
            Self::Gzip(_) => GZIP_MAGIC,
            Self::Zstd(_) => ZSTD_MAGIC,
        }
    }

    pub fn begin_member(&mut self) {
        match self {
            Self::Gzip(decoder) => *decoder = Decompress::new_gzip(15),
            // This keeps the dictionary, and cannot fail.
            Self::Zstd(decoder) => drop(decoder.reinit()),
        }
    }

    /// Unpacks into the room that `output` has left. Gives how many bytes it took and whether the member has ended, or
    /// `None` if the member is damaged.
    pub fn step(&mut self, input: &[u8], output: &mut Vec<u8>) -> Option<(usize, bool)> {
        match self {
            Self::Gzip(decoder) => {
                let before = decoder.total_in();
                let status = decoder.decompress_vec(input, output, FlushDecompress::None).ok()?;
                Some(((decoder.total_in() - before) as usize, status == Status::StreamEnd))
            }
            Self::Zstd(decoder) => {
                let mut input = raw::InBuffer::around(input);
                let filled = output.len();
                let wanted = decoder
                    .run(&mut input, &mut OutBuffer::around_pos(output, filled))
                    .ok()?;
                Some((input.pos(), wanted == 0))
            }
        }
    }
}

/// Inflates on all threads the gzip members that seem to lie in `packed`, which is at `offset` in its file, as far as
/// they give `most_bytes`. Also says up to what offset it looked.
///
/// Nothing says where a member ends, so each is taken to end where the bytes next look like the start of one. A wrong
/// guess fails its checksum, and gives nothing.
pub(super) fn inflate_ahead(packed: &[u8], offset: u64, is_last: bool, most_bytes: usize) -> (Vec<Inflated>, u64) {
    let starts = memchr::memmem::find_iter(packed, GZIP_MAGIC).filter(|&start| start > 0);
    let mut guesses = Vec::new();
    let mut start = 0;
    let mut total = 0;
    for end in starts.chain(is_last.then_some(packed.len())) {
        let member = &packed[start..end];
        // A member ends with the length of what it holds.
        let length = member.last_chunk().map(|&length| u32::from_le_bytes(length) as usize);
        if let Some(length) = length.filter(|&length| length <= MAX_WHOLE_BYTES && length / 1100 < member.len()) {
            guesses.push((offset + start as u64, member, length));
            total += length;
        }
        start = end;
        if total >= most_bytes {
            break;
        }
    }
    let inflated =
        guesses
            .into_par_iter()
            .map_init(libdeflater::Decompressor::new, |inflater, (offset, member, length)| {
                let mut bytes = vec![0; length];
                let is_whole = inflater.gzip_decompress(member, &mut bytes) == Ok(length);
                // The library does not say where it stopped, which may be before the guessed end.
                let checksum = member
                    .last_chunk::<8>()?
                    .first_chunk()
                    .map(|&sum| u32::from_le_bytes(sum));
                let is_right = is_whole && checksum == Some(libdeflater::crc32(&bytes));
                is_right.then_some(Inflated {
                    offset,
                    packed_length: member.len(),
                    bytes,
                })
            });
    (inflated.flatten_iter().collect(), offset + start as u64)
}
