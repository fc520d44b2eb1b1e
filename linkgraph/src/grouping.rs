//! From a graph of pages to a graph of entities.

use hashbrown::HashMap;

use crate::adjacency::Adjacency;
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
        let (mut internal, mut dropped) = (vec![0.0; ids.len()], 0.0);
        let mut between = HashMap::<_, f64>::new();
        for link in self.links() {
            match (group_of[link.source as usize], group_of[link.target as usize]) {
                (Some(source), Some(target)) if source == target => internal[source as usize] += link.weight,
                (Some(source), Some(target)) => *between.entry((source, target)).or_default() += link.weight,
                _ => dropped += link.weight,
            }
        }
        let mut links = LinkList::default();
        for ((source, target), weight) in between {
            links.push(source, target, weight);
        }
        let outgoing = Adjacency::from_links(ids.len(), links);
        Ok(Grouped { graph: Graph::new(ids, outgoing), internal, dropped })
    }
}
