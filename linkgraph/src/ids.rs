use std::sync::OnceLock;

use crate::Node;
use crate::index::{Index, hash};

/// The identifiers of a graph's nodes, end to end in one allocation.
#[derive(Debug, Clone)]
pub struct Ids {
    text: String,
    /// Where each identifier starts, and where the last one ends.
    bounds: Vec<usize>,
    integers: bool,
    /// Made on the first lookup: ranking a large graph needs none.
    index: OnceLock<Index>,
}

/// [`str::trim`], at next to no cost for the usual identifier that needs none.
#[inline(always)]
pub fn trim_id(id: &str) -> &str {
    match id.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => id,
        _ => id.trim(),
    }
}

impl Default for Ids {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0], integers: false, index: OnceLock::new() }
    }
}

impl Ids {
    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Whether there is no node.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A node's identifier. Panics if there is no such node.
    #[inline]
    pub fn get(&self, node: Node) -> &str {
        &self.text[self.bounds[node as usize]..self.bounds[node as usize + 1]]
    }

    /// The node that has this identifier, once trimmed.
    pub fn find(&self, id: &str) -> Option<Node> {
        let id = id.trim();
        self.index.get_or_init(|| Index::of(self)).find(hash(id), |node| self.get(node) == id).ok()
    }

    /// Every identifier, in node order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.bounds.windows(2).map(|bounds| &self.text[bounds[0]..bounds[1]])
    }

    /// Whether the identifiers are whole numbers, and sort as such.
    pub fn are_integers(&self) -> bool {
        self.integers
    }

    /// Starts to bring these identifiers into the cache, many at once, before they are read one by one.
    #[inline]
    pub fn prefetch(&self, nodes: impl Iterator<Item = Node> + Clone) {
        let bounds = nodes.clone().fold(0, |seen, node| seen ^ self.bounds[node as usize]);
        let text = nodes.fold(0, |seen, node| {
            let id = self.bytes(node);
            seen ^ id.first().unwrap_or(&0) ^ id.last().unwrap_or(&0)
        });
        std::hint::black_box((bounds, text));
    }

    #[inline]
    pub(crate) fn bytes(&self, node: Node) -> &[u8] {
        &self.text.as_bytes()[self.bounds[node as usize]..self.bounds[node as usize + 1]]
    }

    #[inline]
    pub(crate) fn push(&mut self, id: &str) {
        self.text.push_str(id);
        self.bounds.push(self.text.len());
    }

    pub(crate) fn set_integers(&mut self, integers: bool) {
        self.integers = integers;
    }

    pub(crate) fn clear(&mut self) {
        self.text.clear();
        self.bounds.truncate(1);
    }
}
