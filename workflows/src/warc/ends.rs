//! Each capture's links, out of memory, in twelve bytes each.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};

use linkweave_linkgraph::Node;
use tempfile::SpooledTempFile;

use super::census::Page;
use crate::{Error, Result};

/// Fewer bytes than this make no file.
const MEMORY_BYTES: usize = 4 << 20;
const BUFFER_BYTES: usize = 1 << 16;

/// A page and its group.
pub(super) type End = (Page, Node);

/// For each capture, the page itself and then its links' targets; or nothing, if it is no page.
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
        self.0.write_all(&(ends.len() as u32).to_le_bytes()).map_err(failed)?;
        for (page, group) in ends {
            self.0.write_all(&page.to_le_bytes()).map_err(failed)?;
            self.0.write_all(&group.to_le_bytes()).map_err(failed)?;
        }
        Ok(())
    }

    pub fn into_reader(self) -> Result<EndReader> {
        let mut file = self.0.into_inner().map_err(|error| failed(error.into_error()))?;
        file.rewind().map_err(failed)?;
        Ok(EndReader(BufReader::with_capacity(BUFFER_BYTES, file)))
    }
}

impl EndReader {
    /// Those of the next capture.
    pub fn next(&mut self) -> Result<Vec<End>> {
        let count = u32::from_le_bytes(self.bytes()?);
        let mut ends = Vec::with_capacity(count as usize);
        for _ in 0..count {
            ends.push((Page::from_le_bytes(self.bytes()?), Node::from_le_bytes(self.bytes()?)));
        }
        Ok(ends)
    }

    fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.0.read_exact(&mut bytes).map_err(failed)?;
        Ok(bytes)
    }
}

fn failed(error: io::Error) -> Error {
    Error::io(format!("a temporary file in {}", std::env::temp_dir().display()), error)
}
