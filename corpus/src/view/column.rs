//! A number for each page, saved in chunks so that a small change is a small write.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::ids::PageId;
use crate::store::{self, Db};

/// The number of pages in a chunk.
const CHUNK: usize = 4096;

#[derive(Clone, Default)]
pub(super) struct Column {
    /// The column's number in the file.
    number: u8,
    values: Vec<u32>,
    changed_chunks: BTreeSet<usize>,
}

impl Column {
    pub fn empty(number: u8) -> Self {
        Self {
            number,
            ..Self::default()
        }
    }

    pub fn read(db: Db<'_>, number: u8, page_count: usize) -> Result<Self> {
        Ok(Self {
            values: store::index::read_column(db, number, page_count)?,
            ..Self::empty(number)
        })
    }

    pub fn values(&self) -> &[u32] {
        &self.values
    }

    pub fn get(&self, page: PageId) -> u32 {
        self.values[page as usize]
    }

    /// Sets a page's value, and returns the former one.
    pub fn set(&mut self, page: PageId, value: u32) -> u32 {
        let former = self.get(page);
        if former != value {
            self.values[page as usize] = value;
            self.changed_chunks.insert(page as usize / CHUNK);
        }
        former
    }

    /// Makes room for more pages. `initial` gives each new page's value.
    pub fn grow(&mut self, page_count: usize, initial: impl Fn(PageId) -> u32) {
        let known = self.values.len();
        if known < page_count {
            self.changed_chunks.extend(known / CHUNK..page_count.div_ceil(CHUNK));
            self.values.extend((known as PageId..page_count as PageId).map(initial));
        }
    }

    pub fn save(&mut self, db: Db<'_>) -> Result<()> {
        for chunk in std::mem::take(&mut self.changed_chunks) {
            let end = self.values.len().min((chunk + 1) * CHUNK);
            store::index::write_chunk(db, self.number, chunk, &self.values[chunk * CHUNK..end])?;
        }
        Ok(())
    }
}
