//! What many runs agree on.

use rayon::prelude::*;

use super::agreement::adjusted_rand;
use super::overlaps::Overlaps;
use super::{Leiden, Run, connected};
use crate::{BadOption, Error, Graph, Progress};

pub(crate) const MAX_RUNS: usize = 10_000;
/// The first pieces are what this many runs all put together. With more there would be more pieces to merge.
const FIRST_RUNS: usize = 4;
/// Pieces that are together more often merge first.
const THRESHOLDS: [f64; 3] = [0.9, 0.7, 0.5];
/// A piece with a lower [purity](Overlaps::purity) is no community.
const MIN_PURITY: f64 = 0.5;
/// The most times that all nodes may move.
const MAX_SWEEPS: usize = 20;

/// The communities that many runs agree on, and how well the runs agree.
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
    /// The consensus of several runs. Their seeds are drawn from the [`seed`](Self::seed).
    ///
    /// It is average linkage on how often two nodes are together (Fred and Jain, 2005, "Combining multiple clusterings
    /// using evidence accumulation"), along the graph's links:
    ///
    /// 1. Two neighbouring pieces merge if their nodes are together in more than half the runs, on average.
    /// 2. A piece that is on average under half of the community that a run puts it in is no community. It joins the
    ///    neighbour that it is with most often, and its low [stability](Consensus::stability) shows the doubt.
    /// 3. Each node moves to the neighbouring community in which it would be most stable, until none moves.
    ///
    /// All runs are in memory, at about 8 bytes a node each.
    ///
    /// # Errors
    ///
    /// [`BadOption::Runs`] unless there are from 1 to 10,000 runs. [`BadOption::Resolution`] unless the resolution is
    /// finite and above 0. [`Error::Cancelled`] if `progress` is cancelled.
    pub fn consensus(&self, graph: &Graph, runs: usize, progress: &Progress) -> Result<Consensus, Error> {
        if !(1..=MAX_RUNS).contains(&runs) {
            return Err(BadOption::Runs(runs).into());
        }
        let partitions = self.run_many(graph, runs, progress)?;

        progress.begin("finding the consensus", "", None)?;
        let communities = agreed_communities(graph, &partitions, progress)?;
        let overlaps = Overlaps::new(communities, &partitions);
        let stability = graph
            .nodes()
            .into_par_iter()
            .map(|node| overlaps.stability(node))
            .collect();
        let agreement = partitions
            .par_iter()
            .map(|partition| adjusted_rand(&overlaps.communities, partition))
            .collect();
        Ok(Consensus {
            communities: overlaps.communities,
            stability,
            agreement,
        })
    }

    /// The communities of each of several runs.
    fn run_many(&self, graph: &Graph, runs: usize, progress: &Progress) -> Result<Vec<Vec<u32>>, Error> {
        progress.begin("finding communities", "runs", Some(runs as u64))?;
        let base = self.base_level(graph)?;
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let seeds: Vec<_> = std::iter::repeat_with(|| rng.u64(..)).take(runs).collect();

        let run_with = |&seed: &u64| {
            let mut rng = fastrand::Rng::with_seed(seed);
            let shuffled = base.with_rows_shuffled(&mut rng);
            let run = Run {
                base: &shuffled,
                rng: fastrand::Rng::with_seed(rng.u64(..)),
                progress,
                progress_per_level: 0,
            };
            let communities = run.find_communities(graph)?;
            progress.advance(1)?;
            Ok(communities)
        };
        seeds.par_iter().map(run_with).collect()
    }
}

/// Takes the three steps that [`Leiden::consensus`] describes.
fn agreed_communities(graph: &Graph, runs: &[Vec<u32>], progress: &Progress) -> Result<Vec<u32>, Error> {
    let first_runs = &runs[..runs.len().min(FIRST_RUNS)];
    let pieces = graph.components_where(|a, b| first_runs.iter().all(|run| run[a as usize] == run[b as usize]));
    let mut overlaps = Overlaps::new(pieces, runs);
    for threshold in THRESHOLDS {
        while overlaps.merge(graph, progress, |_, _| Some(threshold))? {}
    }

    let any_if_impure = |overlaps: &Overlaps<'_>, piece| (overlaps.purity(piece) < MIN_PURITY).then_some(0.0);
    while overlaps.merge(graph, progress, any_if_impure)? {}

    for _ in 0..MAX_SWEEPS {
        if !overlaps.move_nodes(graph, progress)? {
            break;
        }
    }
    Ok(connected(graph, &overlaps.communities))
}
