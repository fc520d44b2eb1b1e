use rayon::prelude::*;

use crate::Graph;

/// A few figures by which to compare graphs.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Summary {
    /// The number of nodes.
    pub nodes: usize,
    /// The number of distinct links, self-links included.
    pub links: usize,
    /// Links over n(n − 1), or twice that if they are undirected, as in networkx.
    pub density: f64,
    /// The number of weak components.
    pub components: usize,
    /// Nodes with no link at all.
    pub isolated: usize,
    /// The share of links that are returned. As in networkx, a self-link is not. Other undirected links all are.
    pub reciprocity: f64,
}

impl Graph {
    /// Sizes, density, components and reciprocity. A ratio with nothing to divide by is 0.
    pub fn summary(&self) -> Summary {
        let (nodes, links) = (self.node_count(), self.link_count());
        let returned = |source| {
            let returns = |&&target: &&_| target != source && self.targets(target).binary_search(&source).is_ok();
            self.targets(source).iter().filter(returns).count()
        };
        let ways = if self.is_directed() { 1.0 } else { 2.0 };
        let all_returned: usize = self.nodes().into_par_iter().map(returned).sum();
        let indegrees = self.indegrees();
        Summary {
            nodes,
            links,
            density: ratio(ways * links as f64, nodes as f64 * (nodes as f64 - 1.0)),
            components: self
                .weak_components()
                .into_iter()
                .max()
                .map_or(0, |last| last as usize + 1),
            isolated: self
                .nodes()
                .filter(|&node| indegrees[node as usize] == 0 && self.targets(node).is_empty())
                .count(),
            reciprocity: ratio(all_returned as f64, ways * links as f64),
        }
    }
}

pub(crate) fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
