//! The hash table from identifier to node.
//!
//! It is our own because a batch must be able to reach for its slots ahead of time: with tens of
//! millions of identifiers, nearly every probe misses the cache.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use hashbrown::DefaultHashBuilder;

use crate::{Ids, Node};

/// One random seed for the process, so that a batch hashed on any thread suits any table.
static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(DefaultHashBuilder::default);

#[inline]
pub(crate) fn hash(id: &str) -> u32 {
    let mut state = HASHER.build_hasher();
    state.write(id.as_bytes());
    // Identifiers that count up must not fall in runs, which linear probing would make longer.
    let hash = state.finish();
    ((hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// Linear probing. A slot is 0, or a hash above a node plus one. The hash's top bits choose the slot, so
/// growing reads no identifier and writes in order.
#[derive(Debug, Clone)]
pub(crate) struct Index {
    slots: Vec<u64>,
}

/// An empty slot.
pub(crate) struct Vacancy(usize);

impl Index {
    pub fn new() -> Self {
        Self { slots: vec![0; 16] }
    }

    pub fn of(ids: &Ids) -> Self {
        let mut index = Self::new();
        index.reserve(ids.len());
        ids.iter().zip(0..).for_each(|(id, node)| index.place(slot(hash(id), node)));
        index
    }

    /// Makes room for this many nodes in all.
    #[inline]
    pub fn reserve(&mut self, nodes: usize) {
        if nodes > self.slots.len() / 8 * 5 {
            let size = (nodes / 5 * 8 + 8).next_power_of_two();
            let old = std::mem::replace(&mut self.slots, vec![0; size]);
            old.into_iter().filter(|&slot| slot != 0).for_each(|slot| self.place(slot));
        }
    }

    /// The node with this hash for which `is_it` holds, or the slot where it would go.
    #[inline(always)]
    pub fn find(&self, hash: u32, mut is_it: impl FnMut(Node) -> bool) -> Result<Node, Vacancy> {
        let mut at = self.home(hash);
        loop {
            match self.slots[at] {
                0 => return Err(Vacancy(at)),
                slot if (slot >> 32) as u32 == hash && is_it(slot as Node - 1) => return Ok(slot as Node - 1),
                _ => at = (at + 1) & (self.slots.len() - 1),
            }
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, vacancy: Vacancy, hash: u32, node: Node) {
        self.slots[vacancy.0] = slot(hash, node);
    }

    /// Reads each hash's first slot with no branch between the reads, so that they all wait for memory at once.
    #[inline]
    pub fn prefetch(&self, hashes: &[u32]) {
        std::hint::black_box(hashes.iter().fold(0, |seen, &hash| seen ^ self.slots[self.home(hash)]));
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        (u64::from(hash) << 32 >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    fn place(&mut self, slot: u64) {
        if let Err(Vacancy(at)) = self.find((slot >> 32) as u32, |_| false) {
            self.slots[at] = slot;
        }
    }
}

#[inline(always)]
fn slot(hash: u32, node: Node) -> u64 {
    u64::from(hash) << 32 | (u64::from(node) + 1)
}
