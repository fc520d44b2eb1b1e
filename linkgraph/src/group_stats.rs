//! How groups of nodes link to one another.

use hashbrown::HashMap;

use crate::Graph;
use crate::summary::ratio;

/// Up to this many groups, pairs with no link are listed too.
const MAX_GROUPS_FOR_ALL_PAIRS: usize = 300;

/// The links within and between groups. Links are counted, or if weighted their weights are summed.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GroupStats {
    /// One entry for each group.
    pub groups: Vec<Group>,
    /// Every ordered pair of groups, by source and then target; beyond 300 groups, only those with a link.
    /// In an undirected graph each pair comes once, from its lower group.
    pub pairs: Vec<GroupPair>,
    /// Σ (observed − expected) / m inside groups, for m links: the modularity of Leicht and Newman (2008) or, in an
    /// undirected graph, that of Newman and Girvan (2004).
    pub modularity: f64,
}

/// One group's size and links.
#[derive(Debug, Clone, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
pub struct GroupPair {
    /// The citing group.
    pub source: u32,
    /// The cited group.
    pub target: u32,
    /// The links that there are.
    pub observed: f64,
    /// The links that there would be if each node kept its degrees and linked at random.
    pub expected: f64,
    /// Links between distinct nodes, over the number of pairs that could have one.
    pub density: f64,
}

impl Graph {
    /// Compares groups, given each node's group as a number from 0.
    pub fn group_stats(&self, group_of: &[u32], weighted: bool) -> GroupStats {
        let count = group_of.iter().max().map_or(0, |&last| last + 1);
        let mut groups = vec![Group::default(); count as usize];
        group_of.iter().for_each(|&group| groups[group as usize].size += 1);
        groups
            .iter_mut()
            .for_each(|group| group.share = ratio(group.size as f64, self.node_count() as f64));

        let mut self_links = vec![0.0; groups.len()];
        for node in self.nodes() {
            if let Some(weight) = self.weight(node, node) {
                self_links[group_of[node as usize] as usize] += if weighted { weight } else { 1.0 };
            }
        }
        let observed = self.links_by_pair(group_of, count, weighted);
        for &((source, target), links) in &observed {
            if source == target {
                groups[source as usize].inside = links;
                continue;
            }
            groups[source as usize].outbound += links;
            groups[target as usize].inbound += links;
            if !self.is_directed() {
                groups[source as usize].inbound += links;
                groups[target as usize].outbound += links;
            }
        }

        let total: f64 = observed.iter().map(|(_, links)| links).sum();
        // An undirected link is taken as a link each way. Inside a group, both of those are the same link.
        let ways = if self.is_directed() { 1.0 } else { 2.0 };
        let ways_between = |source: u32, target: u32| if source == target { ways } else { 1.0 };
        let expected = |source: u32, target: u32| {
            let leaving = ways * groups[source as usize].inside + groups[source as usize].outbound;
            let arriving = ways * groups[target as usize].inside + groups[target as usize].inbound;
            ratio(leaving * arriving, ways * total) / ways_between(source, target)
        };
        let mut pairs = Vec::with_capacity(observed.len());
        for ((source, target), observed) in observed {
            let others = groups[target as usize].size as f64 - f64::from(source == target);
            let possible = groups[source as usize].size as f64 * others / ways_between(source, target);
            let between_nodes = observed
                - if source == target {
                    self_links[source as usize]
                } else {
                    0.0
                };
            let density = ratio(between_nodes, possible);
            pairs.push(GroupPair {
                source,
                target,
                observed,
                expected: expected(source, target),
                density,
            });
        }
        let surplus = (0..count)
            .map(|group| groups[group as usize].inside - expected(group, group))
            .sum();
        GroupStats {
            pairs,
            groups,
            modularity: ratio(surplus, total),
        }
    }

    fn links_by_pair(&self, group_of: &[u32], count: u32, weighted: bool) -> Vec<((u32, u32), f64)> {
        let pair_of = |source: u32, target: u32| match self.is_directed() {
            true => (source, target),
            false => (source.min(target), source.max(target)),
        };
        let mut observed = HashMap::<(u32, u32), f64>::new();
        if count as usize <= MAX_GROUPS_FOR_ALL_PAIRS {
            for source in 0..count {
                observed.extend((0..count).map(|target| (pair_of(source, target), 0.0)));
            }
        }
        for link in self.links() {
            let pair = pair_of(group_of[link.source as usize], group_of[link.target as usize]);
            *observed.entry(pair).or_default() += if weighted { link.weight } else { 1.0 };
        }
        let mut observed: Vec<_> = observed.into_iter().collect();
        observed.sort_unstable_by_key(|&(pair, _)| pair);
        observed
    }
}
