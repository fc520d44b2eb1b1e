//! Adding up the links of the captures that count.

use arrow_schema::DataType;
use hashbrown::HashMap;
use linkweave_linkgraph::{Graph, GraphBuilder, Node};

use super::captures::{Choices, Page};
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
    /// How many pages of each group count.
    pages: HashMap<Node, u32>,
    /// The links with an end in no group.
    pub dropped: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WeightedLink {
    source: Node,
    target: Node,
    weight: u32,
}

impl Tally {
    /// Counts the links in `file`. `groups` has the groups of the pages at which redirects end.
    pub fn new(file: EndFile, choices: &Choices, groups: &HashMap<Page, Node>, job: &Job) -> Result<Self> {
        let mut file = file.into_reader()?;
        let mut tally = Self::default();
        for &counts in &choices.counts {
            job.progress().advance(1)?;
            let mut ends = file.next()?;
            if !counts {
                continue;
            }
            let Some((&mut source, targets)) = ends.split_first_mut() else {
                continue;
            };

            let mut has_moved = false;
            for target in targets {
                if let Some(&destination) = choices.destinations.get(&target.page) {
                    target.page = destination;
                    target.group = groups.get(&destination).copied().unwrap_or(NO_GROUP);
                    has_moved = true;
                }
            }
            // Two links may lead to one page, or a link back to its own.
            if has_moved {
                ends.sort_unstable();
                ends.dedup();
            }
            ends.retain(|&end| end != source);
            tally.add(source.group, &ends);
        }
        Ok(tally)
    }

    fn add(&mut self, source: Node, targets: &[End]) {
        if source != NO_GROUP {
            *self.pages.entry(source).or_default() += 1;
        }
        for target in targets.iter().map(|end| end.group) {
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
                links.push(WeightedLink {
                    source: node_of(source),
                    target: node_of(target),
                    weight,
                });
            }
        }
        links.sort_unstable();
        let row = |node| {
            let start = links.partition_point(|link| link.source < node);
            let own = links[start..].iter().take_while(move |link| link.source == node);
            own.map(|link| (link.target, link.weight))
        };
        (nodes.build_from_rows(row), internal)
    }

    /// The network of groups that have these `names`, with its nodes in the order of the names.
    ///
    /// A group is left out if it appears only in captures that do not count.
    pub fn named_network(&self, names: &[String]) -> Result<Network> {
        let mut is_used = vec![false; names.len()];
        for &group in self.pages.keys().chain(self.weights.keys().map(|(_, target)| target)) {
            is_used[group as usize] = true;
        }
        let mut groups: Vec<_> = (0..names.len() as Node)
            .filter(|&group| is_used[group as usize])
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
