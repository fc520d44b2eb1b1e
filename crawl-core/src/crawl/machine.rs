//! Requests out, replies in, and captures to the policy.

use std::cmp::Reverse;
use std::time::{Duration, SystemTime};

use hashbrown::HashMap;
use linkweave_lru::page_url;
use linkweave_pages::{
    Capture, Content, Failure, Outcome, Persistence, Redirect, Response, Route, Source, Step, without_credentials,
};
use url::Url;

use super::inspection::{Inspections, Verdict, inspected_wall};
use super::levels::Levels;
use super::policy::{Lead, Policy, Recalled, Tally, Task, TaskId, Visit};
use super::request::{Received, Reply, Request};
use super::returns::{Hop, Returns};
use super::robots::Robots;
use super::tasks::{Tasks, unmarked, visit};
use crate::archive::ArchiveTarget;
use crate::error::Error;
use crate::frontier::{Answer, Frontier, Next, PageId, Reach, State, Work};
use crate::settings::Settings;

/// A crawl that opens no socket and reads no clock. A driver asks it for the [`next`](Self::next) request, makes that,
/// and gives it the [reply](Self::take). Times count from any fixed moment.
///
/// Methods panic on a task or a page that this crawl did not give.
pub struct Crawl {
    frontier: Frontier,
    tasks: Tasks,
    robots: Robots,
    returns: Returns,
    inspections: Inspections,
    /// The URLs that redirected or were walls.
    steps: HashMap<String, Step<String>>,
    /// Where each short link led, if anywhere, for other tasks that meet it.
    pointers: HashMap<String, Option<(Url, Option<u16>)>>,
    /// For each URL that is being fetched: its page, and those of other tasks that wait for it.
    fetching: HashMap<String, (PageId, Vec<PageId>)>,
    /// What the pages that wait for a retry have got so far. It stands if nothing better comes.
    attempts: HashMap<PageId, Capture>,
    done: usize,
    /// In a crawl of an archive, the date that is asked for.
    archive_time: Option<SystemTime>,
}

