//! Which nodes PageRank must iterate on.

use crate::buffer::Buffer;
use crate::{Graph, Node};

/// Which nodes are cited, and which of those also cite. The latter are the core.
///
/// A node that nobody cites keeps its base rank. A node that cites nobody changes no other rank. So only the core needs
/// iteration, and in a graph of identifiers the core is nearly empty.
#[derive(Debug, Clone)]
pub(super) struct Roles {
    /// A bit for each node, which is set if a link leads to it.
    cited: Buffer<u64>,
    pub core: Vec<Node>,
}

impl Roles {
    pub fn of(graph: &Graph) -> Self {
        let mut cited = Buffer::<u64>::zeroed(graph.node_count().div_ceil(64));
        for &target in graph.outgoing.all_neighbours() {
            cited[target as usize / 64] |= 1 << (target % 64);
        }
        let mut roles = Self {
            cited,
            core: Vec::new(),
        };
        // `&` avoids the branch of `&&`, which could not be predicted.
        roles.core = graph
            .nodes()
            .filter(|&node| roles.is_cited(node) & !graph.targets(node).is_empty())
            .collect();
        roles
    }

    pub fn uncited(&self, graph: &Graph) -> impl Iterator<Item = Node> {
        graph.nodes().filter(|&node| !self.is_cited(node))
    }

    #[inline]
    fn is_cited(&self, node: Node) -> bool {
        self.cited[node as usize / 64] >> (node % 64) & 1 == 1
    }
}
