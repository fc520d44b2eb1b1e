//! Adding up the links of the captures that count.

use arrow_schema::DataType;
use hashbrown::HashMap;
use linkweave_linkgraph::{Graph, GraphBuilder, Node};

use super::census::{Page, Verdicts};
use super::ends::{End, EndFile};
use super::groups::NO_GROUP;
use crate::network::Network;
use crate::table::build::numbers;
use crate::table::{Table, amounts};
use crate::{Job, Result};

#[derive(Default)]
pub(super) struct Tally {
    /// The page links from one group to another, or inside one.
    weights: HashMap<(Node, Node), u32>,
    pages: HashMap<Node, u32>,
    pub dropped: u64,
}

impl Tally {
    /// `groups` has those of the pages at which redirects end.
    pub fn new(file: EndFile, verdicts: &Verdicts, groups: &HashMap<Page, Node>, job: &Job) -> Result<Self> {
        let mut file = file.into_reader()?;
        let mut tally = Self::default();
        for &counts in &verdicts.counts {
            job.progress().advance(1)?;
            let mut ends = file.next()?;
            let Some((&mut source, targets)) = ends.split_first_mut().filter(|_| counts) else {
                continue;
            };
            let mut has_moved = false;
            for target in &mut *targets {
                if let Some(&destination) = verdicts.destinations.get(&target.0) {
                    *target = (destination, groups.get(&destination).copied().unwrap_or(NO_GROUP));
                    has_moved = true;
                }
            }
            // Two links may lead to one page, or a link back to its own.
            if has_moved {
                ends.sort_unstable();
                ends.dedup();
            }
            ends.retain(|&end| end != source);
            tally.add(source.1, &ends);
        }
        Ok(tally)
    }

    fn add(&mut self, source: Node, targets: &[End]) {
        if source != NO_GROUP {
            *self.pages.entry(source).or_default() += 1;
        }
        for &(_, target) in targets {
            if source == NO_GROUP || target == NO_GROUP {
                self.dropped += 1;
            } else {
                let weight = self.weights.entry((source, target)).or_default();
                *weight = weight.saturating_add(1);
            }
        }
    }

    /// Adds the links to a builder that has the nodes. Also gives each node's internal links.
    pub fn graph(&self, nodes: GraphBuilder, count: usize, node_of: impl Fn(Node) -> Node) -> (Graph, Vec<f64>) {
        let mut internal = vec![0.0; count];
        let mut links = Vec::with_capacity(self.weights.len());
        for (&(source, target), &weight) in &self.weights {
            if source == target {
                internal[node_of(source) as usize] = weight.into();
            } else {
                links.push((node_of(source), node_of(target), weight));
            }
        }
        links.sort_unstable();
        let row = |node| {
            let from_here = &links[links.partition_point(|&(source, ..)| source < node)..];
            from_here
                .iter()
                .take_while(move |link| link.0 == node)
                .map(|&(_, target, weight)| (target, weight))
        };
        (nodes.build_from_rows(row), internal)
    }

    /// Its nodes are in the order of their names. A group that only a capture which does not count has met is none.
    pub fn named_network(&self, names: &[String]) -> Result<Network> {
        let mut is_met = vec![false; names.len()];
        for &group in self.pages.keys().chain(self.weights.keys().map(|(_, target)| target)) {
            is_met[group as usize] = true;
        }
        let mut groups: Vec<_> = (0..names.len() as Node)
            .filter(|&group| is_met[group as usize])
            .collect();
        groups.sort_unstable_by_key(|&group| &names[group as usize]);
        let mut nodes = GraphBuilder::new();
        let mut node_of = vec![0; names.len()];
        for &group in &groups {
            node_of[group as usize] = nodes.add_node(&names[group as usize])?;
        }
        let (graph, internal) = self.graph(nodes, groups.len(), |group| node_of[group as usize]);
        let pages = numbers(
            groups
                .iter()
                .map(|group| Some(self.pages.get(group).copied().unwrap_or(0))),
        );
        let attributes = vec![
            Table::field("pages", pages),
            Table::field("internal_links", amounts(internal)),
        ];
        Ok(Network::new(graph, DataType::LargeUtf8, attributes))
    }
}
