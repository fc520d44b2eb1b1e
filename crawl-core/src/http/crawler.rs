//! The loop that takes work from the frontier to the web, and answers back.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hashbrown::{HashMap, HashSet};
use tokio::task::{self, JoinSet};
use url::Url;

use super::client::host_key;
use super::document::without_credentials;
use super::fetch::{Content, Fetched, Fetcher};
use super::inspection::{Inspections, Step};
use super::result::Failure;
use super::robots::{self, Reply, Robots};
use super::{Crawled, Document, Options, Outcome, Policy, Recalled, Redirect, Response, Tally, Visit};
use crate::{Answer, Error, Frontier, HostId, Next, PageId, Reach, State, Work};

const TICK: Duration = Duration::from_millis(50);
/// How often a page may be asked again because its redirects came back to it.
const MAX_RETURNS: u8 = 2;

/// Crawls the web, politely.
///
/// ```no_run
/// use linkweave_crawl_core::{Crawler, Options, Url};
///
/// let start = Url::parse("https://example.org/")?;
/// let mut scope = |url: &Url| url.host() == start.host();
/// let crawled = Crawler::new(Options::default()).run(std::slice::from_ref(&start), &mut scope)?;
/// for (source, target, _text) in crawled.links() {
///     println!("{} -> {}", crawled.frontier.url(source), crawled.frontier.url(target));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Crawler {
    options: Options,
}

impl Crawler {
    /// A crawler with these options.
    pub fn new(options: Options) -> Self {
        Self { options }
    }

    /// Fails as [`run`](Self::run) would for an option that cannot be used, but requests nothing.
    pub fn check(&self) -> Result<(), Error> {
        super::client::Client::check(&self.options)?;
        #[cfg(feature = "browser")]
        crate::browser::Browser::check(&self.options).map(drop)?;
        Ok(())
    }

    /// Crawls from these pages until there is no more to do, or the policy says stop. It blocks, on a runtime of
    /// its own: from asynchronous code, call it on a thread that may block.
    ///
    /// A user and password in a start page's URL go to that host alone, and into no result.
    pub fn run(&self, start_pages: &[Url], policy: &mut impl Policy) -> Result<Crawled, Error> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let crawled = runtime.block_on(async {
            let given: Vec<_> = start_pages.iter().filter(|url| policy.vouches_for(url)).cloned().collect();
            let fetcher = Arc::new(Fetcher::new(&self.options, &given)?);
            let mut run = Run::new(&self.options, fetcher.clone(), policy);
            let stopped = run.crawl(start_pages).await;
            run.tasks.shutdown().await;
            #[cfg(feature = "browser")]
            fetcher.browser.close().await;
            Ok(Crawled::new(run.frontier, run.visits, run.links, stopped?))
        });
        // A name lookup cannot be cancelled, and is not waited for.
        runtime.shutdown_background();
        crawled
    }
}

enum Done {
    Page(PageId, Url, Box<Fetched>),
    Errand(HostId, u32, Reply),
}

struct Run<'p, P> {
    policy: &'p mut P,
    fetcher: Arc<Fetcher>,
    frontier: Frontier,
    robots: Robots,
    started: Instant,
    tasks: JoinSet<Done>,
    running: HashMap<task::Id, Work>,
    visits: HashMap<PageId, Visit>,
    links: HashMap<PageId, Vec<(PageId, String)>>,
    set_cookie: HashSet<PageId>,
    /// Pages that set a cookie and send the visitor back.
    gates: HashSet<PageId>,
    returns: HashMap<PageId, u8>,
    /// For pages that insist on another spelling than their identity, that spelling.
    spellings: HashMap<PageId, Url>,
    inspections: Inspections,
}

impl<'p, P: Policy> Run<'p, P> {
    fn new(options: &Options, fetcher: Arc<Fetcher>, policy: &'p mut P) -> Self {
        Self {
            policy,
            fetcher,
            frontier: Frontier::new(options.limits.clone()),
            robots: Robots::new(options),
            started: Instant::now(),
            tasks: JoinSet::new(),
            running: HashMap::new(),
            visits: HashMap::new(),
            links: HashMap::new(),
            gates: HashSet::new(),
            set_cookie: HashSet::new(),
            returns: HashMap::new(),
            spellings: HashMap::new(),
            inspections: Inspections::default(),
        }
    }

