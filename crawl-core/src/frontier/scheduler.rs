//! Choosing the host whose turn it is, by each host's own pace and the pace that the hosts of a domain share.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::time::Duration;

use super::host::{Host, Item};
use super::{HostId, Limits, Next};

/// The hosts of one domain together get this many requests in the time of one delay.
const REQUESTS_PER_DOMAIN: u32 = 8;

type DomainId = u32;
/// A heap that gives the entry with the earliest time first.
type Timetable<T> = BinaryHeap<Reverse<(Duration, T)>>;

#[derive(Debug, Clone, Default)]
struct Domain {
    free_at: Duration,
    /// The value of `free_at` before the last request began, in case that request is cancelled.
    free_at_before: Duration,
    /// Hosts that are ready but for the domain's pace. They wait here, so that each request wakes only one of them.
    waiting: VecDeque<HostId>,
}

#[derive(Debug, Clone)]
pub(super) struct Scheduler {
    hosts: Vec<Host>,
    domains: Vec<Domain>,
    /// The hosts that may have work. An entry's time may be too early, and is corrected when it reaches the top.
    schedule: Timetable<HostId>,
    /// The domains in which hosts wait. These times may be too early as well.
    busy_domains: Timetable<DomainId>,
    /// Retries and prerequisites that are not due yet.
    delayed: Timetable<(HostId, Item)>,
    /// Whether a host that has just answered goes on at once, over its open connection.
    prefers_warm_hosts: bool,
    /// The hosts that have just answered, if those are preferred.
    warm_hosts: Vec<HostId>,
    active_requests: usize,
    delay: Duration,
    per_host: usize,
    concurrency: usize,
}

impl Scheduler {
    pub fn new(limits: &Limits) -> Self {
        Self {
            hosts: Vec::new(),
            domains: Vec::new(),
            schedule: BinaryHeap::new(),
            busy_domains: BinaryHeap::new(),
            delayed: BinaryHeap::new(),
            // A budget for the whole crawl must be spread over all hosts, so they then take turns even with no delay.
            prefers_warm_hosts: limits.delay.is_zero() && limits.pages == u64::MAX,
            warm_hosts: Vec::new(),
            active_requests: 0,
            delay: limits.delay,
            per_host: limits.per_host.max(1),
            concurrency: limits.concurrency.max(1),
        }
    }

    pub fn grow_to(&mut self, host_count: usize) {
        self.hosts.resize_with(host_count, Host::default);
    }

    pub fn host(&self, id: HostId) -> &Host {
        &self.hosts[id as usize]
    }

    /// Changes a host, and schedules it if it now has work.
    pub fn update(&mut self, id: HostId, change: impl FnOnce(&mut Host)) {
        let host = &mut self.hosts[id as usize];
        change(host);
        if !host.is_scheduled
            && let Some(time) = host.ready_at(self.delay, self.per_host)
        {
            host.is_scheduled = true;
            self.schedule.push(Reverse((time, id)));
        }
    }

    pub fn domain_of(&self, id: HostId) -> Option<DomainId> {
        self.host(id).domain
    }

    pub fn set_domain(&mut self, id: HostId, domain: DomainId) {
        if self.domains.len() <= domain as usize {
            self.domains.resize_with(domain as usize + 1, Domain::default);
        }
        self.hosts[id as usize].domain = Some(domain);
    }

    pub fn push_later(&mut self, id: HostId, item: Item, due: Duration) {
        self.delayed.push(Reverse((due, (id, item))));
    }

    /// Takes the next item of a host whose turn it is, if there is one.
    pub fn pop_ready(&mut self, now: Duration) -> Option<(HostId, Item)> {
        self.queue_due_items(now);
        if self.is_full() {
            return None;
        }
        if let Some(ready) = self.pop_from_warm_host(now) {
            return Some(ready);
        }
        if let Some(ready) = self.pop_from_busy_domain(now) {
            return Some(ready);
        }
        self.pop_from_schedule(now)
    }

    /// What to tell the caller when `pop_ready` has given nothing.
    pub fn when_to_ask_again(&self) -> Next {
        if self.is_full() {
            return Next::Wait;
        }
        let times = [
            earliest(&self.schedule),
            earliest(&self.busy_domains),
            earliest(&self.delayed),
        ];
        match times.into_iter().flatten().min() {
            Some(time) => Next::WakeAt(time),
            None if self.active_requests > 0 => Next::Wait,
            None => Next::Done,
        }
    }

