//! Each host's queue and pace, and the pace that the hosts of one domain share.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::time::Duration;

use super::{HostId, Limits, Next, PageId};

/// The hosts of one domain together get this many requests in the time of one delay.
const DOMAIN_SHARE: u32 = 8;
/// An overloaded host's delay doubles from this, if its own is shorter.
const LEAST_BACKOFF: Duration = Duration::from_millis(250);
const MAX_DOUBLINGS: u8 = 5;
const MAX_BACKOFF: Duration = Duration::from_secs(60);
/// After this many overloaded answers in a row, a host is not worth asking for now.
const MAX_OVERLOADS: u8 = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Item {
    Errand(u32),
    Retry(PageId),
    Page(PageId),
}

#[derive(Debug, Clone, Default)]
struct Host {
    errands: VecDeque<u32>,
    retries: VecDeque<PageId>,
    /// A queue for each depth that has pages, shallowest first.
    levels: Vec<(u32, VecDeque<PageId>)>,
    /// Its own delay, if it asked for one.
    delay: Option<Duration>,
    last_used: Option<Duration>,
    /// What `last_used` was before the last request began, in case that one is not made.
    used_before: Option<Duration>,
    paused_until: Duration,
    active: usize,
    held: bool,
    /// Whether it is in the schedule, or else waiting in its domain.
    scheduled: bool,
    domain: Option<u32>,
    /// How often its delay has been doubled, less once for each good answer since.
    doublings: u8,
    /// Its overloaded answers since the last good one.
    overloads: u8,
}

#[derive(Debug, Clone, Default)]
struct Domain {
    free_at: Duration,
    /// What `free_at` was before the last request began, in case that one is not made.
    free_before: Duration,
    /// Hosts whose own turn has come. They wait here, so that each request wakes one of them and not all.
    waiting: VecDeque<HostId>,
}

#[derive(Debug, Clone)]
pub(super) struct Hosts {
    hosts: Vec<Host>,
    /// Hosts that may have something to do, by a time no later than that at which they may do it.
    schedule: BinaryHeap<Reverse<(Duration, HostId)>>,
    later: BinaryHeap<Reverse<(Duration, HostId, Item)>>,
    domains: Vec<Domain>,
    /// The domains in which hosts wait, by a time no later than that at which each is free.
    crowded: BinaryHeap<Reverse<(Duration, u32)>>,
    /// The hosts that have just answered, if they are to go on at once.
    warm: Option<Vec<HostId>>,
    active: usize,
    delay: Duration,
    per_host: usize,
    concurrency: usize,
}

impl Hosts {
    pub fn new(limits: &Limits) -> Self {
        let (delay, per_host, concurrency) = (limits.delay, limits.per_host.max(1), limits.concurrency.max(1));
        Self {
            hosts: Vec::new(),
            schedule: BinaryHeap::new(),
            later: BinaryHeap::new(),
            domains: Vec::new(),
            crowded: BinaryHeap::new(),
            // With no delay, a few hosts at a time are crawled over connections that stay open. A budget for the whole
            // crawl must be spread over all hosts, so they then take turns.
            warm: (delay.is_zero() && limits.pages == u64::MAX).then(Vec::new),
            active: 0,
            delay,
            per_host,
            concurrency,
        }
    }

    pub fn grow_to(&mut self, count: usize) {
        self.hosts.resize_with(count, Host::default);
    }

    pub fn set_domain(&mut self, id: HostId, domain: u32) {
        if self.domains.len() <= domain as usize {
            self.domains.resize_with(domain as usize + 1, Domain::default);
        }
        self.hosts[id as usize].domain = Some(domain);
    }

    pub fn domain_of(&self, id: HostId) -> Option<u32> {
        self.hosts[id as usize].domain
    }

