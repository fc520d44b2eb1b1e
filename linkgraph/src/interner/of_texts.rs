//! Numbers identifiers that are text.

use crate::Node;
use crate::index::{Index, NO_NODE, hash_text};
use crate::texts::Texts;

/// How many identifiers apart the steps of a lookup are taken.
const STEP: usize = 12;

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
        // A known identifier is three steps away in memory: its bucket, its bounds and its text. Each is asked for
        // well before it is read. Meanwhile `nodes` holds the first node that has the hash.
        let mut nodes = vec![NO_NODE; ids.len()];
        for at in 0..ids.len() {
            self.index.prefetch(hashes.get(at + 3 * STEP));
            if let Some(&hash) = hashes.get(at + 2 * STEP) {
                let candidate = self.index.first_with(hash);
                nodes[at + 2 * STEP] = candidate;
                self.values.prefetch_bounds(candidate as usize);
                self.values.prefetch_bytes(nodes[at + STEP] as usize);
            }
            let id = ids.get(at);
            if nodes[at] == NO_NODE || self.values.get(nodes[at] as usize) != id {
                nodes[at] = self.intern(id, hashes[at]);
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
