//! From "who shares what" to "what is shared together".

mod counter;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::adjacency::Adjacency;
use crate::buffer::Buffer;
use crate::builder::MAX_COUNT;
use crate::{BadOption, Error, Graph, Node, Progress, Side};
use counter::{Counter, Shares};

/// How to weigh a link between two nodes that have a and b neighbours, of which c are in common.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Similarity {
    /// The number in common, c.
    #[default]
    Count,
    /// The Jaccard index, c / (a + b − c).
    Jaccard,
    /// The cosine similarity, c / √(a b).
    Cosine,
}

/// The projection of a graph on one side of its links (Breiger, 1974, "The duality of persons and groups").
///
/// On the targets, two nodes are linked if the same sources link to both: that is co-citation (Small, 1973) or
/// co-sharing. On the sources, they are linked if they link to the same targets. The weights of the graph's own links
/// do not count.
///
/// One source with k targets joins k (k − 1) / 2 pairs. The pairs are counted before any is kept, so a projection that
/// is too large fails soon and in little memory.
#[derive(Debug, Clone)]
pub struct Projection {
    side: Side,
    similarity: Similarity,
    min_shared: u32,
    max_degree: usize,
    max_links: usize,
}

/// What [`Projection::run`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Projected {
    /// The projection, which is undirected.
    pub graph: Graph,
    /// For each of its nodes, the same node in the original graph.
    pub nodes: Vec<Node>,
    /// For each of its nodes, the number of neighbours that it has on the other side.
    pub degrees: Vec<u32>,
}

impl Projection {
    /// The default of [`max_links`](Self::max_links).
    pub const DEFAULT_MAX_LINKS: usize = 50_000_000;

    /// A projection onto one side. It weighs links by count, links every pair that has a neighbour in common, and
    /// allows up to 50 million links.
    pub fn onto(side: Side) -> Self {
        Self {
            side,
            similarity: Similarity::Count,
            min_shared: 1,
            max_degree: usize::MAX,
            max_links: Self::DEFAULT_MAX_LINKS,
        }
    }

    /// The side whose nodes the projection links.
    pub fn side(&self) -> Side {
        self.side
    }

    /// How links are weighed.
    #[must_use]
    pub fn similarity(self, similarity: Similarity) -> Self {
        Self { similarity, ..self }
    }

    /// Links only the nodes that have this many neighbours in common.
    #[must_use]
    pub fn min_shared(self, min_shared: u32) -> Self {
        Self { min_shared, ..self }
    }

    /// Leaves out the nodes of the other side that have more links than this, as if they were not in the graph.
    #[must_use]
    pub fn max_degree(self, max_degree: usize) -> Self {
        Self { max_degree, ..self }
    }

    /// The most links that the result may have. Each takes 24 bytes.
    #[must_use]
    pub fn max_links(self, max_links: usize) -> Self {
        Self {
            max_links: max_links.min(MAX_COUNT / 2),
            ..self
        }
    }

    /// The nodes of the projection, in order, and how many neighbours each has on the other side.
    fn nodes(&self, graph: &Graph) -> (Vec<Node>, Vec<u32>) {
        let mut degrees = vec![0; graph.node_count()];
        for (_, own) in self.sharers(graph) {
            for &node in own {
                degrees[node as usize] += 1;
            }
        }
        graph.nodes().zip(degrees).filter(|&(_, degree)| degree > 0).unzip()
    }

