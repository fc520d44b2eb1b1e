//! What to fetch next: events in, work out, with no I/O and no clock.

mod hosts;
mod names;
mod saved;
mod types;

use std::collections::VecDeque;
use std::time::Duration;

use hashbrown::HashSet;

use crate::Error;
use hosts::{Hosts, Item};
use names::Names;
pub use saved::Saved;
pub use types::{Answer, HostId, Limits, Next, PageId, Reach, State, Work};

/// Clicks, then redirects since the last click.
type Distance = (u32, u8);
const UNREACHED: Distance = (u32::MAX, 0);

#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Page {
    first_link: usize,
    link_count: u32,
    host: HostId,
    site: u32,
    depth: u32,
    hops: u8,
    failures: u8,
    reach: Reach,
    state: State,
    /// Whether the budgets have paid for it.
    counted: bool,
}

/// How far a site has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// The pages that its budget has paid for.
    pub spent: u64,
    /// The pages that are queued or active.
    pub unfinished: usize,
    /// The pages whose turn came when a budget was spent.
    pub over_budget: usize,
}

/// The pages of a crawl, and the order and pace in which to fetch them. Times count from any fixed moment.
///
/// Each host is crawled breadth first, at its own pace. A page's depth is the fewest clicks from a start page:
/// when a shorter path turns up, it is carried on through the stored links, and no page is fetched again. So
/// unless a budget is spent, the result does not depend on the order of the answers.
///
/// Methods panic on a number that this frontier did not give.
#[derive(Debug, Clone)]
pub struct Frontier {
    limits: Limits,
    urls: Names,
    pages: Vec<Page>,
    links: Vec<PageId>,
    host_names: Names,
    hosts: Hosts,
    domains: Names,
    sites: Names,
    accounts: Vec<Account>,
    /// The sites whose budget the caller keeps.
    unbudgeted: HashSet<u32>,
    spent: u64,
    unfinished: usize,
}

impl Frontier {
    /// A frontier with no page.
    pub fn new(limits: Limits) -> Self {
        Self {
            hosts: Hosts::new(&limits),
            limits,
            urls: Names::default(),
            pages: Vec::new(),
            links: Vec::new(),
            host_names: Names::default(),
            domains: Names::default(),
            sites: Names::default(),
            accounts: Vec::new(),
            unbudgeted: HashSet::new(),
            spent: 0,
            unfinished: 0,
        }
    }

    /// The number of a page, which is added if it is new. Pages are paced by `host`, and budgeted by `site`.
    pub fn add(&mut self, url: &str, host: &str, site: &str, reach: Reach) -> Result<PageId, Error> {
        if let Some(known) = self.find(url) {
            return Ok(known);
        }
        let (host, site) = (self.host(host)?, self.sites.add(site)?);
        self.accounts.resize(self.sites.len(), Account::default());
        let (id, (depth, hops), state) = (self.urls.add(url)?, UNREACHED, State::Known);
        self.pages.push(Page {
            first_link: 0,
            link_count: 0,
            host,
            site,
            depth,
            hops,
            failures: 0,
            reach,
            state,
            counted: false,
        });
        Ok(id)
    }

    /// The number of a host, which is added if it is new.
    pub fn host(&mut self, name: &str) -> Result<HostId, Error> {
        let id = self.host_names.add(name)?;
        self.hosts.grow_to(self.host_names.len());
        Ok(id)
    }

    /// Puts a host in a domain. Besides each keeping its own pace, the hosts of a domain together get at most eight
    /// requests in the time of one delay.
    pub fn set_domain(&mut self, host: HostId, domain: &str) -> Result<(), Error> {
        if self.hosts.domain_of(host).is_none() {
            let domain = self.domains.add(domain)?;
            self.hosts.set_domain(host, domain);
        }
        Ok(())
    }

    /// Makes a page a start page.
    pub fn start(&mut self, page: PageId) {
        self.start_at(page, 0);
    }

    /// Queues a page as if a link had led to it at this depth, unless it has had its turn.
    pub fn start_at(&mut self, page: PageId, depth: u32) {
        if self.pages[page as usize].reach == Reach::Outside {
            self.pages[page as usize].reach = Reach::InScope;
        }
        self.spread(VecDeque::from([(page, (depth, 0))]));
    }

