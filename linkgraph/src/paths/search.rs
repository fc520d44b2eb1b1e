//! All the shortest paths from one node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Graph, Node};

const UNSEEN: u32 = u32::MAX;
/// Two lengths that differ by less than this share are the same: 1/3 + 1/6 must tie with 1/2.
const TIE: f64 = 1e-12;

/// A search whose buffers serve for one source after another.
///
/// A link's length is 1 or, if `weighted`, 1 / its weight. A link of no weight is then not followed.
pub(super) struct Search<'a> {
    graph: &'a Graph,
    weighted: bool,
    /// The first `reached` are the nodes found, nearest first.
    order: Vec<Node>,
    reached: usize,
    /// The first `step_count` are the links that lie on a shortest path, in the order of their sources.
    steps: Vec<[Node; 2]>,
    step_count: usize,
    /// Each node's distance in links or, if weighted, its place in the order.
    levels: Vec<u32>,
    /// Empty unless weighted.
    lengths: Vec<f64>,
}

impl<'a> Search<'a> {
    pub fn new(graph: &'a Graph, weighted: bool) -> Self {
        let nodes = graph.node_count();
        Self {
            graph,
            weighted,
            // Both have a spare place, because `breadth_first` writes each candidate before it decides on it.
            order: vec![0; nodes + 1],
            reached: 0,
            steps: vec![[0; 2]; graph.outgoing.link_count() + 1],
            step_count: 0,
            levels: vec![UNSEEN; nodes],
            lengths: vec![f64::INFINITY; if weighted { nodes } else { 0 }],
        }
    }

    /// Forgets the last search and makes another. With a `goal`, it may stop once that is found.
    pub fn run(&mut self, source: Node, goal: Option<Node>) {
        for &node in &self.order[..self.reached] {
            self.levels[node as usize] = UNSEEN;
            if self.weighted {
                self.lengths[node as usize] = f64::INFINITY;
            }
        }
        if self.weighted {
            self.dijkstra(source);
            self.find_weighted_steps();
        } else {
            self.breadth_first(source, goal);
        }
    }

    /// The source, then the nodes that it reaches, nearest first.
    pub fn reached(&self) -> &[Node] {
        &self.order[..self.reached]
    }

    /// The links that lie on a shortest path. All those into a node come before any out of it.
    pub fn steps(&self) -> &[[Node; 2]] {
        &self.steps[..self.step_count]
    }

    /// The length of the shortest paths to a node that was reached.
    pub fn distance(&self, node: Node) -> f64 {
        if self.weighted {
            self.lengths[node as usize]
        } else {
            self.levels[node as usize].into()
        }
    }

    fn breadth_first(&mut self, source: Node, goal: Option<Node>) {
        let order = &mut self.order[..];
        let steps = &mut self.steps[..];
        let levels = &mut self.levels[..];
        order[0] = source;
        levels[source as usize] = 0;
        let mut reached = 1;
        let mut step_count = 0;
        let mut visited = 0;
        while visited < reached && goal.is_none_or(|goal| levels[goal as usize] == UNSEEN) {
            // Each turn takes a whole level. Which links are steps cannot be predicted, so the loops have no branch.
            let next_level = levels[order[visited] as usize] + 1;
            let first_step = step_count;
            for &node in &order[visited..reached] {
                for &target in self.graph.targets(node) {
                    steps[step_count] = [node, target];
                    step_count += usize::from(levels[target as usize] == UNSEEN);
                }
            }
            visited = reached;
            for &[_, target] in &steps[first_step..step_count] {
                order[reached] = target;
                reached += usize::from(levels[target as usize] == UNSEEN);
                levels[target as usize] = next_level;
            }
        }
        self.reached = reached;
        self.step_count = step_count;
    }

    /// Finds the length of the shortest paths to each node, by Dijkstra's algorithm.
    fn dijkstra(&mut self, source: Node) {
        self.reached = 0;
        self.lengths[source as usize] = 0.0;
        // Floats that are not negative sort as their bits do.
        let mut heap = BinaryHeap::from([Reverse((0, source))]);
        while let Some(Reverse((_, node))) = heap.pop() {
            if self.levels[node as usize] != UNSEEN {
                continue;
            }
            self.levels[node as usize] = self.reached as u32;
            self.order[self.reached] = node;
            self.reached += 1;
            for (target, weight) in self.graph.outgoing.weighted_entries(node) {
                let length = self.lengths[node as usize] + link_length(weight);
                if length < self.lengths[target as usize] {
                    self.lengths[target as usize] = length;
                    heap.push(Reverse((length.to_bits(), target)));
                }
            }
        }
    }

    /// Finds the links that lie on a shortest path, once all lengths are known.
    fn find_weighted_steps(&mut self) {
        self.step_count = 0;
        for &node in &self.order[..self.reached] {
            for (target, weight) in self.graph.outgoing.weighted_entries(node) {
                let length = self.lengths[node as usize] + link_length(weight);
                let is_shortest = length.is_finite() && length <= self.lengths[target as usize] * (1.0 + TIE);
                if is_shortest && self.levels[target as usize] > self.levels[node as usize] {
                    self.steps[self.step_count] = [node, target];
                    self.step_count += 1;
                }
            }
        }
    }
}

/// A weight of 0 gives an infinite length. So does −0, which is why the sign is dropped.
#[inline]
fn link_length(weight: f64) -> f64 {
    weight.abs().recip()
}
