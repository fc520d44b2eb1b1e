//! The order of a task's pages under [`Budget::InOrder`](super::Budget::InOrder).

use hashbrown::{HashMap, HashSet};

use crate::frontier::PageId;

/// Holds the links of one depth back until all its pages have answered, and then takes them in the order of the pages.
#[derive(Debug)]
pub(super) struct Levels {
    max_depth: u32,
    max_pages: u64,
    /// The pages that fit in the budget, each with its depth.
    pages: Vec<(PageId, u32)>,
    /// Where the level that is being fetched begins in `pages`.
    level_start: usize,
    /// The pages in `pages`, and those that did not fit in the budget.
    met: HashSet<PageId>,
    /// The links of each page that has answered.
    held_links: HashMap<PageId, Vec<PageId>>,
}

impl Levels {
    pub fn new(max_depth: u32, max_pages: u64) -> Self {
        Self {
            max_depth,
            max_pages,
            pages: Vec::new(),
            level_start: 0,
            met: HashSet::new(),
            held_links: HashMap::new(),
        }
    }

    pub fn start(&mut self, page: PageId) {
        if self.met.insert(page) {
            self.pages.push((page, 0));
        }
    }

    pub fn pages(&self) -> &[(PageId, u32)] {
        &self.pages
    }

    pub fn has_met(&self, page: PageId) -> bool {
        self.met.contains(&page)
    }

    pub fn over_budget(&self) -> usize {
        self.met.len() - self.pages.len()
    }

    /// Whether the links of a page at this depth are followed.
    pub fn goes_beyond(&self, depth: u32) -> bool {
        depth < self.max_depth
    }

    pub fn hold_links(&mut self, page: PageId, mut links: Vec<PageId>) {
        links.retain(|link| !self.met.contains(link));
        links.shrink_to_fit();
        self.held_links.insert(page, links);
    }

    /// Closes the present level, and returns the next.
    ///
    /// `end_of` gives the page where a page's redirects end, or `None` if that page's links do not count.
    pub fn advance(&mut self, end_of: impl Fn(PageId) -> Option<PageId>) -> &[(PageId, u32)] {
        let level = self.level_start..self.pages.len();
        self.level_start = level.end;
        for position in level {
            let (page, depth) = self.pages[position];
            if !self.goes_beyond(depth) {
                continue;
            }
            let Some(end) = end_of(page) else { continue };
            for link in self.held_links.remove(&end).unwrap_or_default() {
                let is_new = self.met.insert(link);
                if is_new && (self.pages.len() as u64) < self.max_pages {
                    self.pages.push((link, depth + 1));
                }
            }
        }
        &self.pages[self.level_start..]
    }
}
