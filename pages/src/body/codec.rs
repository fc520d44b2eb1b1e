//! The three decompressors, behind one way of calling them.

use brotli_decompressor::{BrotliDecompressStream, BrotliResult, BrotliState, StandardAlloc};
use flate2::{Decompress, FlushDecompress, Status};
use zstd::stream::raw::{DParameter, Decoder, InBuffer, Operation, OutBuffer};

/// A window of 32 MiB, which is four times what browsers allow.
const ZSTD_WINDOW_BITS: u32 = 25;

pub(super) enum Codec {
    /// With no header and no checksum. Browsers overlook a checksum that is wrong or missing.
    Deflate(Decompress),
    Brotli(Box<BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>>),
    Zstd(Decoder<'static>),
}

/// What one call did.
pub(super) struct Progress {
    pub read: usize,
    pub written: usize,
    pub has_ended: bool,
    pub has_failed: bool,
}

impl Codec {
    pub fn deflate() -> Self {
        let has_zlib_header = false;
        Self::Deflate(Decompress::new(has_zlib_header))
    }

    pub fn brotli() -> Self {
        // The strict decoder refuses windows of over 16 MiB.
        let state = BrotliState::new_strict(
            StandardAlloc::default(),
            StandardAlloc::default(),
            StandardAlloc::default(),
        );
        Self::Brotli(Box::new(state))
    }

    pub fn zstd() -> Option<Self> {
        let mut decoder = Decoder::new().ok()?;
        decoder.set_parameter(DParameter::WindowLogMax(ZSTD_WINDOW_BITS)).ok()?;
        Some(Self::Zstd(decoder))
    }

    /// Decompresses as much of `input` as fits in `output`.
    pub fn run(&mut self, input: &[u8], output: &mut [u8]) -> Progress {
        match self {
            Self::Deflate(stream) => {
                let read_before = stream.total_in();
                let written_before = stream.total_out();
                let status = stream.decompress(input, output, FlushDecompress::None);
                Progress {
                    read: (stream.total_in() - read_before) as usize,
                    written: (stream.total_out() - written_before) as usize,
                    has_ended: matches!(status, Ok(Status::StreamEnd)),
                    has_failed: status.is_err(),
                }
            }
            Self::Brotli(state) => {
                let mut unread = input.len();
                let mut room = output.len();
                let mut read = 0;
                let mut written = 0;
                let mut total_written = 0;
                let status = BrotliDecompressStream(
                    &mut unread,
                    &mut read,
                    input,
                    &mut room,
                    &mut written,
                    output,
                    &mut total_written,
                    state,
                );
                Progress {
                    read,
                    written,
                    has_ended: matches!(status, BrotliResult::ResultSuccess),
                    has_failed: matches!(status, BrotliResult::ResultFailure),
                }
            }
            Self::Zstd(decoder) => {
                let mut input = InBuffer::around(input);
                let mut output = OutBuffer::around(output);
                let status = decoder.run(&mut input, &mut output);
                Progress {
                    read: input.pos(),
                    written: output.pos(),
                    has_ended: matches!(status, Ok(0)),
                    has_failed: status.is_err(),
                }
            }
        }
    }
}
