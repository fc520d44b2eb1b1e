//! A hash table of node numbers, whose memory can be asked for before it is read.
//!
//! A library's table does not tell where a hash will lead, and so cannot be prefetched.

use wide::u8x16;

use super::node::NodeId;

/// How many entries a bucket holds.
const SLOTS: usize = 12;
/// At this average, few buckets overflow.
const ENTRIES_PER_BUCKET: usize = 9;
/// The tag of a slot that has no entry.
const EMPTY: u8 = 0;
/// This byte of `tags` belongs to no slot. Its bits tell which hashes found the bucket full and went on to the next.
const OVERFLOW: usize = 15;

/// One cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bucket {
    /// A byte of each entry's hash.
    tags: [u8; 16],
    ids: [NodeId; SLOTS],
}

impl Bucket {
    /// A bit for each slot that has this tag.
    #[inline(always)]
    fn slots_with(&self, tag: u8) -> u32 {
        u8x16::from(self.tags).simd_eq(u8x16::splat(tag)).to_bitmask() & ((1 << SLOTS) - 1)
    }

    #[inline(always)]
    fn has_overflowed(&self, hash: u32) -> bool {
        self.tags[OVERFLOW] & overflow_bit(hash) != 0
    }
}

#[derive(Clone)]
pub(super) struct Index {
    buckets: Vec<Bucket>,
    /// How many more entries it takes. Removing one gives no room back, since its overflow bits stay set.
    room: usize,
}

impl Index {
    pub fn with_capacity(entries: usize) -> Self {
        let count = entries / ENTRIES_PER_BUCKET + 1;
        Self {
            buckets: vec![Bucket::default(); count],
            room: count * ENTRIES_PER_BUCKET,
        }
    }

    pub fn room(&self) -> usize {
        self.room
    }

    #[cfg(feature = "url")]
    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        prefetch_index::prefetch_index(&self.buckets, self.home(hash));
    }

    /// The entry that most likely has this hash, or 0. It takes no branch that could be mispredicted.
    #[cfg(feature = "url")]
    #[inline(always)]
    pub fn guess(&self, hash: u32) -> NodeId {
        let bucket = &self.buckets[self.home(hash)];
        let slots = bucket.slots_with(tag(hash));
        let id = bucket.ids[(slots.trailing_zeros() as usize).min(SLOTS - 1)];
        std::hint::select_unpredictable(slots == 0, 0, id)
    }

    /// The first entry with this hash that `is_wanted` accepts.
    #[inline(always)]
    pub fn find(&self, hash: u32, is_wanted: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        let (at, slot) = self.locate(hash, is_wanted)?;
        Some(self.buckets[at].ids[slot])
    }

    /// Adds an entry. The caller must first check that there is [room](Self::room).
    pub fn insert(&mut self, hash: u32, id: NodeId) {
        self.room -= 1;
        let mut at = self.home(hash);
        loop {
            let bucket = &mut self.buckets[at];
            let free = bucket.slots_with(EMPTY);
            if free != 0 {
                let slot = free.trailing_zeros() as usize;
                bucket.tags[slot] = tag(hash);
                bucket.ids[slot] = id;
                return;
            }
            bucket.tags[OVERFLOW] |= overflow_bit(hash);
            at = self.after(at);
        }
    }

    pub fn remove(&mut self, hash: u32, id: NodeId) {
        if let Some((at, slot)) = self.locate(hash, |other| other == id) {
            self.buckets[at].tags[slot] = EMPTY;
        }
    }

    /// The bucket and the slot of the entry that [`find`](Self::find) gives. The search always ends, because the table
    /// never takes enough entries for every bucket to overflow.
    #[inline(always)]
    fn locate(&self, hash: u32, is_wanted: impl Fn(NodeId) -> bool) -> Option<(usize, usize)> {
        let mut at = self.home(hash);
        loop {
            let bucket = &self.buckets[at];
            let mut slots = bucket.slots_with(tag(hash));
            while slots != 0 {
                let slot = slots.trailing_zeros() as usize;
                if is_wanted(bucket.ids[slot]) {
                    return Some((at, slot));
                }
                // Clear the lowest bit.
                slots &= slots - 1;
            }
            if !bucket.has_overflowed(hash) {
                return None;
            }
            at = self.after(at);
        }
    }

    /// The high bits of a hash choose its bucket, and the low ones its tag.
    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, at: usize) -> usize {
        if at + 1 == self.buckets.len() { 0 } else { at + 1 }
    }
}

#[inline(always)]
fn tag(hash: u32) -> u8 {
    (hash as u8).max(EMPTY + 1)
}

#[inline(always)]
fn overflow_bit(hash: u32) -> u8 {
    1 << (hash % u8::BITS)
}
