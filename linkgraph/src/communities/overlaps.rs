//! The communities of a consensus while it is being found, and how they overlap the communities of each run.

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::adjacency::Buckets;
use crate::labels::sizes;
use crate::{Error, Graph, Node, Progress};

/// One community of one run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct RunCommunity {
    run: u32,
    community: u32,
}

impl RunCommunity {
    /// The community in which each run puts a node.
    fn all_of(node: Node, runs: &[Vec<u32>]) -> impl Iterator<Item = Self> {
        (0..).zip(runs).map(move |(run, communities)| Self {
            run,
            community: communities[node as usize],
        })
    }
}

pub(super) struct Overlaps<'a> {
    /// Each node's community in the consensus.
    pub communities: Vec<u32>,
    sizes: Vec<u32>,
    /// For each run, each node's community.
    runs: &'a [Vec<u32>],
    /// For each community, how many of its nodes are in each community of each run.
    /// The table is empty if every run found exactly this community, as all runs do for a lone node.
    common: Vec<HashMap<RunCommunity, u32>>,
    /// For each run, the size of each community.
    run_sizes: Vec<Vec<u32>>,
}

impl<'a> Overlaps<'a> {
    pub fn new(communities: Vec<u32>, runs: &'a [Vec<u32>]) -> Self {
        let own_sizes = sizes(&communities);
        let run_sizes: Vec<_> = runs.iter().map(|run| sizes(run)).collect();
        let members = members(&communities, own_sizes.len());
        let common = members
            .par_iter()
            .map(|members| count_common(members, runs, &run_sizes))
            .collect();
        Self {
            communities,
            sizes: own_sizes,
            runs,
            common,
            run_sizes,
        }
    }

    /// Merges each community, smallest first, into the neighbour that it is most often [together](Self::together) with.
    /// Returns whether any merged.
    ///
    /// The two must be together more often than the community's `threshold`. A community with no threshold stays.
    pub fn merge(
        &mut self,
        graph: &Graph,
        progress: &Progress,
        threshold: impl Fn(&Self, u32) -> Option<f64>,
    ) -> Result<bool, Error> {
        let mut members = members(&self.communities, self.sizes.len());
        let mut order: Vec<_> = (0..self.sizes.len() as u32)
            .filter(|&own| self.sizes[own as usize] > 0)
            .collect();
        order.sort_by_key(|&own| self.sizes[own as usize]);

        let mut has_merged = false;
        for own in order {
            progress.check()?;
            if self.sizes[own as usize] == 0 {
                continue;
            }
            let Some(mut most) = threshold(self, own) else { continue };
            let mut best = None;
            for other in self.nearby(graph, &members[own as usize]) {
                let together = self.together(own, other);
                if together > most {
                    most = together;
                    best = Some(other);
                }
            }
            if let Some(other) = best {
                self.join([own as usize, other as usize], &mut members);
                has_merged = true;
            }
        }
        Ok(has_merged)
    }

    /// The smaller community becomes part of the larger.
    fn join(&mut self, mut pair: [usize; 2], members: &mut [Vec<Node>]) {
        pair.sort_by_key(|&community| self.sizes[community]);
        let [smaller, larger] = pair;
        for node in std::mem::take(&mut members[smaller]) {
            self.communities[node as usize] = larger as u32;
            members[larger].push(node);
        }
        for (key, count) in std::mem::take(&mut self.common[smaller]) {
            *self.common[larger].entry(key).or_default() += count;
        }
        self.sizes[larger] += std::mem::take(&mut self.sizes[smaller]);
    }

    /// The other communities that some nodes have a neighbour in, sorted and distinct.
    fn nearby(&self, graph: &Graph, nodes: &[Node]) -> Vec<u32> {
        let mut nearby = Vec::new();
        for &node in nodes {
            let own = self.communities[node as usize];
            let theirs = graph
                .ties(node, false)
                .map(|(other, _)| self.communities[other as usize]);
            nearby.extend(theirs.filter(|&other| other != own));
        }
        nearby.sort_unstable();
        nearby.dedup();
        nearby
    }

    /// The share of runs that put a node of one community with a node of another, on average.
    fn together(&self, one: u32, other: u32) -> f64 {
        let mut maps = [&self.common[one as usize], &self.common[other as usize]];
        maps.sort_by_key(|map| map.len());
        let mut pairs = 0;
        for (key, &count) in maps[0] {
            pairs += u128::from(count) * u128::from(maps[1].get(key).copied().unwrap_or(0));
        }
        let possible = f64::from(self.sizes[one as usize]) * f64::from(self.sizes[other as usize]);
        pairs as f64 / (possible * self.runs.len() as f64)
    }

    /// For a node of this community and a run: the share of the node's community in that run which is also in this
    /// community. The result is the mean over all such nodes and runs.
    pub fn purity(&self, community: u32) -> f64 {
        if self.common[community as usize].is_empty() {
            return 1.0;
        }
        // Sorted, since a sum of floats in the order of a hash table would differ from one call to the next.
        let mut common: Vec<_> = self.common[community as usize].iter().collect();
        common.sort_unstable();
        let mut total = 0.0;
        for (key, &count) in common {
            let size = self.size_of(*key);
            total += f64::from(count).powi(2) / f64::from(size);
        }
        total / (self.runs.len() as f64 * f64::from(self.sizes[community as usize]))
    }