impl Crawl {
    /// A crawl with no task yet. It fails if a setting is out of range.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        settings.check()?;
        Ok(Self {
            frontier: Frontier::new(settings.limits()),
            tasks: Tasks::default(),
            robots: Robots::new(settings),
            returns: Returns::default(),
            inspections: Inspections::default(),
            steps: HashMap::new(),
            pointers: HashMap::new(),
            fetching: HashMap::new(),
            attempts: HashMap::new(),
            done: 0,
            archive_time: settings.archive.as_ref().map(ArchiveTarget::time_asked),
        })
    }

    /// Adds a task, at any time.
    pub fn add_task(&mut self, task: Task) -> Result<TaskId, Error> {
        let id = self.tasks.add(task.budget, self.frontier.limits())?;
        for url in task.start_pages {
            self.start(id, url)?;
        }
        Ok(id)
    }

    /// Gives a task another start page.
    pub fn start(&mut self, task: TaskId, url: Url) -> Result<(), Error> {
        let url = page_url(without_credentials(url));
        let reach = if linkweave_lru::is_short_link(&url) {
            Reach::Pointer
        } else {
            Reach::InScope
        };
        let page = self.tasks.page(task, url.as_str(), &url, reach, &mut self.frontier)?;
        if let Some(levels) = self.tasks.levels_mut(task) {
            levels.start(page);
            self.frontier.lift_budget(page);
        }
        self.frontier.start(page);
        Ok(())
    }

    /// Gives a task a page at its greatest depth, so that the page is fetched and its links are not followed. It does
    /// nothing to a page that has had its turn.
    pub fn add_leaf(&mut self, task: TaskId, url: Url) -> Result<(), Error> {
        let url = page_url(without_credentials(url));
        let page = self
            .tasks
            .page(task, url.as_str(), &url, Reach::InScope, &mut self.frontier)?;
        self.frontier.start_at(page, self.frontier.limits().depth);
        Ok(())
    }

    /// Makes no more requests for a task.
    pub fn cancel(&mut self, task: TaskId) {
        self.tasks.cancel(task);
    }

    /// How far the whole crawl has come. [`over_budget`](Self::over_budget) tells what the budgets have left out.
    pub fn tally(&self) -> Tally {
        Tally {
            done: self.done,
            waiting: self.frontier.unfinished(),
            over_budget: 0,
        }
    }

    /// How far a task has come. It has ended once nothing is waiting.
    pub fn tally_of(&self, task: TaskId) -> Tally {
        self.tasks.tally(task, &self.frontier)
    }

    /// The sites that a budget cut short, each with how many known pages were left, most first.
    pub fn over_budget(&self) -> Vec<(&str, usize)> {
        let cut = self.frontier.accounts().filter(|(_, account)| account.over_budget > 0);
        let mut counts: Vec<_> = cut
            .map(|(site, account)| (unmarked(site), account.over_budget))
            .collect();
        counts.sort_by_key(|&(site, count)| (Reverse(count), site));
        counts
    }

    /// The fewest clicks known from one of its task's start pages to a page.
    pub fn depth(&self, page: PageId) -> Option<u32> {
        self.frontier.depth(page)
    }

    /// The pages that a task with [`Budget::InOrder`](crate::Budget::InOrder) has taken so far, each with its depth:
    /// the start pages, and then the others in the order of the links. Pages that only a redirect led to are left out.
    pub fn pages_in_order(&self, task: TaskId) -> impl Iterator<Item = (&str, u32)> {
        let pages = self.tasks.levels(task).into_iter().flat_map(Levels::pages);
        pages.map(|&(page, depth)| (unmarked(self.frontier.url(page)), depth))
    }

    /// Where the redirects that this crawl has met lead from a page.
    pub fn route<'a>(&'a self, url: &'a str) -> Route<&'a str> {
        let step = |url| {
            self.steps
                .get(url)
                .map_or(Step::End, |step| step.as_ref().map(String::as_str))
        };
        Route::follow(url, step, |url| url)
    }

    /// What to do at this time.
    pub fn next(&mut self, now: Duration, policy: &mut impl Policy) -> Result<Next<Request>, Error> {
        loop {
            let work = match self.frontier.next(now) {
                Next::Work(work) => work,
                Next::WakeAt(time) => return Ok(Next::WakeAt(time)),
                Next::Wait => return Ok(Next::Wait),
                Next::Done => return Ok(Next::Done),
            };
            let request = match work {
                Work::Errand(_, errand) => Some(Request {
                    url: self.robots.url(errand).clone(),
                    is_pointer: true,
                    is_last: false,
                    queued: 0,
                    work,
                }),
                Work::Page(page) => {
                    let request = self.request(page, policy)?;
                    self.open_next_level(page);
                    request
                }
            };
            if let Some(request) = request {
                return Ok(Next::Work(request));
            }
        }
    }

    /// Takes the reply to a request.
    pub fn take(&mut self, reply: Reply, now: Duration, policy: &mut impl Policy) -> Result<(), Error> {
        let Reply { request, received } = reply;
        let page = match request.work {
            Work::Errand(host, errand) => {
                return self
                    .robots
                    .take(errand, host, received.into_response(), &mut self.frontier, now);
            }
            Work::Page(page) => page,
        };
        let (capture, response) = match received {
            Received::Read(capture, response) => (*capture, response),
            Received::Unread(Ok(response)) => (Capture::from_response(&request.url, &response), Some(response)),
            Received::Unread(Err(failure)) => (Capture::failed(request.url.clone(), failure), None),
        };
        if let Some(response) = &response {
            if !self.inspections.contains(page) {
                policy.received(&request.url, &capture, response);
            } else if let Some(wall) = inspected_wall(&capture) {
                policy.received(&request.url, &wall, response);
            }
        }
        let Some(capture) = self.unless_retried(page, capture, response.as_ref(), now) else {
            return Ok(());
        };
        let set_cookie = response.is_some_and(|response| response.set_cookie);
        self.release_others(page);
        if self.inspections.contains(page) {
            self.frontier.finish(page, Answer::Links(&[]), now);
            self.take_inspection(page, &capture, policy);
        } else {
            self.take_page(page, capture, set_cookie, now, policy)?;
        }
        self.open_next_level(page);
        Ok(())
    }

    /// Gives the policy what is left when a crawl ends: the failures that were still to be retried, and the pages
    /// that too many redirects led to.
    pub fn end(&mut self, policy: &mut impl Policy) {
        let mut left: Vec<_> = self.attempts.drain().collect();
        for page in self
            .frontier
            .pages()
            .filter(|&page| self.frontier.state(page) == State::TooManyRedirects)
        {
            let failure = Failure::new(Outcome::Loop, "not requested: too many redirects in a row led here");
            left.extend(self.url(page).map(|url| (page, Capture::failed(url, failure))));
        }
        left.sort_by_key(|(page, _)| *page);
        for (page, mut capture) in left {
            self.keep(visit(page, &self.frontier), &mut capture, policy);
        }
    }

    /// Queues the next level of a task that takes its pages in order, if this page was the last of its own.
    fn open_next_level(&mut self, page: PageId) {
        let task = visit(page, &self.frontier).task;
        // A level may consist of pages that redirects have led to already.
        while self.tasks.tally(task, &self.frontier).waiting == 0
            && let Some(levels) = self.tasks.levels_mut(task)
        {
            let level = levels.advance(|page| end_in_task(page, &self.frontier, &self.steps));
            if level.is_empty() {
                break;
            }
            for &(page, depth) in level {
                self.frontier.start_at(page, depth);
            }
        }
    }

    fn url(&self, page: PageId) -> Option<Url> {
        Url::parse(unmarked(self.frontier.url(page))).ok()
    }

    /// The request for a page whose turn has come, unless it needs none or must wait.
    fn request(&mut self, page: PageId, policy: &mut impl Policy) -> Result<Option<Request>, Error> {
        let visit = visit(page, &self.frontier);
        let is_inspection = self.inspections.contains(page);
        let Some(identity) = self
            .url(page)
            .filter(|_| is_inspection || !self.tasks.is_cancelled(visit.task))
        else {
            self.frontier.skip(page);
            self.attempts.remove(&page);
            self.release_others(page);
            return Ok(None);
        };
        let is_under_way = match self.fetching.get_mut(identity.as_str()) {
            Some((fetcher, waiting)) if *fetcher != page => {
                waiting.push(page);
                self.frontier.suspend(page);
                return Ok(None);
            }
            found => found.is_some(),
        };
        let must_ask = is_under_way || is_inspection || self.returns.is_returning(page, &identity);
        if !must_ask && self.recall(page, visit, &identity, policy)? {
            return Ok(None);
        }

        let url = self.returns.spelling(page).unwrap_or(&identity).clone();
        let host = self.frontier.host_of(page);
        match self.robots.permit(&url, host) {
            Some(Ok(())) => {
                self.fetching.entry(identity.into()).or_insert((page, Vec::new()));
                let is_last = self.frontier.is_last_of_its_host(page);
                let queued = if self.archive_time.is_some() {
                    self.frontier.queued_pages(host)
                } else {
                    0
                };
                return Ok(Some(Request {
                    url,
                    is_pointer: visit.is_pointer,
                    is_last,
                    queued,
                    work: Work::Page(page),
                }));
            }
            Some(Err(failure)) => self.refuse(page, Capture::failed(url, failure), policy),
            None => {
                self.frontier.hold(page);
                self.robots.seek(&url, host, &mut self.frontier);
            }
        }
        Ok(None)
    }

    fn refuse(&mut self, page: PageId, refusal: Capture, policy: &mut impl Policy) {
        self.frontier.skip(page);
        self.release_others(page);
        // A page whose host was given up before its retry keeps what it was really answered.
        let mut capture = self.attempts.remove(&page).unwrap_or(refusal);
        if self.inspections.contains(page) {
            self.take_inspection(page, &capture, policy);
        } else {
            self.keep(visit(page, &self.frontier), &mut capture, policy);
        }
    }

    /// Lets the other tasks that waited for a page's URL have their turn.
    fn release_others(&mut self, page: PageId) {
        let url = unmarked(self.frontier.url(page));
        if self.fetching.get(url).is_some_and(|(fetcher, _)| *fetcher == page)
            && let Some((_, waiting)) = self.fetching.remove(url)
        {
            for other in waiting {
                self.frontier.resume(other);
            }
        }
    }

    /// Answers for a page from memory, if it can.
    fn recall(&mut self, page: PageId, visit: Visit, url: &Url, policy: &mut impl Policy) -> Result<bool, Error> {
        let recalled = policy
            .recall(visit, url)
            .or_else(|| match self.pointers.get(url.as_str())? {
                Some((target, status)) => Some(Recalled::Redirect(target.clone(), *status)),
                None => Some(Recalled::Links(Vec::new())),
            });
        match recalled {
            None => return Ok(false),
            Some(Recalled::Links(links)) => {
                let targets = self.follow_links(visit, url, &links, policy)?;
                self.frontier.recall(page, Answer::Links(&targets));
            }
            Some(Recalled::Redirect(target, status)) => {
                self.steps
                    .entry_ref(url.as_str())
                    .or_insert(Step::Redirect(target.to_string(), status));
                let next = self.follow_redirect(visit, url, &target, policy)?;
                self.frontier
                    .recall(page, next.map_or(Answer::Links(&[]), Answer::Redirect));
                if let Some(next) = next {
                    self.charge_once(page, status, next);
                    self.returns.take_recalled(page, next, &mut self.frontier);
                }
            }
        }
        Ok(true)
    }

    /// The capture that stands for a page, or `None` if the page is to be asked again.
    fn unless_retried(
        &mut self,
        page: PageId,
        mut capture: Capture,
        response: Option<&Response>,
        now: Duration,
    ) -> Option<Capture> {
        // An archived 429 tells of the site's load on another day.
        let may_ask_again = self.archive_time.is_some() || self.heed_load(page, &capture, response, now);
        let mut is_worth_retrying = capture.is_partial;
        if let Content::Failure(failure) = &mut capture.content {
            is_worth_retrying = failure.persistence == Persistence::Momentary;
            // robots.txt came over a sound connection, so something has since stepped in, as a captive portal does.
            if matches!(failure.outcome, Outcome::Tls | Outcome::PrivateAddress) && self.robots.is_obeyed() {
                failure.persistence = Persistence::Transient;
            }
        }
        // Part of a page is worth more than a failure that says nothing of it.
        let says_nothing = matches!(capture.content, Content::Failure(_)) && !capture.summary().is_missing();
        if let Some(earlier) = self.attempts.remove(&page)
            && earlier.is_partial
            && (capture.is_partial || says_nothing)
        {
            let length = |capture: &Capture| capture.document().map_or(0, |document| document.html.len());
            // An answer that ends at the same place twice is how this server always sends it.
            is_worth_retrying &= length(&earlier) != length(&capture);
            if length(&earlier) > length(&capture) {
                capture = earlier;
            }
        }
        if is_worth_retrying && may_ask_again && !self.inspections.contains(page) && self.frontier.retry(page, now) {
            self.attempts.insert(page, capture);
            return None;
        }
        Some(capture)
    }

    /// Slows or pauses a page's host if its answer calls for that. Returns whether the host is still to be crawled.
    fn heed_load(&mut self, page: PageId, capture: &Capture, response: Option<&Response>, now: Duration) -> bool {
        let host = self.frontier.host_of(page);
        let is_overloaded = capture.outcome() == Outcome::Timeout || matches!(capture.status, Some(429 | 503));
        if !self.frontier.report_load(host, is_overloaded) {
            self.robots.give_up(host);
        }
        self.robots
            .rest(host, response.and_then(Response::retry_after), &mut self.frontier, now)
    }

    fn take_page(
        &mut self,
        page: PageId,
        mut capture: Capture,
        set_cookie: bool,
        now: Duration,
        policy: &mut impl Policy,
    ) -> Result<(), Error> {
        let visit = visit(page, &self.frontier);
        let is_followed = self.keep(visit, &mut capture, policy);
        let (Content::Redirect(written), Some(target)) = (&capture.content, capture.redirect()) else {
            let links = capture
                .document()
                .filter(|_| is_followed)
                .into_iter()
                .flat_map(|document| &document.links);
            let targets = self.follow_links(visit, &capture.url, links.map(|link| &link.url), policy)?;
            self.frontier.finish(page, Answer::Links(&targets), now);
            return Ok(());
        };
        let next = self.follow_redirect(visit, &capture.url, &target, policy)?;
        self.frontier
            .finish(page, next.map_or(Answer::Links(&[]), Answer::Redirect), now);
        if let Some(next) = next {
            self.charge_once(page, capture.status, next);
            let hop = Hop {
                page,
                target: next,
                identity: &target,
                written: written.clone(),
                set_cookie,
            };
            self.returns.take(hop, &mut self.frontier);
            self.returns.share(&mut self.tasks, &mut self.frontier);
        }
        let is_known = self.tasks.find(visit.task, target.as_str(), &self.frontier);
        if is_known.is_none_or(|target| self.frontier.state(target) == State::Known) {
            self.inspect_if_due(
                visit.task,
                Redirect {
                    from: &capture.url,
                    to: &target,
                    status: capture.status,
                },
                policy,
            )?;
        }
        Ok(())
    }

    /// An archive's redirect with no status leads to another spelling of the same page, and the budget pays for one.
    fn charge_once(&mut self, page: PageId, status: Option<u16>, target: PageId) {
        if self.archive_time.is_some() && status.is_none() {
            self.frontier.pass_payment(page, target);
        }
    }

    /// Gives the policy a capture, and notes what routes and other tasks need of it.
    fn keep(&mut self, visit: Visit, capture: &mut Capture, policy: &mut impl Policy) -> bool {
        // A failure to get a capture has no date of its own, and must not pass for news of the live web.
        if let Some(time) = self.archive_time.filter(|_| capture.source == Source::Live) {
            capture.source = Source::Archive;
            capture.time = time;
        }
        let is_followed = policy.keep(visit, capture);
        self.returns.answered(&capture.url);
        match capture.step() {
            Step::End => self.steps.remove(capture.url.as_str()),
            step => self.steps.insert(capture.url.to_string(), step.map(String::from)),
        };
        if visit.is_pointer {
            self.pointers.insert(
                capture.url.to_string(),
                capture.redirect().map(|target| (target, capture.status)),
            );
        }
        self.tasks.count_done(visit.task);
        self.done += 1;
        is_followed
    }

    fn follow_links<'u>(
        &mut self,
        visit: Visit,
        from: &Url,
        links: impl IntoIterator<Item = &'u Url>,
        policy: &impl Policy,
    ) -> Result<Vec<PageId>, Error> {
        let mut targets = Vec::new();
        if self
            .tasks
            .levels(visit.task)
            .is_some_and(|levels| !levels.goes_beyond(visit.depth))
        {
            return Ok(targets);
        }
        for to in links {
            // Most links lead to pages that the task has already, which spares asking the policy.
            let known = self.tasks.find(visit.task, to.as_str(), &self.frontier);
            match known.filter(|&page| self.tasks.levels(visit.task).is_none_or(|levels| levels.has_met(page))) {
                Some(known) => targets.push(known),
                None => {
                    let lead = Lead {
                        task: visit.task,
                        from,
                        depth: visit.depth,
                        to,
                        is_redirect: false,
                    };
                    targets.extend(self.follow(lead, policy)?);
                }
            }
        }
        if let (Some(levels), Some(page)) = (self.tasks.levels_mut(visit.task), visit.page) {
            levels.hold(page, std::mem::take(&mut targets));
        }
        Ok(targets)
    }

    fn follow_redirect(
        &mut self,
        visit: Visit,
        from: &Url,
        to: &Url,
        policy: &impl Policy,
    ) -> Result<Option<PageId>, Error> {
        self.follow(
            Lead {
                task: visit.task,
                from,
                depth: visit.depth,
                to,
                is_redirect: true,
            },
            policy,
        )
    }

    fn follow(&mut self, lead: Lead<'_>, policy: &impl Policy) -> Result<Option<PageId>, Error> {
        match policy.reach(lead) {
            Reach::Outside => Ok(None),
            reach => self
                .tasks
                .page(lead.task, lead.to.as_str(), lead.to, reach, &mut self.frontier)
                .map(Some),
        }
    }

    fn inspect_if_due(&mut self, task: TaskId, redirect: Redirect<'_>, policy: &mut impl Policy) -> Result<(), Error> {
        if !redirect.is_doubtful() || redirect.names_a_wall() {
            return Ok(());
        }
        match self.inspections.count(task, redirect) {
            Verdict::Inspect(name) if policy.may_inspect(task, redirect.to) => {
                // Under another name, so that the page itself keeps its place out of the task.
                let request = self
                    .tasks
                    .page(task, &name, redirect.to, Reach::Pointer, &mut self.frontier)?;
                self.returns.spell(request, redirect.to.clone());
                self.inspections.begin(request, name);
                self.frontier.start(request);
            }
            Verdict::Wall(wall) => self.keep_wall(task, *wall, policy),
            Verdict::Inspect(_) | Verdict::Wait => {}
        }
        Ok(())
    }

    fn take_inspection(&mut self, request: PageId, capture: &Capture, policy: &mut impl Policy) {
        let Some(wall) = inspected_wall(capture) else { return };
        for (task, wall) in self.inspections.found_wall(request, wall) {
            self.keep_wall(task, wall, policy);
        }
    }

    fn keep_wall(&mut self, task: TaskId, mut wall: Capture, policy: &mut impl Policy) {
        if !self.steps.contains_key(wall.url.as_str()) {
            self.keep(
                Visit {
                    task,
                    page: None,
                    depth: 0,
                    is_pointer: false,
                },
                &mut wall,
                policy,
            );
        }
    }
}

/// Where the redirects that a page's own task followed from it end, unless at a wall or nowhere.
fn end_in_task(page: PageId, frontier: &Frontier, steps: &HashMap<String, Step<String>>) -> Option<PageId> {
    let url = |page| unmarked(frontier.url(page));
    let step = |page| match (steps.get(url(page)), frontier.redirect_chain(page).nth(1)) {
        (Some(Step::Redirect(_, status)), Some(target)) => Step::Redirect(target, *status),
        _ => Step::End,
    };
    let route = Route::follow(page, step, url);
    (!route.is_loop() && route.wall().is_none()).then(|| route.last())
}
