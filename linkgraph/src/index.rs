//! The hash table from identifier to node.
//!
//! It is our own because a batch must be able to reach for its buckets ahead of time: with tens of
//! millions of identifiers, nearly every probe misses the cache.

use std::hash::{BuildHasher, Hasher};
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use hashbrown::DefaultHashBuilder;
use wide::u32x8;

use crate::Node;
use crate::buffer::{Buffer, LOOKAHEAD, prefetch};
use crate::integers::Integers;
use crate::texts::Texts;

pub(crate) const NO_NODE: Node = Node::MAX;
const SLOTS: usize = 8;
/// The table doubles when its buckets hold this many nodes on average.
const MAX_LOAD: usize = 5;

/// One random seed for the process, so that a batch hashed on any thread suits any table.
static HASHER: LazyLock<DefaultHashBuilder> = LazyLock::new(DefaultHashBuilder::default);
static SEED: LazyLock<u64> = LazyLock::new(|| HASHER.hash_one(0) | 1);

#[inline(always)]
pub(crate) fn hash_text(id: &str) -> u32 {
    let mut state = HASHER.build_hasher();
    state.write(id.as_bytes());
    // Identifiers that count up must not fall in runs, which linear probing would make longer.
    let hash = state.finish();
    ((hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// No two numbers that fit `i32` have the same hash: for them `high` is the same, and every later step can be undone.
#[inline(always)]
pub(crate) fn hash_integer(bits: u64) -> u32 {
    let shifted = bits.wrapping_add(1 << 31);
    let high = ((shifted >> 32) + 1).wrapping_mul(*SEED) >> 32;
    let hash = (shifted ^ high) as u32;
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    (hash ^ hash >> 15).wrapping_mul(0x9e37_79b1)
}

/// One cache line. Its slots fill from the first, and what does not fit goes to the next bucket.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bucket {
    hashes: [u32; SLOTS],
    /// A node plus one, or 0 in an empty slot.
    entries: [u32; SLOTS],
}

/// The hash's top bits choose the bucket, so growing reads no identifier and writes in order.
#[derive(Debug, Clone)]
pub(crate) struct Index {
    buckets: Buffer<Bucket>,
}

/// An empty slot.
pub(crate) struct Vacancy {
    bucket: usize,
    slot: usize,
}

impl Default for Index {
    fn default() -> Self {
        Self { buckets: Buffer::zeroed(1) }
    }
}

impl Index {
    pub fn of_texts(texts: &Texts) -> Self {
        Self::of_hashes((0..texts.len()).map(|node| hash_text(texts.get(node))).collect())
    }

    pub fn of_integers(integers: &Integers) -> Self {
        Self::of_hashes(integers.bits.iter().map(|&bits| hash_integer(bits)).collect())
    }

    fn of_hashes(hashes: Vec<u32>) -> Self {
        let mut index = Self::default();
        index.reserve(hashes.len());
        for (node, &hash) in hashes.iter().enumerate() {
            index.prefetch(hashes.get(node + LOOKAHEAD));
            if let Err(vacancy) = index.find(hash, |_| false) {
                index.fill(vacancy, hash, node as Node);
            }
        }
        index
    }

    /// Makes room for this many nodes in all.
    #[inline]
    pub fn reserve(&mut self, nodes: usize) {
        if nodes > self.buckets.len() * MAX_LOAD {
            self.grow(nodes.div_ceil(MAX_LOAD).next_power_of_two());
        }
    }

    /// The node with this hash for which `is_it` holds, or the slot where it would go.
    #[inline(always)]
    pub fn find(&self, hash: u32, mut is_it: impl FnMut(Node) -> bool) -> Result<Node, Vacancy> {
        let buckets = &*self.buckets;
        let mut at = home(hash, buckets.len());
        loop {
            let bucket = &buckets[at];
            let empty = slots_holding(&bucket.entries, 0);
            let mut matches = slots_holding(&bucket.hashes, hash) & !empty;
            while matches != 0 {
                let node = bucket.entries[matches.trailing_zeros() as usize % SLOTS] - 1;
                if is_it(node) {
                    return Ok(node);
                }
                matches &= matches - 1;
            }
            if empty != 0 {
                return Err(Vacancy { bucket: at, slot: empty.trailing_zeros() as usize % SLOTS });
            }
            at = (at + 1) & (buckets.len() - 1);
        }
    }

    /// A likely node for a hash, or [`NO_NODE`], with no branch to mispredict. It looks in one bucket only.
    #[inline(always)]
    pub fn first_with(&self, hash: u32) -> Node {
        let bucket = &self.buckets[home(hash, self.buckets.len())];
        let matches = slots_holding(&bucket.hashes, hash);
        let entry = bucket.entries[matches.trailing_zeros() as usize % SLOTS];
        std::hint::select_unpredictable(matches == 0, 0, entry).wrapping_sub(1)
    }

    #[inline(always)]
    pub fn fill(&mut self, vacancy: Vacancy, hash: u32, node: Node) {
        let bucket = &mut self.buckets[vacancy.bucket];
        bucket.hashes[vacancy.slot] = hash;
        bucket.entries[vacancy.slot] = node + 1;
    }

    /// Starts to bring a hash's bucket into the cache.
    #[inline(always)]
    pub fn prefetch(&self, hash: Option<&u32>) {
        if let Some(&hash) = hash {
            prefetch(&self.buckets, home(hash, self.buckets.len()));
        }
    }

    #[cold]
    fn grow(&mut self, size: usize) {
        let old = std::mem::replace(&mut self.buckets, Buffer::zeroed(size));
        let buckets = &mut *self.buckets;
        // Searching a bucket that has only just been written to would stall the processor.
        let mut lengths = Buffer::<u8>::zeroed(size);
        let lengths = &mut *lengths;
        for bucket in old.iter() {
            let length = slots_holding(&bucket.entries, 0).trailing_zeros() as usize;
            for (&hash, &entry) in bucket.hashes.iter().zip(&bucket.entries).take(length) {
                let mut at = home(hash, size);
                while usize::from(lengths[at]) >= SLOTS {
                    at = (at + 1) & (size - 1);
                }
                let slot = usize::from(lengths[at]);
                buckets[at].hashes[slot] = hash;
                buckets[at].entries[slot] = entry;
                lengths[at] += 1;
            }
        }
    }
}

#[inline(always)]
fn home(hash: u32, buckets: usize) -> usize {
    ((u64::from(hash) * buckets as u64) >> 32) as usize
}

/// A bit for each slot that has this value.
#[inline(always)]
fn slots_holding(slots: &[u32; SLOTS], value: u32) -> u32 {
    u32x8::from(*slots).simd_eq(u32x8::splat(value)).to_bitmask()
}
