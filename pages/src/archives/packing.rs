//! How a file is compressed, and undoing that for one member at a time.

use std::io::Read;

use flate2::{Decompress, FlushDecompress, Status};
use rayon::prelude::*;
use zstd::stream::raw::{self, Operation, OutBuffer};

use super::part::Part;
use crate::body::{GZIP_MAGIC, ZSTD_MAGIC};
use crate::error::{Error, FileFault};
use crate::warc::header::{Format, START_BYTES};

/// The magic bytes of the skippable frame in which a `.warc.zst` keeps its dictionary.
const DICTIONARY_MAGIC: &[u8] = b"\x5d\x2a\x4d\x18";
/// A skippable frame begins with four magic bytes, and four for its length.
const FRAME_HEADER_BYTES: u64 = 8;
const MAX_DICTIONARY_BYTES: u64 = 32 << 20;
/// A larger member is inflated piece by piece.
const MAX_WHOLE_BYTES: usize = 4 << 20;
/// Deflate cannot make data smaller by more than about this factor.
const MAX_DEFLATE_RATIO: usize = 1100;
/// The largest window that gzip has.
const GZIP_WINDOW_BITS: u8 = 15;
/// The window that `zstd --long=31` writes.
const ZSTD_WINDOW_BITS: u32 = 31;

/// Unpacks a part one member at a time. A member is a gzip member or a Zstandard frame.
pub(super) enum Decoder {
    Gzip(Decompress),
    Zstd(raw::Decoder<'static>),
}

/// What one step of a decoder did.
pub(super) struct Progress {
    /// How many packed bytes it took.
    pub taken: usize,
    pub has_ended: bool,
}

/// A gzip member that was inflated before its turn.
pub(super) struct Inflated {
    pub offset: u64,
    pub packed_length: usize,
    pub bytes: Vec<u8>,
}

/// The dictionary in a skippable frame. It may itself be compressed.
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
    /// The decoder that a part's first bytes call for, or `None` if the part is not compressed.
    pub fn of(part: &Part) -> Result<Option<Self>, Error> {
        let start = part.first_bytes(FRAME_HEADER_BYTES)?;
        if start.starts_with(GZIP_MAGIC) {
            return Ok(Some(Self::gzip()));
        }
        let is_skippable_frame = matches!(start[..], [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]);
        if !is_skippable_frame && !start.starts_with(ZSTD_MAGIC) {
            return Self::guess(part);
        }

        let dictionary_length = match start.strip_prefix(DICTIONARY_MAGIC).and_then(<[u8]>::first_chunk) {
            Some(&length) => u64::from(u32::from_le_bytes(length)).min(MAX_DICTIONARY_BYTES),
            None => 0,
        };
        let dictionary = read_dictionary(part.open(FRAME_HEADER_BYTES)?.take(dictionary_length));
        match dictionary.and_then(|dictionary| Self::zstd(&dictionary)) {
            Ok(decoder) => Ok(Some(decoder)),
            Err(error) => Err(Error::bad_file(
                &part.name,
                FileFault::DamagedDictionary {
                    detail: error.to_string(),
                },
            )),
        }
    }

    /// For a part that does not begin with a member.
    /// It is compressed, with a damaged start, if it has members further on and no plain record.
    fn guess(part: &Part) -> Result<Option<Self>, Error> {
        let mut start = Vec::new();
        for length in [START_BYTES, MAX_WHOLE_BYTES] {
            start = part.first_bytes(length as u64)?;
            if Format::of(&start).is_some() || Format::find_either(&start).is_some() {
                return Ok(None);
            }
        }

        let gzip_members = memchr::memmem::find_iter(&start, GZIP_MAGIC).count();
        let zstd_frames = memchr::memmem::find_iter(&start, ZSTD_MAGIC).count();
        if gzip_members > zstd_frames {
            Ok(Some(Self::gzip()))
        } else if zstd_frames > 0 {
            Self::zstd(&[]).map(Some).map_err(|error| part.io_error(error))
        } else {
            Ok(None)
        }
    }

    fn gzip() -> Self {
        Self::Gzip(Decompress::new_gzip(GZIP_WINDOW_BITS))
    }