    /// Returns whether the policy stopped it.
    async fn crawl(&mut self, start_pages: &[Url]) -> Result<bool, Error> {
        self.start(start_pages.to_vec())?;
        while self.goes_on()? {
            let now = self.started.elapsed();
            let wait = match self.frontier.next(now) {
                Next::Done if self.policy.has_more() => continue,
                Next::Done => return Ok(false),
                Next::Work(work) => {
                    self.launch(work)?;
                    continue;
                }
                Next::WakeAt(time) => TICK.min(time - now),
                Next::Wait => TICK,
            };
            if self.tasks.is_empty() {
                tokio::time::sleep(wait).await;
            } else if let Ok(Some(joined)) = tokio::time::timeout(wait, self.tasks.join_next_with_id()).await {
                let work = self.running.remove(&joined.as_ref().map_or_else(task::JoinError::id, |(id, _)| *id));
                self.take(joined.map(|(_, done)| done).ok(), work)?;
            }
        }
        Ok(true)
    }

    fn start(&mut self, pages: Vec<Url>) -> Result<(), Error> {
        for url in pages {
            let page = self.add(without_credentials(url))?;
            self.frontier.start(page);
        }
        Ok(())
    }

    fn goes_on(&mut self) -> Result<bool, Error> {
        self.policy.survey(&self.frontier);
        let more = self.policy.more_start_pages();
        self.start(more)?;
        Ok(self.policy.tick(Tally { done: self.visits.len(), waiting: self.frontier.unfinished() }).is_continue())
    }

    fn add(&mut self, url: Url) -> Result<PageId, Error> {
        let url = self.policy.identify(url);
        match self.frontier.find(url.as_str()) {
            Some(page) => Ok(page),
            None => self.add_as(url.as_str(), &url, self.policy.reach(&url)),
        }
    }

    fn add_as(&mut self, name: &str, url: &Url, reach: Reach) -> Result<PageId, Error> {
        let page = self.frontier.add(name, host_key(url), &self.policy.site(url), reach)?;
        self.frontier.set_domain(self.frontier.host_of(page), linkweave_lru::registered_domain(url))?;
        Ok(page)
    }

    fn launch(&mut self, work: Work) -> Result<(), Error> {
        let fetcher = self.fetcher.clone();
        let task = match work {
            Work::Errand(host, errand) => {
                let (url, agent) = (self.robots.url(errand).clone(), self.robots.agent.clone().unwrap_or_default());
                self.tasks.spawn(async move {
                    Done::Errand(host, errand, robots::request(&fetcher.client, &url, &agent).await)
                })
            }
            Work::Page(page) => {
                let Some(url) = (!self.recall(page)?).then(|| self.clear(page)).flatten() else { return Ok(()) };
                let is_pointer = self.frontier.reach(page) == Reach::Pointer;
                self.tasks.spawn(async move {
                    let fetched = fetcher.fetch(&url, is_pointer).await;
                    Done::Page(page, url, Box::new(fetched))
                })
            }
        };
        self.running.insert(task.id(), work);
        Ok(())
    }

    /// Answers for a page from the policy's memory, if it can.
    fn recall(&mut self, page: PageId) -> Result<bool, Error> {
        let url = Url::parse(self.frontier.url(page));
        let must_ask = self.returns.contains_key(&page) || self.inspections.contains(page);
        let (Ok(url), false) = (url, must_ask) else { return Ok(false) };
        let (targets, is_redirect) = match self.policy.recall(&url, self.frontier.depth(page).unwrap_or_default()) {
            None => return Ok(false),
            Some(Recalled::Links(targets)) => (targets, false),
            Some(Recalled::Redirect(target)) => (vec![target], true),
        };
        let followed: Vec<_> = targets.into_iter().filter(|target| self.policy.follows(&url, target)).collect();
        let followed = followed.into_iter().map(|target| self.add(target)).collect::<Result<Vec<_>, _>>()?;
        let answer =
            followed.first().filter(|_| is_redirect).map_or(Answer::Links(&followed), |&to| Answer::Redirect(to));
        self.frontier.recall(page, answer);
        Ok(true)
    }

    fn record(&mut self, visit: Visit) {
        if self.inspections.contains(visit.page) {
            // A name that leads into the visitor's own network is a captive portal's.
            if matches!(visit.outcome, Outcome::Wall | Outcome::PrivateAddress) {
                let wall = Visit::failed(visit.page, Failure { status: visit.status, ..Failure::wall(None) });
                for wall in self.inspections.found_wall(wall) {
                    self.record_once(wall);
                }
            }
            return;
        }
        self.policy.visited(&visit, &self.frontier);
        self.visits.insert(visit.page, visit);
    }

