//! Undoing one content coding. The first bytes show which coding it is.

use std::borrow::Cow;

use flate2::bufread::GzDecoder;

use super::codec::Codec;

pub(crate) const GZIP_MAGIC: &[u8] = b"\x1f\x8b\x08";
pub(crate) const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";
const ZLIB_HEADER_BYTES: usize = 2;
const GZIP_TRAILER_BYTES: usize = 8;
const MAX_GZIP_HEADER_BYTES: usize = 1 << 17;
/// Deflate and Brotli have no magic bytes. This many bytes tell them from text that was never compressed.
const SAMPLE_BYTES: usize = 512;
/// How many bytes one call of a decompressor may write.
const STEP_BYTES: usize = 1 << 15;

/// The coding that the headers name for a layer. It matters only for the formats that have no magic bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Claim {
    None,
    Brotli,
    Other,
}

impl Claim {
    /// Servers put all sorts in `Content-Encoding`, such as a charset, which browsers ignore.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        match &name.trim_ascii().to_ascii_lowercase()[..] {
            b"br" => Some(Self::Brotli),
            b"gzip" | b"x-gzip" | b"deflate" | b"zstd" | b"compress" | b"x-compress" => Some(Self::Other),
            _ => None,
        }
    }
}

/// Whether more bytes may follow those that are given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Input {
    More,
    Last,
}

/// What a layer would amount to if no more bytes came.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    /// The bytes were not compressed.
    Plain,
    Whole,
    Unfinished,
    Damaged,
    TooLarge,
}

#[derive(Clone, Copy)]
enum Format {
    Gzip,
    Zstd,
    /// One stream, which nothing can continue.
    Single,
}

enum State {
    Undecided,
    Header(Format),
    Running(Format, Codec),
    /// A gzip member or a Zstandard frame has ended, and another may follow.
    Between(Format),
    Settled(Verdict),
}

pub(super) struct Layer {
    claim: Claim,
    state: State,
    /// Input that is kept until there is enough of it to go on.
    held: Vec<u8>,
    /// How many more bytes it may give.
    room: usize,
}

impl Layer {
    pub fn new(claim: Claim, limit: usize) -> Self {
        // An inner layer's input may be a little longer than its output.
        let room = limit.saturating_add(limit / 64).saturating_add(SAMPLE_BYTES);
        Self {
            claim,
            state: State::Undecided,
            held: Vec::new(),
            room,
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self.state {
            State::Undecided | State::Header(_) | State::Running(..) => Verdict::Unfinished,
            State::Between(_) => Verdict::Whole,
            State::Settled(verdict) => verdict,
        }
    }

    /// Takes more input, and gives the output that it allows.
    pub fn push<'b>(&mut self, mut bytes: Cow<'b, [u8]>, position: Input) -> Cow<'b, [u8]> {
        let is_last = position == Input::Last;
        if !self.held.is_empty() {
            self.held.extend_from_slice(&bytes);
            bytes = Cow::Owned(std::mem::take(&mut self.held));
        }

        let mut input = &bytes[..];
        let mut output = Vec::new();
        loop {
            let next = match &mut self.state {
                State::Settled(Verdict::Plain) => return bytes,
                State::Settled(_) => return Cow::Owned(output),
                State::Undecided => detect_format(self.claim, &mut input, is_last),
                State::Header(format) => read_header(*format, &mut input),
                State::Running(format, codec) => decompress(*format, codec, &mut input, &mut output, &mut self.room),
                State::Between(format) => find_next_member(*format, &mut input, is_last),
            };
            let Some(next) = next else { break };
            self.state = next;
        }
        self.held = input.to_vec();
        Cow::Owned(output)
    }
}

// Each of the next four functions gives the state that follows, or `None` if it needs more input.

