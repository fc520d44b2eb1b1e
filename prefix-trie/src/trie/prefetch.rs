//! Asking for the nodes of many keys at once, so that the waits for memory overlap.

use prefetch_index::prefetch_index;

use super::node::{hash_of, words_of};
use super::{Cursor, PrefixTrie};

/// Fewer nodes stay in the processor's caches, and asking for them would only add work.
const MANY_NODES: usize = 1 << 18;

/// Room for a batch of 32 URLs with five stems each.
const USUAL_REQUESTS: usize = 160;

/// A search reads a bucket of the index and then a node. This asks for many buckets, and then for their nodes.
pub(crate) struct Prefetcher<'t, V> {
    trie: &'t PrefixTrie<V>,
    /// The hash of the key's stems so far.
    hash: u32,
    /// The hashes whose buckets have been asked for.
    asked: Vec<u32>,
}

impl<V> PrefixTrie<V> {
    pub(crate) fn outgrows_cache(&self) -> bool {
        self.nodes.len() >= MANY_NODES
    }

    #[inline(always)]
    pub(crate) fn prefetcher(&self) -> Prefetcher<'_, V> {
        Prefetcher {
            trie: self,
            hash: 0,
            asked: Vec::with_capacity(USUAL_REQUESTS),
        }
    }
}

impl<V> Prefetcher<'_, V> {
    /// Starts on another key.
    #[inline(always)]
    pub fn begin(&mut self, at: Cursor<'_, V>) {
        self.hash = at.hash;
    }

    /// Asks for the bucket of the key's next stem.
    #[inline(always)]
    pub fn step(&mut self, stem: &[u8]) {
        self.hash = hash_of(self.hash, stem, words_of(stem), &self.trie.hasher);
        self.trie.index.prefetch(self.hash);
        self.asked.push(self.hash);
    }

    /// Asks for the nodes, now that their buckets have had time to come.
    #[inline(always)]
    pub fn finish(self) {
        for hash in self.asked {
            prefetch_index(&self.trie.nodes, self.trie.index.guess(hash) as usize);
        }
    }
}
