//! Connected components.

use crate::labels::largest_first;
use crate::{Graph, Node};

const UNSEEN: u32 = u32::MAX;

impl Graph {
    /// Each node's weak component: two nodes share one if a path joins them, whichever way its links go.
    ///
    /// Components are numbered from 0, largest first.
    pub fn weak_components(&self) -> Vec<u32> {
        self.components_where(|_, _| true)
    }

    /// The weak components over the links that `joins` accepts. The method is union-find.
    pub(crate) fn components_where(&self, joins: impl Fn(Node, Node) -> bool) -> Vec<u32> {
        let mut parents: Vec<_> = self.nodes().collect();
        for source in self.nodes() {
            for &target in &self.outgoing.all_neighbours()[self.listed_row(source)] {
                if joins(source, target) {
                    let one = find_root(&mut parents, source);
                    let other = find_root(&mut parents, target);
                    parents[one.max(other) as usize] = one.min(other);
                }
            }
        }

        let mut roots = Vec::with_capacity(parents.len());
        for node in self.nodes() {
            roots.push(find_root(&mut parents, node));
        }
        largest_first(roots)
    }

    /// Each node's strong component: two nodes share one if each can reach the other.
    ///
    /// Components are numbered from 0, largest first. The method is one depth-first search (Tarjan, 1972).
    pub fn strong_components(&self) -> Vec<u32> {
        let mut search = Tarjan::new(self);
        for node in self.nodes() {
            if search.earliest[node as usize] == UNSEEN {
                search.explore(node);
            }
        }
        largest_first(search.components)
    }
}

/// The root of a node's tree. The path to the root is halved on the way, which speeds up later calls.
fn find_root(parents: &mut [Node], mut node: Node) -> Node {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}

/// Tarjan's search. It keeps its own stack, because recursion would overflow on a long path.
struct Tarjan<'a> {
    graph: &'a Graph,
    /// For each node, the first node that was discovered in its component, or `UNSEEN` until that is known.
    components: Vec<u32>,
    /// For each node, the lowest discovery number among the open nodes that it is known to reach.
    earliest: Vec<u32>,
    /// The nodes that are discovered, but have no component yet.
    open: Vec<Node>,
    path: Vec<Visit<'a>>,
    discovered: u32,
}

/// A node on the current path of the search.
struct Visit<'a> {
    node: Node,
    /// How many nodes were discovered before this one.
    discovery: u32,
    /// The targets that are still to be looked at.
    targets: &'a [Node],
}

impl<'a> Tarjan<'a> {
    fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            components: vec![UNSEEN; graph.node_count()],
            earliest: vec![UNSEEN; graph.node_count()],
            open: Vec::new(),
            path: Vec::new(),
            discovered: 0,
        }
    }

    /// Finds the components of all the new nodes that `start` reaches.
    fn explore(&mut self, start: Node) {
        self.enter(start);
        while let Some(visit) = self.path.last_mut() {
            let node = visit.node;
            let Some((&target, later_targets)) = visit.targets.split_first() else {
                if self.earliest[node as usize] == visit.discovery {
                    self.close_component(node);
                }
                self.path.pop();
                continue;
            };
            if self.earliest[target as usize] == UNSEEN {
                // The target stays in the list, to be looked at again on the way back.
                self.enter(target);
                continue;
            }
            if self.components[target as usize] == UNSEEN {
                self.earliest[node as usize] = self.earliest[node as usize].min(self.earliest[target as usize]);
            }
            visit.targets = later_targets;
        }
    }

    #[inline]
    fn enter(&mut self, node: Node) {
        self.earliest[node as usize] = self.discovered;
        self.open.push(node);
        self.path.push(Visit {
            node,
            discovery: self.discovered,
            targets: self.graph.targets(node),
        });
        self.discovered += 1;
    }

    /// Makes a component of `first` and the open nodes that were discovered after it.
    #[inline]
    fn close_component(&mut self, first: Node) {
        while let Some(member) = self.open.pop() {
            self.components[member as usize] = first;
            if member == first {
                break;
            }
        }
    }
}
