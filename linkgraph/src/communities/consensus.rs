//! What many runs agree on.

use rayon::prelude::*;

use super::agreement::adjusted_rand;
use super::overlaps::Overlaps;
use super::{Leiden, connected, partition};
use crate::{Error, Graph, Progress};

const MAX_RUNS: usize = 10_000;
/// The first pieces are what this many runs all put together. With more there would be more pieces to merge.
const FIRST_RUNS: usize = 4;
/// Pieces that are together more often merge first.
const THRESHOLDS: [f64; 3] = [0.9, 0.7, 0.5];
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
    /// It is average linkage on how often two nodes are together (Fred and Jain, 2005, "Combining multiple clusterings
    /// using evidence accumulation"), along the graph's links:
    ///
    /// 1. Two neighbouring pieces merge if their nodes are together in more than half the runs, on average.
    /// 2. A piece that is on average under half of the community that a run puts it in is no community. It joins the
    ///    neighbour that it is with most often, and its low [stability](Consensus::stability) tells of the doubt.
    /// 3. Each node moves to the neighbouring community in which it would be most stable, until none moves.
    ///
    /// All runs are in memory, at about 8 bytes a node each.
    pub fn consensus(&self, graph: &Graph, runs: usize, progress: &Progress) -> Result<Consensus, Error> {
        if !(1..=MAX_RUNS).contains(&runs) {
            return Err(Error::BadOption(format!(
                "there must be from 1 to {MAX_RUNS} runs, not {runs}"
            )));
        }
        progress.begin("finding communities", "runs", Some(runs as u64))?;
        let base = self.base_level(graph)?;
        let mut rng = fastrand::Rng::with_seed(self.seed);
        let seeds: Vec<_> = (0..runs).map(|_| rng.u64(..)).collect();
        let run = |&seed: &u64| {
            let mut rng = fastrand::Rng::with_seed(seed);
            let communities = partition(graph, &base.with_rows_shuffled(&mut rng), rng.u64(..), 0, progress)?;
            progress.advance(1).map(|()| communities)
        };
        let runs: Vec<_> = seeds.par_iter().map(run).collect::<Result<_, _>>()?;
        drop(base);

        progress.begin("finding the consensus", "", None)?;
        let first_runs = &runs[..runs.len().min(FIRST_RUNS)];
        let pieces = graph.components_where(|a, b| first_runs.iter().all(|run| run[a as usize] == run[b as usize]));
        let mut overlaps = Overlaps::new(pieces, &runs);
        for threshold in THRESHOLDS {
            while overlaps.merge(graph, progress, |_, _| Some(threshold))? {}
        }
        while overlaps.merge(graph, progress, |overlaps, piece| {
            (overlaps.purity(piece) < 0.5).then_some(0.0)
        })? {}
        for _ in 0..MAX_SWEEPS {
            if !overlaps.move_nodes(graph, progress)? {
                break;
            }
        }
        let communities = connected(graph, &overlaps.communities);
        drop(overlaps);
        let overlaps = Overlaps::new(communities, &runs);
        let stability = graph
            .nodes()
            .into_par_iter()
            .map(|node| overlaps.stability(node))
            .collect();
        let agreement = runs
            .par_iter()
            .map(|run| adjusted_rand(&overlaps.communities, run))
            .collect();
        Ok(Consensus {
            communities: overlaps.communities,
            stability,
            agreement,
        })
    }
}
