//! How groups of nodes link to one another.

use hashbrown::HashMap;

use crate::labels::sizes;
use crate::scores::ratio;
use crate::{Graph, Weights};

/// Up to this many groups, pairs with no link are listed too.
const MAX_GROUPS_FOR_ALL_PAIRS: usize = 300;

/// The links within and between groups, from [`Graph::group_stats`].
///
/// A figure for links is their number or, if weights count, the sum of their weights.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct GroupStats {
    /// One entry for each group.
    pub groups: Vec<Group>,
    /// Every ordered pair of groups, by source and then target. With more than 300 groups, only the pairs that have a
    /// link are listed. In an undirected graph each pair comes once, from its lower group.
    pub pairs: Vec<GroupPair>,
    /// Σ (observed − expected) / m inside groups, for m links: the modularity of Leicht and Newman (2008) or, in an
    /// undirected graph, that of Newman and Girvan (2004).
    pub modularity: f64,
}

/// One group's size and links.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Group {
    /// Its number of nodes.
    pub size: usize,
    /// Its share of all nodes.
    pub share: f64,
    /// Links between its own nodes.
    pub inside: f64,
    /// Links from other groups.
    pub inbound: f64,
    /// Links to other groups. In an undirected graph these are the inbound ones.
    pub outbound: f64,
}

/// The links from one group to another, or to itself.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct GroupPair {
    /// The citing group.
    pub source: u32,
    /// The cited group.
    pub target: u32,
    /// The links that there are.
    pub observed: f64,
    /// The links that there would be if each node kept its degrees and linked at random.
    pub expected: f64,
    /// The links between distinct nodes, divided by the number of pairs of nodes that could have one.
    pub density: f64,
}

impl Graph {
    /// Compares groups, given each node's group as a number from 0.
    pub fn group_stats(&self, group_of: &[u32], weights: Weights) -> GroupStats {
        let mut groups = Vec::new();
        for size in sizes(group_of) {
            groups.push(Group {
                size: size as usize,
                share: ratio(size.into(), self.node_count() as f64),
                ..Group::default()
            });
        }
        let mut pairs = self.observed_pairs(group_of, groups.len(), weights.are_used());
        self.add_links_to_groups(&pairs, &mut groups);

        let comparison = Comparison {
            groups: &groups,
            self_links: self.self_links_by_group(group_of, groups.len(), weights.are_used()),
            total: pairs.iter().map(|pair| pair.observed).sum(),
            ways: if self.is_directed() { 1.0 } else { 2.0 },
        };
        for pair in &mut pairs {
            pair.expected = comparison.expected(pair.source as usize, pair.target as usize);
            pair.density = comparison.density(pair);
        }
        let modularity = comparison.modularity();
        GroupStats {
            groups,
            pairs,
            modularity,
        }
    }

    /// The pairs of groups in order, with only their observed links filled in.
    fn observed_pairs(&self, group_of: &[u32], count: usize, weighted: bool) -> Vec<GroupPair> {
        let key_of = |source: u32, target: u32| {
            if self.is_directed() {
                (source, target)
            } else {
                (source.min(target), source.max(target))
            }
        };
        let mut observed = HashMap::<(u32, u32), f64>::new();
        if count <= MAX_GROUPS_FOR_ALL_PAIRS {
            for source in 0..count as u32 {
                observed.extend((0..count as u32).map(|target| (key_of(source, target), 0.0)));
            }
        }
        for link in self.links() {
            let key = key_of(group_of[link.source as usize], group_of[link.target as usize]);
            *observed.entry(key).or_default() += if weighted { link.weight } else { 1.0 };
        }

        let mut pairs = Vec::with_capacity(observed.len());
        for ((source, target), observed) in observed {
            pairs.push(GroupPair {
                source,
                target,
                observed,
                expected: 0.0,
                density: 0.0,
            });
        }
        pairs.sort_unstable_by_key(|pair| (pair.source, pair.target));
        pairs
    }

    /// Fills in each group's inside, inbound and outbound links.
    fn add_links_to_groups(&self, pairs: &[GroupPair], groups: &mut [Group]) {
        for pair in pairs {
            let source = pair.source as usize;
            let target = pair.target as usize;
            if source == target {
                groups[source].inside = pair.observed;
                continue;
            }
            groups[source].outbound += pair.observed;
            groups[target].inbound += pair.observed;
            if !self.is_directed() {
                groups[source].inbound += pair.observed;
                groups[target].outbound += pair.observed;
            }
        }
    }

    fn self_links_by_group(&self, group_of: &[u32], count: usize, weighted: bool) -> Vec<f64> {
        let mut self_links = vec![0.0; count];
        for node in self.nodes() {
            if let Some(weight) = self.weight(node, node) {
                self_links[group_of[node as usize] as usize] += if weighted { weight } else { 1.0 };
            }
        }
        self_links
    }
}

/// Compares the observed links with those that are expected, and with those that are possible.
struct Comparison<'a> {
    groups: &'a [Group],
    /// For each group, the links from one of its nodes to the same node.
    self_links: Vec<f64>,
    /// All links.
    total: f64,
    /// The directions in which a link counts: 2 in an undirected graph, and otherwise 1.
    ways: f64,
}

impl Comparison<'_> {
    fn expected(&self, source: usize, target: usize) -> f64 {
        let leaving = self.ways * self.groups[source].inside + self.groups[source].outbound;
        let arriving = self.ways * self.groups[target].inside + self.groups[target].inbound;
        let expected = ratio(leaving * arriving, self.ways * self.total);
        // Inside a group, the two directions of an undirected link are one link.
        if source == target {
            expected / self.ways
        } else {
            expected
        }
    }

    fn density(&self, pair: &GroupPair) -> f64 {
        let sources = self.groups[pair.source as usize].size as f64;
        let targets = self.groups[pair.target as usize].size as f64;
        if pair.source != pair.target {
            return ratio(pair.observed, sources * targets);
        }
        let between_nodes = pair.observed - self.self_links[pair.source as usize];
        ratio(between_nodes, sources * (targets - 1.0) / self.ways)
    }

    fn modularity(&self) -> f64 {
        let surplus = |group: usize| self.groups[group].inside - self.expected(group, group);
        ratio((0..self.groups.len()).map(surplus).sum(), self.total)
    }
}
