//! A node, which holds its own stem if that is short.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use hashbrown::DefaultHashBuilder;

pub(crate) type NodeId = u32;

pub(super) const ROOT: NodeId = 0;

/// Stems up to this length are told apart without leaving the node.
const LONGEST_INLINE: usize = 16;
/// The `length` of a node whose stem is longer than that.
const LONG: u8 = LONGEST_INLINE as u8 + 1;

/// A node takes 32 bytes when `Option<V>` takes four. It is aligned so that it then never lies across two cache lines.
#[derive(Clone)]
#[repr(align(32))]
pub(super) struct Node<V> {
    /// The [words](words_of) of a short stem, or where a long one is among the trie's long stems.
    words: [u32; 4],
    /// The length of a short stem, or `LONG`.
    length: u8,
    /// The [initials](initial_bit) of its children's stems. Only removing its last child clears any.
    pub initials: u16,
    pub parent: NodeId,
    pub hash: u32,
    pub value: Option<V>,
}

impl<V> Node<V> {
    /// A node with no value and no child. If its stem is long, the stem is appended to `long_stems`.
    pub fn new(parent: NodeId, stem: &[u8], hash: u32, long_stems: &mut Vec<u8>) -> Self {
        let mut node = Self {
            words: words_of(stem),
            length: LONG,
            initials: 0,
            parent,
            hash,
            value: None,
        };
        if stem.len() <= LONGEST_INLINE {
            node.length = stem.len() as u8;
        } else {
            node.keep_long_stem(stem, long_stems);
        }
        node
    }

    /// Whether it has neither a value nor a child.
    pub fn is_unused(&self) -> bool {
        self.value.is_none() && self.initials == 0
    }

    /// Appends the node's stem to `long_stems`, and notes where it is.
    pub fn keep_long_stem(&mut self, stem: &[u8], long_stems: &mut Vec<u8>) {
        let start = long_stems.len() as u64;
        long_stems.extend_from_slice(stem);
        let end = long_stems.len() as u64;
        self.words = [start as u32, (start >> 32) as u32, end as u32, (end >> 32) as u32];
    }

    /// Where its stem is among the long stems, if it is one.
    #[inline(always)]
    pub fn long_stem(&self) -> Option<Range<usize>> {
        let [start, end] = pairs(self.words);
        (self.length == LONG).then_some(start as usize..end as usize)
    }

    /// Whether this is the node's stem. `words` must be [those](words_of) of `stem`.
    #[inline(always)]
    pub fn has_stem(&self, stem: &[u8], words: [u32; 4], long_stems: &[u8]) -> bool {
        if stem.len() <= LONGEST_INLINE {
            let [low, high] = pairs(self.words);
            let [other_low, other_high] = pairs(words);
            return low == other_low && high == other_high && usize::from(self.length) == stem.len();
        }
        self.long_stem().is_some_and(|range| long_stems[range] == *stem)
    }

    pub fn stem(&self, long_stems: &[u8]) -> Box<[u8]> {
        if let Some(range) = self.long_stem() {
            return long_stems[range].into();
        }
        let length = usize::from(self.length);
        if length < 4 {
            return self.words[0].to_le_bytes()[..length].into();
        }
        let mut stem = vec![0; length];
        for (word, start) in self.words.into_iter().zip(word_starts(length)) {
            stem[start..start + 4].copy_from_slice(&word.to_le_bytes());
        }
        stem.into()
    }
}

/// Four words of a stem. Together with its length, they give all the bytes of a short stem.
#[inline(always)]
pub(super) fn words_of(stem: &[u8]) -> [u32; 4] {
    let length = stem.len();
    let word = |start: usize| {
        stem[start..]
            .first_chunk()
            .map_or(0, |&bytes| u32::from_le_bytes(bytes))
    };
    match *stem {
        [_, _, _, _, ..] => {
            // `map` on an array is not always inlined.
            let starts = word_starts(length);
            [word(starts[0]), word(starts[1]), word(starts[2]), word(starts[3])]
        }
        [] => [0; 4],
        _ => {
            // These three positions cover one, two or three bytes.
            let bytes = [stem[0], stem[length / 2], stem[length - 1], 0];
            [u32::from_le_bytes(bytes), 0, 0, 0]
        }
    }
}

/// The words overlap, and so cover 4 to 16 bytes with no branch on the length.
#[inline(always)]
fn word_starts(length: usize) -> [usize; 4] {
    let last = length - 4;
    [0, last.min(4), last.min(8), last]
}

/// The hash of a child. It depends on the parent's hash and not on the parent's number, which would have to be read
/// from memory. So the processor can look for a child while it still waits for the parent.
#[inline(always)]
pub(super) fn hash_of(parent_hash: u32, stem: &[u8], words: [u32; 4], hasher: &DefaultHashBuilder) -> u32 {
    let mut state = hasher.build_hasher();
    if stem.len() > LONGEST_INLINE {
        state.write(stem);
    }
    let [low, high] = pairs(words);
    state.write_u64(low);
    state.write_u64(high);
    state.write_u64(u64::from(parent_hash) << 32 | stem.len() as u64);
    state.finish() as u32
}

/// One of 16 bits for the first byte of a stem. Signs such as `/`, `&` and `#` share none with each other, with letters
/// or digits, or with a stem that has only one byte.
#[inline(always)]
pub(super) fn initial_bit(stem: &[u8]) -> u16 {
    match *stem {
        [initial, _, ..] => 1 << (initial % 8 + if initial < b'0' { 0 } else { 8 }),
        _ => 1,
    }
}

/// Four words as two numbers.
#[inline(always)]
fn pairs(words: [u32; 4]) -> [u64; 2] {
    [
        u64::from(words[0]) | u64::from(words[1]) << 32,
        u64::from(words[2]) | u64::from(words[3]) << 32,
    ]
}