    /// The nodes of the other side that are not left out, each with its neighbours.
    fn sharers<'a>(&self, graph: &'a Graph) -> impl Iterator<Item = (Node, &'a [Node])> {
        let rows = match self.side {
            Side::Target => &graph.outgoing,
            Side::Source => graph.incoming(),
        };
        let max_degree = self.max_degree;
        graph
            .nodes()
            .map(|node| (node, rows.neighbours(node)))
            .filter(move |(_, own)| own.len() <= max_degree)
    }

    /// Makes the projection. Its nodes are those that have a neighbour on the other side.
    ///
    /// # Errors
    ///
    /// [`BadOption::MinShared`] if `min_shared` is 0. [`Error::TooManyPairs`] if the result would have more than
    /// [`max_links`](Self::max_links) links. [`Error::Cancelled`] if `progress` is cancelled.
    pub fn run(&self, graph: &Graph, progress: &Progress) -> Result<Projected, Error> {
        if self.min_shared == 0 {
            return Err(BadOption::MinShared.into());
        }
        let (nodes, degrees) = self.nodes(graph);
        progress.begin("counting pairs", "nodes", Some(nodes.len() as u64))?;
        let shares = Shares::new(graph, self, &nodes);
        let starts = self.count_links(&shares, progress)?;

        progress.begin("linking pairs", "nodes", Some(nodes.len() as u64))?;
        let links = self.make_links(&shares, starts, progress)?;
        let is_directed = false;
        let graph = Graph::with_direction(graph.ids().select(&nodes), links, is_directed);
        Ok(Projected { graph, nodes, degrees })
    }

    /// The first pass. It finds where each node's row will start, and where the last one will end.
    fn count_links(&self, shares: &Shares, progress: &Progress) -> Result<Buffer<u32>, Error> {
        let mut starts = Buffer::zeroed(shares.len() + 1);
        // Each link is counted at both its ends.
        let ends_so_far = AtomicUsize::new(0);
        let size = rows_per_task(shares);
        let count_piece = |counter: &mut Counter<'_>, (piece, lengths): (usize, &mut [u32])| {
            let mut ends = 0;
            for (node, length) in ((piece * size) as Node..).zip(&mut *lengths) {
                *length = counter.row_length(node);
                ends += *length as usize;
            }
            if ends_so_far.fetch_add(ends, Relaxed) + ends > 2 * self.max_links {
                let (hub, degree) = shares.largest_hub();
                return Err(Error::TooManyPairs {
                    limit: self.max_links,
                    hub,
                    degree,
                });
            }
            progress.advance(lengths.len() as u64)
        };
        starts[1..]
            .par_chunks_mut(size)
            .enumerate()
            .try_for_each_init(|| Counter::new(shares, self.min_shared), count_piece)?;

        for at in 1..starts.len() {
            starts[at] += starts[at - 1];
        }
        Ok(starts)
    }

    /// The second pass. It fills the rows that the first pass measured.
    fn make_links(&self, shares: &Shares, starts: Buffer<u32>, progress: &Progress) -> Result<Adjacency, Error> {
        let total = starts[shares.len()] as usize;
        let mut neighbours = Buffer::zeroed(total);
        let mut weights = Buffer::zeroed(total);
        let mut rows = split_rows(&starts, &mut neighbours, &mut weights);

        let size = rows_per_task(shares);
        let fill_piece = |counter: &mut Counter<'_>, (piece, rows): (usize, &mut [Row<'_>])| {
            for (node, row) in ((piece * size) as Node..).zip(&mut *rows) {
                if !row.neighbours.is_empty() {
                    counter.fill_row(node, row.neighbours, row.weights);
                    self.weigh(shares, node, row.neighbours, row.weights);
                }
            }
            progress.advance(rows.len() as u64)
        };
        rows.par_chunks_mut(size)
            .enumerate()
            .try_for_each_init(|| Counter::new(shares, self.min_shared), fill_piece)?;
        Ok(Adjacency::from_sorted(starts, neighbours, weights))
    }

    /// Turns a row's counts into weights.
    fn weigh(&self, shares: &Shares, node: Node, neighbours: &[Node], counts: &mut [f64]) {
        if self.similarity == Similarity::Count {
            return;
        }
        let own = shares.degree(node) as f64;
        for (&other, count) in neighbours.iter().zip(counts) {
            let others = shares.degree(other) as f64;
            *count /= match self.similarity {
                Similarity::Jaccard => own + others - *count,
                _ => (own * others).sqrt(),
            };
        }
    }
}

/// The links of one node, for one thread to fill.
struct Row<'a> {
    neighbours: &'a mut [Node],
    weights: &'a mut [f64],
}

fn split_rows<'a>(starts: &[u32], mut neighbours: &'a mut [Node], mut weights: &'a mut [f64]) -> Vec<Row<'a>> {
    let mut rows = Vec::with_capacity(starts.len() - 1);
    for bounds in starts.windows(2) {
        let length = (bounds[1] - bounds[0]) as usize;
        rows.push(Row {
            neighbours: neighbours.split_off_mut(..length).unwrap_or_default(),
            weights: weights.split_off_mut(..length).unwrap_or_default(),
        });
    }
    rows
}

/// How many rows a thread takes at a time: enough for 256 tasks, and at most 32 rows.
///
/// Tasks are small because one popular node can be much of the work.
fn rows_per_task(shares: &Shares) -> usize {
    (shares.len() / 256).clamp(1, 32)
}
