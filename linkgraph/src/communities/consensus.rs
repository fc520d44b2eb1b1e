//! What many runs agree on.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::{Leiden, connected, partition};
use crate::adjacency::bucket;
use crate::{Error, Graph, Node, Progress};

const MAX_RUNS: usize = 10_000;
/// The consensus starts from the most typical of this many runs. Each is compared with all the runs.
const CANDIDATES: usize = 50;
const MAX_SWEEPS: usize = 20;

/// The communities that many runs agree on, and how much they do.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Consensus {
    /// Each node's community. Communities count from 0, largest first, and each is connected.
    pub communities: Vec<u32>,
    /// For each node, the share of its community's other nodes that a run put with it, on average: the item consensus
    /// of Monti and others (2003). For a node by itself, the share of runs that left it so.
    pub stability: Vec<f64>,
    /// For each run, its adjusted Rand index with the consensus (Hubert and Arabie, 1985): 1 if they are the same, and
    /// near 0 if they agree only by chance.
    pub agreement: Vec<f64>,
}

impl Leiden {
    /// The consensus of several runs, whose seeds follow from this one's.
    ///
    /// It starts from the run that differs least from the others, counting the pairs of nodes that one puts together
    /// and another apart. Then each node moves to the neighbouring community in which it would be most
    /// [stable](Consensus::stability), until none moves. This is the "best of k" and "one element move" of Filkov and
    /// Skiena (2004), by the mean and not the sum, so that a doubtful node joins a community and says its doubt.
    ///
    /// All runs are in memory, at 4 bytes a node each.
    pub fn consensus(&self, graph: &Graph, runs: usize, progress: &Progress) -> Result<Consensus, Error> {
        if !(1..=MAX_RUNS).contains(&runs) {
            return Err(Error::BadOption(format!("there must be from 1 to {MAX_RUNS} runs, not {runs}")));
        }
        progress.begin("finding communities", "runs", Some(runs as u64))?;
        let base = self.base_level(graph)?;
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let seeds: Vec<_> = (0..runs).map(|run| if run == 0 { self.seed } else { rng.u64(..) }).collect();
        let run = |&seed: &u64| {
            let communities = partition(graph, &base, seed, 0, progress)?;
            progress.advance(1).map(|()| communities)
        };
        let runs: Vec<_> = seeds.par_iter().map(run).collect::<Result<_, _>>()?;
        drop(base);

        progress.begin("finding the consensus", "", None)?;
        let mut overlaps = Overlaps::new(most_typical(&runs, progress)?.to_vec(), &runs);
        for _ in 0..MAX_SWEEPS {
            if !overlaps.move_nodes(graph, progress)? {
                break;
            }
        }
        let overlaps = Overlaps::new(connected(graph, &overlaps.communities), &runs);
        let stability = graph.nodes().into_par_iter().map(|node| overlaps.stability(node)).collect();
        let agreement = runs.par_iter().map(|run| Pairs::of(&overlaps.communities, run).adjusted_rand()).collect();
        Ok(Consensus { communities: overlaps.communities, stability, agreement })
    }
}

fn most_typical<'a>(runs: &'a [Vec<u32>], progress: &Progress) -> Result<&'a [u32], Error> {
    let distance = |candidate: &Vec<u32>| {
        progress.check()?;
        Ok(runs.iter().map(|run| Pairs::of(candidate, run).disagreements()).sum())
    };
    let distances: Vec<f64> = runs.par_iter().take(CANDIDATES).map(distance).collect::<Result<_, Error>>()?;
    let best = (0..distances.len()).min_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    Ok(&runs[best.unwrap_or(0)])
}

/// The pairs of nodes, and those that two partitions put together.
struct Pairs {
    all: f64,
    in_one: f64,
    in_other: f64,
    in_both: f64,
}

impl Pairs {
    fn of(one: &[u32], other: &[u32]) -> Self {
        let pairs = |size: u32| f64::from(size) * (f64::from(size) - 1.0) / 2.0;
        let one_sizes = sizes(one);
        let mut counts = sizes(other);
        let in_other = counts.iter().map(|&size| pairs(size)).sum();
        counts.fill(0);
        let mut in_both = 0.0;
        let (starts, labels) = bucket(one_sizes.len(), one.iter().copied().zip(other.iter().copied()));
        for bounds in starts.windows(2) {
            let labels = &labels[bounds[0] as usize..bounds[1] as usize];
            for &label in labels {
                in_both += f64::from(counts[label as usize]);
                counts[label as usize] += 1;
            }
            for &label in labels {
                counts[label as usize] = 0;
            }
        }
        Self { all: pairs(one.len() as u32), in_one: one_sizes.into_iter().map(pairs).sum(), in_other, in_both }
    }

