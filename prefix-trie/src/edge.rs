//! The key of the trie's one hash table: a parent node and a stem.

use std::hash::{BuildHasher, Hasher};

use hashbrown::DefaultHashBuilder;

pub(crate) type NodeId = u32;

/// Stems up to this length are told apart without leaving the table.
const INLINE: usize = 16;

/// A parent and a fingerprint of a stem, which is the whole stem if it is short.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct EdgeKey {
    words: [u32; 4],
    parent: NodeId,
}

impl EdgeKey {
    #[inline(always)]
    pub fn new(parent: NodeId, stem: &[u8]) -> Self {
        let length = stem.len();
        let word = |at: usize| stem[at..].first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
        let words = match *stem {
            // Four overlapping words cover 4 to 16 bytes with no branch on the length.
            [_, _, _, _, ..] => {
                let last = length - 4;
                [word(0), word(last.min(4)), word(last.min(8)), word(last)]
            }
            [] => [0; 4],
            _ => [u32::from_le_bytes([stem[0], stem[length / 2], stem[length - 1], 0]), 0, 0, 0],
        };
        Self { words, parent }
    }

    /// Chains on the parent's hash, not its number, which must be read from memory: so the processor can
    /// look for a child while it still waits for the parent.
    #[inline(always)]
    pub fn hash(&self, parent_hash: u64, stem: &[u8], hasher: &DefaultHashBuilder) -> u64 {
        let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        let [a, b, c, d] = self.words;
        let mut state = hasher.build_hasher();
        if !is_inline(stem) {
            state.write(stem);
        }
        state.write_u64(pair(a, b));
        state.write_u64(pair(c, d));
        state.write_u64(parent_hash.wrapping_add(stem.len() as u64));
        state.finish()
    }
}

#[inline(always)]
pub(crate) fn is_inline(stem: &[u8]) -> bool {
    stem.len() <= INLINE
}

/// The length as the table keeps it: exact for inline stems.
#[inline(always)]
pub(crate) fn short_length(stem: &[u8]) -> u8 {
    stem.len().min(INLINE + 1) as u8
}