    /// Lifts the limit on the pages of a page's site, for a caller that keeps that budget itself. Only those that are
    /// requested then count towards the limit on all pages. This is not [saved](Self::save).
    pub fn lift_budget(&mut self, page: PageId) {
        self.unbudgeted.insert(self.pages[page as usize].site);
    }

    /// Lets what the budget paid for a page go to the one that it redirects to.
    pub fn pass_payment(&mut self, from: PageId, to: PageId) {
        if !self.pages[from as usize].counted {
            return;
        }
        self.refund(from);
        let page = &mut self.pages[to as usize];
        if !page.counted {
            page.counted = true;
            self.accounts[page.site as usize].spent += 1;
            self.spent += 1;
        }
    }

    /// What to do at this time.
    pub fn next(&mut self, now: Duration) -> Next {
        loop {
            let (host, item) = match self.hosts.next(now) {
                Ok(ready) => ready,
                Err(later) => return later,
            };
            let id = match item {
                Item::Errand(errand) => {
                    self.hosts.begin(host, now);
                    return Next::Work(Work::Errand(host, errand));
                }
                Item::Retry(id) => id,
                // A page that was found again at a lower depth is in its queue twice.
                Item::Page(id) if self.pages[id as usize].state != State::Queued => continue,
                Item::Page(id) => id,
            };
            let page = &mut self.pages[id as usize];
            let account = &mut self.accounts[page.site as usize];
            if !page.counted {
                let is_spent = account.spent >= self.limits.pages_per_site && !self.unbudgeted.contains(&page.site);
                if is_spent || self.spent >= self.limits.pages {
                    account.over_budget += 1;
                    self.close(id, State::OverBudget);
                    continue;
                }
                account.spent += 1;
                self.spent += 1;
            }
            (page.state, page.counted) = (State::Active, true);
            self.hosts.begin(host, now);
            return Next::Work(Work::Page(id));
        }
    }

    /// Records a page's answer.
    pub fn finish(&mut self, id: PageId, answer: Answer<'_>, now: Duration) {
        self.hosts.end(self.host_of(id), now);
        self.take_answer(id, answer);
    }

    /// Ends the page just handed out with an answer known from before. It costs its host no delay.
    pub fn recall(&mut self, id: PageId, answer: Answer<'_>) {
        self.hosts.cancel(self.host_of(id));
        if self.unbudgeted.contains(&self.pages[id as usize].site) {
            self.refund(id);
        }
        self.take_answer(id, answer);
    }

    fn take_answer(&mut self, id: PageId, answer: Answer<'_>) {
        let (state, targets) = match &answer {
            Answer::Links(targets) => (State::Done, *targets),
            Answer::Redirect(target) => (State::Redirected, std::slice::from_ref(target)),
        };
        self.close(id, state);
        let page = &mut self.pages[id as usize];
        page.first_link = self.links.len();
        page.link_count = targets.len() as u32;
        self.links.extend_from_slice(targets);
        self.spread(self.onward(id).collect());
        if state == State::Done {
            self.forget_near_links(id);
        }
    }

    /// Links are kept only to carry a shorter path on, and none can bring a page nearer than one click. On most sites
    /// that is every link of the menus. The page's links must be the last ones.
    fn forget_near_links(&mut self, id: PageId) {
        let first = self.pages[id as usize].first_link;
        let mut end = first;
        for position in first..self.links.len() {
            let target = &self.pages[self.links[position] as usize];
            if (target.depth, target.hops) > (1, 0) {
                self.links[end] = self.links[position];
                end += 1;
            }
        }
        self.links.truncate(end);
        self.pages[id as usize].link_count = (end - first) as u32;
    }

    /// Ends a page that was queued or active.
    fn close(&mut self, id: PageId, state: State) {
        let page = &mut self.pages[id as usize];
        page.state = state;
        self.accounts[page.site as usize].unfinished -= 1;
        self.unfinished -= 1;
    }

