//! The links that leave core nodes, sorted by target.
//!
//! This part of PageRank's matrix depends on no option but `weighted`, so the graph can keep it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::outflow;
use crate::buffer::{Buffer, LOOKAHEAD, prefetch};
use crate::{Graph, Node};

/// How many rows a thread takes at a time. Sums are taken piece by piece, in order.
pub(super) const PIECE: usize = 2048;
/// A product prefetches values this many entries ahead. So this many spare entries follow the last row.
const PADDING: usize = 128;

/// A sparse matrix. It has a row for each core node, and then a row for each other node that the core links to.
///
/// There is a column for each core node, with the same number as the node's row.
#[derive(Debug, Clone)]
pub(super) struct Matrix {
    /// The node of each row.
    pub nodes: Vec<Node>,
    /// For each core node, what to multiply its rank by before its links' fractions.
    pub scales: Buffer<f64>,
    starts: Vec<u32>,
    columns: Buffer<u32>,
    /// The share of its source's outflow that each link has. It is empty unless `weighted`. Each share is an `f64` in
    /// two halves, so that threads can write it through `AtomicU32`.
    fractions: Buffer<u32>,
}

impl Matrix {
    /// A counting sort of the links by target. Each thread takes a share of the sources, and has its own
    /// place in every row, so rows come out in the same order however many there are.
    pub fn new(graph: &Graph, core: &[Node], weighted: bool) -> Self {
        let links: usize = core.iter().map(|&node| graph.targets(node).len()).sum();
        // A share needs a counter for each node, which pays only if it has at least two links for each node.
        let share_count = (links / graph.node_count() / 2).clamp(1, rayon::current_num_threads());
        let shares: Vec<_> = core.chunks(core.len().div_ceil(share_count)).collect();
        let mut cursors: Vec<_> = shares.par_iter().map(|share| count_targets(graph, share)).collect();
        let nodes = order_rows(graph, core, &cursors);

        // The counts become cursors. In each row, one share's places follow those of the share before.
        let mut starts = Vec::with_capacity(nodes.len() + 1);
        let mut rows = Buffer::zeroed(graph.node_count());
        let mut total = 0;
        for (row, &node) in nodes.iter().enumerate() {
            rows[node as usize] = row as u32;
            starts.push(total);
            for cursors in &mut cursors {
                let count = cursors[node as usize];
                cursors[node as usize] = total;
                total += count;
            }
        }
        starts.push(total);

        let scales = scales(graph, &nodes[..core.len()], weighted);
        let mut columns = Buffer::zeroed(links + PADDING);
        let mut fractions = Buffer::zeroed(if weighted { 2 * links } else { 0 });
        let places = Places {
            columns: columns.as_atomic(),
            fractions: fractions.as_atomic(),
        };
        shares
            .par_iter()
            .zip(cursors)
            .for_each(|(share, mut cursors)| places.fill(graph, share, &rows, &mut cursors));
        Self {
            nodes,
            scales,
            starts,
            columns,
            fractions,
        }
    }

    pub fn core_len(&self) -> usize {
        self.scales.len()
    }

    /// Sets `sums` to the products of the rows from `first` on with a vector that is already scaled.
    #[inline]
    pub fn multiply_rows(&self, first: usize, scaled: &[f64], sums: &mut [f64]) {
        for (sum, row) in sums.iter_mut().zip(self.starts[first..].windows(2)) {
            let row = row[0] as usize..row[1] as usize;
            let ahead = &self.columns[row.start + PADDING..row.end + PADDING];
            let columns = self.columns[row.clone()].iter().zip(ahead);
            // The prefetch is only a hint to the processor. It stays inside the iterator, which both sums share.
            let inflows = columns.map(|(&column, &ahead)| {
                prefetch(scaled, ahead as usize);
                scaled[column as usize]
            });
            *sum = if self.fractions.is_empty() {
                inflows.sum()
            } else {
                let (all_fractions, _) = self.fractions.as_chunks::<2>();
                let fractions = all_fractions[row]
                    .iter()
                    .map(|&halves| bytemuck::cast::<_, f64>(halves));
                inflows.zip(fractions).map(|(inflow, fraction)| inflow * fraction).sum()
            };
        }
    }
}

/// For each core node, 1 / its outdegree. With weights it is 1, because each link then has its own fraction.
fn scales(graph: &Graph, core: &[Node], weighted: bool) -> Buffer<f64> {
    let mut scales = Buffer::filled(core.len(), 1.0);
    if !weighted {
        for (scale, &node) in scales.iter_mut().zip(core) {
            *scale = outflow(graph, node, weighted).recip();
        }
    }
    scales
}

/// The matrix's entries, while threads fill them.
struct Places<'a> {
    columns: &'a [AtomicU32],
    fractions: &'a [AtomicU32],
}

impl Places<'_> {
    /// Puts each link of these sources at its target's cursor.
    fn fill(&self, graph: &Graph, sources: &[Node], rows: &[u32], cursors: &mut [u32]) {
        let weighted = !self.fractions.is_empty();
        let targets = graph.outgoing.all_neighbours();
        for &source in sources {
            let outflow = outflow(graph, source, weighted);
            let first = graph.outgoing.row(source).start;
            for (link, (target, weight)) in (first..).zip(graph.outgoing.entries(source, weighted)) {
                if let Some(&ahead) = targets.get(link + 2 * LOOKAHEAD) {
                    prefetch(cursors, ahead as usize);
                    prefetch(self.columns, cursors[targets[link + LOOKAHEAD] as usize] as usize);
                }
                let at = cursors[target as usize] as usize;
                cursors[target as usize] += 1;
                self.columns[at].store(rows[source as usize], Relaxed);
                if weighted {
                    let [low, high]: [u32; 2] = bytemuck::cast(weight / outflow);
                    self.fractions[2 * at].store(low, Relaxed);
                    self.fractions[2 * at + 1].store(high, Relaxed);
                }
            }
        }
    }
}

/// For each node, how many of these sources link to it.
fn count_targets(graph: &Graph, sources: &[Node]) -> Buffer<u32> {
    let mut counts = Buffer::zeroed(graph.node_count());
    for &source in sources {
        for &target in graph.targets(source) {
            counts[target as usize] += 1;
        }
    }
    counts
}

/// The core, then the other nodes that it links to.
///
/// Each piece of the core is sorted by the rows' lengths. The processor then knows where a row ends, and fetches the
/// values of many rows at once.
fn order_rows(graph: &Graph, core: &[Node], counts: &[Buffer<u32>]) -> Vec<Node> {
    let length = |node: Node| counts.iter().map(|counts| counts[node as usize]).sum::<u32>();
    let mut nodes = core.to_vec();
    nodes
        .par_chunks_mut(PIECE)
        .for_each(|piece| piece.sort_by_cached_key(|&node| length(node)));
    let is_reached_end = |&node: &Node| graph.targets(node).is_empty() && length(node) > 0;
    nodes.extend(graph.nodes().filter(is_reached_end));
    nodes
}
