//! The part of adding links that any thread can do.

use crate::buffer::Pages;
use crate::ids::index::hash_text;
use crate::ids::texts::Texts;
use crate::link_list::{LinkList, check_weight};
use crate::{Error, Node, trim_id};

/// Links that are prepared for [`GraphBuilder::append`](crate::GraphBuilder::append).
///
/// A batch can be filled on any thread, and filled again after it is appended. About ten thousand links make a good
/// batch.
#[derive(Debug, Clone, Default)]
pub struct LinkBatch {
    pub(crate) ids: Texts,
    pub(crate) hashes: Vec<u32>,
    /// The ends of these links are positions in `ids`.
    pub(crate) links: LinkList,
    /// How many of the links are one direction of an undirected link.
    pub(crate) undirected: usize,
    /// Memory that the builder will soon need. The thread that fills the batch next prepares this memory, which saves
    /// time for the thread that appends.
    pub(crate) upcoming: Vec<Pages>,
}

impl LinkBatch {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of links. An undirected one counts once for each way.
    pub fn len(&self) -> usize {
        self.links.len()
    }

    /// Whether there is no link.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a link.
    ///
    /// # Errors
    ///
    /// [`Error::BadWeight`] unless the weight is from 0 to 1e100.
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

    /// Adds an undirected link, as [the builder does](crate::GraphBuilder::add_undirected_link).
    ///
    /// # Errors
    ///
    /// [`Error::BadWeight`] unless the weight is from 0 to 1e100.
    pub fn push_undirected(&mut self, one: &str, other: &str, weight: f64) -> Result<(), Error> {
        self.push(one, other, weight)?;
        self.undirected += 1;
        if trim_id(one) != trim_id(other) {
            let last = self.len() - 1;
            self.links
                .push(self.links.targets[last], self.links.sources[last], weight);
            self.undirected += 1;
        }
        Ok(())
    }

    /// Adds a trimmed identifier, even if the batch already has it, and returns its position.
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
        self.undirected = 0;
    }
}