    /// Queues a page that was neither queued nor active.
    fn open(&mut self, id: PageId) {
        self.accounts[self.pages[id as usize].site as usize].unfinished += 1;
        self.unfinished += 1;
        self.enqueue(id);
    }

    /// Sets the page just handed out aside, with no request, until [`resume`](Self::resume).
    pub fn suspend(&mut self, id: PageId) {
        self.hosts.cancel(self.host_of(id));
    }

    /// Queues a page that was set aside.
    pub fn resume(&mut self, id: PageId) {
        self.enqueue(id);
    }

    /// Records a failure, and has the page handed out again after a back-off. Returns `false`, and leaves the page
    /// to be finished, if it has had its retries.
    pub fn retry(&mut self, id: PageId, now: Duration) -> bool {
        let page = &mut self.pages[id as usize];
        let Some(wait) = page
            .failures
            .checked_add(1)
            .and_then(|failures| self.limits.wait_after(failures))
        else {
            return false;
        };
        page.failures += 1;
        self.hosts.end(page.host, now);
        self.hosts
            .push_later(page.host, Item::Retry(id), now.saturating_add(wait));
        true
    }

    /// Ends the page just handed out, with no request. It costs its host no delay, and no budget.
    pub fn skip(&mut self, id: PageId) {
        self.refund(id);
        self.hosts.cancel(self.host_of(id));
        self.close(id, State::Done);
    }

    fn refund(&mut self, id: PageId) {
        let page = &mut self.pages[id as usize];
        page.counted = false;
        self.accounts[page.site as usize].spent -= 1;
        self.spent -= 1;
    }

    /// Takes back the page just handed out, and hands out only errands of its host until [`release`](Self::release).
    /// The page keeps its place in the budgets, which therefore bound the errands too.
    pub fn hold(&mut self, id: PageId) {
        let page = &mut self.pages[id as usize];
        page.state = State::Queued;
        self.hosts.cancel(page.host);
        self.hosts.hold(page.host, id, page.depth);
    }

    /// Lets a held host's pages be handed out again.
    pub fn release(&mut self, host: HostId) {
        self.hosts.release(host);
    }

    /// Queues a request that is not a page, such as for robots.txt. From `not_before` on, it goes ahead of its
    /// host's pages, at the host's pace.
    pub fn add_errand(&mut self, host: HostId, errand: u32, not_before: Duration) {
        self.hosts.push_later(host, Item::Errand(errand), not_before);
    }

    /// Records that an errand's request has ended.
    pub fn finish_errand(&mut self, host: HostId, now: Duration) {
        self.hosts.end(host, now);
    }

    /// Queues a page that has answered, to be asked again, as after a redirect that set a cookie.
    pub fn fetch_again(&mut self, id: PageId) {
        if matches!(self.state(id), State::Done | State::Redirected) {
            self.pages[id as usize].link_count = 0;
            self.open(id);
        }
    }

    /// Gives a host at least this delay, and one request at a time.
    pub fn slow_down(&mut self, host: HostId, delay: Duration) {
        self.hosts.slow_down(host, delay);
    }

    /// Records whether an answer showed its host to be overloaded. Call it before the request is finished or retried.
    ///
    /// Each overloaded answer doubles the host's delay, up to 32 times or a minute, and each good one halves it again.
    /// Returns `false` after six overloaded answers in a row: the host is then best left for another day.
    pub fn report_load(&mut self, host: HostId, is_overloaded: bool) -> bool {
        self.hosts.report(host, is_overloaded)
    }

    /// Makes no request to a host before this time.
    pub fn pause_until(&mut self, host: HostId, time: Duration) {
        self.hosts.pause_until(host, time);
    }

    /// Its limits.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The number of the page with this URL.
    pub fn find(&self, url: &str) -> Option<PageId> {
        self.urls.find(url)
    }

    /// Every page.
    pub fn pages(&self) -> std::ops::Range<PageId> {
        0..self.pages.len() as PageId
    }

    /// How many pages are queued or active.
    pub fn unfinished(&self) -> usize {
        self.unfinished
    }

    /// Whether any page is on this site.
    pub fn has_site(&self, site: &str) -> bool {
        self.sites.find(site).is_some()
    }

