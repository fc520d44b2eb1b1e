//! Where a node's rank comes from.

use super::{PageRank, outflow};
use crate::scores::round;
use crate::{Graph, Node};

impl PageRank {
    /// Each node u that links to `node`, in order, with the rank that it gives: d · x(u) / outdegree(u), or its share
    /// by weight. `ranks` are those that [`run`](Self::run) gave.
    ///
    /// The rest of the node's rank is what it gets from random jumps, with no link.
    pub fn contributions(&self, graph: &Graph, ranks: &[f64], node: Node) -> Vec<(Node, f64)> {
        let mut contributions = Vec::new();
        for (source, weight) in graph.incoming().entries(node, self.weighted) {
            let share = weight / outflow(graph, source, self.weighted);
            contributions.push((source, round(self.damping * ranks[source as usize] * share)));
        }
        contributions
    }
}
