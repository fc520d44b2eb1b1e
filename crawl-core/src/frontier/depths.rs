//! Keeping each page's depth at the shortest path that is known, and queuing the pages that come within the limits.

use std::collections::VecDeque;

use super::{Answer, Frontier, Page, PageId, Reach, State};

/// The length of a path from a start page. Fewer clicks are shorter, and then fewer redirects.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    pub depth: u32,
    /// The redirects since the last click.
    pub hops: u8,
}

impl Distance {
    pub const UNREACHED: Self = Self::clicks(u32::MAX);

    pub const fn clicks(depth: u32) -> Self {
        Self { depth, hops: 0 }
    }
}

impl Page {
    fn distance(&self) -> Distance {
        Distance {
            depth: self.depth,
            hops: self.hops,
        }
    }

    pub(super) fn is_reached(&self) -> bool {
        self.depth != Distance::UNREACHED.depth
    }
}

impl Frontier {
    /// Closes a page, stores its links, and queues the pages that they bring within the limits.
    pub(super) fn record_answer(&mut self, id: PageId, answer: Answer<'_>) {
        let (state, targets) = match &answer {
            Answer::Links(targets) => (State::Done, *targets),
            Answer::Redirect(target) => (State::Redirected, std::slice::from_ref(target)),
        };
        self.close(id, state);

        let page = &mut self.pages[id as usize];
        page.first_link = self.links.len();
        page.link_count = targets.len() as u32;
        self.links.extend_from_slice(targets);

        self.shorten_paths(self.paths_through(id).collect());
        if state == State::Done {
            self.drop_links_to_shallow_pages(id);
        }
    }

    /// Saves memory. The page's links must be the last ones that were stored.
    ///
    /// Links are stored only to spread a shorter path later, and no link can bring a page nearer than one click. So
    /// links to pages that are already that near are of no use. On most sites, that covers every link in the menus.
    fn drop_links_to_shallow_pages(&mut self, id: PageId) {
        let first = self.pages[id as usize].first_link;
        let mut end = first;
        for position in first..self.links.len() {
            let target = self.links[position];
            if self.pages[target as usize].distance() > Distance::clicks(1) {
                self.links[end] = target;
                end += 1;
            }
        }
        self.links.truncate(end);
        self.pages[id as usize].link_count = (end - first) as u32;
    }

    /// The pages that a page leads to, each with its distance by way of that page.
    fn paths_through(&self, id: PageId) -> impl Iterator<Item = (PageId, Distance)> {
        let page = &self.pages[id as usize];
        let distance = if page.state == State::Redirected {
            Distance {
                depth: page.depth,
                hops: page.hops.saturating_add(1),
            }
        } else {
            Distance::clicks(page.depth.saturating_add(1))
        };
        self.links_of(id).iter().map(move |&target| (target, distance))
    }

    /// Takes each path that is shorter than the one known, and continues it through the stored links.
    pub(super) fn shorten_paths(&mut self, mut paths: VecDeque<(PageId, Distance)>) {
        while let Some((id, distance)) = paths.pop_front() {
            let page = &mut self.pages[id as usize];
            if distance >= page.distance() {
                continue;
            }
            page.depth = distance.depth;
            page.hops = distance.hops;
            match page.state {
                State::Done | State::Redirected => paths.extend(self.paths_through(id)),
                State::Queued => self.enqueue(id),
                State::Known | State::TooManyRedirects => self.open_if_within_limits(id),
                State::Active | State::OverBudget => {}
            }
        }
    }

    /// Queues a page that is not queued, if its reach, its depth and its redirects allow that.
    pub(super) fn open_if_within_limits(&mut self, id: PageId) {
        let page = &mut self.pages[id as usize];
        let is_near_enough = match page.reach {
            Reach::Outside => false,
            Reach::InScope => page.depth <= self.limits.depth,
            Reach::Pointer => page.depth <= self.limits.depth.saturating_add(1),
        };
        if !is_near_enough || !page.is_reached() {
            page.state = State::Known;
        } else if page.hops > self.limits.redirects {
            page.state = State::TooManyRedirects;
        } else {
            self.open(id);
        }
    }
}
