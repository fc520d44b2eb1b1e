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

use crate::labels::renumber;
use crate::{BadOption, Error, Graph, Progress};
pub use consensus::Consensus;
pub(crate) use consensus::MAX_RUNS;
use level::Level;

/// A pass that adds less modularity than this is the last.
const LEAST_GAIN: f64 = 1e-4;
const MAX_PASSES: usize = 10;

/// Communities by the Leiden algorithm (Traag, Waltman and van Eck, 2019, "From Louvain to Leiden").
///
/// It maximises undirected modularity, as Gephi and igraph do: Q = Σ (e / m − γ (k / 2m)²) over
/// communities, where e is a community's inner links and k the sum of its degrees. A reciprocal link
/// counts twice. Passes go on until one gains under 10⁻⁴, or ten are done. Every community is connected.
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
            resolution: Self::DEFAULT_RESOLUTION,
            weighted: false,
        }
    }
}

impl Leiden {
    /// The default of [`resolution`](Self::resolution).
    pub const DEFAULT_RESOLUTION: f64 = 1.0;

    /// Seed 0, resolution 1, unweighted.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same seed gives the same communities.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets γ: higher gives more and smaller communities.
    #[must_use]
    pub fn resolution(self, resolution: f64) -> Self {
        Self { resolution, ..self }
    }

    /// Whether links count by their weights.
    #[must_use]
    pub fn weighted(self, weighted: bool) -> Self {
        Self { weighted, ..self }
    }

    /// Whether the weights count.
    pub fn is_weighted(&self) -> bool {
        self.weighted
    }

    /// Each node's community. Communities count from 0, largest first.
    ///
    /// # Errors
    ///
    /// [`BadOption::Resolution`] unless the resolution is finite and above 0. [`Error::Cancelled`] if `progress` is
    /// cancelled.
    pub fn run(&self, graph: &Graph, progress: &Progress) -> Result<Vec<u32>, Error> {
        progress.begin("finding communities", "levels", None)?;
        let run = Run {
            base: &self.base_level(graph)?,
            rng: fastrand::Rng::with_seed(self.seed),
            progress,
            progress_per_level: 1,
        };
        run.find_communities(graph)
    }

    fn base_level(&self, graph: &Graph) -> Result<Level, Error> {
        if !(self.resolution.is_finite() && self.resolution > 0.0) {
            return Err(BadOption::Resolution(self.resolution).into());
        }
        Ok(Level::of(graph, self.weighted, self.resolution))
    }
}

/// One run of the algorithm.
struct Run<'a> {
    /// The level whose nodes are those of the graph.
    base: &'a Level,
    rng: fastrand::Rng,
    progress: &'a Progress,
    /// It is 0 when the progress counts whole runs.
    progress_per_level: u64,
}

impl Run<'_> {
    fn find_communities(mut self, graph: &Graph) -> Result<Vec<u32>, Error> {
        let mut communities: Vec<_> = graph.nodes().collect();
        let mut quality = f64::NEG_INFINITY;
        for _ in 0..MAX_PASSES {
            let improved = self.pass(&mut communities)?;
            if improved - quality < LEAST_GAIN {
                break;
            }
            quality = improved;
        }
        Ok(connected(graph, &communities))
    }

    /// Moves nodes, refines, aggregates, and starts again on the smaller graph, until no two nodes join.
    /// Returns the modularity, minus a constant.
    fn pass(&mut self, communities: &mut [u32]) -> Result<f64, Error> {
        let mut aggregate = None;
        // The community of each node of the current level.
        let mut partition = communities.to_vec();
        // For each node of the graph, the node of the current level that holds it.
        let mut node_of: Vec<_> = (0..self.base.len() as u32).collect();
        loop {
            let level = aggregate.as_ref().unwrap_or(self.base);
            moves::move_nodes(level, &mut partition, &mut self.rng, self.progress)?;
            let count = renumber(&mut partition);
            if count == level.len() {
                for (community, node) in communities.iter_mut().zip(node_of) {
                    *community = partition[node as usize];
                }
                return Ok(level.quality_of_singletons());
            }

            let mut parts = refine::refine(level, &partition, count, &mut self.rng);
            let mut part_count = renumber(&mut parts);
            if part_count == level.len() {
                // Refining merged nothing, but the next level must be smaller.
                parts.clone_from(&partition);
                part_count = count;
            }

            // Each part becomes a node of the next level, and starts in the community that it came from.
            let mut next_partition = vec![0; part_count];
            for (&part, &community) in parts.iter().zip(&partition) {
                next_partition[part as usize] = community;
            }
            partition = next_partition;
            for node in &mut node_of {
                *node = parts[*node as usize];
            }
            aggregate = Some(level.aggregate(&parts, part_count));
            self.progress.advance(self.progress_per_level)?;
        }
    }
}

/// Splits each community into its connected parts, and numbers them largest first.
fn connected(graph: &Graph, communities: &[u32]) -> Vec<u32> {
    graph.components_where(|source, target| communities[source as usize] == communities[target as usize])
}
