//! From a graph of pages to a graph of entities.

use crate::adjacency::{Adjacency, bucket};
use crate::link_list::LinkList;
use crate::{Error, Graph, GraphBuilder, Node};

/// The graph between groups, and the weight that it leaves out.
#[derive(Debug, Clone)]
pub struct Grouped {
    /// One node for each group, linked or not, and no self-link.
    pub graph: Graph,
    /// For each group, the weight of the links between its own members.
    pub internal: Vec<f64>,
    /// The weight of the links with an end in no group.
    pub dropped: f64,
}

impl Graph {
    /// Merges nodes into groups. `groups` holds a node for each group and no link; `group_of` gives each of
    /// this graph's nodes one of them, or none.
    pub fn group_by(&self, groups: GraphBuilder, group_of: &[Option<Node>]) -> Result<Grouped, Error> {
        let ids = groups.into_ids();
        if group_of.len() != self.node_count() || group_of.iter().flatten().any(|&group| group as usize >= ids.len()) {
            return Err(Error::BadOption("each node needs one of the groups, or none".into()));
        }
        // Nodes with no group come last.
        let none = ids.len() as Node;
        let group_of: Vec<_> = group_of.iter().map(|group| group.unwrap_or(none)).collect();
        let (starts, members) = bucket(ids.len() + 1, group_of.iter().copied().zip(self.nodes()));

        let mut internal = vec![0.0; ids.len()];
        let mut dropped = 0.0;
        let mut between = LinkList::default();
        // The weights from one group to each other, and which those others are.
        let mut totals: Vec<Option<f64>> = vec![None; ids.len()];
        let mut reached = Vec::new();
        for (group, bounds) in (0..).zip(starts.windows(2)) {
            for &member in &members[bounds[0] as usize..bounds[1] as usize] {
                for (target, weight) in self.outgoing.entries(member, true) {
                    let other = group_of[target as usize];
                    let is_way_back = !self.is_directed() && target < member;
                    if group == none || other == none {
                        dropped += if is_way_back { 0.0 } else { weight };
                    } else if other == group {
                        internal[group as usize] += if is_way_back { 0.0 } else { weight };
                    } else if let Some(total) = &mut totals[other as usize] {
                        *total += weight;
                    } else {
                        totals[other as usize] = Some(weight);
                        reached.push(other);
                    }
                }
            }
            for other in reached.drain(..) {
                let total = totals[other as usize].take().unwrap_or(0.0);
                if self.is_directed() {
                    between.push(group, other, total);
                } else if group < other {
                    // One sum serves both ways, which could otherwise differ in their last digits.
                    between.push(group, other, total);
                    between.push(other, group, total);
                }
            }
        }
        let outgoing = Adjacency::from_links(ids.len(), between);
        Ok(Grouped {
            graph: Graph::with_direction(ids, outgoing, self.is_directed()),
            internal,
            dropped,
        })
    }
}