    /// Takes the next item of a host whose turn it is, or says when to ask again.
    pub fn next(&mut self, now: Duration) -> Result<(HostId, Item), Next> {
        while let Some(&Reverse((_, id, item))) = self.later.peek().filter(|Reverse((due, ..))| *due <= now) {
            self.later.pop();
            self.change(id, |host| match item {
                Item::Errand(errand) => host.errands.push_back(errand),
                Item::Retry(page) | Item::Page(page) => host.retries.push_back(page),
            });
        }
        if self.active >= self.concurrency {
            return Err(Next::Wait);
        }
        if let Some(ready) = self.next_of_a_warm_host(now).or_else(|| self.next_in_a_crowd(now)) {
            return Ok(ready);
        }
        while let Some(&Reverse((listed, id))) = self.schedule.peek() {
            // A host stays listed while it is served, and is set right when it is next looked at.
            let host = &self.hosts[id as usize];
            if self.ready_at(host) != Some(listed) {
                self.schedule.pop();
                self.reschedule(id);
            } else if listed > now {
                break;
            } else if let Some(domain) = host
                .domain
                .filter(|&domain| self.domains[domain as usize].free_at > now)
            {
                self.schedule.pop();
                self.wait_in_domain(id, domain);
            } else if let Some(item) = self.hosts[id as usize].pop() {
                return Ok((id, item));
            }
        }
        let times = [
            self.schedule.peek().map(|Reverse((time, _))| *time),
            self.crowded.peek().map(|Reverse((time, _))| *time),
            self.later.peek().map(|Reverse((time, ..))| *time),
        ];
        Err(match times.into_iter().flatten().min() {
            Some(time) => Next::WakeAt(time),
            None if self.active > 0 => Next::Wait,
            None => Next::Done,
        })
    }

    fn next_of_a_warm_host(&mut self, now: Duration) -> Option<(HostId, Item)> {
        while let Some(id) = self.warm.as_mut()?.pop() {
            if self.ready_at(&self.hosts[id as usize]).is_some_and(|time| time <= now)
                && let Some(item) = self.hosts[id as usize].pop()
            {
                return Some((id, item));
            }
        }
        None
    }

    pub fn queued_pages(&self, id: HostId) -> usize {
        self.hosts[id as usize]
            .levels
            .iter()
            .map(|(_, pages)| pages.len())
            .sum()
    }

    pub fn has_queued_pages(&self, id: HostId) -> bool {
        let host = &self.hosts[id as usize];
        !host.levels.is_empty() || !host.retries.is_empty()
    }

    /// Takes an item of the host that has waited longest in a domain which is free again.
    fn next_in_a_crowd(&mut self, now: Duration) -> Option<(HostId, Item)> {
        while let Some(&Reverse((listed, number))) = self.crowded.peek() {
            if listed > now {
                break;
            }
            let domain = &mut self.domains[number as usize];
            if domain.free_at > now {
                self.crowded.pop();
                self.crowded.push(Reverse((domain.free_at, number)));
                continue;
            }
            let waiting = domain.waiting.pop_front();
            if domain.waiting.is_empty() {
                self.crowded.pop();
            }
            let Some(id) = waiting else { continue };
            self.reschedule(id);
            if self.ready_at(&self.hosts[id as usize]).is_some_and(|time| time <= now)
                && let Some(item) = self.hosts[id as usize].pop()
            {
                return Some((id, item));
            }
        }
        None
    }

    fn wait_in_domain(&mut self, id: HostId, number: u32) {
        let domain = &mut self.domains[number as usize];
        if domain.waiting.is_empty() {
            self.crowded.push(Reverse((domain.free_at, number)));
        }
        domain.waiting.push_back(id);
    }

    fn reschedule(&mut self, id: HostId) {
        self.change(id, |host| host.scheduled = false);
    }

    pub fn push(&mut self, id: HostId, page: PageId, depth: u32) {
        self.change(id, |host| host.level(depth).push_back(page));
    }

    pub fn push_later(&mut self, id: HostId, item: Item, due: Duration) {
        self.later.push(Reverse((due, id, item)));
    }

    pub fn begin(&mut self, id: HostId, now: Duration) {
        self.active += 1;
        let host = &mut self.hosts[id as usize];
        (host.active, host.used_before) = (host.active + 1, host.last_used.replace(now));
        if let Some(number) = host.domain {
            let domain = &mut self.domains[number as usize];
            domain.free_before = domain.free_at;
            domain.free_at = now.saturating_add(self.delay / DOMAIN_SHARE);
        }
    }

    /// The delay runs from the end of a request, as well as from its start.
    pub fn end(&mut self, id: HostId, now: Duration) {
        self.active -= 1;
        self.change(id, |host| {
            (host.active, host.last_used) = (host.active - 1, host.last_used.max(Some(now)))
        });
        if let Some(warm) = &mut self.warm {
            warm.push(id);
        }
    }

