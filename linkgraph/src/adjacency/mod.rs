//! Compressed rows: each node's neighbours, sorted and distinct, end to end.

mod counting;
mod tidy;

use std::ops::Range;

use crate::Node;
use crate::buffer::Buffer;
use crate::link_list::{LinkList, push_weight};
pub(crate) use counting::{Buckets, Cursors};
use tidy::Repeats;

#[derive(Debug, Clone)]
pub(crate) struct Adjacency {
    /// Where each node's row starts in `neighbours`, and where the last row ends.
    starts: Buffer<u32>,
    neighbours: Buffer<Node>,
    /// Empty when every weight is 1.
    weights: Buffer<f64>,
}

impl Adjacency {
    /// Sorts links by source, and adds up repeated ones.
    pub fn from_links(nodes: usize, links: LinkList) -> Self {
        Self::by_source(nodes, links).tidied(Repeats::AddUp)
    }

    /// Sorts links by source, and gives each a weight of 1, whether it is repeated or not.
    pub fn unweighted(nodes: usize, mut links: LinkList) -> Self {
        links.weights = Buffer::default();
        Self::by_source(nodes, links).tidied(Repeats::Drop)
    }

    /// From each node's targets and weights, in any order. Repeated links add up.
    pub fn from_rows<Row: Iterator<Item = (Node, f64)>>(nodes: usize, links_of: impl Fn(Node) -> Row) -> Self {
        let mut rows = Self {
            starts: Buffer::zeroed(1),
            neighbours: Buffer::default(),
            weights: Buffer::default(),
        };
        for node in 0..nodes as Node {
            for (target, weight) in links_of(node) {
                assert!(
                    (target as usize) < nodes,
                    "the target of a link is not a node of the graph"
                );
                push_weight(&mut rows.weights, rows.neighbours.len(), weight);
                rows.neighbours.push(target);
            }
            rows.starts.push(rows.neighbours.len() as u32);
        }
        rows.tidied(Repeats::AddUp)
    }

    /// From rows that are already sorted and distinct.
    pub fn from_sorted(starts: Buffer<u32>, neighbours: Buffer<Node>, weights: Buffer<f64>) -> Self {
        Self {
            starts,
            neighbours,
            weights,
        }
    }

    /// Sorts links by source only. Inside a row, they keep their order.
    fn by_source(nodes: usize, links: LinkList) -> Self {
        let LinkList {
            sources,
            targets,
            weights,
        } = links;
        let mut cursors = Cursors::new(nodes, sources.iter().copied());
        if sources.is_sorted() {
            return Self {
                starts: cursors.into_unused_starts(),
                neighbours: targets,
                weights,
            };
        }

        // Each source is overwritten by its link's place, and the arrays are moved one at a time. That saves memory.
        let mut places = sources;
        cursors.replace_by_places(&mut places);
        let neighbours = counting::scatter(&targets, &places);
        drop(targets);
        Self {
            starts: cursors.into_starts(),
            neighbours,
            weights: counting::scatter(&weights, &places),
        }
    }

    /// The same links, from target to source.
    pub fn reversed(&self) -> Self {
        let mut targets = Buffer::zeroed(self.link_count());
        for source in 0..self.node_count() as Node {
            targets[self.row(source)].fill(source);
        }
        let links = LinkList {
            sources: self.neighbours.clone(),
            targets,
            weights: self.weights.clone(),
        };
        Self::by_source(self.node_count(), links)
    }

    pub fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn link_count(&self) -> usize {
        self.neighbours.len()
    }

    /// The far end of every link.
    pub fn all_neighbours(&self) -> &[Node] {
        &self.neighbours
    }

    /// The weight of every link, or none if all are 1.
    pub fn all_weights(&self) -> &[f64] {
        &self.weights
    }

    #[inline]
    pub fn neighbours(&self, node: Node) -> &[Node] {
        &self.neighbours[self.row(node)]
    }

    /// A node's neighbours with their weights, or with 1 unless `weighted`.
    #[inline]
    pub fn entries(&self, node: Node, weighted: bool) -> impl Iterator<Item = (Node, f64)> + Clone {
        self.entries_at(self.row(node), weighted)
    }

    /// A node's neighbours with their weights.
    #[inline]
    pub fn weighted_entries(&self, node: Node) -> impl Iterator<Item = (Node, f64)> + Clone {
        self.entries(node, true)
    }

    /// As [`entries`](Self::entries), for the links at some positions.
    #[inline]
    pub fn entries_at(&self, row: Range<usize>, weighted: bool) -> impl Iterator<Item = (Node, f64)> + Clone {
        let weights = if weighted {
            self.weights.get(row.clone()).unwrap_or_default()
        } else {
            &[]
        };
        let neighbours = self.neighbours[row].iter().enumerate();
        neighbours.map(|(at, &neighbour)| (neighbour, weights.get(at).copied().unwrap_or(1.0)))
    }

    /// The position of a link in [`all_neighbours`](Self::all_neighbours).
    pub fn position(&self, node: Node, neighbour: Node) -> Option<usize> {
        let at = self.neighbours(node).binary_search(&neighbour).ok()?;
        Some(self.row(node).start + at)
    }

    /// The positions of a node's links in [`all_neighbours`](Self::all_neighbours).
    #[inline]
    pub fn row(&self, node: Node) -> Range<usize> {
        let starts = &*self.starts;
        starts[node as usize] as usize..starts[node as usize + 1] as usize
    }
}
