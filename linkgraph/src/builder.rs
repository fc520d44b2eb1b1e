//! From pairs of identifiers to a graph.

use crate::adjacency::Adjacency;
use crate::index::{Index, hash};
use crate::{Error, Graph, Ids, Node, trim_id};

/// The most nodes, and the most links, that a graph may have.
pub(crate) const LIMIT: usize = u32::MAX as usize - 1;

/// Enough lookups to keep memory busy, few enough for the first-level cache.
const PREFETCH_RUN: usize = 128;

/// Numbered links, with weights only once one of them is not 1.
#[derive(Debug, Clone, Default)]
struct Links {
    ends: Vec<(Node, Node)>,
    weights: Vec<f64>,
}

impl Links {
    #[inline]
    fn push(&mut self, source: Node, target: Node, weight: f64) {
        if weight != 1.0 || !self.weights.is_empty() {
            self.weights.resize(self.ends.len(), 1.0);
            self.weights.push(weight);
        }
        self.ends.push((source, target));
    }
}

#[inline]
fn check(weight: f64) -> Result<(), Error> {
    // Far enough below the largest float that no sum of weights overflows.
    if (0.0..=1e100).contains(&weight) { Ok(()) } else { Err(Error::BadWeight(weight)) }
}

/// Collects the nodes and links of a [`Graph`].
///
/// Identifiers are trimmed, then compared whole. Repeated links add up to one link's weight.
#[derive(Debug, Clone)]
pub struct GraphBuilder {
    ids: Ids,
    index: Index,
    links: Links,
}

impl Default for GraphBuilder {
    fn default() -> Self {
        Self { ids: Ids::default(), index: Index::new(), links: Links::default() }
    }
}

impl GraphBuilder {
    /// An empty builder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says that the identifiers are whole numbers, so that `9` sorts before `10`.
    pub fn integer_ids(&mut self, integers: bool) -> &mut Self {
        self.ids.set_integers(integers);
        self
    }

    /// The number of the node with this identifier, which is added if it is new.
    pub fn add_node(&mut self, id: &str) -> Result<Node, Error> {
        let id = id.trim();
        self.reserve(1, 0)?;
        Ok(self.intern(id, hash(id)))
    }

    /// Adds a link and, if they are new, its ends.
    pub fn add_link(&mut self, source: &str, target: &str, weight: f64) -> Result<(), Error> {
        check(weight)?;
        self.reserve(2, 1)?;
        let (source, target) = (self.add_node(source)?, self.add_node(target)?);
        self.links.push(source, target, weight);
        Ok(())
    }

    /// Adds a batch's links, in their order, and empties it. On a large graph this is several times
    /// faster than [`add_link`](Self::add_link).
    pub fn append(&mut self, batch: &mut LinkBatch) -> Result<(), Error> {
        self.reserve(batch.hashes.len(), batch.len())?;
        let mut nodes = Vec::with_capacity(batch.hashes.len());
        let mut candidates = Vec::with_capacity(PREFETCH_RUN);
        let mut ids = batch.ids.iter();
        for hashes in batch.hashes.chunks(PREFETCH_RUN) {
            self.index.prefetch(hashes);
            candidates.clear();
            candidates.extend(hashes.iter().filter_map(|&hash| self.index.find(hash, |_| true).ok()));
            self.ids.prefetch(candidates.iter().copied());
            nodes.extend(hashes.iter().zip(&mut ids).map(|(&hash, id)| self.intern(id, hash)));
        }
        drop(ids);
        for (position, &(source, target)) in batch.links.ends.iter().enumerate() {
            let weight = batch.links.weights.get(position).copied().unwrap_or(1.0);
            self.links.push(nodes[source as usize], nodes[target as usize], weight);
        }
        batch.clear();
        Ok(())
    }

    /// The finished graph.
    pub fn build(self) -> Graph {
        let Self { ids, index, links } = self;
        drop(index);
        let outgoing = Adjacency::from_links(ids.len(), links.ends, links.weights);
        Graph::new(ids, outgoing)
    }

    /// The finished graph, with a weight of 1 on every link, which takes a third of the memory for links.
    pub fn build_unweighted(self) -> Graph {
        let Self { ids, index, links } = self;
        drop((index, links.weights));
        let outgoing = Adjacency::unweighted(ids.len(), links.ends, false);
        Graph::new(ids, outgoing)
    }

    /// The finished graph, with the links that `links_of` gives each node in place of any that were added.
    /// That is quickest when they come by rising target. Panics on a target that is no node.
    pub fn build_from_rows<Row: Iterator<Item = (Node, u32)>>(self, links_of: impl Fn(Node) -> Row) -> Graph {
        let outgoing = Adjacency::from_rows(self.ids.len(), links_of);
        Graph::new(self.ids, outgoing)
    }

    pub(crate) fn into_ids(self) -> Ids {
        self.ids
    }

    fn reserve(&mut self, nodes: usize, links: usize) -> Result<(), Error> {
        if self.ids.len() + nodes > LIMIT {
            return Err(Error::TooLarge("nodes"));
        }
        if self.links.ends.len() + links > LIMIT {
            return Err(Error::TooLarge("links"));
        }
        self.index.reserve(self.ids.len() + nodes);
        Ok(())
    }

    #[inline(always)]
    fn intern(&mut self, id: &str, hash: u32) -> Node {
        self.index.find(hash, |node| self.ids.bytes(node) == id.as_bytes()).unwrap_or_else(|vacancy| {
            let node = self.ids.len() as Node;
            self.ids.push(id);
            self.index.fill(vacancy, hash, node);
            node
        })
    }
}

/// Links made ready for [`GraphBuilder::append`], on any thread. Some ten thousand make a good batch.
#[derive(Debug, Clone, Default)]
pub struct LinkBatch {
    ids: Ids,
    hashes: Vec<u32>,
    links: Links,
}

impl LinkBatch {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of links.
    pub fn len(&self) -> usize {
        self.links.ends.len()
    }

    /// Whether there is no link.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a link.
    #[inline]
    pub fn push(&mut self, source: &str, target: &str, weight: f64) -> Result<(), Error> {
        check(weight)?;
        let source = trim_id(source);
        let source = match self.links.ends.last() {
            // Tables usually list a source's links together.
            Some(&(previous, _)) if self.ids.bytes(previous) == source.as_bytes() => previous,
            _ => self.add(source),
        };
        let target = self.add(trim_id(target));
        self.links.push(source, target, weight);
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, id: &str) -> Node {
        self.ids.push(id);
        self.hashes.push(hash(id));
        (self.hashes.len() - 1) as Node
    }

    fn clear(&mut self) {
        self.ids.clear();
        self.hashes.clear();
        self.links.ends.clear();
        self.links.weights.clear();
    }
}
