//! A test of whether groups have more links inside them than chance would give.

use rayon::prelude::*;

use crate::labels::label_count;
use crate::scores::ratio;
use crate::{BadOption, Error, Graph, Link, Progress, Weights};

/// Modularities that differ by less than this count as equal: the order of a sum can cause such a difference.
const TIE: f64 = 1e-12;

impl Graph {
    /// A permutation test of the [modularity](crate::GroupStats::modularity) of some groups, given each node's group as
    /// a number from 0.
    ///
    /// The groups are shuffled among the nodes N times, which keeps their sizes and the links. If b shuffles have as
    /// high a modularity as the real groups, p = (b + 1) / (N + 1) (Phipson and Smyth, 2010, "Permutation p-values
    /// should never be zero"). The test says nothing of groups that were found from the same links.
    ///
    /// # Errors
    ///
    /// [`BadOption::Permutations`] if `permutations` is 0. [`Error::Cancelled`] if `progress` is cancelled.
    pub fn modularity_p_value(
        &self,
        group_of: &[u32],
        weights: Weights,
        permutations: usize,
        seed: u64,
        progress: &Progress,
    ) -> Result<f64, Error> {
        if permutations == 0 {
            return Err(BadOption::Permutations.into());
        }
        progress.begin("shuffling groups", "permutations", Some(permutations as u64))?;

        let modularity = Modularity::new(self, weights.are_used());
        let real = modularity.of(group_of);
        let first_seed = fastrand::Rng::with_seed(seed).u64(..);
        let is_as_high = |permutation: usize| {
            // Neighbouring seeds would start with related numbers, and `fork` breaks that relation.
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
    /// For each node.
    flows: Vec<Flow>,
    total: f64,
}

/// The weight of the links that leave a node or a group, and of those that reach it.
#[derive(Clone, Copy, Default)]
struct Flow {
    leaving: f64,
    arriving: f64,
}

impl<'a> Modularity<'a> {
    fn new(graph: &'a Graph, weighted: bool) -> Self {
        let mut flows = vec![Flow::default(); graph.node_count()];
        let mut total = 0.0;
        for Link {
            source,
            target,
            mut weight,
        } in graph.directed_links(weighted)
        {
            if source == target && !graph.is_directed() {
                weight *= 2.0;
            }
            flows[source as usize].leaving += weight;
            flows[target as usize].arriving += weight;
            total += weight;
        }
        Self {
            graph,
            weighted,
            flows,
            total,
        }
    }

    /// The modularity of some groups, without the part that self-links add. That part is the same for all groups.
    fn of(&self, group_of: &[u32]) -> f64 {
        let count = label_count(group_of);
        let mut flows = vec![Flow::default(); count];
        let mut inside = 0.0;
        for (node, &group) in self.graph.nodes().zip(group_of) {
            flows[group as usize].leaving += self.flows[node as usize].leaving;
            flows[group as usize].arriving += self.flows[node as usize].arriving;
            // Multiplying by 0 or 1 avoids a branch that cannot be predicted.
            let mut own = 0.0;
            for (target, weight) in self.graph.outgoing.entries(node, self.weighted) {
                own += weight * f64::from(group_of[target as usize] == group && target != node);
            }
            inside += own;
        }

        let expected: f64 = flows
            .iter()
            .map(|flow| flow.leaving * ratio(flow.arriving, self.total))
            .sum();
        ratio(inside - expected, self.total)
    }
}
