//! Cutting an unpacked archive into parts that can be read apart.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};

use super::Archive;
use super::descriptor::Table;
use super::line_ends::{LineEnds, PEEKED_BYTES};
use crate::Error;

/// Whole rows of one file of an archive.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Part {
    /// The table's position: 0 for the core.
    pub table: usize,
    /// The file's position among the table's.
    pub file: usize,
    /// The first byte.
    pub start: u64,
    /// One past the last byte.
    pub end: u64,
}

impl Archive {
    /// Parts of about this many bytes, whose links in turn are the archive's. There are none if it is packed, or if
    /// a row's end cannot be told without reading from the start, as when cells may be quoted.
    pub fn parts(&self, bytes: u64) -> Result<Option<Vec<Part>>, Error> {
        let mut parts = Vec::new();
        for (table, described) in self.tables.iter().enumerate() {
            for (file, location) in described.locations.iter().enumerate() {
                let Some(opened) = self.container.unpacked(location)? else {
                    return Ok(None);
                };
                let Some(cuts) = cuts(opened, described, bytes)? else {
                    return Ok(None);
                };
                parts.extend(cuts.windows(2).map(|cut| Part {
                    table,
                    file,
                    start: cut[0],
                    end: cut[1],
                }));
            }
        }
        Ok(Some(parts))
    }
}

/// The file's start, some ends of rows, and its end.
fn cuts(file: File, table: &Table, bytes: u64) -> io::Result<Option<Vec<u64>>> {
    let dialect = &table.dialect;
    let length = file.metadata()?.len();
    let mut file = BufReader::with_capacity(PEEKED_BYTES as usize, file);
    let is_utf16 = matches!(file.fill_buf()?, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let is_plain = dialect.encoding == encoding_rs::UTF_8
        || (dialect.encoding.is_single_byte() && !file.buffer().starts_with(b"\xef\xbb\xbf"));
    if dialect.quote.is_some() || is_utf16 || !is_plain {
        return Ok(None);
    }
    let line_ends = LineEnds::find(table, file.buffer(), dialect.header_lines);
    for _ in 0..dialect.header_lines {
        if file.skip_until(line_ends.of_header)? == 0 {
            break;
        }
    }
    let (mut cuts, mut at) = (vec![0], file.stream_position()?);
    while at.saturating_add(bytes) < length {
        at = file.seek(SeekFrom::Start(at + bytes))? + file.skip_until(line_ends.of_rows)? as u64;
        cuts.extend((at < length).then_some(at));
    }
    cuts.push(length);
    Ok(Some(cuts))
}
