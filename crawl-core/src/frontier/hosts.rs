//! Each host's queue and pace.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::time::Duration;

use super::{HostId, Limits, Next, PageId};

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
    scheduled: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Hosts {
    hosts: Vec<Host>,
    /// Hosts that may have something to do, by a time no later than that at which they may do it.
    schedule: BinaryHeap<Reverse<(Duration, HostId)>>,
    later: BinaryHeap<Reverse<(Duration, HostId, Item)>>,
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
            active: 0,
            delay,
            per_host,
            concurrency,
        }
    }

    pub fn grow_to(&mut self, count: usize) {
        self.hosts.resize_with(count, Host::default);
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
        while let Some(&Reverse((listed, id))) = self.schedule.peek() {
            // A host stays listed while it is served, and is set right when it is next looked at.
            let ready = self.ready_at(&self.hosts[id as usize]);
            if ready != Some(listed) {
                self.schedule.pop();
                self.hosts[id as usize].scheduled = false;
                self.change(id, |_| {});
            } else if listed > now {
                break;
            } else if let Some(item) = self.hosts[id as usize].pop() {
                return Ok((id, item));
            }
        }
        let times =
            [self.schedule.peek().map(|Reverse((time, _))| *time), self.later.peek().map(|Reverse((time, ..))| *time)];
        Err(times
            .into_iter()
            .flatten()
            .min()
            .map_or(if self.active > 0 { Next::Wait } else { Next::Done }, Next::WakeAt))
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
    }

    /// The delay runs from the end of a request, as well as from its start.
    pub fn end(&mut self, id: HostId, now: Duration) {
        self.active -= 1;
        self.change(id, |host| (host.active, host.last_used) = (host.active - 1, host.last_used.max(Some(now))));
    }

    /// Undoes the last `begin`.
    pub fn cancel(&mut self, id: HostId) {
        self.active -= 1;
        self.change(id, |host| (host.active, host.last_used) = (host.active - 1, host.used_before));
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
        self.hosts.iter().map(move |host| (host.delay, self.rested_at(host).saturating_sub(now)))
    }

    fn rested_at(&self, host: &Host) -> Duration {
        let delay = self.delay.max(host.delay.unwrap_or_default());
        host.last_used.map_or(Duration::ZERO, |used| used.saturating_add(delay)).max(host.paused_until)
    }

    /// When a host may be sent its next request, if it has one and room for it.
    fn ready_at(&self, host: &Host) -> Option<Duration> {
        let has_work = !host.errands.is_empty() || !(host.held || (host.retries.is_empty() && host.levels.is_empty()));
        let room = if host.delay.is_some() { 1 } else { self.per_host };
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
        let at = self.levels.binary_search_by_key(&depth, |(depth, _)| *depth).unwrap_or_else(|at| {
            self.levels.insert(at, (depth, VecDeque::new()));
            at
        });
        &mut self.levels[at].1
    }

    fn pop(&mut self) -> Option<Item> {
        self.errands.pop_front().map(Item::Errand).or_else(|| self.retries.pop_front().map(Item::Retry)).or_else(|| {
            let page = self.levels.first_mut()?.1.pop_front();
            if self.levels[0].1.is_empty() {
                self.levels.remove(0);
            }
            page.map(Item::Page)
        })
    }
}
