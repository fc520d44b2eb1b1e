use std::ops::Range;
use std::sync::OnceLock;

use crate::adjacency::Adjacency;
use crate::{Ids, Node, pagerank};

/// A directed graph whose nodes have text identifiers and whose links are distinct and weighted.
///
/// Methods that take a [`Node`], or a slice with a value for each node, panic if it does not fit this graph.
#[derive(Debug, Clone)]
pub struct Graph {
    ids: Ids,
    pub(crate) outgoing: Adjacency,
    incoming: OnceLock<Adjacency>,
    pub(crate) pagerank: pagerank::Cache,
}

/// One link of a [`Graph`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// Where it starts.
    pub source: Node,
    /// Where it leads.
    pub target: Node,
    /// The sum of the weights with which it was added.
    pub weight: f64,
}

impl Graph {
    pub(crate) fn new(ids: Ids, outgoing: Adjacency) -> Self {
        Self { ids, outgoing, incoming: OnceLock::new(), pagerank: pagerank::Cache::default() }
    }

    /// The nodes' identifiers.
    pub fn ids(&self) -> &Ids {
        &self.ids
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.ids.len()
    }

    /// The number of distinct links.
    pub fn link_count(&self) -> usize {
        self.outgoing.link_count()
    }

    /// Every node.
    pub fn nodes(&self) -> Range<Node> {
        0..self.node_count() as Node
    }

    /// Every link, by source and then target.
    pub fn links(&self) -> impl Iterator<Item = Link> + Clone {
        self.outgoing.links().map(|(source, target, weight)| Link { source, target, weight })
    }

    /// The nodes that a node links to, in order.
    #[inline]
    pub fn targets(&self, node: Node) -> &[Node] {
        self.outgoing.neighbours(node)
    }

    /// The nodes that link to a node, in order. The first call indexes the whole graph.
    pub fn sources(&self, node: Node) -> &[Node] {
        self.incoming().neighbours(node)
    }

    /// For each node, how many nodes link to it.
    pub fn indegrees(&self) -> Vec<u32> {
        let mut degrees = vec![0; self.node_count()];
        self.outgoing.all_neighbours().iter().for_each(|&target| degrees[target as usize] += 1);
        degrees
    }

    /// For each node, how many nodes it links to.
    pub fn outdegrees(&self) -> Vec<u32> {
        self.nodes().map(|node| self.targets(node).len() as u32).collect()
    }

    pub(crate) fn incoming(&self) -> &Adjacency {
        self.incoming.get_or_init(|| self.outgoing.reversed())
    }

    /// A node's links in both directions: a reciprocal link comes twice, and so does a self-link.
    pub(crate) fn ties(&self, node: Node, weighted: bool) -> impl Iterator<Item = (Node, f64)> + Clone {
        self.outgoing.entries(node, weighted).chain(self.incoming().entries(node, weighted))
    }
}
