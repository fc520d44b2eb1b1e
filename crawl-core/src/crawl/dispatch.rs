//! Turning the frontier's work into requests. A page may need none: it may be cached, forbidden or already on its way.

use std::time::Duration;

use linkweave_pages::{Capture, Step};
use url::Url;

use super::robots::Permission;
use super::{Cached, Crawl, Policy, Request, Visit, links};
use crate::error::Error;
use crate::frontier::{Answer, HostId, Next, PageId, Work};

impl Crawl {
    /// Says what to do at this time.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyPages`] if the links of a cached page do not fit in the crawl.
    pub fn next(&mut self, now: Duration, policy: &mut impl Policy) -> Result<Next<Request>, Error> {
        loop {
            match self.frontier.next(now) {
                Next::Work(Work::Prerequisite(host, fetch)) => {
                    return Ok(Next::Work(Request::for_robots(
                        self.robots.url(fetch).clone(),
                        host,
                        fetch,
                    )));
                }
                Next::Work(Work::Page(page)) => {
                    let request = self.dispatch(page, policy)?;
                    self.open_next_level(page);
                    if let Some(request) = request {
                        return Ok(Next::Work(request));
                    }
                }
                Next::WakeAt(time) => return Ok(Next::WakeAt(time)),
                Next::Wait => return Ok(Next::Wait),
                Next::Done => return Ok(Next::Done),
            }
        }
    }

    /// Deals with a page whose turn has come. Returns its request, unless it needs none or must wait.
    fn dispatch(&mut self, page: PageId, policy: &mut impl Policy) -> Result<Option<Request>, Error> {
        let visit = self.visit(page);
        let is_inspection = self.inspections.contains(page);
        // An inspection serves every task, so it goes on when its own task is cancelled.
        let is_wanted = is_inspection || !self.tasks.is_cancelled(visit.task);
        let identity = match self.parsed_url(page) {
            Some(identity) if is_wanted => identity,
            _ => {
                self.skip(page);
                return Ok(None);
            }
        };

        let fetcher = self.in_flight.fetcher_of(&identity);
        if fetcher.is_some_and(|fetcher| fetcher != page) {
            self.in_flight.wait_for(&identity, page, &mut self.frontier);
            return Ok(None);
        }

        let is_retry = fetcher.is_some();
        let needs_new_answer = is_retry || is_inspection || self.returns.needs_new_answer(page, &identity);
        if !needs_new_answer && let Some(cached) = self.cached_answer(visit, &identity, policy) {
            self.finish_cached(page, visit, &identity, cached, policy)?;
            return Ok(None);
        }
        Ok(self.request_if_permitted(page, visit, identity, policy))
    }

    fn request_if_permitted(
        &mut self,
        page: PageId,
        visit: Visit,
        identity: Url,
        policy: &mut impl Policy,
    ) -> Option<Request> {
        let url = self.returns.spelling(page).unwrap_or(&identity).clone();
        let host = self.frontier.host_of(page);
        match self.permission(&url, host) {
            Permission::Allowed => {
                self.in_flight.begin(identity, page);
                let queued = if self.is_of_an_archive() {
                    self.frontier.queued_pages(host)
                } else {
                    0
                };
                Some(Request {
                    url,
                    is_pointer: visit.is_pointer,
                    is_last: self.frontier.is_last_of_its_host(page),
                    queued,
                    work: Work::Page(page),
                })
            }
            Permission::Refused(failure) => {
                self.refuse(page, Capture::failed(url, failure), policy);
                None
            }
            Permission::Unknown => {
                self.frontier.hold(page);
                self.robots.queue_fetch(&url, host, &mut self.frontier);
                None
            }
        }
    }

    fn permission(&self, url: &Url, host: HostId) -> Permission {
        match self.load.why_abandoned(host) {
            Some(failure) => Permission::Refused(failure.clone()),
            None => self.robots.permission(url),
        }
    }

    /// Ends a page with no request. Returns the capture of its best attempt, if it was waiting for a retry.
    fn skip(&mut self, page: PageId) -> Option<Capture> {
        self.frontier.skip(page);
        self.in_flight.end(page, &mut self.frontier);
        self.retries.take(page)
    }

    fn refuse(&mut self, page: PageId, refusal: Capture, policy: &mut impl Policy) {
        // If the host was abandoned before the page's retry, the page keeps the answer that it really got.
        let mut capture = self.skip(page).unwrap_or(refusal);
        if self.inspections.contains(page) {
            self.finish_inspection(page, &capture, policy);
        } else {
            self.keep(self.visit(page), &mut capture, policy);
        }
    }

    fn cached_answer(&self, visit: Visit, url: &Url, policy: &mut impl Policy) -> Option<Cached> {
        policy
            .cached(visit, url)
            .or_else(|| self.short_links.get(url.as_str()).cloned())
    }

    fn finish_cached(
        &mut self,
        page: PageId,
        visit: Visit,
        url: &Url,
        cached: Cached,
        policy: &impl Policy,
    ) -> Result<(), Error> {
        match cached {
            Cached::Links(links) => {
                let targets = self.follow_links(visit, url, &links, policy)?;
                self.frontier.finish_cached(page, Answer::Links(&targets));
            }
            Cached::Redirect(target_url, status) => {
                self.steps
                    .entry_ref(url.as_str())
                    .or_insert(Step::Redirect(target_url.to_string(), status));
                let target = self.follow_redirect(visit, url, &target_url, policy)?;
                self.frontier.finish_cached(page, links::redirect_answer(target));
                if let Some(target) = target {
                    self.charge_spellings_once(page, status, target);
                    self.returns.record_cached(page, target, &mut self.frontier);
                }
            }
        }
        Ok(())
    }
}
