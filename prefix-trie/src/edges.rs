//! The trie's one hash table, from a parent node and a stem to a child.
//!
//! A lookup mostly waits for memory. So edges lie in the table itself, one cache miss away, and a hash
//! depends only on the stems, so that the edges of many keys can be fetched before any is needed.

use std::hash::{BuildHasher, Hasher};

use hashbrown::DefaultHashBuilder;

pub(crate) type NodeId = u32;

pub(crate) const ROOT: NodeId = 0;
/// The root is nobody's child or sibling, so its number can mean "none".
pub(crate) const NONE: NodeId = ROOT;

/// Stems up to this length are told apart without leaving the table.
const INLINE: usize = 16;

/// Half a cache line when `Option<V>` takes four bytes.
#[derive(Clone)]
#[repr(align(32))]
pub(crate) struct Edge<V> {
    words: [u64; 2],
    parent: NodeId,
    /// Exact for inline stems.
    length: u8,
    pub node: NodeId,
    pub has_children: bool,
    pub value: Option<V>,
}

impl<V> Edge<V> {
    pub fn new(parent: NodeId, stem: &[u8], node: NodeId) -> Self {
        Self { words: words(stem), parent, length: short_length(stem), node, has_children: false, value: None }
    }

    fn vacant() -> Self {
        Self::new(NONE, b"", NONE)
    }
}

/// Linear probing, at most half full.
#[derive(Clone)]
pub(crate) struct Edges<V> {
    slots: Vec<Edge<V>>,
    len: usize,
    hasher: DefaultHashBuilder,
}

impl<V> Edges<V> {
    pub fn new() -> Self {
        Self { slots: vacant_slots(4), len: 0, hasher: DefaultHashBuilder::default() }
    }

    /// The hash of a key, from that of the key less its last stem. The empty key's is 0.
    #[inline(always)]
    pub fn hash(&self, parent_hash: u64, stem: &[u8]) -> u64 {
        let mut state = self.hasher.build_hasher();
        if stem.len() > INLINE {
            state.write(stem);
        }
        words(stem).into_iter().for_each(|word| state.write_u64(word));
        state.write_u64(parent_hash.wrapping_add(stem.len() as u64));
        state.finish()
    }

    /// `stem_of` gives a node's whole stem, and is called only for long ones.
    #[inline(always)]
    pub fn find<'s>(
        &self,
        hash: u64,
        parent: NodeId,
        stem: &[u8],
        stem_of: impl Fn(NodeId) -> &'s [u8],
    ) -> Option<&Edge<V>> {
        let ([low, high], length) = (words(stem), short_length(stem));
        let mut at = self.wrap(hash as usize);
        loop {
            let edge = &self.slots[at];
            if edge.node == NONE {
                return None;
            }
            let same =
                (edge.words[0] == low) & (edge.words[1] == high) & (edge.parent == parent) & (edge.length == length);
            if same && (stem.len() <= INLINE || stem_of(edge.node) == stem) {
                return Some(edge);
            }
            at = self.wrap(at + 1);
        }
    }

    /// Reads each hash's first slot with no branch between the reads, so that they all wait for memory at once.
    #[cfg(feature = "url")]
    #[inline]
    pub fn prefetch(&self, hashes: &[u64]) {
        std::hint::black_box(hashes.iter().fold(0, |seen, &hash| seen ^ self.slots[self.wrap(hash as usize)].node));
    }

    /// The edge to a node that is in the table.
    pub fn get_mut(&mut self, hash: u64, node: NodeId) -> &mut Edge<V> {
        let at = self.slot_of(hash, node);
        &mut self.slots[at]
    }

    pub fn insert(&mut self, edge: Edge<V>, hash_of: impl Fn(NodeId) -> u64) {
        self.len += 1;
        let mut moved = Vec::new();
        if self.len > self.slots.len() / 2 {
            let larger = vacant_slots(2 * self.slots.len());
            moved = std::mem::replace(&mut self.slots, larger);
        }
        for edge in moved.into_iter().filter(|edge| edge.node != NONE).chain([edge]) {
            let at = self.slot_of(hash_of(edge.node), NONE);
            self.slots[at] = edge;
        }
    }

    /// Takes out the edge to a node that is in the table, and moves up those that had to probe past it.
    pub fn remove(&mut self, node: NodeId, hash_of: impl Fn(NodeId) -> u64) {
        self.len -= 1;
        let mut gap = self.slot_of(hash_of(node), node);
        self.slots[gap] = Edge::vacant();
        let mut at = self.wrap(gap + 1);
        while self.slots[at].node != NONE {
            let probes = self.wrap(at.wrapping_sub(hash_of(self.slots[at].node) as usize));
            if probes >= self.wrap(at.wrapping_sub(gap)) {
                self.slots.swap(gap, at);
                gap = at;
            }
            at = self.wrap(at + 1);
        }
    }

    fn slot_of(&self, hash: u64, node: NodeId) -> usize {
        let mut at = self.wrap(hash as usize);
        while self.slots[at].node != node {
            at = self.wrap(at + 1);
        }
        at
    }

    #[inline(always)]
    fn wrap(&self, position: usize) -> usize {
        position & (self.slots.len() - 1)
    }
}

fn vacant_slots<V>(count: usize) -> Vec<Edge<V>> {
    std::iter::repeat_with(Edge::vacant).take(count).collect()
}

/// A fingerprint that, with the length, is the whole of an inline stem.
#[inline(always)]
fn words(stem: &[u8]) -> [u64; 2] {
    let word = |at: usize| stem[at..].first_chunk().map_or(0, |&bytes| u64::from(u32::from_le_bytes(bytes)));
    match stem.len() {
        0 => [0; 2],
        length @ 1..4 => [u32::from_le_bytes([stem[0], stem[length / 2], stem[length - 1], 0]).into(), 0],
        // Four overlapping words cover 4 to 16 bytes with no further branch on the length.
        length => {
            let last = length - 4;
            [word(0) | word(last.min(4)) << 32, word(last.min(8)) | word(last) << 32]
        }
    }
}

#[inline(always)]
fn short_length(stem: &[u8]) -> u8 {
    stem.len().min(INLINE + 1) as u8
}