    fn disagreements(&self) -> f64 {
        self.in_one + self.in_other - 2.0 * self.in_both
    }

    fn adjusted_rand(&self) -> f64 {
        if self.disagreements() == 0.0 {
            return 1.0;
        }
        let by_chance = self.in_one * self.in_other / self.all;
        (self.in_both - by_chance) / (self.in_one.midpoint(self.in_other) - by_chance)
    }
}

fn sizes(communities: &[u32]) -> Vec<u32> {
    let mut sizes = vec![0; communities.iter().max().map_or(0, |&last| last as usize + 1)];
    for &community in communities {
        sizes[community as usize] += 1;
    }
    sizes
}

/// Some communities, and how they overlap those of each run.
struct Overlaps<'a> {
    communities: Vec<u32>,
    sizes: Vec<u32>,
    runs: &'a [Vec<u32>],
    /// For each run, the nodes that one of these communities has in common with one of the run's.
    common: Vec<HashMap<(u32, u32), u32>>,
    run_sizes: Vec<Vec<u32>>,
}

impl<'a> Overlaps<'a> {
    fn new(communities: Vec<u32>, runs: &'a [Vec<u32>]) -> Self {
        let common_with = |run: &Vec<u32>| {
            let mut common = HashMap::new();
            for (&own, &theirs) in communities.iter().zip(run) {
                *common.entry((own, theirs)).or_default() += 1;
            }
            common
        };
        let common = runs.par_iter().map(common_with).collect();
        let run_sizes = runs.iter().map(|run| sizes(run)).collect();
        Self { sizes: sizes(&communities), communities, runs, common, run_sizes }
    }

    fn stability(&self, node: Node) -> f64 {
        self.stability_in(node, self.communities[node as usize])
    }

    /// The stability that a node has in its community, or would have in another.
    fn stability_in(&self, node: Node, community: u32) -> f64 {
        let itself = u32::from(self.communities[node as usize] == community);
        let others = self.sizes[community as usize] - itself;
        let mut total = 0;
        for ((run, common), sizes) in self.runs.iter().zip(&self.common).zip(&self.run_sizes) {
            let theirs = run[node as usize];
            total += match others {
                0 => u64::from(sizes[theirs as usize] == 1),
                _ => u64::from(common.get(&(community, theirs)).copied().unwrap_or(0) - itself),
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
        let mut nearby: Vec<_> = graph.ties(node, false).map(|(other, _)| self.communities[other as usize]).collect();
        nearby.sort_unstable();
        nearby.dedup();
        let mut best = None;
        for community in nearby {
            let stability = self.stability_in(node, community);
            if stability > most {
                most = stability;
                best = Some(community);
            }
        }
        best
    }

    /// Says whether any node moved.
    fn move_nodes(&mut self, graph: &Graph, progress: &Progress) -> Result<bool, Error> {
        // Few nodes move. All threads look for them, and one then moves them in order.
        let would_move = |&node: &Node| progress.check().is_ok() && self.better_community(graph, node).is_some();
        let movers: Vec<_> = graph.nodes().into_par_iter().filter(would_move).collect();
        progress.check()?;
        for &node in &movers {
            let Some(new) = self.better_community(graph, node) else { continue };
            let old = std::mem::replace(&mut self.communities[node as usize], new);
            self.sizes[old as usize] -= 1;
            self.sizes[new as usize] += 1;
            for (run, common) in self.runs.iter().zip(&mut self.common) {
                *common.entry((old, run[node as usize])).or_default() -= 1;
                *common.entry((new, run[node as usize])).or_default() += 1;
            }
        }
        Ok(!movers.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_adjusted_rand_index_has_its_known_values() {
        let index = |one: &[u32], other: &[u32]| Pairs::of(one, other).adjusted_rand();
        assert_eq!(index(&[0, 0, 1, 1], &[1, 1, 0, 0]), 1.0);
        assert!((index(&[0, 0, 1, 1], &[0, 1, 0, 1]) + 0.5).abs() < 1e-12);
        assert!((index(&[0, 0, 1, 2], &[0, 0, 1, 1]) - 4.0 / 7.0).abs() < 1e-12);
    }

    #[test]
    fn stability_is_the_mean_share_of_companions() {
        let runs = [vec![0, 0, 0, 1], vec![0, 0, 1, 1], vec![0, 0, 0, 1], vec![0, 0, 0, 1]];
        let overlaps = Overlaps::new(vec![0, 0, 0, 1], &runs);
        assert_eq!([0, 1, 2, 3].map(|node| overlaps.stability(node)), [0.875, 0.875, 0.75, 0.75]);
        assert_eq!(overlaps.stability_in(2, 1), 0.25);
    }
}
