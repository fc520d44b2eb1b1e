//! The order of a task's pages under [`Budget::InOrder`](super::Budget::InOrder).

use hashbrown::{HashMap, HashSet};

use crate::frontier::PageId;

/// Holds the links of one depth back until all its pages have answered, and then takes them in the order of the pages.
#[derive(Debug)]
pub(super) struct Levels {
    most_clicks: u32,
    most_pages: u64,
    /// Those that the budget has paid for, each with its depth.
    pages: Vec<(PageId, u32)>,
    /// Where the level that is being fetched begins in `pages`.
    level_start: usize,
    /// Those in `pages`, and those that the budget left out.
    met: HashSet<PageId>,
    held_links: HashMap<PageId, Vec<PageId>>,
}

impl Levels {
    pub fn new(most_clicks: u32, most_pages: u64) -> Self {
        Self {
            most_clicks,
            most_pages,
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

    pub fn goes_beyond(&self, depth: u32) -> bool {
        depth < self.most_clicks
    }

    pub fn hold(&mut self, page: PageId, mut links: Vec<PageId>) {
        links.retain(|link| !self.met.contains(link));
        links.shrink_to_fit();
        self.held_links.insert(page, links);
    }

    /// Closes the present level, and gives the next. `end_of` tells where a page's redirects end, if they count.
    pub fn advance(&mut self, end_of: impl Fn(PageId) -> Option<PageId>) -> &[(PageId, u32)] {
        let level = self.level_start..self.pages.len();
        self.level_start = level.end;
        for position in level {
            let (page, depth) = self.pages[position];
            if !self.goes_beyond(depth) {
                continue;
            }
            for link in end_of(page)
                .and_then(|end| self.held_links.remove(&end))
                .unwrap_or_default()
            {
                if self.met.insert(link) && (self.pages.len() as u64) < self.most_pages {
                    self.pages.push((link, depth + 1));
                }
            }
        }
        &self.pages[self.level_start..]
    }
}
