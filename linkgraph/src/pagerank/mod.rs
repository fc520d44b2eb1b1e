//! PageRank: the definition, and the part of it that needs no iteration.

mod explain;
mod matrix;
mod roles;
mod solver;
mod system;

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::buffer::{LOOKAHEAD, prefetch};
use crate::scores::{ROUNDED_AT_ONCE, round, sum};
use crate::{BadOption, Error, Graph, Node, Progress};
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
    unweighted_matrix: OnceLock<Matrix>,
    weighted_matrix: OnceLock<Matrix>,
}

impl Cache {
    fn matrix(&self, graph: &Graph, core: &[Node], weighted: bool) -> &Matrix {
        let cached = if weighted {
            &self.weighted_matrix
        } else {
            &self.unweighted_matrix
        };
        if let Some(matrix) = cached.get() {
            return matrix;
        }
        // The matrix is made outside the lock. A thread that waits for rayon's tasks may take up another ranking of
        // this graph, and would then wait for itself.
        let matrix = Matrix::new(graph, core, weighted);
        cached.get_or_init(|| matrix)
    }
}

impl Default for PageRank {
    fn default() -> Self {
        Self {
            damping: Self::DEFAULT_DAMPING,
            normalized: true,
            weighted: false,
            personalization: None,
        }
    }
}

impl PageRank {
    /// The default of [`damping`](Self::damping).
    pub const DEFAULT_DAMPING: f64 = 0.85;

    /// Damping 0.85, normalised, unweighted.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets d, from 0 up to but not including 1.
    #[must_use]
    pub fn damping(self, damping: f64) -> Self {
        Self { damping, ..self }
    }

    /// Whether to divide the ranks by their sum.
    #[must_use]
    pub fn normalized(self, normalized: bool) -> Self {
        Self { normalized, ..self }
    }

    /// Whether a node shares its rank in proportion to its links' weights.
    #[must_use]
    pub fn weighted(self, weighted: bool) -> Self {
        Self { weighted, ..self }
    }

    /// Whether the weights count.
    pub fn is_weighted(&self) -> bool {
        self.weighted
    }

    /// Makes random jumps lead only to these nodes, in these proportions.
    ///
    /// The terms 1 − d of all nodes are added up, and shared among these nodes.
    #[must_use]
    pub fn personalization(self, shares: Vec<(Node, f64)>) -> Self {
        Self {
            personalization: Some(shares),
            ..self
        }
    }

    /// Each node's rank.
    ///
    /// The graph keeps its links by target for later runs, in 4 bytes each, or 12 if `weighted`.
    ///
    /// # Errors
    ///
    /// [`BadOption::Damping`] or [`BadOption::Personalization`] for an option that is out of range.
    /// [`Error::NotConverged`] if the promised accuracy cannot be reached. [`Error::Cancelled`] if `progress` is
    /// cancelled.
    ///
    /// # Panics
    ///
    /// If the personalization has a node that is not in the graph.
    pub fn run(&self, graph: &Graph, progress: &Progress) -> Result<Vec<f64>, Error> {
        if !(0.0..1.0).contains(&self.damping) {
            return Err(BadOption::Damping(self.damping).into());
        }
        progress.begin("ranking", "iterations", None)?;
        let mut ranks = self.base_ranks(graph)?;

        let roles = graph.pagerank.roles.get_or_init(|| Roles::of(graph));
        self.add_contributions(graph, roles.uncited(graph), &mut ranks);
        progress.check()?;
        if !roles.core.is_empty() {
            self.rank_core(graph, &roles.core, &mut ranks, progress)?;
        }

        let divisor = if self.normalized { sum(&ranks) } else { 1.0 };
        ranks
            .par_iter_mut()
            .with_min_len(ROUNDED_AT_ONCE)
            .for_each(|rank| *rank = round(*rank / divisor));
        Ok(ranks)
    }

    /// The rank that each node has before any link is followed.
    fn base_ranks(&self, graph: &Graph) -> Result<Vec<f64>, Error> {
        let Some(shares) = &self.personalization else {
            return Ok(vec![1.0 - self.damping; graph.node_count()]);
        };
        let total: f64 = shares.iter().map(|(_, share)| share).sum();
        if !(total > 0.0 && total.is_finite()) || shares.iter().any(|&(_, share)| share < 0.0) {
            return Err(BadOption::Personalization.into());
        }

        let mut ranks = vec![0.0; graph.node_count()];
        for &(node, share) in shares {
            ranks[node as usize] += share / total * (1.0 - self.damping) * graph.node_count() as f64;
        }
        Ok(ranks)
    }

    /// Adds the contributions of nodes whose ranks are final to their targets.
    fn add_contributions(&self, graph: &Graph, sources: impl Iterator<Item = Node>, ranks: &mut [f64]) {
        let targets = graph.outgoing.all_neighbours();
        for source in sources {
            let share = self.damping * ranks[source as usize];
            let outflow = outflow(graph, source, self.weighted);
            let links = graph.outgoing.row(source);
            let upcoming = targets.get(links.start + LOOKAHEAD..links.end + LOOKAHEAD);
            for &ahead in upcoming.unwrap_or_default() {
                prefetch(ranks, ahead as usize);
            }
            if self.weighted {
                for (target, weight) in graph.outgoing.weighted_entries(source) {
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

    /// Solves for the ranks of the core, and adds the core's contributions to the other nodes.
    fn rank_core(&self, graph: &Graph, core: &[Node], ranks: &mut [f64], progress: &Progress) -> Result<(), Error> {
        let weighted = self.weighted && !graph.outgoing.all_weights().is_empty();
        let matrix = graph.pagerank.matrix(graph, core, weighted);
        let (core, others) = matrix.nodes.split_at(core.len());

        let base: Vec<_> = core.iter().map(|&node| ranks[node as usize]).collect();
        let rank_outside = (sum(ranks) - sum(&base)).max(0.0);
        let mut system = System::new(matrix, self.damping);
        let mut solution = system.solve(&base, rank_outside, progress)?;

        for (&node, rank) in core.iter().zip(&mut *solution) {
            // Extrapolation may leave a rank whose true value is 0 slightly below 0.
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
    let total = if weighted {
        graph.outgoing.weighted_entries(node).map(|(_, weight)| weight).sum()
    } else {
        graph.targets(node).len() as f64
    };
    if total > 0.0 { total } else { 1.0 }
}
