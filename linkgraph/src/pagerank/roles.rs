//! Which nodes PageRank must iterate on.

use crate::buffer::Buffer;
use crate::{Graph, Node};

/// A node that nobody cites has its base rank, and one that cites nobody changes no other. Only the others, the core,
/// are iterated on: in identifier graphs there are next to none.
#[derive(Debug, Clone)]
pub(super) struct Roles {
    /// A bit for each node.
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
