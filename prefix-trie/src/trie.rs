use std::fmt;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::edge::{EdgeKey, NodeId, is_inline, short_length};

const ROOT: NodeId = 0;
/// The root is nobody's child or sibling, so its number can mean "none".
const NONE: NodeId = ROOT;

/// A map from lists of stems to values, made for finding the longest key that begins a list.
///
/// A stem is any bytes. The trie holds up to 2³² distinct stem positions, and panics beyond.
#[derive(Clone)]
pub struct PrefixTrie<V> {
    root: Edge<V>,
    /// All that a lookup reads: 32 bytes an edge when `Option<V>` takes four.
    edges: HashTable<Edge<V>>,
    /// What only iteration, removal and long stems need.
    nodes: Vec<Node>,
    free: Vec<NodeId>,
    hasher: DefaultHashBuilder,
    len: usize,
}

/// Aligned so as never to lie across two cache lines.
#[derive(Clone)]
#[repr(align(32))]
struct Edge<V> {
    key: EdgeKey,
    node: NodeId,
    length: u8,
    has_children: bool,
    value: Option<V>,
}

#[derive(Clone, Default)]
struct Node {
    stem: Box<[u8]>,
    hash: u64,
    parent: NodeId,
    first_child: NodeId,
    previous: NodeId,
    next: NodeId,
}

impl<V> Edge<V> {
    fn new(parent: NodeId, stem: &[u8], node: NodeId) -> Self {
        Self { key: EdgeKey::new(parent, stem), node, length: short_length(stem), has_children: false, value: None }
    }
}