    /// Undoes the last `begin`.
    pub fn cancel(&mut self, id: HostId) {
        self.active -= 1;
        self.change(id, |host| {
            (host.active, host.last_used) = (host.active - 1, host.used_before)
        });
        if let Some(number) = self.hosts[id as usize].domain {
            let domain = &mut self.domains[number as usize];
            domain.free_at = domain.free_before;
        }
    }

    /// Takes note of the answer to a request that has not been ended yet. Returns whether the host is still worth asking.
    pub fn report(&mut self, id: HostId, is_overloaded: bool) -> bool {
        let host = &mut self.hosts[id as usize];
        if !is_overloaded {
            host.overloads = 0;
            host.doublings = host.doublings.saturating_sub(1);
        } else if host.active > 1 {
            // Requests that were made together fail together, and count as one.
            host.doublings = host.doublings.max(1);
        } else {
            host.overloads = host.overloads.saturating_add(1);
            host.doublings = (host.doublings + 1).min(MAX_DOUBLINGS);
        }
        host.overloads < MAX_OVERLOADS
    }

    pub fn hold(&mut self, id: HostId, page: PageId, depth: u32) {
        self.change(id, |host| {
            host.held = true;
            host.level(depth).push_front(page);
        });
    }

    pub fn release(&mut self, id: HostId) {
        self.change(id, |host| host.held = false);
    }

    pub fn slow_down(&mut self, id: HostId, delay: Duration) {
        self.change(id, |host| host.delay = host.delay.max(Some(delay)));
    }

    pub fn pause_until(&mut self, id: HostId, time: Duration) {
        self.change(id, |host| host.paused_until = host.paused_until.max(time));
    }

    /// Each host's own delay, and how long after `now` it must still be left alone.
    pub fn paces(&self, now: Duration) -> impl Iterator<Item = (Option<Duration>, Duration)> {
        self.hosts
            .iter()
            .map(move |host| (host.delay, self.rested_at(host).saturating_sub(now)))
    }

    fn rested_at(&self, host: &Host) -> Duration {
        let mut delay = self.delay.max(host.delay.unwrap_or_default());
        if host.doublings > 0 {
            let doubled = delay.max(LEAST_BACKOFF).saturating_mul(1 << host.doublings);
            delay = delay.max(doubled.min(MAX_BACKOFF));
        }
        host.last_used
            .map_or(Duration::ZERO, |used| used.saturating_add(delay))
            .max(host.paused_until)
    }

    /// When a host may be sent its next request, if it has one and room for it.
    fn ready_at(&self, host: &Host) -> Option<Duration> {
        let has_work = !host.errands.is_empty() || !(host.held || (host.retries.is_empty() && host.levels.is_empty()));
        let room = if host.delay.is_some() || host.doublings > 0 {
            1
        } else {
            self.per_host
        };
        (has_work && host.active < room).then(|| self.rested_at(host))
    }

    fn change(&mut self, id: HostId, change: impl FnOnce(&mut Host)) {
        change(&mut self.hosts[id as usize]);
        let host = &self.hosts[id as usize];
        if let Some(time) = (!host.scheduled).then(|| self.ready_at(host)).flatten() {
            self.hosts[id as usize].scheduled = true;
            self.schedule.push(Reverse((time, id)));
        }
    }
}

impl Host {
    fn level(&mut self, depth: u32) -> &mut VecDeque<PageId> {
        let at = self
            .levels
            .binary_search_by_key(&depth, |(depth, _)| *depth)
            .unwrap_or_else(|at| {
                self.levels.insert(at, (depth, VecDeque::new()));
                at
            });
        &mut self.levels[at].1
    }

    fn pop(&mut self) -> Option<Item> {
        if let Some(errand) = self.errands.pop_front() {
            return Some(Item::Errand(errand));
        }
        // A few pages that always fail must not pass for an overloaded host, so others are tried, and far from them.
        if (self.overloads == 0 || self.levels.is_empty())
            && let Some(page) = self.retries.pop_front()
        {
            return Some(Item::Retry(page));
        }
        let (_, queue) = self.levels.first_mut()?;
        let page = match self.overloads {
            0 | 1 => queue.pop_front(),
            2 | 4 => queue.pop_back(),
            _ => queue.remove(queue.len() / 2),
        };
        if queue.is_empty() {
            self.levels.remove(0);
        }
        page.map(Item::Page)
    }
}
