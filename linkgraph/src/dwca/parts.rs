//! Cutting an unpacked archive into parts that can be read separately.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};

use super::Archive;
use super::line_ends::{LineEnds, PEEKED_BYTES};
use super::table::Table;
use crate::Error;

const UTF8_MARK: &[u8] = "\u{feff}".as_bytes();

/// Whole rows of one file of an archive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(
    clippy::exhaustive_structs,
    reason = "programs send a part to other processes as these four numbers"
)]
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
    /// Cuts the archive into parts of about this many bytes. The links of the parts, in order, are those of the
    /// archive.
    ///
    /// The result is `None` if the archive is packed. It is also `None` if the end of a row cannot be found without
    /// reading from the start, as when cells may be quoted.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`] if one of the archive's files is missing, is outside the archive or cannot be opened.
    /// [`Error::Io`] if reading it fails.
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

/// Offsets at which to cut a file: its start, some ends of rows, and its end. It is `None` if the file cannot be cut.
fn cuts(file: File, table: &Table, bytes: u64) -> io::Result<Option<Vec<u64>>> {
    let dialect = &table.dialect;
    let length = file.metadata()?.len();
    let mut file = BufReader::with_capacity(PEEKED_BYTES as usize, file);
    // A byte order mark overrides the declared encoding.
    let is_utf16 = matches!(file.fill_buf()?, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let is_plain = dialect.encoding == encoding_rs::UTF_8
        || (dialect.encoding.is_single_byte() && !file.buffer().starts_with(UTF8_MARK));
    if dialect.quote.is_some() || is_utf16 || !is_plain {
        return Ok(None);
    }

    let line_ends = LineEnds::find(table, file.buffer(), dialect.header_lines);
    for _ in 0..dialect.header_lines {
        if file.skip_until(line_ends.of_header)? == 0 {
            break;
        }
    }

    let mut cuts = vec![0];
    let mut at = file.stream_position()?;
    while at.saturating_add(bytes) < length {
        at = file.seek(SeekFrom::Start(at + bytes))?;
        at += file.skip_until(line_ends.of_rows)? as u64;
        if at < length {
            cuts.push(at);
        }
    }
    cuts.push(length);
    Ok(Some(cuts))
}
