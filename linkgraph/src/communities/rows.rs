//! Each node's ties, and fetching them ahead of their use.
//!
//! Leiden visits nodes in a random order. Once a graph is larger than the processor's cache, each visit would wait for
//! memory several times over: for where the row is, for the row, and for the label of each neighbour.

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use crate::Node;

/// A neighbour, and the weight of the links with it.
pub(super) type Tie = (Node, f32);

const PAGE_ROWS: usize = 1024;
/// Arrays with a value for no more nodes than this stay in the cache.
pub(super) const CACHED_NODES: usize = 1 << 15;
/// The start of a node's row is prefetched this many visits ahead.
pub(super) const FAR: usize = 16;
/// The row itself is prefetched this many visits ahead.
const ROW_AHEAD: usize = 10;
/// The labels of the neighbours in the row are prefetched this many visits ahead.
const LABELS_AHEAD: usize = 5;
/// What those labels lead to is prefetched this many visits ahead.
pub(super) const NEAR: usize = 2;
/// Only this many ties of a row are prefetched. A longer row keeps the memory busy by itself.
const FETCHED_TIES: usize = 64;
const TIES_PER_CACHE_LINE: usize = 8;

/// Rows end to end.
#[derive(Clone)]
pub(super) struct Page {
    starts: Vec<usize>,
    pub ties: Vec<Tie>,
}

impl Default for Page {
    fn default() -> Self {
        Self {
            starts: vec![0],
            ties: Vec::new(),
        }
    }
}

impl Page {
    pub fn clear(&mut self) {
        self.starts.truncate(1);
        self.ties.clear();
    }

    /// Makes a row of the ties added since the last one.
    pub fn end_row(&mut self) {
        self.starts.push(self.ties.len());
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[Tie] {
        &self.ties[self.starts[row]..self.starts[row + 1]]
    }
}

/// A row for each node, in pages so that each thread can make its own.
pub(super) struct Rows {
    pages: Vec<Page>,
}

impl Rows {
    /// `fill` appends a node's ties, with the help of a state that each thread has for itself.
    pub fn build<S>(
        nodes: usize,
        state: impl Fn() -> S + Sync,
        fill: impl Fn(&mut S, Node, &mut Vec<Tie>) + Sync,
    ) -> Self {
        let make_page = |(state, page): &mut (S, Page), first: usize| {
            page.clear();
            for node in first..nodes.min(first + PAGE_ROWS) {
                fill(state, node as Node, &mut page.ties);
                page.end_row();
            }
            page.clone()
        };
        let firsts = (0..nodes).into_par_iter().step_by(PAGE_ROWS);
        let pages = firsts.map_init(|| (state(), Page::default()), make_page).collect();
        Self { pages }
    }

    #[inline(always)]
    pub fn of(&self, node: Node) -> &[Tie] {
        self.pages[node as usize / PAGE_ROWS].row(node as usize % PAGE_ROWS)
    }

    /// The same rows, each in a random order.
    pub fn shuffled(&self, rng: &mut fastrand::Rng) -> Self {
        let mut pages = self.pages.clone();
        for Page { starts, ties } in &mut pages {
            for bounds in starts.windows(2) {
                rng.shuffle(&mut ties[bounds[0]..bounds[1]]);
            }
        }
        Self { pages }
    }

    pub fn all(&self) -> impl Iterator<Item = &Tie> {
        self.pages.iter().flat_map(|page| &page.ties)
    }

    /// Starts to fetch the rows of the nodes that come next, and their neighbours' `labels`. Call it before each visit.
    #[inline(always)]
    pub fn look_ahead(&self, upcoming: &[Node], labels: &[u32], is_wanted: impl Fn(Node) -> bool) {
        if upcoming.len() <= FAR || labels.len() <= CACHED_NODES {
            return;
        }
        let far = upcoming[FAR] as usize;
        prefetch_index(&self.pages[far / PAGE_ROWS].starts, far % PAGE_ROWS);
        if is_wanted(upcoming[ROW_AHEAD]) {
            let ties = self.first_of(upcoming[ROW_AHEAD]);
            for at in (0..ties.len() + TIES_PER_CACHE_LINE - 1).step_by(TIES_PER_CACHE_LINE) {
                prefetch_index(ties, at);
            }
        }
        if is_wanted(upcoming[LABELS_AHEAD]) {
            for &(other, _) in self.first_of(upcoming[LABELS_AHEAD]) {
                prefetch_index(labels, other as usize);
            }
        }
    }

    /// The ties of a node that are worth fetching ahead.
    #[inline(always)]
    pub fn first_of(&self, node: Node) -> &[Tie] {
        let ties = self.of(node);
        &ties[..ties.len().min(FETCHED_TIES)]
    }
}