    fn size_of(&self, key: RunCommunity) -> u32 {
        self.run_sizes[key.run as usize][key.community as usize]
    }

    pub fn stability(&self, node: Node) -> f64 {
        self.stability_in(node, self.communities[node as usize])
    }

    /// The stability that a node has in its community, or would have in another.
    fn stability_in(&self, node: Node, community: u32) -> f64 {
        let itself = u32::from(self.communities[node as usize] == community);
        let others = self.sizes[community as usize] - itself;
        let common = &self.common[community as usize];
        if common.is_empty() {
            return f64::from(itself);
        }
        let mut total = 0;
        for key in RunCommunity::all_of(node, self.runs) {
            total += if others == 0 {
                // A node by itself is stable in the runs that leave it by itself.
                u64::from(self.size_of(key) == 1)
            } else {
                u64::from(common.get(&key).copied().unwrap_or(0) - itself)
            };
        }
        total as f64 / (self.runs.len() as f64 * f64::from(others.max(1)))
    }

    /// The community of a neighbour in which a node would be most stable, if that is not its own.
    fn better_community(&self, graph: &Graph, node: Node) -> Option<u32> {
        let mut most = self.stability(node);
        if most == 1.0 {
            return None;
        }
        let mut best = None;
        for community in self.nearby(graph, &[node]) {
            let stability = self.stability_in(node, community);
            if stability > most {
                most = stability;
                best = Some(community);
            }
        }
        best
    }

    /// Moves each node to where it would be most stable. Says whether any moved.
    pub fn move_nodes(&mut self, graph: &Graph, progress: &Progress) -> Result<bool, Error> {
        // Few nodes move. All threads look for them, and one then moves them in order.
        let would_move = |&node: &Node| progress.check().is_ok() && self.better_community(graph, node).is_some();
        let movers: Vec<_> = graph.nodes().into_par_iter().filter(would_move).collect();
        progress.check()?;
        for &node in &movers {
            let Some(new) = self.better_community(graph, node) else {
                continue;
            };
            let old = self.communities[node as usize];
            self.communities[node as usize] = new;
            self.sizes[old as usize] -= 1;
            self.sizes[new as usize] += 1;
            for key in RunCommunity::all_of(node, self.runs) {
                *self.common[old as usize].entry(key).or_default() -= 1;
                *self.common[new as usize].entry(key).or_default() += 1;
            }
        }
        Ok(!movers.is_empty())
    }
}

/// How many of `members` are in each community of each run. The table is empty if every run agrees on them.
fn count_common(members: &[Node], runs: &[Vec<u32>], run_sizes: &[Vec<u32>]) -> HashMap<RunCommunity, u32> {
    let mut common = HashMap::new();
    let is_unanimous = runs
        .iter()
        .zip(run_sizes)
        .all(|(run, sizes)| is_community_of(run, sizes, members));
    if is_unanimous {
        return common;
    }
    for (run, communities) in (0..).zip(runs) {
        for &node in members {
            let community = communities[node as usize];
            *common.entry(RunCommunity { run, community }).or_default() += 1;
        }
    }
    common
}

/// Whether `members` are exactly one community of a run.
fn is_community_of(run: &[u32], sizes: &[u32], members: &[Node]) -> bool {
    let Some(&first) = members.first() else { return true };
    let community = run[first as usize];
    sizes[community as usize] as usize == members.len() && members.iter().all(|&node| run[node as usize] == community)
}

fn members(communities: &[u32], count: usize) -> Vec<Vec<Node>> {
    Buckets::of_nodes(count, communities)
        .iter()
        .map(<[Node]>::to_vec)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stability_is_the_mean_share_of_companions() {
        let runs = [vec![0, 0, 0, 1], vec![0, 0, 1, 1], vec![0, 0, 0, 1], vec![0, 0, 0, 1]];
        let overlaps = Overlaps::new(vec![0, 0, 0, 1], &runs);
        assert_eq!(
            [0, 1, 2, 3].map(|node| overlaps.stability(node)),
            [0.875, 0.875, 0.75, 0.75]
        );
        assert_eq!(overlaps.stability_in(2, 1), 0.25);
        assert_eq!((overlaps.together(0, 1), overlaps.purity(1)), (1.0 / 12.0, 0.875));
    }

    #[test]
    fn a_community_that_every_run_finds_takes_no_table() {
        let runs = [vec![0, 0, 1, 2, 2], vec![1, 1, 0, 2, 3]];
        let overlaps = Overlaps::new(vec![0, 0, 1, 2, 2], &runs);
        assert_eq!([0, 1, 2].map(|community| overlaps.common[community].len()), [0, 0, 3]);
        assert_eq!([0, 2, 3].map(|node| overlaps.stability(node)), [1.0, 1.0, 0.5]);
        assert_eq!((overlaps.stability_in(3, 0), overlaps.purity(0)), (0.0, 1.0));
    }
}