    fn record_once(&mut self, visit: Visit) {
        if !self.visits.contains_key(&visit.page) {
            self.record(visit);
        }
    }

    /// The URL to request for a page, unless the page is refused or must wait for robots.txt.
    fn clear(&mut self, page: PageId) -> Option<Url> {
        let host = self.frontier.host_of(page);
        let url = self.spellings.get(&page).cloned().map_or_else(|| Url::parse(self.frontier.url(page)), Ok);
        let url = url.map_err(|cause| Failure::new(Outcome::HttpError, format!("not requested: {cause}")));
        let url = url.and_then(|url| self.fetcher.client.check_address(&url).map(|()| url));
        let failure = match url.map(|url| (self.robots.permit(&url, host), url)) {
            Ok((Some(Ok(())), url)) => return Some(url),
            Ok((None, url)) => {
                self.frontier.hold(page);
                self.robots.seek(&url, host, &mut self.frontier);
                return None;
            }
            Ok((Some(Err(failure)), _)) | Err(failure) => failure,
        };
        self.frontier.skip(page);
        // A page whose host was given up before its retry keeps what it was really answered.
        let earlier = self.visits.remove(&page).filter(|visit| visit.is_transient);
        self.record(earlier.unwrap_or_else(|| Visit::failed(page, failure)));
        None
    }

    /// With nothing `done`, the task panicked: one page's fault must not end the crawl.
    fn take(&mut self, done: Option<Done>, work: Option<Work>) -> Result<(), Error> {
        let now = self.started.elapsed();
        let fault = || Failure::new(Outcome::HttpError, "linkweave failed on this response; please report it");
        match (done, work) {
            (Some(Done::Page(page, url, fetched)), _) => self.take_page(page, &url, *fetched, now),
            (Some(Done::Errand(host, errand, reply)), _) => {
                self.robots.hear(errand, host, reply, &mut self.frontier, now)
            }
            (None, Some(Work::Errand(host, errand))) => {
                self.robots.hear(errand, host, Reply::Failed(fault(), None), &mut self.frontier, now)
            }
            (None, Some(Work::Page(page))) => {
                self.fail(page, fault(), now);
                Ok(())
            }
            (None, None) => Ok(()),
        }
    }

    fn take_page(
        &mut self,
        page: PageId,
        url: &Url,
        Fetched { response, content }: Fetched,
        now: Duration,
    ) -> Result<(), Error> {
        let mut visit = Visit::new(page, Outcome::File);
        if let Some(response) = &response {
            self.policy.received(url, response);
            (visit.status, visit.media_type) = (Some(response.status), response.media_type());
        }
        let host = self.frontier.host_of(page);
        if !self.frontier.report_load(host, content.as_ref().is_err_and(Failure::shows_overload)) {
            self.robots.give_up(host);
        }
        let wait = response.as_ref().and_then(Response::retry_after);
        let may_ask_again = self.robots.rest(host, wait, &mut self.frontier, now);
        let is_inspection = self.inspections.contains(page);
        match content {
            Err(mut failure) => {
                failure.passing &= may_ask_again && !is_inspection;
                // robots.txt came over a sound connection, so something has since stepped in, as a captive portal does.
                let is_intercepted = matches!(failure.outcome, Outcome::Tls | Outcome::PrivateAddress);
                failure.is_transient |= is_intercepted && self.robots.agent.is_some();
                self.fail(page, failure, now);
                return Ok(());
            }
            Ok(content) if is_inspection => {
                self.frontier.finish(page, Answer::Links(&[]), now);
                if matches!(content, Content::Page(document) if document.resembles_a_wall()) {
                    visit.outcome = Outcome::Wall;
                }
            }
            Ok(Content::File) => self.frontier.finish(page, Answer::Links(&[]), now),
            Ok(Content::Page(document)) => self.take_document(url, document, &mut visit, now)?,
            Ok(Content::Redirect(target)) => {
                self.policy.redirected(&self.policy.identify(url.clone()), &self.policy.identify(target.clone()));
                self.set_cookie.extend(response.filter(|response| response.set_cookie).map(|_| page));
                let next = self.take_redirect(page, url, target.clone(), now)?;
                self.inspect_if_due(Redirect { from: url, to: &target, status: visit.status }, next)?;
                visit.outcome = Outcome::Redirect;
                visit.redirect = Some(next);
            }
        }
        self.record(visit);
        Ok(())
    }

