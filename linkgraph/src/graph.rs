//! The graph, and the ways to look at its nodes and links.

use std::ops::Range;
use std::sync::OnceLock;

use crate::adjacency::Adjacency;
use crate::{Ids, Node, pagerank};

/// A graph whose nodes have identifiers, and whose links are distinct and weighted.
///
/// A [`GraphBuilder`](crate::GraphBuilder) makes one. After that, its nodes and links never change.
///
/// In an undirected graph each link leads both ways, so a node's sources and its targets are both its neighbours.
///
/// Methods that take a [`Node`], or a slice with a value for each node, panic if it does not fit this graph.
#[derive(Debug, Clone)]
pub struct Graph {
    ids: Ids,
    /// An undirected link is in the rows of both its ends.
    pub(crate) outgoing: Adjacency,
    is_directed: bool,
    link_count: usize,
    incoming: OnceLock<Adjacency>,
    pub(crate) pagerank: pagerank::Cache,
}

/// One link of a [`Graph`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[expect(
    clippy::exhaustive_structs,
    reason = "a link is two ends and a weight; attributes are kept beside the graph"
)]
pub struct Link {
    /// The node where the link starts.
    pub source: Node,
    /// The node that the link leads to.
    pub target: Node,
    /// The sum of the weights with which the link was added.
    pub weight: f64,
}

impl Graph {
    pub(crate) fn directed(ids: Ids, outgoing: Adjacency) -> Self {
        Self::with_direction(ids, outgoing, true)
    }

    /// For an undirected graph, `outgoing` must already have each link in the rows of both its ends.
    pub(crate) fn with_direction(ids: Ids, outgoing: Adjacency, is_directed: bool) -> Self {
        let mut link_count = outgoing.link_count();
        if !is_directed {
            let self_links = (0..ids.len() as Node)
                .filter(|&node| outgoing.position(node, node).is_some())
                .count();
            link_count = (link_count + self_links) / 2;
        }
        Self {
            ids,
            outgoing,
            is_directed,
            link_count,
            incoming: OnceLock::new(),
            pagerank: pagerank::Cache::default(),
        }
    }

    pub(crate) fn with_ids(self, ids: Ids) -> Self {
        Self { ids, ..self }
    }

    /// Whether the links have a direction.
    pub fn is_directed(&self) -> bool {
        self.is_directed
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
        self.link_count
    }

    /// Every node.
    pub fn nodes(&self) -> Range<Node> {
        0..self.node_count() as Node
    }

    /// Every link, by source and then target. An undirected link comes once, from its lower node.
    pub fn links(&self) -> impl Iterator<Item = Link> + Clone {
        self.nodes().flat_map(move |source| {
            self.outgoing
                .entries_at(self.listed_row(source), true)
                .map(move |(target, weight)| Link { source, target, weight })
        })
    }

    /// The positions of the links that [`links`](Self::links) lists for one source.
    #[inline]
    pub(crate) fn listed_row(&self, source: Node) -> Range<usize> {
        let mut row = self.outgoing.row(source);
        if !self.is_directed {
            row.start += self.targets(source).partition_point(|&target| target < source);
        }
        row
    }

    /// Every link, with an undirected one once in each direction. Unless `weighted`, every weight is 1.
    pub(crate) fn directed_links(&self, weighted: bool) -> impl Iterator<Item = Link> + Clone {
        self.nodes().flat_map(move |source| {
            self.outgoing
                .entries(source, weighted)
                .map(move |(target, weight)| Link { source, target, weight })
        })
    }

    /// The weight of the link from one node to another, if there is one.
    pub fn weight(&self, source: Node, target: Node) -> Option<f64> {
        let position = self.outgoing.position(source, target)?;
        Some(self.outgoing.all_weights().get(position).copied().unwrap_or(1.0))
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
        for &target in self.outgoing.all_neighbours() {
            degrees[target as usize] += 1;
        }
        degrees
    }

    /// For each node, how many nodes it links to.
    pub fn outdegrees(&self) -> Vec<u32> {
        self.nodes().map(|node| self.targets(node).len() as u32).collect()
    }

    /// For each node, how many links it has in all. As in networkx, a self-link counts twice.
    pub fn degrees(&self) -> Vec<u32> {
        let mut degrees = self.outdegrees();
        if self.is_directed {
            for (degree, indegree) in degrees.iter_mut().zip(self.indegrees()) {
                *degree = degree.saturating_add(indegree);
            }
        } else {
            for (degree, node) in degrees.iter_mut().zip(self.nodes()) {
                *degree += u32::from(self.weight(node, node).is_some());
            }
        }
        degrees
    }

    /// The links by target. They are sorted on the first call, and kept.
    pub(crate) fn incoming(&self) -> &Adjacency {
        if !self.is_directed {
            return &self.outgoing;
        }
        self.incoming.get_or_init(|| self.outgoing.reversed())
    }

    /// The neighbours of a node in either direction, with the weights of the links. A reciprocal link comes twice, and
    /// so does a self-link.
    pub(crate) fn ties(&self, node: Node, weighted: bool) -> impl Iterator<Item = (Node, f64)> + Clone {
        let [outgoing, incoming] = self.tie_rows(node, weighted);
        outgoing.chain(incoming)
    }

    /// The same ties in two rows. In a hot loop, a `for` loop over each row is faster than one over their chain.
    #[inline]
    pub(crate) fn tie_rows(&self, node: Node, weighted: bool) -> [impl Iterator<Item = (Node, f64)> + Clone; 2] {
        let incoming = self.incoming();
        let incoming_row = if self.is_directed {
            incoming.row(node)
        } else {
            // The outgoing row already has every link. Only a self-link must come a second time.
            incoming.position(node, node).map_or(0..0, |own| own..own + 1)
        };
        [
            self.outgoing.entries_at(self.outgoing.row(node), weighted),
            incoming.entries_at(incoming_row, weighted),
        ]
    }
}
