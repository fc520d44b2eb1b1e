//! Communities by the Leiden algorithm.

mod agreement;
mod consensus;
mod leeway;
mod level;
mod moves;
mod overlaps;
mod refine;
mod rows;
mod tally;

use crate::{Error, Graph, Progress};
pub use consensus::Consensus;
use level::{Level, renumber};

/// A pass that adds less modularity than this is the last.
const LEAST_GAIN: f64 = 1e-4;
const MAX_PASSES: usize = 10;

/// Communities by the Leiden algorithm (Traag, Waltman and van Eck, 2019, "From Louvain to Leiden").
///
/// It maximises undirected modularity, as Gephi and igraph do: Q = Σ (e / m − γ (k / 2m)²) over
/// communities, where e is a community's inner links and k the sum of its degrees. A reciprocal link
/// counts twice. Passes go on until one gains under 10⁻⁴. Every community is connected.
#[derive(Debug, Clone)]
pub struct Leiden {
    seed: u64,
    resolution: f64,
    weighted: bool,
}

impl Default for Leiden {
    fn default() -> Self {
        Self {
            seed: 0,
            resolution: 1.0,
            weighted: false,
        }
    }
}

impl Leiden {
    /// Seed 0, resolution 1, unweighted.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same seed gives the same communities.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets γ: higher gives more and smaller communities.
    pub fn resolution(self, resolution: f64) -> Self {
        Self { resolution, ..self }
    }

    /// Whether links count by their weights.
    pub fn weighted(self, weighted: bool) -> Self {
        Self { weighted, ..self }
    }

    /// Whether the weights count.
    pub fn is_weighted(&self) -> bool {
        self.weighted
    }

    /// Each node's community. Communities count from 0, largest first.
    pub fn run(&self, graph: &Graph, progress: &Progress) -> Result<Vec<u32>, Error> {
        progress.begin("finding communities", "levels", None)?;
        partition(graph, &self.base_level(graph)?, self.seed, 1, progress)
    }

    fn base_level(&self, graph: &Graph) -> Result<Level, Error> {
        if !(self.resolution.is_finite() && self.resolution > 0.0) {
            return Err(Error::BadOption(format!(
                "the resolution must be above 0, not {}",
                self.resolution
            )));
        }
        Ok(Level::of(graph, self.weighted, self.resolution))
    }
}

/// One run. The progress moves on by `step` for each level.
fn partition(graph: &Graph, base: &Level, seed: u64, step: u64, progress: &Progress) -> Result<Vec<u32>, Error> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut communities: Vec<_> = graph.nodes().collect();
    let mut quality = f64::NEG_INFINITY;
    for _ in 0..MAX_PASSES {
        let improved = pass(base, &mut communities, &mut rng, step, progress)?;
        if improved - quality < LEAST_GAIN {
            break;
        }
        quality = improved;
    }
    Ok(connected(graph, &communities))
}

/// The connected parts of some communities, largest first.
fn connected(graph: &Graph, communities: &[u32]) -> Vec<u32> {
    graph.components_where(|source, target| communities[source as usize] == communities[target as usize])
}

/// Moves nodes, refines, aggregates, and starts again on the smaller graph. Returns the modularity, less a constant.
fn pass(
    base: &Level,
    communities: &mut [u32],
    rng: &mut fastrand::Rng,
    step: u64,
    progress: &Progress,
) -> Result<f64, Error> {
    let mut aggregate = None;
    let mut partition = communities.to_vec();
    let mut node_of: Vec<_> = (0..base.len() as u32).collect();
    loop {
        let level = aggregate.as_ref().unwrap_or(base);
        moves::move_nodes(level, &mut partition, rng, progress)?;
        let count = renumber(&mut partition);
        if count == level.len() {
            communities
                .iter_mut()
                .zip(node_of)
                .for_each(|(community, node)| *community = partition[node as usize]);
            return Ok(level.quality_of_singletons());
        }
        let mut parts = refine::refine(level, &partition, count, rng);
        let mut part_count = renumber(&mut parts);
        if part_count == level.len() {
            // Refining merged nothing, and the next level must be smaller.
            (parts, part_count) = (partition.clone(), count);
        }
        let mut next_partition = vec![0; part_count];
        parts
            .iter()
            .zip(&partition)
            .for_each(|(&part, &community)| next_partition[part as usize] = community);
        node_of.iter_mut().for_each(|node| *node = parts[*node as usize]);
        (aggregate, partition) = (Some(level.aggregate(&parts, part_count)), next_partition);
        progress.advance(step)?;
    }
}