    fn take_document(&mut self, url: &Url, document: Document, visit: &mut Visit, now: Duration) -> Result<(), Error> {
        // A shortener's own page, such as "no such link", is no part of the crawl.
        let is_content = self.frontier.reach(visit.page) != Reach::Pointer || self.policy.in_scope(url);
        let verdict = is_content.then(|| self.policy.judge(url, &document));
        let (keep, follow) = verdict.map_or((false, false), |verdict| (verdict.keep, verdict.follow));
        let (mut links, mut targets) = (Vec::new(), Vec::new());
        for link in document.links {
            let is_followed = follow && self.policy.follows(url, &link.url);
            if keep || is_followed {
                let target = self.add(link.url)?;
                targets.extend(is_followed.then_some(target));
                links.push((target, link.text));
            }
        }
        self.frontier.finish(visit.page, Answer::Links(&targets), now);
        self.links.extend(keep.then_some((visit.page, links)));
        (visit.outcome, visit.title) = (if keep { Outcome::Page } else { Outcome::Discarded }, document.title);
        visit.rendered = document.rendered;
        if document.render_fault.is_some() {
            (visit.outcome, visit.error) = (Outcome::NotRendered, document.render_fault);
            visit.is_transient = true;
        }
        Ok(())
    }

    fn take_redirect(&mut self, page: PageId, url: &Url, mut written: Url, now: Duration) -> Result<PageId, Error> {
        let target = self.add(written.clone())?;
        if !self.policy.follows(url, &written) {
            self.frontier.finish(page, Answer::Links(&[]), now);
            return Ok(target);
        }
        self.frontier.finish(page, Answer::Redirect(target), now);
        written.set_fragment(None);
        if self.gates.contains(&target) {
            self.ask_again(page, 1);
        } else if self.frontier.redirect_chain(target).any(|hop| hop == page) {
            // Coming back is no loop if the next request will differ: by a cookie, or by what the identity leaves out.
            let asked_as = self.spellings.get(&target).map_or(self.frontier.url(target), Url::as_str);
            let setters: Vec<_> =
                self.frontier.redirect_chain(target).filter(|hop| self.set_cookie.contains(hop)).collect();
            if written.as_str() != asked_as || !setters.is_empty() {
                self.spellings.insert(target, written);
                self.ask_again(target, MAX_RETURNS);
            }
            setters.into_iter().filter(|&setter| setter != target).for_each(|gate| self.open_gate(gate));
        }
        Ok(target)
    }

    fn inspect_if_due(&mut self, redirect: Redirect<'_>, target: PageId) -> Result<(), Error> {
        if self.frontier.state(target) != State::Known || !redirect.is_doubtful() || redirect.names_a_wall() {
            return Ok(());
        }
        match self.inspections.count(redirect, target) {
            Step::Inspect(name) if self.policy.may_inspect(redirect.to) => {
                // Under another name, so that the page itself keeps its depth and its place out of the crawl.
                let request = self.add_as(&name, redirect.to, Reach::Pointer)?;
                self.spellings.insert(request, self.policy.identify(redirect.to.clone()));
                self.inspections.begin(request, name);
                self.frontier.start(request);
            }
            Step::Record(wall) => self.record_once(wall),
            Step::Inspect(_) | Step::Wait => {}
        }
        Ok(())
    }

    /// A page has turned out to hand out a cookie: all that were sent to it may answer otherwise now.
    fn open_gate(&mut self, gate: PageId) {
        if self.gates.insert(gate) {
            let sent: Vec<_> =
                self.visits.values().filter(|visit| visit.redirect == Some(gate)).map(|visit| visit.page).collect();
            sent.into_iter().for_each(|page| self.ask_again(page, 1));
        }
    }

    fn ask_again(&mut self, page: PageId, most: u8) {
        let returns = self.returns.entry(page).or_default();
        if *returns < most {
            *returns += 1;
            self.frontier.fetch_again(page);
        }
    }

    fn fail(&mut self, page: PageId, failure: Failure, now: Duration) {
        if failure.passing && self.frontier.retry(page, now) {
            // It stands if the crawl is stopped before the retry.
            self.visits.insert(page, Visit::failed(page, failure));
        } else {
            self.frontier.finish(page, Answer::Links(&[]), now);
            self.record(Visit::failed(page, failure));
        }
    }
}
