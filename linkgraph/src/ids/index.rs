//! The hash table from identifier to node.
//!
//! With tens of millions of identifiers, nearly every probe misses the cache. A batch must therefore prefetch its
//! buckets, which the usual hash tables do not allow.

use std::hash::{BuildHasher, Hasher};
use std::hint::select_unpredictable;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use hashbrown::DefaultHashBuilder;
use wide::u32x8;

use crate::Node;
use crate::buffer::{Buffer, LOOKAHEAD, prefetch};
use crate::ids::integers::Integers;
use crate::ids::texts::Texts;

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
    // So the bits are mixed once more, by multiplying with 2⁶⁴ divided by the golden ratio.
    let hash = state.finish();
    ((hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

/// The hash of an integer, given its low 64 bits.
///
/// No two numbers that fit `i32` have the same hash: they all have the same `high`, and every later step can be undone.
#[inline(always)]
pub(crate) fn hash_integer(bits: u64) -> u32 {
    let shifted = bits.wrapping_add(1 << 31);
    let high = ((shifted >> 32) + 1).wrapping_mul(*SEED) >> 32;
    let hash = (shifted ^ high) as u32;
    // The last steps of MurmurHash3.
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}

/// One cache line. Its slots fill from the first, and what does not fit goes to the next bucket.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bucket {
    hashes: [u32; SLOTS],
    /// A node plus one, or 0 in an empty slot.
    entries: [u32; SLOTS],
}

/// The low bits of a hash choose its bucket. So the table grows by splitting each bucket in place, and needs to read no
/// identifier for that.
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
        Self {
            buckets: Buffer::zeroed(1),
        }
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
        let mut index = Self {
            buckets: Buffer::zeroed(hashes.len().div_ceil(MAX_LOAD).next_power_of_two()),
        };
        for (node, &hash) in hashes.iter().enumerate() {
            if let Some(&ahead) = hashes.get(node + LOOKAHEAD) {
                index.prefetch(ahead);
            }
            index.insert(hash, node as Node);
        }
        index
    }

    /// Makes room for this many nodes in all.
    #[inline]
    pub fn reserve(&mut self, nodes: usize) {
        while nodes > self.buckets.len() * MAX_LOAD {
            self.double();
        }
    }

    /// The node with this hash for which `is_match` holds, or the slot where it would go.
    #[inline(always)]
    pub fn find(&self, hash: u32, mut is_match: impl FnMut(Node) -> bool) -> Result<Node, Vacancy> {
        let buckets = &*self.buckets;
        let mut at = home(hash, buckets.len());
        loop {
            let bucket = &buckets[at];
            let empty = slots_holding(&bucket.entries, 0);
            let mut matches = slots_holding(&bucket.hashes, hash) & !empty;
            while matches != 0 {
                let node = bucket.entries[matches.trailing_zeros() as usize % SLOTS] - 1;
                if is_match(node) {
                    return Ok(node);
                }
                matches &= matches - 1;
            }
            if empty != 0 {
                return Err(Vacancy {
                    bucket: at,
                    slot: empty.trailing_zeros() as usize % SLOTS,
                });
            }
            at = (at + 1) & (buckets.len() - 1);
        }
    }

    /// The first node with this hash in the hash's own bucket, or [`NO_NODE`]. It is only likely to be the right node,
    /// but it is found with no branch to mispredict.
    #[inline(always)]
    pub fn first_with(&self, hash: u32) -> Node {
        let bucket = &self.buckets[home(hash, self.buckets.len())];
        let matches = slots_holding(&bucket.hashes, hash);
        let entry = bucket.entries[matches.trailing_zeros() as usize % SLOTS];
        select_unpredictable(matches == 0, 0, entry).wrapping_sub(1)
    }

    #[inline(always)]
    pub fn fill(&mut self, vacancy: Vacancy, hash: u32, node: Node) {
        let bucket = &mut self.buckets[vacancy.bucket];
        bucket.hashes[vacancy.slot] = hash;
        bucket.entries[vacancy.slot] = node + 1;
    }

    /// Starts to bring a hash's bucket into the cache.
    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch(&self.buckets, home(hash, self.buckets.len()));
    }

    /// Adds a node that is known to be new.
    fn insert(&mut self, hash: u32, node: Node) {
        if let Err(vacancy) = self.find(hash, |_| false) {
            self.fill(vacancy, hash, node);
        }
    }

    /// Splits each bucket into a lower and an upper one, by one more bit of the hashes.
    #[cold]
    fn double(&mut self) {
        let size = self.buckets.len();
        self.buckets.lengthen(size);
        let (lower, upper) = self.buckets.split_at_mut(size);
        let mut overflowed = Vec::new();
        for (at, (lower, upper)) in lower.iter_mut().zip(upper).enumerate() {
            let old = *lower;
            *lower = Bucket::zeroed();
            *upper = Bucket::zeroed();
            let halves = [lower, upper];
            let mut lower_length = 0;
            let mut upper_length = 0;
            for (&hash, &entry) in old.hashes.iter().zip(&old.entries) {
                // An entry that overflowed from an earlier bucket is inserted again at the end.
                if (entry != 0) & (home(hash, size) != at) {
                    overflowed.push((hash, entry - 1));
                    continue;
                }
                // An empty slot has the hash 0, and stays empty in the lower half.
                let is_upper = hash as usize & size != 0;
                let slot = select_unpredictable(is_upper, upper_length, lower_length);
                halves[usize::from(is_upper)].hashes[slot] = hash;
                halves[usize::from(is_upper)].entries[slot] = entry;
                lower_length += usize::from(!is_upper);
                upper_length += usize::from(is_upper);
            }
        }
        for (hash, node) in overflowed {
            self.insert(hash, node);
        }
    }
}

/// The first bucket to look in for a hash.
#[inline(always)]
fn home(hash: u32, buckets: usize) -> usize {
    hash as usize & (buckets - 1)
}

/// A bit for each slot that has this value.
#[inline(always)]
fn slots_holding(slots: &[u32; SLOTS], value: u32) -> u32 {
    u32x8::from(*slots).simd_eq(u32x8::splat(value)).to_bitmask()
}