fn detect_format(claim: Claim, input: &mut &[u8], is_last: bool) -> Option<State> {
    if input.starts_with(GZIP_MAGIC) {
        return Some(State::Header(Format::Gzip));
    }
    if input.starts_with(ZSTD_MAGIC) {
        return Some(State::Header(Format::Zstd));
    }
    let needed = if claim == Claim::None {
        ZSTD_MAGIC.len()
    } else {
        SAMPLE_BYTES
    };
    if input.len() < needed && !is_last {
        return None;
    }

    let new_codec = match claim {
        Claim::None => return Some(State::Settled(Verdict::Plain)),
        Claim::Brotli => Codec::brotli,
        Claim::Other => Codec::deflate,
    };
    let sample = &input[..input.len().min(SAMPLE_BYTES)];
    if is_text(sample) && !is_whole_stream(new_codec(), sample) {
        return Some(State::Settled(Verdict::Plain));
    }
    if claim == Claim::Other && has_zlib_header(input) {
        *input = &input[ZLIB_HEADER_BYTES..];
    }
    Some(State::Running(Format::Single, new_codec()))
}

fn read_header(format: Format, input: &mut &[u8]) -> Option<State> {
    if matches!(format, Format::Zstd) {
        return Some(match Codec::zstd() {
            Some(codec) => State::Running(format, codec),
            None => State::Settled(Verdict::Damaged),
        });
    }
    // flate2 reads the header as it makes a decoder.
    let decoder = GzDecoder::new(*input);
    if decoder.header().is_none() {
        return (input.len() > MAX_GZIP_HEADER_BYTES).then_some(State::Settled(Verdict::Damaged));
    }
    *input = decoder.into_inner();
    Some(State::Running(format, Codec::deflate()))
}

fn decompress(
    format: Format,
    codec: &mut Codec,
    input: &mut &[u8],
    output: &mut Vec<u8>,
    room: &mut usize,
) -> Option<State> {
    let mut space = [0; STEP_BYTES];
    loop {
        let progress = codec.run(input, &mut space);
        *input = input.get(progress.read..).unwrap_or_default();
        output.extend_from_slice(&space[..progress.written]);
        if progress.written > *room {
            return Some(State::Settled(Verdict::TooLarge));
        }
        *room -= progress.written;
        if progress.has_ended {
            return Some(State::Between(format));
        }
        if progress.has_failed {
            return Some(State::Settled(Verdict::Damaged));
        }
        if progress.read == 0 && progress.written == 0 {
            return None;
        }
    }
}

fn find_next_member(format: Format, input: &mut &[u8], is_last: bool) -> Option<State> {
    let (trailer, magic) = match format {
        Format::Gzip => (GZIP_TRAILER_BYTES, GZIP_MAGIC),
        Format::Zstd => (0, ZSTD_MAGIC),
        Format::Single => return Some(State::Settled(Verdict::Whole)),
    };
    let next = input.get(trailer..).filter(|next| !next.is_empty())?;
    if next.starts_with(magic) {
        *input = next;
        return Some(State::Header(format));
    }
    if magic.starts_with(next) {
        return is_last.then_some(State::Settled(Verdict::Unfinished));
    }
    // What follows is no part of the stream. It may be a comment that a cache has added.
    Some(State::Settled(Verdict::Whole))
}

/// Whether it has none of the bytes that the MIME Sniffing standard calls binary, or is marked as UTF-16.
fn is_text(sample: &[u8]) -> bool {
    let is_binary = |byte: &u8| matches!(byte, 0..=8 | 0x0b | 0x0e..=0x1a | 0x1c..=0x1f);
    matches!(sample, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || !sample.iter().any(is_binary)
}

/// Whether a sample that looks like text decompresses all the same, as a very short stream may by chance.
fn is_whole_stream(mut codec: Codec, sample: &[u8]) -> bool {
    let progress = codec.run(sample, &mut [0; STEP_BYTES]);
    progress.written == STEP_BYTES || (progress.has_ended && progress.read == sample.len())
}

/// The test of RFC 1950, section 2.2: the method is deflate, and the first two bytes are a multiple of 31.
fn has_zlib_header(bytes: &[u8]) -> bool {
    let [method, flags, ..] = *bytes else { return false };
    method & 0x8f == 8 && u16::from_be_bytes([method, flags]) % 31 == 0
}