    /// How far a site has come.
    pub fn account(&self, site: &str) -> Account {
        self.sites
            .find(site)
            .map(|site| self.accounts[site as usize])
            .unwrap_or_default()
    }

    /// Every site, with how far it has come.
    pub fn accounts(&self) -> impl Iterator<Item = (&str, Account)> {
        self.sites.iter().zip(self.accounts.iter().copied())
    }

    /// A page's URL.
    pub fn url(&self, id: PageId) -> &str {
        self.urls.get(id)
    }

    /// A page's host.
    pub fn host_of(&self, id: PageId) -> HostId {
        self.pages[id as usize].host
    }

    /// Whether the page just handed out is likely to be its host's last: none is queued, and its links are too far.
    pub fn is_last_of_its_host(&self, id: PageId) -> bool {
        self.pages[id as usize].depth >= self.limits.depth && !self.hosts.has_queued_pages(self.host_of(id))
    }

    /// About how many pages of a host are queued. One that was found again at a lower depth counts twice.
    pub fn queued_pages(&self, host: HostId) -> usize {
        self.hosts.queued_pages(host)
    }

    /// A page's site.
    pub fn site_of(&self, id: PageId) -> &str {
        self.sites.get(self.pages[id as usize].site)
    }

    /// A page's reach.
    pub fn reach(&self, id: PageId) -> Reach {
        self.pages[id as usize].reach
    }

    /// Where a page stands.
    pub fn state(&self, id: PageId) -> State {
        self.pages[id as usize].state
    }

    /// The fewest clicks known so far from a start page to this one.
    pub fn depth(&self, id: PageId) -> Option<u32> {
        Some(self.pages[id as usize].depth).filter(|&depth| depth != UNREACHED.0)
    }

    /// A page, then those that the crawl went on to by redirects. In a loop, it stops at the limit on redirects.
    pub fn redirect_chain(&self, id: PageId) -> impl Iterator<Item = PageId> {
        let next = |&id: &PageId| {
            (self.state(id) == State::Redirected)
                .then(|| self.targets(id).first().copied())
                .flatten()
        };
        std::iter::successors(Some(id), next).take(usize::from(self.limits.redirects) + 2)
    }

    fn targets(&self, id: PageId) -> &[PageId] {
        let page = &self.pages[id as usize];
        &self.links[page.first_link..][..page.link_count as usize]
    }

    /// A page's targets, each with its distance by way of that page.
    fn onward(&self, id: PageId) -> impl Iterator<Item = (PageId, Distance)> {
        let page = &self.pages[id as usize];
        let distance = match page.state {
            State::Redirected => (page.depth, page.hops.saturating_add(1)),
            _ => (page.depth.saturating_add(1), 0),
        };
        self.targets(id).iter().map(move |&target| (target, distance))
    }

    /// Lowers pages' distances, and carries that on through the links already known.
    fn spread(&mut self, mut offers: VecDeque<(PageId, Distance)>) {
        while let Some((id, distance)) = offers.pop_front() {
            let page = &mut self.pages[id as usize];
            if distance >= (page.depth, page.hops) {
                continue;
            }
            (page.depth, page.hops) = distance;
            match page.state {
                State::Done | State::Redirected => offers.extend(self.onward(id)),
                State::Queued => self.enqueue(id),
                State::Known | State::TooManyRedirects => self.admit(id),
                State::Active | State::OverBudget => {}
            }
        }
    }

    /// Queues a page that is not queued, if the limits let it be fetched.
    fn admit(&mut self, id: PageId) {
        let page = &mut self.pages[id as usize];
        let is_near = match page.reach {
            Reach::Outside => false,
            Reach::InScope => page.depth <= self.limits.depth,
            Reach::Pointer => page.depth <= self.limits.depth.saturating_add(1),
        };
        if !is_near || page.depth == UNREACHED.0 {
            page.state = State::Known;
        } else if page.hops > self.limits.redirects {
            page.state = State::TooManyRedirects;
        } else {
            self.open(id);
        }
    }

    fn enqueue(&mut self, id: PageId) {
        let page = &mut self.pages[id as usize];
        page.state = State::Queued;
        self.hosts.push(page.host, id, page.depth);
    }
}
