//! Whether groups keep to themselves more than chance would have it.

use rayon::prelude::*;

use crate::summary::ratio;
use crate::{Error, Graph, Progress};

/// Modularities that differ by less than this are equal, and differ only by the order of their sums.
const TIE: f64 = 1e-12;

impl Graph {
    /// A permutation test of the [modularity](crate::GroupStats::modularity) of some groups, given each node's group as
    /// a number from 0.
    ///
    /// The groups are shuffled among the nodes N times, which keeps their sizes and the links. If b shuffles have as
    /// high a modularity as the real groups, p = (b + 1) / (N + 1) (Phipson and Smyth, 2010, "Permutation p-values
    /// should never be zero"). The test says nothing of groups that were found from the same links.
    pub fn modularity_p_value(
        &self,
        group_of: &[u32],
        weighted: bool,
        permutations: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<f64, Error> {
        if permutations == 0 {
            return Err(Error::BadOption("there must be at least 1 permutation".into()));
        }
        progress.begin("shuffling groups", "permutations", Some(permutations as u64))?;
        let modularity = Modularity::new(self, weighted);
        let real = modularity.of(group_of);
        let first_seed = fastrand::Rng::with_seed(seed).u64(..);
        let is_as_high = |permutation: usize| {
            // Through `fork`, since neighbouring seeds would start with related numbers.
            let mut rng = fastrand::Rng::with_seed(first_seed.wrapping_add(permutation as u64)).fork();
            let mut shuffled = group_of.to_vec();
            rng.shuffle(&mut shuffled);
            progress.advance(1)?;
            Ok(usize::from(modularity.of(&shuffled) >= real - TIE))
        };
        let as_high = (0..permutations)
            .into_par_iter()
            .map(is_as_high)
            .sum::<Result<usize, Error>>()?;
        Ok((as_high + 1) as f64 / (permutations + 1) as f64)
    }
}

/// The modularity of any groups on one graph, in one pass over its links.
struct Modularity<'a> {
    graph: &'a Graph,
    weighted: bool,
    /// For each node, the weight that leaves it and the weight that reaches it.
    flows: Vec<[f64; 2]>,
    total: f64,
}

impl<'a> Modularity<'a> {
    fn new(graph: &'a Graph, weighted: bool) -> Self {
        let mut flows = vec![[0.0; 2]; graph.node_count()];
        let mut total = 0.0;
        for (source, target, mut weight) in graph.each_way(weighted) {
            if source == target && !graph.is_directed() {
                weight *= 2.0;
            }
            flows[source as usize][0] += weight;
            flows[target as usize][1] += weight;
            total += weight;
        }
        Self {
            graph,
            weighted,
            flows,
            total,
        }
    }

    /// Less what self-links add, which is the same for all groups.
    fn of(&self, group_of: &[u32]) -> f64 {
        let count = group_of.iter().max().map_or(0, |&last| last as usize + 1);
        let mut flows = vec![[0.0; 2]; count];
        let mut inside = 0.0;
        for (node, &group) in self.graph.nodes().zip(group_of) {
            flows[group as usize][0] += self.flows[node as usize][0];
            flows[group as usize][1] += self.flows[node as usize][1];
            let mut own = 0.0;
            for (target, weight) in self.graph.outgoing.entries(node, self.weighted) {
                own += weight * f64::from(group_of[target as usize] == group && target != node);
            }
            inside += own;
        }
        let expected: f64 = flows
            .iter()
            .map(|&[leaving, arriving]| leaving * ratio(arriving, self.total))
            .sum();
        ratio(inside - expected, self.total)
    }
}
