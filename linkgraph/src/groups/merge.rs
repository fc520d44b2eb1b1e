//! From a graph of pages to a graph of entities.

use crate::adjacency::{Adjacency, Buckets};
use crate::link_list::LinkList;
use crate::{BadOption, Error, Graph, GraphBuilder, Node};

/// The graph between groups, and the weight that it leaves out.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Grouped {
    /// One node for each group, linked or not, and no self-link.
    pub graph: Graph,
    /// For each group, the weight of the links between its own members.
    pub internal: Vec<f64>,
    /// The weight of the links with an end in no group.
    pub dropped: f64,
}

impl Graph {
    /// Merges the nodes into groups, and adds up the weights of the links between each two groups.
    ///
    /// `groups` has a node for each group. For each node of this graph, `group_of` has the number of its group in that
    /// builder, or `None`.
    ///
    /// # Errors
    ///
    /// [`BadOption::Groups`] if `group_of` has the wrong length, or a number that is not in `groups`.
    pub fn group_by(&self, groups: GraphBuilder, group_of: &[Option<Node>]) -> Result<Grouped, Error> {
        let ids = groups.into_ids();
        if group_of.len() != self.node_count() || group_of.iter().flatten().any(|&group| group as usize >= ids.len()) {
            return Err(BadOption::Groups.into());
        }

        // The nodes with no group form one more group, after the real ones.
        let none = ids.len() as Node;
        let group_of: Vec<_> = group_of.iter().map(|group| group.unwrap_or(none)).collect();
        let members = Buckets::of_nodes(ids.len() + 1, &group_of);

        let mut internal = vec![0.0; ids.len()];
        let mut dropped = 0.0;
        let mut between = LinkList::default();
        let mut totals = Totals::new(ids.len());
        for (group, members) in (0..).zip(members.iter()) {
            for &member in members {
                for (target, weight) in self.outgoing.weighted_entries(member) {
                    let other = group_of[target as usize];
                    // An undirected link is met from both its ends, and must be counted once.
                    let weight_once = if self.is_directed() || member <= target {
                        weight
                    } else {
                        0.0
                    };
                    if group == none || other == none {
                        dropped += weight_once;
                    } else if other == group {
                        internal[group as usize] += weight_once;
                    } else {
                        totals.add(other, weight);
                    }
                }
            }
            totals.move_to(&mut between, group, self.is_directed());
        }

        let outgoing = Adjacency::from_links(ids.len(), between);
        Ok(Grouped {
            graph: Graph::with_direction(ids, outgoing, self.is_directed()),
            internal,
            dropped,
        })
    }
}

/// The weight from one group to each other group. Emptying it takes time only for the groups that were reached.
struct Totals {
    weights: Vec<Option<f64>>,
    /// The groups that have a weight.
    reached: Vec<Node>,
}

impl Totals {
    fn new(groups: usize) -> Self {
        Self {
            weights: vec![None; groups],
            reached: Vec::new(),
        }
    }

    #[inline]
    fn add(&mut self, target: Node, weight: f64) {
        if let Some(total) = &mut self.weights[target as usize] {
            *total += weight;
        } else {
            self.weights[target as usize] = Some(weight);
            self.reached.push(target);
        }
    }

    /// Turns the totals into links from `source`, and forgets them.
    fn move_to(&mut self, links: &mut LinkList, source: Node, is_directed: bool) {
        for target in self.reached.drain(..) {
            let total = self.weights[target as usize].take().unwrap_or(0.0);
            if is_directed {
                links.push(source, target, total);
            } else if source < target {
                // One sum serves both directions. Two sums could differ in their last digits.
                links.push(source, target, total);
                links.push(target, source, total);
            }
        }
    }
}
