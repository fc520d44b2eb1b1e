//! Turning replies into captures, and giving those to the policy.

use std::time::Duration;

use linkweave_pages::{Capture, Content, Failure, Outcome, Redirect, Response, Source, Step};
use url::Url;

use super::inspection::as_wall;
use super::returns::Hop;
use super::{Cached, Crawl, Policy, Reply, Visit, links};
use crate::error::Error;
use crate::frontier::{Answer, PageId, State, Work};

/// The answer that stands for a page, after any retries.
struct FinalAnswer {
    page: PageId,
    capture: Capture,
    set_cookie: bool,
}

impl Crawl {
    /// Takes the reply to a request.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyPages`] if the pages that the reply leads to do not fit in the crawl.
    pub fn handle_reply(&mut self, reply: Reply, now: Duration, policy: &mut impl Policy) -> Result<(), Error> {
        let Reply { request, received } = reply;
        let page = match request.work {
            Work::Page(page) => page,
            Work::Prerequisite(host, fetch) => {
                let response = received.into_response();
                return self
                    .robots
                    .handle_response(fetch, host, response, &mut self.load, &mut self.frontier, now);
            }
        };

        let (capture, response) = received.into_capture(&request.url);
        if let Some(response) = &response {
            self.show_response(page, &request.url, &capture, response, policy);
        }
        let Some(capture) = self.retry_or_settle(page, capture, response.as_ref(), now) else {
            return Ok(());
        };
        let set_cookie = response.is_some_and(|response| response.set_cookie);

        self.in_flight.end(page, &mut self.frontier);
        if self.inspections.contains(page) {
            self.frontier.finish(page, Answer::Links(&[]), now);
            self.finish_inspection(page, &capture, policy);
        } else {
            self.finish_page(
                FinalAnswer {
                    page,
                    capture,
                    set_cookie,
                },
                now,
                policy,
            )?;
        }
        self.open_next_level(page);
        Ok(())
    }

    /// Ends the crawl, and gives the policy the captures that are left.
    ///
    /// Those are the attempts that were still to be retried, and the pages that too many redirects led to.
    pub fn end(&mut self, policy: &mut impl Policy) {
        let mut left = self.retries.take_all();
        for page in self.frontier.pages() {
            if self.frontier.state(page) == State::TooManyRedirects
                && let Some(url) = self.parsed_url(page)
            {
                let failure = Failure::new(Outcome::Loop, "not requested: too many redirects in a row led here");
                left.push((page, Capture::failed(url, failure)));
            }
        }

        left.sort_by_key(|(page, _)| *page);
        for (page, mut capture) in left {
            self.keep(self.visit(page), &mut capture, policy);
        }
    }

    /// Lets the policy see a response. It sees that of an inspected page only if the page is a wall.
    fn show_response(&self, page: PageId, url: &Url, capture: &Capture, response: &Response, policy: &mut impl Policy) {
        if !self.inspections.contains(page) {
            policy.received(url, capture, response);
        } else if let Some(wall) = as_wall(capture) {
            policy.received(url, &wall, response);
        }
    }

    /// Keeps a page's capture, and follows its links or its redirect.
    fn finish_page(&mut self, mut answer: FinalAnswer, now: Duration, policy: &mut impl Policy) -> Result<(), Error> {
        let visit = self.visit(answer.page);
        let follows_links = self.keep(visit, &mut answer.capture, policy);

        let capture = &answer.capture;
        if let Content::Redirect(written) = &capture.content
            && let Some(target_url) = capture.redirect()
        {
            let target = self.follow_redirect(visit, &capture.url, &target_url, policy)?;
            self.frontier.finish(answer.page, links::redirect_answer(target), now);
            if let Some(target) = target {
                self.charge_spellings_once(answer.page, capture.status, target);
                let hop = Hop {
                    page: answer.page,
                    target,
                    identity: &target_url,
                    written: written.clone(),
                    set_cookie: answer.set_cookie,
                };
                self.returns.record(hop, &mut self.frontier);
                self.returns.share_with_other_tasks(&mut self.tasks, &mut self.frontier);
            }
            let redirect = Redirect {
                from: &capture.url,
                to: &target_url,
                status: capture.status,
            };
            return self.inspect_if_due(visit.task, redirect, policy);
        }

        let links = match capture.document() {
            Some(document) if follows_links => document.links.as_slice(),
            _ => &[],
        };
        let targets = self.follow_links(visit, &capture.url, links.iter().map(|link| &link.url), policy)?;
        self.frontier.finish(answer.page, Answer::Links(&targets), now);
        Ok(())
    }

    /// Gives the policy a capture, and records what routes and other tasks need to know of it.
    ///
    /// Returns whether the page's links are to be followed.
    pub(super) fn keep(&mut self, visit: Visit, capture: &mut Capture, policy: &mut impl Policy) -> bool {
        // A failure to get a capture from an archive has no date of its own.
        // It must not look like news of the live web.
        if let Some(time) = self.archive_time
            && capture.source == Source::Live
        {
            capture.source = Source::Archive;
            capture.time = time;
        }
        let follows_links = policy.keep(visit, capture);

        self.returns.mark_answered(&capture.url);
        match capture.step() {
            Step::End => self.steps.remove(capture.url.as_str()),
            step => self.steps.insert(capture.url.to_string(), step.map(String::from)),
        };
        if visit.is_pointer {
            let answer = match capture.redirect() {
                Some(target) => Cached::Redirect(target, capture.status),
                None => Cached::Links(Vec::new()),
            };
            self.short_links.insert(capture.url.to_string(), answer);
        }

        self.tasks.count_done(visit.task);
        self.done += 1;
        follows_links
    }
}
