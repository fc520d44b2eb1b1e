//! The links of each capture, kept in a temporary file in twelve bytes each.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use linkweave_linkgraph::Node;
use tempfile::SpooledTempFile;

use super::captures::Page;
use crate::{Error, Result};

/// Fewer bytes than this make no file.
const MEMORY_BYTES: usize = 4 << 20;
const BUFFER_BYTES: usize = 1 << 16;

/// One end of a link.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct End {
    pub page: Page,
    pub group: Node,
}

/// For each capture, the page itself and then its links' targets. A capture that is no page has an empty list.
pub(super) struct EndFile(BufWriter<SpooledTempFile>);

pub(super) struct EndReader(BufReader<SpooledTempFile>);

impl EndFile {
    pub fn new() -> Self {
        Self(BufWriter::with_capacity(
            BUFFER_BYTES,
            SpooledTempFile::new(MEMORY_BYTES),
        ))
    }

    pub fn add(&mut self, ends: &[End]) -> Result<()> {
        self.0
            .write_all(&(ends.len() as u32).to_le_bytes())
            .map_err(temporary_file_error)?;
        for End { page, group } in ends {
            self.0.write_all(&page.to_le_bytes()).map_err(temporary_file_error)?;
            self.0.write_all(&group.to_le_bytes()).map_err(temporary_file_error)?;
        }
        Ok(())
    }

    pub fn into_reader(self) -> Result<EndReader> {
        let mut file = self
            .0
            .into_inner()
            .map_err(|error| temporary_file_error(error.into_error()))?;
        file.rewind().map_err(temporary_file_error)?;
        Ok(EndReader(BufReader::with_capacity(BUFFER_BYTES, file)))
    }
}

impl EndReader {
    /// The ends of the next capture.
    pub fn next(&mut self) -> Result<Vec<End>> {
        let count = u32::from_le_bytes(self.bytes()?);
        let mut ends = Vec::with_capacity(count as usize);
        for _ in 0..count {
            let page = Page::from_le_bytes(self.bytes()?);
            let group = Node::from_le_bytes(self.bytes()?);
            ends.push(End { page, group });
        }
        Ok(ends)
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.0.read_exact(&mut bytes).map_err(temporary_file_error)?;
        Ok(bytes)
    }
}

fn temporary_file_error(error: io::Error) -> Error {
    Error::io(format!("a temporary file in {}", std::env::temp_dir().display()), error)
}
