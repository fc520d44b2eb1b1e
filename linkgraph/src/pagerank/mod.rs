//! PageRank: the definition, and the part of it that needs no iteration.

mod explain;
mod matrix;
mod roles;
mod solver;
mod system;

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::buffer::{LOOKAHEAD, prefetch};
use crate::scores::{round, sum};
use crate::{Error, Graph, Node, Progress};
use matrix::Matrix;
use roles::Roles;
use system::System;

/// PageRank (Brin and Page, 1998): the solution of
///
/// x(v) = (1 − d) + d · Σ x(u) / outdegree(u), over the nodes u that link to v.
///
/// By default x is divided by its sum, which gives networkx's and igraph's PageRank; left as it is,
/// it has the scale of Spark GraphX 1.6.
///
/// The L1 error is at most 10⁻⁹ of the sum, or the call fails: iteration stops only when the residual,
/// divided by 1 − d, proves that. Ranks are rounded to 12 significant digits, so that nodes which the
/// graph does not tell apart tie whatever the order in which their sums were taken.
#[derive(Debug, Clone)]
pub struct PageRank {
    damping: f64,
    normalized: bool,
    weighted: bool,
    personalization: Option<Vec<(Node, f64)>>,
}

/// What a graph keeps of its first ranking for the later ones.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cache {
    roles: OnceLock<Roles>,
    /// With no weights, and with.
    matrices: [OnceLock<Matrix>; 2],
}

impl Default for PageRank {
    fn default() -> Self {
        Self {
            damping: 0.85,
            normalized: true,
            weighted: false,
            personalization: None,
        }
    }
}

impl PageRank {
    /// Damping 0.85, normalised, unweighted.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets d, from 0 up to but not including 1.
    pub fn damping(self, damping: f64) -> Self {
        Self { damping, ..self }
    }

    /// Whether to divide the ranks by their sum.
    pub fn normalized(self, normalized: bool) -> Self {
        Self { normalized, ..self }
    }

    /// Whether a node shares its rank in proportion to its links' weights.
    pub fn weighted(self, weighted: bool) -> Self {
        Self { weighted, ..self }
    }

    /// Whether the weights count.
    pub fn is_weighted(&self) -> bool {
        self.weighted
    }

    /// Shares the 1 − d of all nodes among these ones, in these proportions.
    pub fn personalization(self, shares: Vec<(Node, f64)>) -> Self {
        Self {
            personalization: Some(shares),
            ..self
        }
    }

    /// Each node's rank.
    ///
    /// The graph keeps its links by target for later runs, in 4 bytes each, or 12 if `weighted`.
    pub fn run(&self, graph: &Graph, progress: &Progress) -> Result<Vec<f64>, Error> {
        if !(0.0..1.0).contains(&self.damping) {
            return Err(Error::BadOption(format!(
                "the damping must be at least 0 and below 1, not {}",
                self.damping
            )));
        }
        progress.begin("ranking", "iterations", None)?;
        let mut ranks = self.base_ranks(graph)?;

        let roles = graph.pagerank.roles.get_or_init(|| Roles::of(graph));
        self.hand_on(graph, roles.uncited(graph), &mut ranks);
        progress.check()?;
        if !roles.core.is_empty() {
            self.rank_core(graph, &roles.core, &mut ranks, progress)?;
        }

        let divisor = if self.normalized { sum(&ranks) } else { 1.0 };
        ranks
            .par_iter_mut()
            .with_min_len(1 << 14)
            .for_each(|rank| *rank = round(*rank / divisor));
        Ok(ranks)
    }

    fn base_ranks(&self, graph: &Graph) -> Result<Vec<f64>, Error> {
        let Some(shares) = &self.personalization else {
            return Ok(vec![1.0 - self.damping; graph.node_count()]);
        };
        let total: f64 = shares.iter().map(|(_, share)| share).sum();
        if !(total > 0.0 && total.is_finite()) || shares.iter().any(|&(_, share)| share < 0.0) {
            return Err(Error::BadOption(
                "the personalization's shares must be zero or more, and not all zero".into(),
            ));
        }
        let mut ranks = vec![0.0; graph.node_count()];
        for &(node, share) in shares {
            ranks[node as usize] += share / total * (1.0 - self.damping) * graph.node_count() as f64;
        }
        Ok(ranks)
    }

    /// Adds the contributions of nodes whose ranks are final to their targets.
    fn hand_on(&self, graph: &Graph, sources: impl Iterator<Item = Node>, ranks: &mut [f64]) {
        let targets = graph.outgoing.all_neighbours();
        for source in sources {
            let share = self.damping * ranks[source as usize];
            let outflow = outflow(graph, source, self.weighted);
            let links = graph.outgoing.row(source);
            for &ahead in targets
                .get(links.start + LOOKAHEAD..links.end + LOOKAHEAD)
                .unwrap_or_default()
            {
                prefetch(ranks, ahead as usize);
            }
            if self.weighted {
                for (target, weight) in graph.outgoing.entries(source, true) {
                    ranks[target as usize] += share * (weight / outflow);
                }
            } else {
                let inflow = share * outflow.recip();
                for &target in &targets[links] {
                    ranks[target as usize] += inflow;
                }
            }
        }
    }

    fn rank_core(&self, graph: &Graph, core: &[Node], ranks: &mut [f64], progress: &Progress) -> Result<(), Error> {
        let weighted = self.weighted && !graph.outgoing.all_weights().is_empty();
        let cached = &graph.pagerank.matrices[usize::from(weighted)];
        // Not made inside the lock: a thread that waits for rayon's tasks may take up another ranking of this graph.
        let matrix = match cached.get() {
            Some(matrix) => matrix,
            None => {
                let matrix = Matrix::new(graph, core, weighted);
                cached.get_or_init(|| matrix)
            }
        };
        let (core, others) = matrix.nodes.split_at(core.len());
        let base: Vec<_> = core.iter().map(|&node| ranks[node as usize]).collect();
        let rank_outside = (sum(ranks) - sum(&base)).max(0.0);
        let mut system = System::new(matrix, self.damping);
        let mut solution = system.solve(&base, rank_outside, progress)?;
        for (&node, rank) in core.iter().zip(&mut *solution) {
            // Extrapolation may leave a rank whose true value is 0 a hair below it.
            *rank = rank.max(0.0);
            ranks[node as usize] = *rank;
        }
        for (&node, inflow) in others.iter().zip(system.leaving(&solution)) {
            ranks[node as usize] += inflow;
        }
        Ok(())
    }
}

/// The sum of the weights of a node's links, or 1 where that is 0 and nothing flows anyway.
#[inline]
fn outflow(graph: &Graph, node: Node, weighted: bool) -> f64 {
    let total = match weighted {
        true => graph.outgoing.entries(node, true).map(|(_, weight)| weight).sum(),
        false => graph.targets(node).len() as f64,
    };
    if total > 0.0 { total } else { 1.0 }
}
