//! A few figures that describe a whole graph.

use rayon::prelude::*;

use crate::labels::label_count;
use crate::scores::ratio;
use crate::{Graph, Node};

/// A few figures by which to compare graphs.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Summary {
    /// The number of nodes.
    pub nodes: usize,
    /// The number of distinct links, self-links included.
    pub links: usize,
    /// The number of links divided by n(n − 1), for n nodes. In an undirected graph it is twice that, as in networkx.
    pub density: f64,
    /// The number of weak components.
    pub components: usize,
    /// Nodes with no link at all.
    pub isolated: usize,
    /// The share of links for which there is a link back. As in networkx, a self-link has none. Every other undirected
    /// link has one.
    pub reciprocity: f64,
}

impl Graph {
    /// Sizes, density, components and reciprocity. A ratio with nothing to divide by is 0.
    pub fn summary(&self) -> Summary {
        let nodes = self.node_count();
        let links = self.link_count();
        let ways = if self.is_directed() { 1.0 } else { 2.0 };
        let returned: usize = self.nodes().into_par_iter().map(|node| self.returned_links(node)).sum();
        let indegrees = self.indegrees();
        let is_isolated = |&node: &Node| indegrees[node as usize] == 0 && self.targets(node).is_empty();
        Summary {
            nodes,
            links,
            density: ratio(ways * links as f64, nodes as f64 * (nodes as f64 - 1.0)),
            components: label_count(&self.weak_components()),
            isolated: self.nodes().filter(is_isolated).count(),
            reciprocity: ratio(returned as f64, ways * links as f64),
        }
    }

    /// How many of the other nodes that `source` links to also link back.
    fn returned_links(&self, source: Node) -> usize {
        let links_back = |target: Node| target != source && self.targets(target).binary_search(&source).is_ok();
        self.targets(source)
            .iter()
            .filter(|&&target| links_back(target))
            .count()
    }
}
