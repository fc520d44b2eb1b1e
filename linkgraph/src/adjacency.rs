//! Compressed rows: each node's neighbours, sorted and distinct, end to end.

use std::ops::Range;

use crate::Node;

#[derive(Debug, Clone)]
pub(crate) struct Adjacency {
    starts: Vec<u32>,
    neighbours: Vec<Node>,
    /// Empty when every weight is 1.
    weights: Vec<f64>,
}

impl Adjacency {
    /// Sorts links by source, and adds up repeated ones. `weights` may be empty.
    pub fn from_links(nodes: usize, links: Vec<(Node, Node)>, weights: Vec<f64>) -> Self {
        if weights.is_empty() {
            Self::unweighted(nodes, links, true)
        } else {
            let weighted = links.iter().zip(&weights).map(|(&(source, target), &weight)| (source, (target, weight)));
            let (starts, mut entries) = bucket(nodes, weighted);
            drop((links, weights));
            sort_rows(&starts, &mut entries, &|row| row.sort_by_key(|entry| entry.0));
            let (neighbours, weights) = entries.into_iter().unzip();
            Self::merge_repeats(starts, neighbours, weights, true)
        }
    }

    /// Links of weight 1, whose repeats either add up or count for nothing.
    pub fn unweighted(nodes: usize, links: Vec<(Node, Node)>, add_up: bool) -> Self {
        let (starts, mut entries) = bucket(nodes, links.iter().copied());
        drop(links);
        sort_rows(&starts, &mut entries, &|row| row.sort_unstable());
        Self::merge_repeats(starts, entries, Vec::new(), add_up)
    }

    /// As [`Self::from_links`], from `(source, target, weight)`.
    pub fn from_weighted(nodes: usize, links: impl Iterator<Item = (Node, Node, f64)>) -> Self {
        let (links, mut weights): (Vec<_>, Vec<_>) =
            links.map(|(source, target, weight)| ((source, target), weight)).unzip();
        if weights.iter().all(|&weight| weight == 1.0) {
            weights = Vec::new();
        }
        Self::from_links(nodes, links, weights)
    }

    /// From each node's targets and counts.
    pub fn from_rows<Row: Iterator<Item = (Node, u32)>>(nodes: usize, links_of: impl Fn(Node) -> Row) -> Self {
        let mut rows = Self { starts: vec![0], neighbours: Vec::new(), weights: Vec::new() };
        let mut is_in_order = true;
        for node in 0..nodes as Node {
            let start = rows.neighbours.len();
            for (target, count) in links_of(node) {
                assert!((target as usize) < nodes, "a link leads to no node");
                rows.neighbours.push(target);
                rows.weights.push(count.into());
            }
            is_in_order &= rows.neighbours[start..].is_sorted_by(|a, b| a < b);
            rows.starts.push(rows.neighbours.len() as u32);
        }
        if is_in_order { rows } else { Self::from_weighted(nodes, rows.links()) }
    }

    fn merge_repeats(mut starts: Vec<u32>, mut neighbours: Vec<Node>, mut weights: Vec<f64>, add_up: bool) -> Self {
        let (counting, mut kept, mut read) = (weights.is_empty(), 0, 0);
        for end in &mut starts[1..] {
            let row_start = kept;
            for at in read..*end as usize {
                if kept > row_start && neighbours[kept - 1] == neighbours[at] {
                    if add_up {
                        weights.resize(neighbours.len(), 1.0);
                        weights[kept - 1] += if counting { 1.0 } else { weights[at] };
                    }
                    continue;
                }
                neighbours[kept] = neighbours[at];
                if !counting {
                    weights[kept] = weights[at];
                }
                kept += 1;
            }
            read = std::mem::replace(end, kept as u32) as usize;
        }
        neighbours.truncate(kept);
        weights.truncate(kept);
        Self { starts, neighbours, weights }
    }

    /// The same links, from target to source.
    pub fn reversed(&self) -> Self {
        let (starts, neighbours) = bucket(self.node_count(), self.links().map(|(source, target, _)| (target, source)));
        let weights = match self.weights.is_empty() {
            true => Vec::new(),
            false => bucket(self.node_count(), self.links().map(|(_, target, weight)| (target, weight))).1,
        };
        Self { starts, neighbours, weights }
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

    #[inline]
    pub fn neighbours(&self, node: Node) -> &[Node] {
        &self.neighbours[self.row(node)]
    }

    /// A node's neighbours with their weights, or with 1 unless `weighted`.
    #[inline]
    pub fn entries(&self, node: Node, weighted: bool) -> impl Iterator<Item = (Node, f64)> + Clone {
        let weights = if weighted { self.weights.as_slice() } else { &[] };
        self.row(node).map(move |at| (self.neighbours[at], weights.get(at).copied().unwrap_or(1.0)))
    }

    pub fn links(&self) -> impl Iterator<Item = (Node, Node, f64)> + Clone {
        let from = move |source| self.entries(source, true).map(move |(target, weight)| (source, target, weight));
        (0..self.node_count() as Node).flat_map(from)
    }

    #[inline]
    fn row(&self, node: Node) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }
}

/// A stable counting sort of `(row, value)`: where each row starts, and the values.
pub(crate) fn bucket<T: Copy + Default>(
    rows: usize,
    items: impl Iterator<Item = (Node, T)> + Clone,
) -> (Vec<u32>, Vec<T>) {
    let mut starts = vec![0u32; rows + 1];
    items.clone().for_each(|(row, _)| starts[row as usize + 1] += 1);
    // Each row's start goes one place late, and filling the row moves it on to be the next row's start.
    let mut total = 0;
    for count in &mut starts[1..] {
        total += std::mem::replace(count, total);
    }
    let mut values = vec![T::default(); total as usize];
    items.for_each(|(row, value)| {
        let next = &mut starts[row as usize + 1];
        values[*next as usize] = value;
        *next += 1;
    });
    (starts, values)
}

fn sort_rows<T: Send>(starts: &[u32], entries: &mut [T], sort: &(impl Fn(&mut [T]) + Sync)) {
    let offset = |start: u32| (start - starts[0]) as usize;
    if starts.len() < 1 << 14 {
        return starts.windows(2).for_each(|row| sort(&mut entries[offset(row[0])..offset(row[1])]));
    }
    let middle = starts.len() / 2;
    let (first, second) = entries.split_at_mut(offset(starts[middle]));
    rayon::join(|| sort_rows(&starts[..=middle], first, sort), || sort_rows(&starts[middle..], second, sort));
}
