//! Betweenness centrality.

use super::search::Search;
use crate::scores::ratio;
use crate::scores::{scale_and_round, sum_in_parts};
use crate::{BadOption, Error, Graph, Node, Progress};

/// Betweenness (Freeman, 1977): b(v) = Σ σ(s, t | v) / σ(s, t), over the pairs of other nodes s and t, where σ(s, t)
/// counts the shortest paths from s to t, and σ(s, t | v) those that pass through v.
///
/// It takes one search from each node (Brandes, 2001, "A faster algorithm for betweenness centrality"), so its time
/// grows as nodes × links. By default the sum is divided by the number of pairs, as in networkx. Scores are rounded
/// to 12 significant digits.
#[derive(Debug, Clone)]
pub struct Betweenness {
    normalized: bool,
    weighted: bool,
    samples: Option<usize>,
    seed: u64,
}

impl Default for Betweenness {
    fn default() -> Self {
        Self {
            normalized: true,
            weighted: false,
            samples: None,
            seed: 0,
        }
    }
}

/// What the search from a source s knows of a node v.
#[derive(Clone, Copy, Default)]
struct Paths {
    /// σ(s, v).
    count: f64,
    /// Σ σ(v, t) / σ(s, t) over the nodes t that a shortest path from s reaches through v.
    beyond: f64,
}

impl Betweenness {
    /// Exact, normalised, unweighted.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to divide by the number of pairs. If not, an undirected pair counts once, as in igraph.
    #[must_use]
    pub fn normalized(self, normalized: bool) -> Self {
        Self { normalized, ..self }
    }

    /// Whether a link's length is 1 / its weight, so that a strong link is a short one (Newman, 2001).
    #[must_use]
    pub fn weighted(self, weighted: bool) -> Self {
        Self { weighted, ..self }
    }

    /// Whether the weights count.
    pub fn is_weighted(&self) -> bool {
        self.weighted
    }

    /// Estimates the scores from this many random sources, with no bias (Brandes and Pich, 2007).
    #[must_use]
    pub fn samples(self, samples: usize) -> Self {
        Self {
            samples: Some(samples),
            ..self
        }
    }

    /// The same seed draws the same sources.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Each node's betweenness.
    ///
    /// # Errors
    ///
    /// [`BadOption::Samples`] for 0 samples. [`Error::TooManyPaths`] if two nodes are joined by more than 10³⁰⁸
    /// shortest paths. [`Error::Cancelled`] if `progress` is cancelled.
    pub fn run(&self, graph: &Graph, progress: &Progress) -> Result<Vec<f64>, Error> {
        let nodes = graph.node_count();
        let sources = self.sources(graph)?;
        progress.begin("counting shortest paths", "sources", Some(sources.len() as u64))?;
        let mut scores = sum_in_parts(sources.len(), nodes, |part, scores| {
            let mut search = Search::new(graph, self.weighted);
            let mut paths = vec![Paths::default(); nodes];
            for &source in &sources[part] {
                search.run(source, None);
                add_dependencies(&search, &mut paths, scores);
                progress.advance(1)?;
            }
            Ok(())
        })?;
        if !scores.iter().all(|score| score.is_finite()) {
            return Err(Error::TooManyPaths);
        }

        let divisor = if self.normalized {
            (nodes as f64 - 1.0) * (nodes as f64 - 2.0)
        } else if graph.is_directed() {
            1.0
        } else {
            // An undirected pair was counted from both its ends.
            2.0
        };
        scale_and_round(&mut scores, ratio(nodes as f64, sources.len() as f64 * divisor));
        Ok(scores)
    }

    /// The nodes to search from: all of them, or a sample.
    fn sources(&self, graph: &Graph) -> Result<Vec<Node>, BadOption> {
        if self.samples == Some(0) {
            return Err(BadOption::Samples);
        }
        let mut sources: Vec<_> = graph.nodes().collect();
        if let Some(samples) = self.samples
            && samples < sources.len()
        {
            fastrand::Rng::with_seed(self.seed).shuffle(&mut sources);
            sources.truncate(samples);
        }
        Ok(sources)
    }
}

/// Adds to each node's score its share of the paths from the search's source. `paths` are zero before and after.
fn add_dependencies(search: &Search<'_>, paths: &mut [Paths], scores: &mut [f64]) {
    let source = search.reached()[0] as usize;
    paths[source].count = 1.0;
    for &[from, to] in search.steps() {
        paths[to as usize].count += paths[from as usize].count;
    }
    for &[from, to] in search.steps().iter().rev() {
        let next = paths[to as usize];
        paths[from as usize].beyond += next.count.recip() + next.beyond;
    }

    paths[source] = Paths::default();
    for &node in &search.reached()[1..] {
        let own = std::mem::take(&mut paths[node as usize]);
        scores[node as usize] += own.count * own.beyond;
    }
}
