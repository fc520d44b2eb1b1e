//! One shortest path.

use super::search::Search;
use crate::{Graph, Node, Weights};

impl Graph {
    /// The nodes of a shortest path from `source` to `target`, each with its distance from `source`.
    /// The result is `None` if there is no path.
    ///
    /// Paths follow the links' direction. A link's length is 1 or, with [`Weights::Used`], 1 / its weight, so that a
    /// strong link is a short one. If there are several shortest paths, a graph always gives the same one.
    pub fn shortest_path(&self, source: Node, target: Node, weights: Weights) -> Option<Vec<(Node, f64)>> {
        let mut search = Search::new(self, weights.are_used());
        search.run(source, Some(target));

        // Walk back from the target.
        let mut path = vec![target];
        for &[from, to] in search.steps().iter().rev() {
            if path.last() == Some(&to) {
                path.push(from);
            }
        }
        if path.last() != Some(&source) {
            return None;
        }
        path.reverse();
        Some(path.into_iter().map(|node| (node, search.distance(node))).collect())
    }
}
