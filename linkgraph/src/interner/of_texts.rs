//! Numbers identifiers that are text.

use crate::Node;
use crate::index::{Index, hash_text};
use crate::texts::Texts;

/// Enough lookups to keep memory busy, few enough for the first-level cache.
const RUN: usize = 64;

#[derive(Debug, Clone, Default)]
pub(super) struct TextInterner {
    pub values: Texts,
    index: Index,
}

impl TextInterner {
    pub fn new(values: Texts) -> Self {
        Self { index: Index::of_texts(&values), values }
    }

    pub fn add(&mut self, id: &str) -> Node {
        self.index.reserve(self.values.len() + 1);
        self.intern(id, hash_text(id))
    }

    /// The node of each of these identifiers, whose hashes are given.
    pub fn add_all(&mut self, ids: &Texts, hashes: &[u32]) -> Vec<Node> {
        self.index.reserve(self.values.len() + ids.len());
        let mut nodes = Vec::with_capacity(ids.len());
        let mut candidates = Vec::with_capacity(RUN);
        for (first, run) in (0..).step_by(RUN).zip(hashes.chunks(RUN)) {
            // A known identifier is three steps away in memory: its bucket, its bounds and its text. The buckets
            // were asked for during the run before.
            candidates.clear();
            candidates.extend(run.iter().filter_map(|&hash| self.index.find(hash, |_| true).ok()));
            self.values.prefetch(candidates.iter().map(|&node| node as usize));
            for (at, &hash) in (first..).zip(run) {
                self.index.prefetch(hashes.get(at + RUN));
                nodes.push(self.intern(ids.get(at), hash));
            }
        }
        nodes
    }

    #[inline(always)]
    fn intern(&mut self, id: &str, hash: u32) -> Node {
        match self.index.find(hash, |node| self.values.get(node as usize) == id) {
            Ok(node) => node,
            Err(vacancy) => {
                let node = self.values.len() as Node;
                self.values.push(id);
                self.index.fill(vacancy, hash, node);
                node
            }
        }
    }
}
