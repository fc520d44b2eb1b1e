//! Connected components.

use crate::{Graph, Node};

const UNSEEN: u32 = u32::MAX;

impl Graph {
    /// Each node's component when links are followed both ways. Components count from 0, largest first.
    pub fn weak_components(&self) -> Vec<u32> {
        self.components_where(|_, _| true)
    }

    /// Weak components over the links that `joins` accepts, by union-find with path halving.
    pub(crate) fn components_where(&self, joins: impl Fn(Node, Node) -> bool) -> Vec<u32> {
        fn root(parents: &mut [Node], mut node: Node) -> Node {
            while parents[node as usize] != node {
                parents[node as usize] = parents[parents[node as usize] as usize];
                node = parents[node as usize];
            }
            node
        }
        let mut parents: Vec<_> = self.nodes().collect();
        self.links()
            .filter(|link| joins(link.source, link.target))
            .for_each(|link| {
                let (a, b) = (root(&mut parents, link.source), root(&mut parents, link.target));
                parents[a.max(b) as usize] = a.min(b);
            });
        largest_first(self.nodes().map(|node| root(&mut parents, node)).collect())
    }

    /// Each node's component, where nodes share one if each can reach the other (Tarjan, 1972).
    /// Components count from 0, largest first.
    pub fn strong_components(&self) -> Vec<u32> {
        let mut component = vec![UNSEEN; self.node_count()];
        // The earliest open node that each node is known to reach, by order of discovery.
        let mut earliest = vec![UNSEEN; self.node_count()];
        let (mut open, mut path, mut discovered) = (Vec::new(), Vec::new(), 0);
        for start in self.nodes() {
            let mut entering = Some(start).filter(|_| earliest[start as usize] == UNSEEN);
            loop {
                if let Some(node) = entering.take() {
                    earliest[node as usize] = discovered;
                    open.push(node);
                    path.push((node, discovered, self.targets(node)));
                    discovered += 1;
                }
                let Some((node, discovery, targets)) = path.last_mut() else {
                    break;
                };
                match **targets {
                    // The link stays in the list, to be looked at again on the way back.
                    [target, ..] if earliest[target as usize] == UNSEEN => entering = Some(target),
                    [target, ..] => {
                        if component[target as usize] == UNSEEN {
                            earliest[*node as usize] = earliest[*node as usize].min(earliest[target as usize]);
                        }
                        *targets = &targets[1..];
                    }
                    [] => {
                        while earliest[*node as usize] == *discovery && component[*node as usize] == UNSEEN {
                            open.pop().iter().for_each(|&member| component[member as usize] = *node);
                        }
                        path.pop();
                    }
                }
            }
        }
        largest_first(component)
    }
}

/// Renumbers labels, each below their count, by falling size and then by first member.
fn largest_first(mut labels: Vec<u32>) -> Vec<u32> {
    let (mut sizes, mut distinct) = (vec![0u32; labels.len()], Vec::new());
    for &label in &labels {
        if sizes[label as usize] == 0 {
            distinct.push(label);
        }
        sizes[label as usize] += 1;
    }
    distinct.sort_by_key(|&label| std::cmp::Reverse(sizes[label as usize]));
    let mut numbers = sizes;
    distinct
        .iter()
        .zip(0..)
        .for_each(|(&label, number)| numbers[label as usize] = number);
    labels.iter_mut().for_each(|label| *label = numbers[*label as usize]);
    labels
}
