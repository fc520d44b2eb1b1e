//! Gzip on several threads.
//!
//! The text is cut every megabyte and each piece is deflated apart, as `pigz -i` does. The pieces make one ordinary
//! stream, whose bytes do not depend on the number of threads.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

use super::background::Background;

const PIECE_BYTES: usize = 1 << 20;
const COMPRESSION_LEVEL: u32 = 3;
/// The header of a gzip file that is deflated, has no name and no date, and comes from an unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

#[derive(Clone, Copy)]
enum PieceEnd {
    MoreFollows,
    EndOfStream,
}

/// A gzip encoder that deflates in the background.
pub(super) struct Gzip<W> {
    out: W,
    /// It is written with the first piece, and is empty from then on.
    header: Vec<u8>,
    piece: Vec<u8>,
    checksum: Crc,
    deflating: Background<io::Result<Vec<u8>>>,
}

impl<W: Write> Gzip<W> {
    pub fn new(out: W) -> Self {
        Self {
            out,
            header: HEADER.to_vec(),
            piece: Vec::new(),
            checksum: Crc::new(),
            deflating: Background::new(),
        }
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.end_piece(PieceEnd::EndOfStream)?;
        self.write_pieces()?;
        let trailer = [self.checksum.sum().to_le_bytes(), self.checksum.amount().to_le_bytes()];
        self.out.write_all(trailer.as_flattened())?;
        Ok(self.out)
    }

    fn end_piece(&mut self, end: PieceEnd) -> io::Result<()> {
        let piece = std::mem::take(&mut self.piece);
        let header = std::mem::take(&mut self.header);
        self.checksum.update(&piece);
        let deflate = move || {
            let mut encoder = DeflateEncoder::new(header, Compression::new(COMPRESSION_LEVEL));
            encoder.write_all(&piece)?;
            match end {
                PieceEnd::MoreFollows => encoder.flush_finish(),
                PieceEnd::EndOfStream => encoder.finish(),
            }
        };
        match self.deflating.start(deflate)? {
            Some(earlier) => self.out.write_all(&earlier?),
            None => Ok(()),
        }
    }

    fn write_pieces(&mut self) -> io::Result<()> {
        while let Some(deflated) = self.deflating.next_result() {
            self.out.write_all(&deflated?)?;
        }
        Ok(())
    }
}

impl<W: Write> Write for Gzip<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.piece.len() == PIECE_BYTES {
            self.end_piece(PieceEnd::MoreFollows)?;
        }
        let length = bytes.len().min(PIECE_BYTES - self.piece.len());
        self.piece.extend_from_slice(&bytes[..length]);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.end_piece(PieceEnd::MoreFollows)?;
        self.write_pieces()?;
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn pieces_make_one_stream_whatever_the_threads() {
        let text: String = (0..350_000).map(|number| format!("{number}\n")).collect();
        for length in [0, 10, PIECE_BYTES, text.len()] {
            let pack = |threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let mut gzip = pool.install(|| Gzip::new(Vec::new()));
                for chunk in text.as_bytes()[..length].chunks(70_000 * threads) {
                    gzip.write_all(chunk).unwrap();
                }
                gzip.finish().unwrap()
            };
            let packed = pack(1);
            assert!(packed == pack(3));
            // This decoder stops at the end of the first member.
            let mut unpacked = String::new();
            flate2::read::GzDecoder::new(&packed[..])
                .read_to_string(&mut unpacked)
                .unwrap();
            assert!(unpacked == text[..length]);
        }
    }
}
