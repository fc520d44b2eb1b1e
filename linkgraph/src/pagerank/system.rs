//! The links among core nodes, as the matrix that PageRank multiplies by.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::{Graph, Node};

/// Nodes to a task. Sums are taken piece by piece, in order.
pub(super) const PIECE: usize = 2048;

/// M, by rows, over positions in the core: `M[v][u] = scales[u] × fraction of the link u → v`.
pub(super) struct System {
    starts: Vec<u32>,
    sources: Vec<Node>,
    /// Empty when all are 1.
    fractions: Vec<f64>,
    scales: Vec<f64>,
    pub damping: f64,
}

impl System {
    /// A counting sort of the links by target. Each thread takes a share of the sources, and has its own
    /// place in every row, so rows come out in the same order however many there are.
    pub fn of_core(graph: &Graph, core: &[Node], outflows: &[f64], damping: f64, weighted: bool) -> Self {
        const NOT_IN_CORE: u32 = u32::MAX;
        let links: usize = core.iter().map(|&node| graph.targets(node).len()).sum();
        // A share costs a counter for each node, and must have the links to be worth it.
        let share = core.len().div_ceil((links / graph.node_count() / 2).clamp(1, rayon::current_num_threads()));
        let count_targets = |nodes: &[Node]| {
            let mut counts = vec![0u32; graph.node_count()];
            nodes.iter().for_each(|&node| graph.targets(node).iter().for_each(|&target| counts[target as usize] += 1));
            counts
        };
        let mut cursors: Vec<_> = core.par_chunks(share).map(count_targets).collect();
        let (mut starts, mut total) = (vec![0], 0);
        for node in graph.nodes() {
            let is_in_core = core.get(starts.len() - 1) == Some(&node);
            for cursor in cursors.iter_mut().map(|cursors| &mut cursors[node as usize]) {
                (*cursor, total) = if is_in_core { (total, total + *cursor) } else { (NOT_IN_CORE, total) };
            }
            starts.extend(is_in_core.then_some(total));
        }

        let sources: Vec<_> = (0..total).into_par_iter().map(|_| AtomicU32::new(0)).collect();
        let fractions: Vec<_> =
            (0..if weighted { total } else { 0 }).into_par_iter().map(|_| AtomicU64::new(0)).collect();
        core.par_chunks(share).zip(cursors).enumerate().for_each(|(index, (nodes, mut cursors))| {
            for (&node, source) in nodes.iter().zip(index * share..) {
                for (target, weight) in graph.outgoing.entries(node, weighted) {
                    let at = cursors[target as usize];
                    if at != NOT_IN_CORE {
                        cursors[target as usize] = at + 1;
                        sources[at as usize].store(source as Node, Relaxed);
                        if weighted {
                            fractions[at as usize].store((weight / outflows[source]).to_bits(), Relaxed);
                        }
                    }
                }
            }
        });
        Self {
            starts,
            sources: sources.into_iter().map(AtomicU32::into_inner).collect(),
            fractions: fractions.into_iter().map(|bits| f64::from_bits(bits.into_inner())).collect(),
            scales: outflows.iter().map(|outflow| if weighted { damping } else { damping / outflow }).collect(),
            damping,
        }
    }

    /// `product = M × vector`. `scaled` is scratch space.
    pub fn multiply(&self, vector: &[f64], scaled: &mut [f64], product: &mut [f64]) {
        let factors = vector.par_chunks(PIECE).zip(self.scales.par_chunks(PIECE));
        scaled.par_chunks_mut(PIECE).zip(factors).for_each(|(scaled, (vector, scales))| {
            scaled.iter_mut().zip(vector).zip(scales).for_each(|((scaled, value), scale)| *scaled = value * scale);
        });
        let scaled = &*scaled;
        product.par_chunks_mut(PIECE).enumerate().for_each(|(piece, product)| {
            for (total, row) in product.iter_mut().zip(self.starts[piece * PIECE..].windows(2)) {
                let row = row[0] as usize..row[1] as usize;
                let inflows = self.sources[row.clone()].iter().map(|&source| scaled[source as usize]);
                *total = match self.fractions.is_empty() {
                    true => inflows.sum(),
                    false => inflows.zip(&self.fractions[row]).map(|(inflow, fraction)| inflow * fraction).sum(),
                };
            }
        });
    }
}
