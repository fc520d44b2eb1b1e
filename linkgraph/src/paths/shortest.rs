//! One shortest path.

use super::search::Search;
use crate::{Graph, Node};

impl Graph {
    /// The nodes of a shortest path from `source` to `target`, each with its distance from `source`, if there is a path.
    ///
    /// Paths follow the links' direction. A link's length is 1 or, if `weighted`, 1 / its weight, so that a strong
    /// link is a short one. Of several shortest paths, the same graph always gives the same.
    pub fn shortest_path(&self, source: Node, target: Node, weighted: bool) -> Option<Vec<(Node, f64)>> {
        let mut search = Search::new(self, weighted);
        search.run(source, Some(target));
        let mut path = vec![target];
        for &[from, to] in search.steps().iter().rev() {
            if path.last() == Some(&to) {
                path.push(from);
            }
        }
        if path.last() != Some(&source) {
            return None;
        }
        Some(
            path.into_iter()
                .rev()
                .map(|node| (node, search.distance(node)))
                .collect(),
        )
    }
}
