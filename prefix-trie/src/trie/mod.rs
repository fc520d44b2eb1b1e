//! The trie: its nodes in one list, and one hash table that leads from a parent and a stem to the child.

mod cursor;
mod family;
mod index;
mod node;
#[cfg(feature = "url")]
mod prefetch;

use std::fmt;
use std::sync::OnceLock;

use hashbrown::DefaultHashBuilder;

pub use cursor::Cursor;
use family::Family;
use index::Index;
pub(crate) use node::NodeId;
use node::{Node, ROOT, initial_bit};

/// The parent of a node that has been removed, and of the root.
const NO_PARENT: NodeId = NodeId::MAX;

/// A map from lists of stems to values, made for finding the longest key that begins a list.
///
/// A stem is any bytes.
///
/// ```
/// let trie: linkweave_prefix_trie::PrefixTrie<_> = [(vec!["src"], 1), (vec!["src", "net"], 2)].into_iter().collect();
/// assert_eq!(trie.longest_match("src/main.rs".split('/')), Some((1, &1)));
/// ```
///
/// # Memory
///
/// The trie has a node for each stem of each key, and keys that begin alike share nodes. A node takes some 40 bytes if
/// `Option<V>` takes four, and otherwise 72 or more. After the first iteration or removal, each takes some 50 more.
/// Inserting panics if the trie would reach 2³² nodes.
#[derive(Clone)]
pub struct PrefixTrie<V> {
    nodes: Vec<Node<V>>,
    index: Index,
    /// The stems that do not fit in their nodes, end to end.
    long_stems: Vec<u8>,
    family: OnceLock<Family>,
    /// The nodes that have been removed, whose places can be used again.
    removed: Vec<NodeId>,
    hasher: DefaultHashBuilder,
    len: usize,
}

impl<V> PrefixTrie<V> {
    /// An empty trie.
    pub fn new() -> Self {
        let mut long_stems = Vec::new();
        Self {
            nodes: vec![Node::new(NO_PARENT, b"", 0, &mut long_stems)],
            index: Index::with_capacity(0),
            long_stems,
            family: OnceLock::new(),
            removed: Vec::new(),
            hasher: DefaultHashBuilder::default(),
            len: 0,
        }
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no key.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Makes room for so many more stems. A stem that several keys share counts once.
    pub fn reserve(&mut self, stems: usize) {
        self.nodes.reserve(stems);
        if self.index.room() < stems {
            self.rebuild(self.nodes.len() + stems.max(self.nodes.len() / 2));
        }
    }

    /// Sets a key's value, and returns the one that it had.
    pub fn insert(&mut self, key: impl IntoIterator<Item: AsRef<[u8]>>, value: V) -> Option<V> {
        let id = self.make_path(key);
        let previous = self.nodes[id as usize].value.replace(value);
        self.len += usize::from(previous.is_none());
        previous
    }

    /// A key's value, after setting it to `default()` if it has none.
    pub fn get_or_insert_with(
        &mut self,
        key: impl IntoIterator<Item: AsRef<[u8]>>,
        default: impl FnOnce() -> V,
    ) -> &mut V {
        let id = self.make_path(key);
        let value = &mut self.nodes[id as usize].value;
        self.len += usize::from(value.is_none());
        value.get_or_insert_with(default)
    }

    /// Takes a key out, and frees the nodes that only it used.
    pub fn remove(&mut self, key: impl IntoIterator<Item: AsRef<[u8]>>) -> Option<V> {
        let id = self.root().descend(key)?.id;
        let value = self.nodes[id as usize].value.take()?;
        self.len -= 1;
        self.prune(id);
        Some(value)
    }

    /// The value of exactly this key.
    pub fn get(&self, key: impl IntoIterator<Item: AsRef<[u8]>>) -> Option<&V> {
        self.root().descend(key)?.value()
    }

    /// The longest key that begins `stems`, as its number of stems and its value.
    #[inline]
    pub fn longest_match(&self, stems: impl IntoIterator<Item: AsRef<[u8]>>) -> Option<(usize, &V)> {
        self.matches(stems).last()
    }

    /// Every key that begins `stems`, shortest first. Stems are read only while some key could still match.
    #[inline]
    pub fn matches(&self, stems: impl IntoIterator<Item: AsRef<[u8]>>) -> impl Iterator<Item = (usize, &V)> {
        let mut stems = stems.into_iter();
        let path = std::iter::successors(Some(self.root()), move |at| {
            if at.is_leaf() { None } else { at.child(stems.next()?) }
        });
        path.enumerate().filter_map(|(depth, at)| Some((depth, at.value()?)))
    }

    /// Every key and its value, in lexicographic order.
    pub fn iter(&self) -> impl Iterator<Item = (Vec<&[u8]>, &V)> {
        self.iter_under([b""; 0])
    }

    /// The keys that begin with `prefix`, itself included, in lexicographic order.
    pub fn iter_under(&self, prefix: impl IntoIterator<Item: AsRef<[u8]>>) -> impl Iterator<Item = (Vec<&[u8]>, &V)> {
        let family = self.family.get_or_init(|| Family::of(&self.nodes, &self.long_stems));
        let start = self.root().descend(prefix).map(|at| at.id);
        family.depth_first(start).filter_map(|id| {
            let value = self.node(id).value.as_ref()?;
            Some((self.key_of(id, family), value))
        })
    }

    /// The position before any stem, for walks that the other methods do not offer.
    #[inline]
    pub fn root(&self) -> Cursor<'_, V> {
        Cursor::at(self, ROOT)
    }

