//! Counting the neighbours that one node has in common with each other.
//!
//! The nodes of the projection are called items here, and those of the other side sharers.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use crate::adjacency::Adjacency;
use crate::buffer::prefetch;
use crate::link_list::LinkList;
use crate::{Graph, Node, Projection};

/// A sharer is a hub if it has this many times the items of all smaller sharers together.
const HUB_FACTOR: usize = 8;
/// An item has many sharers if it has one for every this many items. Going through all counts afterwards is then
/// quicker than noting each new item.
const MANY_SHARERS: usize = 8;
/// A row is short if there are this many items for each of its links.
const SHORT_ROW: usize = 512;
/// The items of a sharer are prefetched this many sharers ahead.
const AHEAD: usize = 8;

/// Who shares what, both ways. Items are numbered from 0, and sharers as in the graph.
pub(super) struct Shares {
    items_of: Adjacency,
    sharers_of: Adjacency,
    item_count: usize,
}

impl Shares {
    pub fn new(graph: &Graph, projection: &Projection, items: &[Node]) -> Self {
        let mut numbers = vec![0; graph.node_count()];
        for (number, &item) in (0..).zip(items) {
            numbers[item as usize] = number;
        }
        let mut shares = LinkList::default();
        for (sharer, own) in projection.sharers(graph) {
            shares.extend(own.iter().map(|&item| (sharer, numbers[item as usize])), &[]);
        }
        let items_of = Adjacency::unweighted(graph.node_count(), shares);
        Self {
            sharers_of: items_of.reversed(),
            items_of,
            item_count: items.len(),
        }
    }

    pub fn len(&self) -> usize {
        self.item_count
    }

    pub fn degree(&self, item: Node) -> usize {
        self.sharers_of.row(item).len()
    }

    /// The items of the sharer at a position in a list. The items of a later sharer are prefetched.
    #[inline(always)]
    fn items_at(&self, sharers: &[Node], at: usize) -> &[Node] {
        if let Some(&ahead) = sharers.get(at + AHEAD) {
            prefetch(self.items_of.all_neighbours(), self.items_of.row(ahead).start);
        }
        self.items_of.neighbours(sharers[at])
    }

    /// The first of the sharers that have the most items, and that number.
    pub fn largest_hub(&self) -> (Node, usize) {
        let sharers = (0..self.items_of.node_count() as Node).rev();
        sharers
            .map(|sharer| (sharer, self.items_of.row(sharer).len()))
            .max_by_key(|&(_, items)| items)
            .unwrap_or((0, 0))
    }
}

/// One thread's buffers. They are clean between calls.
pub(super) struct Counter<'a> {
    shares: &'a Shares,
    min_shared: u32,
    /// For each item, the sharers that it has in common with the current one.
    counts: Vec<u32>,
    /// The items whose count is not 0. There is one spare place, because every item is written.
    met: Vec<Node>,
    marks: FixedBitSet,
    sharers: Vec<Node>,
}

impl<'a> Counter<'a> {
    pub fn new(shares: &'a Shares, min_shared: u32) -> Self {
        let items = shares.len();
        Self {
            shares,
            min_shared,
            counts: vec![0; items],
            met: vec![0; items + 1],
            marks: FixedBitSet::with_capacity(items),
            sharers: Vec::new(),
        }
    }

    /// How many other items are linked to this one.
    pub fn row_length(&mut self, item: Node) -> u32 {
        let met = self.count(item);
        let mut length = 0;
        for &other in &self.met[..met] {
            length += u32::from(std::mem::take(&mut self.counts[other as usize]) >= self.min_shared);
        }
        length
    }

    /// Writes the items that are linked to this one, in order, and the number of sharers in common with each.
    pub fn fill_row(&mut self, item: Node, others: &mut [Node], counts: &mut [f64]) {
        let met = self.count(item);
        let mut linked = 0;
        for at in 0..met {
            let other = self.met[at];
            if self.counts[other as usize] >= self.min_shared {
                others[linked] = other;
                linked += 1;
            } else {
                self.counts[other as usize] = 0;
            }
        }

        // Unless the row is short, setting bits and reading them back in order is faster than a comparison sort.
        if others.len() * SHORT_ROW < self.counts.len() {
            others.sort_unstable();
        } else {
            for &other in &*others {
                self.marks.insert(other as usize);
            }
            for (other, mark) in others.iter_mut().zip(self.marks.ones()) {
                *other = mark as Node;
            }
            self.marks.clear();
        }

        for (count, &other) in counts.iter_mut().zip(&*others) {
            *count = std::mem::take(&mut self.counts[other as usize]).into();
        }
    }

    /// Sets the counts of the items that have enough sharers in common with this one, and perhaps of others. Returns
    /// how many items it put in `met`.
    fn count(&mut self, item: Node) -> usize {
        let shares = self.shares;
        if shares.degree(item) < self.min_shared as usize {
            return 0;
        }
        let hubs = self.put_hubs_first(item);
        let counts = &mut self.counts[..];
        let met = &mut self.met[..];
        let sharers = &self.sharers[hubs..];

        // Whether an item is new cannot be predicted, so it is written to `met` either way.
        let mut count = 0;
        if sharers.len() * MANY_SHARERS >= counts.len() {
            for at in 0..sharers.len() {
                for &other in shares.items_at(sharers, at) {
                    counts[other as usize] += 1;
                }
            }
            for (other, &shared) in (0..).zip(&*counts) {
                met[count] = other;
                count += usize::from(shared > 0);
            }
        } else {
            for at in 0..sharers.len() {
                for &other in shares.items_at(sharers, at) {
                    met[count] = other;
                    count += usize::from(counts[other as usize] == 0);
                    counts[other as usize] += 1;
                }
            }
        }

        for &hub in &self.sharers[..hubs] {
            for &other in &met[..count] {
                counts[other as usize] += u32::from(shares.sharers_of.position(other, hub).is_some());
            }
        }
        counts[item as usize] = 0;
        count
    }

    /// Lists an item's sharers with the hubs first, and returns the number of hubs, which is below `min_shared`.
    ///
    /// An item with `min_shared` sharers in common with this one must therefore have one that is no hub. So the items
    /// of the hubs need not be listed. An account that shares everything then costs only one lookup for each item that
    /// the other sharers lead to.
    fn put_hubs_first(&mut self, item: Node) -> usize {
        let Shares {
            items_of, sharers_of, ..
        } = self.shares;
        self.sharers.clear();
        self.sharers.extend_from_slice(sharers_of.neighbours(item));
        let most = self.min_shared as usize - 1;
        if most == 0 {
            return 0;
        }
        let size = |&sharer: &Node| items_of.row(sharer).len();
        self.sharers
            .select_nth_unstable_by_key(most, |sharer| Reverse(size(sharer)));
        self.sharers[..most].sort_unstable_by_key(|sharer| Reverse(size(sharer)));
        let mut rest: usize = self.sharers[most..].iter().map(size).sum();
        for hubs in (1..=most).rev() {
            let smallest = size(&self.sharers[hubs - 1]);
            if smallest > HUB_FACTOR * rest {
                return hubs;
            }
            rest += smallest;
        }
        0
    }
}
