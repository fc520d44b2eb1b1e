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
    pub pairs: Vec<GroupPair>,
    /// Directed modularity (Leicht and Newman, 2008): Σ (observed − expected) / m inside groups, for m links.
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
    /// Links to other groups.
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
        groups.iter_mut().for_each(|group| group.share = ratio(group.size as f64, self.node_count() as f64));

        let mut observed = HashMap::<(u32, u32), f64>::new();
        if groups.len() <= MAX_GROUPS_FOR_ALL_PAIRS {
            observed.extend((0..count).flat_map(|source| (0..count).map(move |target| ((source, target), 0.0))));
        }
        let mut self_links = vec![0.0; groups.len()];
        for link in self.links() {
            let pair = (group_of[link.source as usize], group_of[link.target as usize]);
            let amount = if weighted { link.weight } else { 1.0 };
            *observed.entry(pair).or_default() += amount;
            self_links[pair.0 as usize] += if link.source == link.target { amount } else { 0.0 };
        }
        let mut observed: Vec<_> = observed.into_iter().collect();
        observed.sort_unstable_by_key(|&(pair, _)| pair);
        for &((source, target), links) in &observed {
            if source == target {
                groups[source as usize].inside = links;
            } else {
                groups[source as usize].outbound += links;
                groups[target as usize].inbound += links;
            }
        }

        let total: f64 = observed.iter().map(|(_, links)| links).sum();
        let expected =
            |from: &Group, to: &Group| ratio((from.inside + from.outbound) * (to.inside + to.inbound), total);
        let pairs = observed.into_iter().map(|((source, target), observed)| {
            let (from, to) = (&groups[source as usize], &groups[target as usize]);
            let possible = from.size as f64 * (to.size as f64 - f64::from(source == target));
            let between_nodes = observed - if source == target { self_links[source as usize] } else { 0.0 };
            GroupPair {
                source,
                target,
                observed,
                expected: expected(from, to),
                density: ratio(between_nodes, possible),
            }
        });
        let modularity = ratio(groups.iter().map(|group| group.inside - expected(group, group)).sum(), total);
        GroupStats { pairs: pairs.collect(), groups, modularity }
    }
}