    #[inline(always)]
    fn node(&self, id: NodeId) -> &Node<V> {
        &self.nodes[id as usize]
    }

    /// The stems that lead from the root to a node.
    fn key_of<'f>(&self, mut id: NodeId, family: &'f Family) -> Vec<&'f [u8]> {
        let mut key = Vec::new();
        while id != ROOT {
            key.push(family.stem(id));
            id = self.node(id).parent;
        }
        key.reverse();
        key
    }

    /// Frees a node if it has neither a value nor a child, and then does the same for each of its ancestors.
    fn prune(&mut self, mut id: NodeId) {
        let mut family = self
            .family
            .take()
            .unwrap_or_else(|| Family::of(&self.nodes, &self.long_stems));
        while id != ROOT && self.node(id).is_unused() {
            let parent = self.node(id).parent;
            self.nodes[id as usize].parent = NO_PARENT;
            self.index.remove(self.node(id).hash, id);
            self.removed.push(id);
            family.remove_leaf(id, parent);
            if family.children(parent).next().is_none() {
                self.nodes[parent as usize].initials = 0;
            }
            id = parent;
        }
        self.family = family.into();
    }

    /// The node of a key, after making any of its nodes that are missing.
    fn make_path(&mut self, key: impl IntoIterator<Item: AsRef<[u8]>>) -> NodeId {
        let mut id = ROOT;
        for stem in key {
            let stem = stem.as_ref();
            let at = Cursor::at(self, id);
            let probe = at.probe(stem);
            id = match at.child_by(probe, stem) {
                Some(child) => child.id,
                None => self.add_child(id, stem, probe.hash),
            };
        }
        id
    }

    fn add_child(&mut self, parent: NodeId, stem: &[u8], hash: u32) -> NodeId {
        if self.index.room() == 0 {
            self.rebuild(self.nodes.len() + self.nodes.len() / 2);
        }
        let node = Node::new(parent, stem, hash, &mut self.long_stems);
        let id = match self.removed.pop() {
            Some(id) => {
                self.nodes[id as usize] = node;
                id
            }
            None => {
                assert!(
                    self.nodes.len() < NO_PARENT as usize,
                    "a trie holds fewer than 2^32 nodes"
                );
                self.nodes.push(node);
                (self.nodes.len() - 1) as NodeId
            }
        };

        self.index.insert(hash, id);
        self.nodes[parent as usize].initials |= initial_bit(stem);
        if let Some(family) = self.family.get_mut() {
            family.add(id, parent, stem.into());
        }
        id
    }

    /// Makes a new index, and forgets the long stems of the nodes that have been removed.
    fn rebuild(&mut self, capacity: usize) {
        self.index = Index::with_capacity(capacity);
        let old_stems = std::mem::take(&mut self.long_stems);
        for (id, node) in self.nodes.iter_mut().enumerate() {
            if node.parent == NO_PARENT {
                continue;
            }
            self.index.insert(node.hash, id as NodeId);
            if let Some(range) = node.long_stem() {
                node.keep_long_stem(&old_stems[range], &mut self.long_stems);
            }
        }
    }
}

impl<V> Default for PrefixTrie<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: IntoIterator<Item: AsRef<[u8]>>, V> FromIterator<(K, V)> for PrefixTrie<V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut trie = Self::new();
        for (key, value) in entries {
            trie.insert(key, value);
        }
        trie
    }
}

impl<V> fmt::Debug for PrefixTrie<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrefixTrie")
            .field("len", &self.len)
            .finish_non_exhaustive()
    }
}