    fn zstd(dictionary: &[u8]) -> std::io::Result<Self> {
        let mut decoder = raw::Decoder::with_dictionary(dictionary)?;

        decoder.set_parameter(raw::DParameter::WindowLogMax(ZSTD_WINDOW_BITS))?;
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
            Self::Gzip(decoder) => *decoder = Decompress::new_gzip(GZIP_WINDOW_BITS),
            // This keeps the dictionary, and cannot fail.
            Self::Zstd(decoder) => drop(decoder.reinit()),
        }
    }

    /// Unpacks into the spare capacity of `output`. The result is `None` if the member is damaged.
    pub fn step(&mut self, input: &[u8], output: &mut Vec<u8>) -> Option<Progress> {
        match self {
            Self::Gzip(decoder) => {
                let before = decoder.total_in();
                let status = decoder.decompress_vec(input, output, FlushDecompress::None).ok()?;
                Some(Progress {
                    taken: (decoder.total_in() - before) as usize,
                    has_ended: status == Status::StreamEnd,
                })
            }
            Self::Zstd(decoder) => {
                let mut input = raw::InBuffer::around(input);
                let filled = output.len();
                let wanted = decoder
                    .run(&mut input, &mut OutBuffer::around_pos(output, filled))
                    .ok()?;
                Some(Progress {
                    taken: input.pos(),
                    has_ended: wanted == 0,
                })
            }
        }
    }
}

/// Bytes that seem to be one whole gzip member.
struct Guess<'a> {
    offset: u64,
    packed: &'a [u8],
    unpacked_length: usize,
}

impl Guess<'_> {
    /// The member's content, if the guess was right.
    fn inflate(self, inflater: &mut libdeflater::Decompressor) -> Option<Inflated> {
        let mut bytes = vec![0; self.unpacked_length];
        if inflater.gzip_decompress(self.packed, &mut bytes) != Ok(self.unpacked_length) {
            return None;
        }
        // The library does not say where it stopped, which may be before the guessed end. So the checksum is taken from
        // the last eight bytes, which are the member's trailer if the guess was right.
        let trailer = self.packed.last_chunk::<8>()?;
        if u32::from_le_bytes(*trailer.first_chunk()?) != libdeflater::crc32(&bytes) {
            return None;
        }
        Some(Inflated {
            offset: self.offset,
            packed_length: self.packed.len(),
            bytes,
        })
    }
}

/// Inflates on all threads the gzip members that seem to lie in `packed`, until they give `max_bytes`. Also gives the
/// offset up to which it looked.
///
/// `packed` is at `offset` in its file, and `is_last` says whether it reaches the file's end. Nothing says where a
/// member ends, so each is taken to end where the bytes next look like the start of one. A wrong guess fails its
/// checksum, and gives nothing.
pub(super) fn inflate_ahead(packed: &[u8], offset: u64, is_last: bool, max_bytes: usize) -> (Vec<Inflated>, u64) {
    let later_starts = memchr::memmem::find_iter(packed, GZIP_MAGIC).filter(|&start| start > 0);
    let mut guesses = Vec::new();
    let mut start = 0;
    let mut total = 0;
    for end in later_starts.chain(is_last.then_some(packed.len())) {
        let member = &packed[start..end];
        if let Some(unpacked_length) = stated_gzip_length(member)
            && unpacked_length <= MAX_WHOLE_BYTES
            && unpacked_length / MAX_DEFLATE_RATIO < member.len()
        {
            guesses.push(Guess {
                offset: offset + start as u64,
                packed: member,
                unpacked_length,
            });
            total += unpacked_length;
        }
        start = end;
        if total >= max_bytes {
            break;
        }
    }

    let inflated = guesses
        .into_par_iter()
        .map_init(libdeflater::Decompressor::new, |inflater, guess| {
            guess.inflate(inflater)
        });
    (inflated.flatten_iter().collect(), offset + start as u64)
}

/// The unpacked length that a gzip member states in its last four bytes.
pub(super) fn stated_gzip_length(member: &[u8]) -> Option<usize> {
    member.last_chunk().map(|&length| u32::from_le_bytes(length) as usize)
}
