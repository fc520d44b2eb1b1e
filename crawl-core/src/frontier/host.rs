//! One host's queue and pace.

use std::collections::VecDeque;
use std::time::Duration;

use super::PageId;

/// An overloaded host's delay doubles from this, if its own delay is shorter.
const MIN_BACKOFF: Duration = Duration::from_millis(250);
const MAX_BACKOFF: Duration = Duration::from_secs(60);
const MAX_DOUBLINGS: u8 = 5;
/// After this many overloaded answers in a row, a host is not worth more requests for now.
const MAX_OVERLOADS: u8 = 6;

/// Something in a host's queue.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Item {
    Prerequisite(u32),
    Retry(PageId),
    Page(PageId),
}

/// The queued pages of one depth.
#[derive(Debug, Clone)]
struct Level {
    depth: u32,
    pages: VecDeque<PageId>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Host {
    prerequisites: VecDeque<u32>,
    retries: VecDeque<PageId>,
    /// The shallowest level comes first. None is empty.
    levels: Vec<Level>,
    /// Whether only prerequisites may be handed out.
    is_held: bool,

    /// The delay that the host asked for, if any.
    own_delay: Option<Duration>,
    last_used: Option<Duration>,
    /// The value of `last_used` before the last request began, in case that request is cancelled.
    last_used_before: Option<Duration>,
    paused_until: Duration,
    active_requests: usize,
    /// How often the delay has been doubled. Each good answer takes one doubling back.
    doublings: u8,
    /// The overloaded answers since the last good one.
    overloads: u8,

    /// Whether the scheduler has the host in its schedule, or waiting in its domain.
    pub is_scheduled: bool,
    pub domain: Option<u32>,
}

/// The queue.
impl Host {
    pub fn has_pages(&self) -> bool {
        !self.retries.is_empty() || !self.levels.is_empty()
    }

    pub fn queued_pages(&self) -> usize {
        self.levels.iter().map(|level| level.pages.len()).sum()
    }

    pub fn push(&mut self, page: PageId, depth: u32) {
        self.pages_at(depth).push_back(page);
    }

    /// Queues an item whose wait is over. It goes ahead of the ordinary pages.
    pub fn push_due(&mut self, item: Item) {
        match item {
            Item::Prerequisite(number) => self.prerequisites.push_back(number),
            Item::Retry(page) | Item::Page(page) => self.retries.push_back(page),
        }
    }

    /// Puts a page back at the front of its level, and holds all pages.
    pub fn hold(&mut self, page: PageId, depth: u32) {
        self.is_held = true;
        self.pages_at(depth).push_front(page);
    }

    pub fn release(&mut self) {
        self.is_held = false;
    }

    pub fn pop(&mut self) -> Option<Item> {
        if let Some(number) = self.prerequisites.pop_front() {
            return Some(Item::Prerequisite(number));
        }

        // A few neighbouring pages that always fail must not make the whole host look overloaded. So after an
        // overloaded answer, new pages go before retries. After more, they are taken from the back and the middle in
        // turn.
        if (self.overloads == 0 || self.levels.is_empty())
            && let Some(page) = self.retries.pop_front()
        {
            return Some(Item::Retry(page));
        }
        let pages = &mut self.levels.first_mut()?.pages;
        let page = match self.overloads {
            0 | 1 => pages.pop_front(),
            2 | 4 => pages.pop_back(),
            _ => pages.remove(pages.len() / 2),
        };
        if pages.is_empty() {
            self.levels.remove(0);
        }
        page.map(Item::Page)
    }

    fn pages_at(&mut self, depth: u32) -> &mut VecDeque<PageId> {
        let position = match self.levels.binary_search_by_key(&depth, |level| level.depth) {
            Ok(position) => position,
            Err(position) => {
                self.levels.insert(
                    position,
                    Level {
                        depth,
                        pages: VecDeque::new(),
                    },
                );
                position
            }
        };
        &mut self.levels[position].pages
    }
}

/// The pace.
impl Host {
    pub fn own_delay(&self) -> Option<Duration> {
        self.own_delay
    }

    pub fn slow_down(&mut self, delay: Duration) {
        self.own_delay = self.own_delay.max(Some(delay));
    }

    pub fn pause_until(&mut self, time: Duration) {
        self.paused_until = self.paused_until.max(time);
    }

    pub fn begin_request(&mut self, now: Duration) {
        self.active_requests += 1;
        self.last_used_before = self.last_used;
        self.last_used = Some(now);
    }

    /// The delay counts from the end of a request, as well as from its start.
    pub fn end_request(&mut self, now: Duration) {
        self.active_requests -= 1;
        self.last_used = self.last_used.max(Some(now));
    }

    /// Undoes the last `begin_request`.
    pub fn cancel_request(&mut self) {
        self.active_requests -= 1;
        self.last_used = self.last_used_before;
    }

    /// Records the answer to a request that has not been ended yet. Returns whether the host is worth more requests.
    pub fn report_load(&mut self, is_overloaded: bool) -> bool {
        if !is_overloaded {
            self.overloads = 0;
            self.doublings = self.doublings.saturating_sub(1);
        } else if self.active_requests > 1 {
            // Requests that were made together fail together, so only the last of them is counted.
            self.doublings = self.doublings.max(1);
        } else {
            self.overloads = self.overloads.saturating_add(1);
            self.doublings = (self.doublings + 1).min(MAX_DOUBLINGS);
        }
        self.overloads < MAX_OVERLOADS
    }

    /// When the host's delay and any pause are over. `crawl_delay` is the delay that all hosts have.
    pub fn rested_at(&self, crawl_delay: Duration) -> Duration {
        let mut delay = crawl_delay.max(self.own_delay.unwrap_or_default());
        if self.doublings > 0 {
            let doubled = delay.max(MIN_BACKOFF).saturating_mul(1 << self.doublings);
            delay = delay.max(doubled.min(MAX_BACKOFF));
        }
        match self.last_used {
            Some(last_used) => last_used.saturating_add(delay).max(self.paused_until),
            None => self.paused_until,
        }
    }

    /// When the host may be sent its next request. `None` if it has no work, or no room for another request.
    pub fn ready_at(&self, crawl_delay: Duration, per_host: usize) -> Option<Duration> {
        let has_work = !self.prerequisites.is_empty() || (!self.is_held && self.has_pages());
        let is_slowed = self.own_delay.is_some() || self.doublings > 0;
        let max_requests = if is_slowed { 1 } else { per_host };
        (has_work && self.active_requests < max_requests).then(|| self.rested_at(crawl_delay))
    }
}