impl<V> PrefixTrie<V> {
    /// An empty trie.
    pub fn new() -> Self {
        Self {
            root: Edge::new(NONE, b"", ROOT),
            edges: HashTable::new(),
            nodes: vec![Node::default()],
            free: Vec::new(),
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

    /// Sets a key's value, and returns the one that it had.
    pub fn insert(&mut self, key: impl IntoIterator<Item: AsRef<[u8]>>, value: V) -> Option<V> {
        let node = self.make_path(key);
        let previous = self.edge_mut(node).value.replace(value);
        self.len += usize::from(previous.is_none());
        previous
    }

    /// A key's value, after setting it to `default()` if it has none.
    pub fn get_or_insert_with(
        &mut self,
        key: impl IntoIterator<Item: AsRef<[u8]>>,
        default: impl FnOnce() -> V,
    ) -> &mut V {
        let node = self.make_path(key);
        self.len += usize::from(self.edge_mut(node).value.is_none());
        self.edge_mut(node).value.get_or_insert_with(default)
    }

    /// Takes a key out, and frees the nodes that only it used.
    pub fn remove(&mut self, key: impl IntoIterator<Item: AsRef<[u8]>>) -> Option<V> {
        let mut node = self.root().descend(key)?.edge.node;
        let value = self.edge_mut(node).value.take()?;
        self.len -= 1;
        while node != ROOT && matches!(self.edge_mut(node), Edge { value: None, has_children: false, .. }) {
            node = self.unlink(node);
        }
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
        std::iter::successors(Some(self.root()), move |at| if at.is_leaf() { None } else { at.child(stems.next()?) })
            .enumerate()
            .filter_map(|(depth, at)| Some((depth, at.value()?)))
    }

    /// Every key and its value, in lexicographic order.
    pub fn iter(&self) -> impl Iterator<Item = (Vec<&[u8]>, &V)> {
        self.iter_under([b""; 0])
    }

    /// The keys that begin with `prefix`, itself included, in lexicographic order.
    pub fn iter_under(&self, prefix: impl IntoIterator<Item: AsRef<[u8]>>) -> impl Iterator<Item = (Vec<&[u8]>, &V)> {
        let mut pending: Vec<_> = self.root().descend(prefix).into_iter().collect();
        let walk = std::iter::from_fn(move || {
            let at = pending.pop()?;
            let siblings = pending.len();
            let children = self.chain(self.node(at.edge.node).first_child, |node| node.next);
            pending.extend(children.filter_map(|child| at.child(&child.stem)));
            pending[siblings..].sort_unstable_by_key(|child| std::cmp::Reverse(&self.node(child.edge.node).stem));
            Some(at)
        });
        walk.filter_map(|at| {
            let value = at.value()?;
            let mut key: Vec<_> = self.chain(at.edge.node, |node| node.parent).map(|node| &*node.stem).collect();
            key.reverse();
            Some((key, value))
        })
    }

    /// The position before any stem, for walks that the other methods do not offer.
    #[inline]
    pub fn root(&self) -> Cursor<'_, V> {
        Cursor { trie: self, edge: &self.root, hash: 0 }
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    fn chain(&self, first: NodeId, step: fn(&Node) -> NodeId) -> impl Iterator<Item = &Node> {
        let node = |id| (id != NONE).then(|| self.node(id));
        std::iter::successors(node(first), move |previous| node(step(previous)))
    }

    #[inline(always)]
    fn find(&self, parent: NodeId, parent_hash: u64, stem: &[u8]) -> Option<Cursor<'_, V>> {
        let (key, length) = (EdgeKey::new(parent, stem), short_length(stem));
        let hash = key.hash(parent_hash, stem, &self.hasher);
        // Unlike `HashTable::find`, this loop is inlined.
        for edge in self.edges.iter_hash(hash) {
            if edge.key == key && edge.length == length && (is_inline(stem) || *self.node(edge.node).stem == *stem) {
                return Some(Cursor { trie: self, edge, hash });
            }
        }
        None
    }

    fn edge_mut(&mut self, id: NodeId) -> &mut Edge<V> {
        let hash = self.node(id).hash;
        self.edges.find_mut(hash, |edge| edge.node == id).unwrap_or(&mut self.root)
    }

    fn make_path(&mut self, key: impl IntoIterator<Item: AsRef<[u8]>>) -> NodeId {
        key.into_iter().fold(ROOT, |parent, stem| match self.find(parent, self.node(parent).hash, stem.as_ref()) {
            Some(child) => child.edge.node,
            None => self.link(parent, stem.as_ref()),
        })
    }

    fn link(&mut self, parent: NodeId, stem: &[u8]) -> NodeId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(Node::default());
            NodeId::try_from(self.nodes.len() - 1).expect("a trie holds at most 2^32 nodes")
        });
        let next = std::mem::replace(&mut self.nodes[parent as usize].first_child, id);
        match next {
            NONE => self.edge_mut(parent).has_children = true,
            next => self.nodes[next as usize].previous = id,
        }
        let edge = Edge::new(parent, stem, id);
        let hash = edge.key.hash(self.node(parent).hash, stem, &self.hasher);
        self.nodes[id as usize] = Node { stem: stem.into(), hash, parent, first_child: NONE, previous: NONE, next };
        self.edges.insert_unique(hash, edge, |edge| self.nodes[edge.node as usize].hash);
        id
    }

    /// Removes a leaf, and returns its parent.
    fn unlink(&mut self, id: NodeId) -> NodeId {
        let node = std::mem::take(&mut self.nodes[id as usize]);
        if let Ok(entry) = self.edges.find_entry(node.hash, |edge| edge.node == id) {
            entry.remove();
        }
        match node.previous {
            NONE => self.nodes[node.parent as usize].first_child = node.next,
            previous => self.nodes[previous as usize].next = node.next,
        }
        if node.next != NONE {
            self.nodes[node.next as usize].previous = node.previous;
        }
        self.edge_mut(node.parent).has_children = self.node(node.parent).first_child != NONE;
        self.free.push(id);
        node.parent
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
        f.debug_struct("PrefixTrie").field("len", &self.len).finish_non_exhaustive()
    }
}

/// A position in a [`PrefixTrie`], reached by some stems.
pub struct Cursor<'t, V> {
    trie: &'t PrefixTrie<V>,
    edge: &'t Edge<V>,
    hash: u64,
}

impl<'t, V> Cursor<'t, V> {
    /// The position one stem further, if some key goes that way.
    #[inline(always)]
    pub fn child(self, stem: impl AsRef<[u8]>) -> Option<Self> {
        self.trie.find(self.edge.node, self.hash, stem.as_ref())
    }

    /// The value of the key that ends here.
    #[inline(always)]
    pub fn value(self) -> Option<&'t V> {
        self.edge.value.as_ref()
    }

    /// Whether no key goes further.
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        !self.edge.has_children
    }

    fn descend(self, stems: impl IntoIterator<Item: AsRef<[u8]>>) -> Option<Self> {
        stems.into_iter().try_fold(self, Self::child)
    }
}

impl<V> Clone for Cursor<'_, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V> Copy for Cursor<'_, V> {}
