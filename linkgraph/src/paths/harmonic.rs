//! Harmonic centrality.

use wide::u64x4;

use super::search::Search;
use crate::scores::{scale_and_round, sum_in_parts};
use crate::{Error, Graph, Node, Progress, Weights};

/// How many sources share one search, with a bit each.
const BATCH: usize = 256;

impl Graph {
    /// Each node's harmonic centrality: h(v) = Σ 1 / d(u, v), over the other nodes u that have a path to v (Boldi and
    /// Vigna, 2014, "Axioms for centrality"). As in networkx, it is not normalised.
    ///
    /// A link's length is 1 or, with [`Weights::Used`], 1 / its weight. With lengths of 1, each search serves 256
    /// sources (Then and others, 2014, "The more the merrier"). Scores are rounded to 12 significant digits.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`] if `progress` is cancelled.
    pub fn harmonic(&self, weights: Weights, progress: &Progress) -> Result<Vec<f64>, Error> {
        let sources: Vec<_> = self.nodes().filter(|&node| !self.targets(node).is_empty()).collect();
        progress.begin("measuring distances", "sources", Some(sources.len() as u64))?;
        let mut scores = if weights.are_used() {
            weighted_scores(self, &sources, progress)?
        } else {
            unweighted_scores(self, &sources, progress)?
        };
        scale_and_round(&mut scores, 1.0);
        Ok(scores)
    }
}

/// Makes one search by length from each source.
fn weighted_scores(graph: &Graph, sources: &[Node], progress: &Progress) -> Result<Vec<f64>, Error> {
    sum_in_parts(sources.len(), graph.node_count(), |part, scores| {
        let weighted = true;
        let mut search = Search::new(graph, weighted);
        for &source in &sources[part] {
            search.run(source, None);
            for &node in &search.reached()[1..] {
                scores[node as usize] += search.distance(node).recip();
            }
            progress.advance(1)?;
        }
        Ok(())
    })
}

/// Makes one breadth-first search for each batch of sources.
fn unweighted_scores(graph: &Graph, sources: &[Node], progress: &Progress) -> Result<Vec<f64>, Error> {
    let batches: Vec<_> = sources.chunks(BATCH).collect();
    sum_in_parts(batches.len(), graph.node_count(), |part, scores| {
        let mut search = SharedSearch::new(graph);
        for batch in &batches[part] {
            search.add_scores(batch, scores, progress)?;
            progress.advance(batch.len() as u64)?;
        }
        Ok(())
    })
}

/// A set of a batch's sources, with a bit for each.
type Sources = u64x4;

/// A breadth-first search from a batch of sources at once.
struct SharedSearch<'a> {
    graph: &'a Graph,
    /// For each node, the sources that have reached it.
    seen: Vec<Sources>,
    /// The sources that arrive at each node in this step.
    arriving: Vec<Sources>,
    is_touched: Vec<bool>,
    /// The nodes that some source arrives at in this step. There is one spare place, because every target is written.
    touched: Vec<Node>,
}

impl<'a> SharedSearch<'a> {
    fn new(graph: &'a Graph) -> Self {
        let nodes = graph.node_count();
        Self {
            graph,
            seen: vec![Sources::ZERO; nodes],
            arriving: vec![Sources::ZERO; nodes],
            is_touched: vec![false; nodes],
            touched: vec![0; nodes + 1],
        }
    }

    fn add_scores(&mut self, batch: &[Node], scores: &mut [f64], progress: &Progress) -> Result<(), Error> {
        // Each node that some sources reached in the last step, with those sources.
        let mut frontier = Vec::new();
        for (bit, &source) in batch.iter().enumerate() {
            let mut words = [0; 4];
            words[bit / 64] = 1 << (bit % 64);
            self.seen[source as usize] = Sources::from(words);
            frontier.push((source, Sources::from(words)));
        }

        let mut reached = batch.to_vec();
        let mut distance = 0.0;
        while !frontier.is_empty() {
            progress.check()?;
            distance += 1.0;
            let touched = self.follow_links(&frontier);
            frontier.clear();
            for &node in &self.touched[..touched] {
                let at = node as usize;
                self.is_touched[at] = false;
                let new = std::mem::take(&mut self.arriving[at]) & !self.seen[at];
                if new == Sources::ZERO {
                    continue;
                }
                if self.seen[at] == Sources::ZERO {
                    reached.push(node);
                }
                self.seen[at] |= new;
                let count: u32 = new.to_array().iter().map(|word| word.count_ones()).sum();
                scores[at] += f64::from(count) / distance;
                frontier.push((node, new));
            }
        }

        // The next batch needs clean buffers.
        for node in reached {
            self.seen[node as usize] = Sources::ZERO;
        }
        Ok(())
    }

    /// Takes one step from the frontier, and returns the number of nodes touched.
    fn follow_links(&mut self, frontier: &[(Node, Sources)]) -> usize {
        let mut count = 0;
        for &(node, sources) in frontier {
            for &target in self.graph.targets(node) {
                self.arriving[target as usize] |= sources;
                // Whether a node is new cannot be predicted, so it is written either way.
                self.touched[count] = target;
                count += usize::from(!self.is_touched[target as usize]);
                self.is_touched[target as usize] = true;
            }
        }
        count
    }
}
