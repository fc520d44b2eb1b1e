//! Going down a trie one stem at a time.

use std::fmt;

use super::PrefixTrie;
use super::node::{Node, NodeId, hash_of, words_of};

/// A position in a [`PrefixTrie`], reached by some stems.
pub struct Cursor<'t, V> {
    trie: &'t PrefixTrie<V>,
    node: &'t Node<V>,
    pub(crate) id: NodeId,
    pub(super) hash: u32,
}

/// What a search for a child needs to know of its stem.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    words: [u32; 4],
    pub hash: u32,
}

impl<'t, V> Cursor<'t, V> {
    #[inline(always)]
    pub(crate) fn at(trie: &'t PrefixTrie<V>, id: NodeId) -> Self {
        let node = trie.node(id);
        Self {
            trie,
            node,
            id,
            hash: node.hash,
        }
    }

    /// The position one stem further, if some key goes that way.
    #[inline(always)]
    pub fn child(self, stem: impl AsRef<[u8]>) -> Option<Self> {
        let stem = stem.as_ref();
        self.child_by(self.probe(stem), stem)
    }

    /// The value of the key that ends here.
    #[inline(always)]
    pub fn value(self) -> Option<&'t V> {
        self.node.value.as_ref()
    }

    /// Whether no key goes further.
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.node.initials == 0
    }

    /// Whether some child may begin with the same byte as one of these stems. A false answer is certain.
    #[cfg(feature = "url")]
    #[inline(always)]
    pub(crate) fn may_have_child_like(self, stems: &[&[u8]]) -> bool {
        let mut wanted = 0;
        for stem in stems {
            wanted |= super::initial_bit(stem);
        }
        self.node.initials & wanted != 0
    }

    #[inline(always)]
    pub(super) fn probe(self, stem: &[u8]) -> Probe {
        let words = words_of(stem);
        Probe {
            words,
            hash: hash_of(self.hash, stem, words, &self.trie.hasher),
        }
    }

    /// As [`child`](Self::child), with the probe that this cursor has already made for `stem`.
    #[inline(always)]
    pub(super) fn child_by(self, probe: Probe, stem: &[u8]) -> Option<Self> {
        let trie = self.trie;
        let id = trie.index.find(probe.hash, |id| {
            let node = trie.node(id);
            node.parent == self.id && node.has_stem(stem, probe.words, &trie.long_stems)
        })?;
        Some(Self {
            trie,
            node: trie.node(id),
            id,
            hash: probe.hash,
        })
    }

    pub(super) fn descend(self, stems: impl IntoIterator<Item: AsRef<[u8]>>) -> Option<Self> {
        stems.into_iter().try_fold(self, Self::child)
    }
}

impl<V> fmt::Debug for Cursor<'_, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cursor")
            .field("has_value", &self.value().is_some())
            .field("is_leaf", &self.is_leaf())
            .finish_non_exhaustive()
    }
}

// A derived `Clone` or `Copy` would ask the same of `V`.
impl<V> Clone for Cursor<'_, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V> Copy for Cursor<'_, V> {}
