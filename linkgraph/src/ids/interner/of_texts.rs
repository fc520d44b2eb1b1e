//! Gives node numbers to identifiers that are text.

use crate::Node;
use crate::ids::index::{Index, NO_NODE, hash_text};
use crate::ids::texts::Texts;

/// How many identifiers take a step of their lookups together.
const RUN: usize = 32;

#[derive(Debug, Clone, Default)]
pub(super) struct TextInterner {
    pub values: Texts,
    index: Index,
}

impl TextInterner {
    pub fn new(values: Texts) -> Self {
        Self {
            index: Index::of_texts(&values),
            values,
        }
    }

    pub fn add(&mut self, id: &str) -> Node {
        self.index.reserve(self.values.len() + 1);
        self.intern(id, hash_text(id))
    }

    /// The node of each of these identifiers, whose hashes are given.
    pub fn add_all(&mut self, ids: &Texts, hashes: &[u32]) -> Vec<Node> {
        self.index.reserve(self.values.len() + ids.len());
        // Finding a known identifier takes three reads from memory: its bucket, its bounds and its text. Each is
        // prefetched one run before it is read, in a loop of its own. Only then do the misses of the TLB overlap too.
        // Until an identifier's own turn, `nodes` holds a likely node for it.
        let mut nodes = vec![NO_NODE; ids.len()];
        for first in (0..ids.len()).step_by(RUN) {
            // The positions of the run that comes `ahead` runs after the current one.
            let run = |ahead: usize| ids.len().min(first + ahead * RUN)..ids.len().min(first + (ahead + 1) * RUN);
            for &hash in &hashes[run(3)] {
                self.index.prefetch(hash);
            }
            for at in run(2) {
                nodes[at] = self.index.first_with(hashes[at]);
            }
            self.values
                .prefetch_bounds(nodes[run(2)].iter().map(|&node| node as usize));
            self.values
                .prefetch_bytes(nodes[run(1)].iter().map(|&node| node as usize));
            for at in run(0) {
                let id = ids.get(at);
                if nodes[at] == NO_NODE || self.values.get(nodes[at] as usize) != id {
                    nodes[at] = self.intern(id, hashes[at]);
                }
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
