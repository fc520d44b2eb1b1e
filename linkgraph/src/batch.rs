//! The part of adding links that any thread can do.

use crate::buffer::Pages;
use crate::index::hash_text;
use crate::link_list::{LinkList, check_weight};
use crate::texts::Texts;
use crate::{Error, Node, trim_id};

/// Links made ready for [`GraphBuilder::append`](crate::GraphBuilder::append), on any thread. Some ten thousand make a
/// good batch.
#[derive(Debug, Clone, Default)]
pub struct LinkBatch {
    pub(crate) ids: Texts,
    pub(crate) hashes: Vec<u32>,
    /// Between positions in `ids`.
    pub(crate) links: LinkList,
    /// Memory that the builder will soon need. Whoever fills the batch again prepares it, beside the thread that appends.
    pub(crate) upcoming: Vec<Pages>,
}

impl LinkBatch {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of links.
    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Whether there is no link.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a link.
    #[inline(always)]
    pub fn push(&mut self, source: &str, target: &str, weight: f64) -> Result<(), Error> {
        check_weight(weight)?;
        if let Some(pages) = self.upcoming.pop() {
            pages.prepare();
        }
        let source = trim_id(source);
        let source = match self.links.sources.last() {
            // Tables usually list a source's links together.
            Some(&previous) if self.ids.get(previous as usize) == source => previous,
            _ => self.add(source),
        };
        let target = self.add(trim_id(target));
        self.links.push(source, target, weight);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, id: &str) -> Node {
        self.ids.push(id);
        self.hashes.push(hash_text(id));
        (self.hashes.len() - 1) as Node
    }

    pub(crate) fn clear(&mut self) {
        self.ids.clear();
        self.hashes.clear();
        self.upcoming.clear();
        self.links.clear();
    }
}