    pub fn begin_request(&mut self, id: HostId, now: Duration) {
        self.active_requests += 1;
        let host = &mut self.hosts[id as usize];
        host.begin_request(now);
        if let Some(domain) = host.domain {
            let domain = &mut self.domains[domain as usize];
            domain.free_at_before = domain.free_at;
            domain.free_at = now.saturating_add(self.delay / REQUESTS_PER_DOMAIN);
        }
    }

    pub fn end_request(&mut self, id: HostId, now: Duration) {
        self.active_requests -= 1;
        self.update(id, |host| host.end_request(now));
        if self.prefers_warm_hosts {
            self.warm_hosts.push(id);
        }
    }

    /// Undoes the last `begin_request`.
    pub fn cancel_request(&mut self, id: HostId) {
        self.active_requests -= 1;
        self.update(id, Host::cancel_request);
        if let Some(domain) = self.domain_of(id) {
            let domain = &mut self.domains[domain as usize];
            domain.free_at = domain.free_at_before;
        }
    }

    /// The host is scheduled again when its request ends.
    pub fn report_load(&mut self, id: HostId, is_overloaded: bool) -> bool {
        self.hosts[id as usize].report_load(is_overloaded)
    }

    /// For each host: its own delay, and how long after `now` it must still rest.
    pub fn paces(&self, now: Duration) -> impl Iterator<Item = (Option<Duration>, Duration)> {
        self.hosts
            .iter()
            .map(move |host| (host.own_delay(), host.rested_at(self.delay).saturating_sub(now)))
    }

    fn is_full(&self) -> bool {
        self.active_requests >= self.concurrency
    }

    fn ready_at(&self, id: HostId) -> Option<Duration> {
        self.host(id).ready_at(self.delay, self.per_host)
    }

    fn queue_due_items(&mut self, now: Duration) {
        while let Some(&Reverse((due, (id, item)))) = self.delayed.peek()
            && due <= now
        {
            self.delayed.pop();
            self.update(id, |host| host.push_due(item));
        }
    }

    fn pop_from_warm_host(&mut self, now: Duration) -> Option<(HostId, Item)> {
        while let Some(id) = self.warm_hosts.pop() {
            if let Some(item) = self.pop_if_ready(id, now) {
                return Some((id, item));
            }
        }
        None
    }

    /// Takes an item of the host that has waited longest in a domain that is free again.
    fn pop_from_busy_domain(&mut self, now: Duration) -> Option<(HostId, Item)> {
        while let Some(&Reverse((time, domain_id))) = self.busy_domains.peek()
            && time <= now
        {
            let domain = &mut self.domains[domain_id as usize];
            if domain.free_at > now {
                self.busy_domains.pop();
                self.busy_domains.push(Reverse((domain.free_at, domain_id)));
                continue;
            }

            let first_waiting = domain.waiting.pop_front();
            if domain.waiting.is_empty() {
                self.busy_domains.pop();
            }
            let Some(id) = first_waiting else { continue };
            self.reschedule(id);
            if let Some(item) = self.pop_if_ready(id, now) {
                return Some((id, item));
            }
        }
        None
    }

    fn pop_from_schedule(&mut self, now: Duration) -> Option<(HostId, Item)> {
        while let Some(&Reverse((time, id))) = self.schedule.peek() {
            // A host stays in the schedule when it is served, so its entry may be out of date.
            if self.ready_at(id) != Some(time) {
                self.schedule.pop();
                self.reschedule(id);
            } else if time > now {
                break;
            } else if let Some(domain) = self.domain_of(id)
                && self.domains[domain as usize].free_at > now
            {
                self.schedule.pop();
                self.wait_in_domain(id, domain);
            } else if let Some(item) = self.hosts[id as usize].pop() {
                return Some((id, item));
            }
        }
        None
    }

    fn pop_if_ready(&mut self, id: HostId, now: Duration) -> Option<Item> {
        if self.ready_at(id)? <= now {
            self.hosts[id as usize].pop()
        } else {
            None
        }
    }

    fn wait_in_domain(&mut self, id: HostId, domain_id: DomainId) {
        let domain = &mut self.domains[domain_id as usize];
        if domain.waiting.is_empty() {
            self.busy_domains.push(Reverse((domain.free_at, domain_id)));
        }
        domain.waiting.push_back(id);
    }

    fn reschedule(&mut self, id: HostId) {
        self.update(id, |host| host.is_scheduled = false);
    }
}

fn earliest<T>(timetable: &Timetable<T>) -> Option<Duration> {
    timetable.peek().map(|Reverse((time, _))| *time)
}
