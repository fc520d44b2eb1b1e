//! Counting the neighbours that one node has in common with each other.
//!
//! The nodes of the projection are called items here, and those of the other side sharers.

use fixedbitset::FixedBitSet;

use crate::adjacency::Adjacency;
use crate::link_list::LinkList;
use crate::{Graph, Node, Projection};

/// A sharer with this many times the items of all the others is looked up, and not listed.
const HUB_FACTOR: usize = 8;
/// With a sharer for this many items, it is quicker to go through all the counts afterwards than to note the new ones.
const MANY_SHARERS: usize = 8;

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
    /// The items whose count is not 0, with one spare place for the writes that do not count.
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

    /// Writes those items in order, and their counts.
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
        // Reading back a set of bits sorts all but the shortest rows sooner than comparing does.
        if others.len() * 512 < self.counts.len() {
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

    /// Sets the counts of at least the items that have enough in common with this one. Gives how many it met.
    fn count(&mut self, item: Node) -> usize {
        let Shares {
            items_of, sharers_of, ..
        } = self.shares;
        if self.shares.degree(item) < self.min_shared as usize {
            return 0;
        }
        let hubs = self.put_hubs_first(item);
        let counts = &mut self.counts[..];
        let met = &mut self.met[..];
        let sharers = &self.sharers[hubs..];
        let items_in_turn = sharers.iter().enumerate().map(|(at, &sharer)| {
            if let Some(&ahead) = sharers.get(at + 8) {
                crate::buffer::prefetch(items_of.all_neighbours(), items_of.row(ahead).start);
            }
            items_of.neighbours(sharer)
        });
        // Whether an item is new cannot be predicted, so it is written to `met` either way.
        let mut count = 0;
        if sharers.len() * MANY_SHARERS >= counts.len() {
            for others in items_in_turn {
                for &other in others {
                    counts[other as usize] += 1;
                }
            }
            for (other, &shared) in (0..).zip(&*counts) {
                met[count] = other;
                count += usize::from(shared > 0);
            }
        } else {
            for others in items_in_turn {
                for &other in others {
                    met[count] = other;
                    count += usize::from(counts[other as usize] == 0);
                    counts[other as usize] += 1;
                }
            }
        }
        for &hub in &self.sharers[..hubs] {
            for &other in &met[..count] {
                counts[other as usize] += u32::from(sharers_of.position(other, hub).is_some());
            }
        }
        counts[item as usize] = 0;
        count
    }

    /// Lists an item's sharers, and says how many of the first need not have their items listed.
    ///
    /// An item that has `min_shared` sharers in common with this one has one that is not among any `min_shared` − 1
    /// of them. So an account that shares everything costs a lookup for each item that the others lead to.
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
            .select_nth_unstable_by_key(most, |sharer| std::cmp::Reverse(size(sharer)));
        self.sharers[..most].sort_unstable_by_key(|sharer| std::cmp::Reverse(size(sharer)));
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
