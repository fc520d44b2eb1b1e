//! Deciding whether to request a page again, and which of its attempts stands.

use std::time::Duration;

use hashbrown::HashMap;
use linkweave_pages::{Capture, Content, Outcome, Persistence, Response};

use super::Crawl;
use crate::frontier::PageId;

/// The pages that wait for a retry, each with its best capture so far. That capture stands if no better one comes.
#[derive(Debug, Default)]
pub(super) struct Retries {
    best_attempts: HashMap<PageId, Capture>,
}

impl Retries {
    pub fn take(&mut self, page: PageId) -> Option<Capture> {
        self.best_attempts.remove(&page)
    }

    pub fn take_all(&mut self) -> Vec<(PageId, Capture)> {
        self.best_attempts.drain().collect()
    }
}

impl Crawl {
    /// Queues a retry and returns `None`, or else returns the capture that stands for the page.
    pub(super) fn retry_or_settle(
        &mut self,
        page: PageId,
        mut capture: Capture,
        response: Option<&Response>,
        now: Duration,
    ) -> Option<Capture> {
        let host = self.frontier.host_of(page);
        // An archived 429 tells of the site's load on another day.
        if !self.is_of_an_archive() {
            self.load
                .record_answer(host, &capture, response, &mut self.frontier, now);
        }

        let mut is_worth_retrying = is_worth_retrying(&capture);
        if self.robots.is_obeyed() {
            mark_interception_as_transient(&mut capture);
        }
        // Part of a page is worth more than a failure that says nothing about the page.
        if let Some(earlier) = self.retries.take(page)
            && earlier.is_partial
            && (capture.is_partial || is_uninformative_failure(&capture))
        {
            // An answer that ends at the same place twice is how this server always sends it.
            if html_length(&earlier) == html_length(&capture) {
                is_worth_retrying = false;
            } else if html_length(&earlier) > html_length(&capture) {
                capture = earlier;
            }
        }

        let may_retry = !self.load.is_abandoned(host) && !self.inspections.contains(page);
        if is_worth_retrying && may_retry && self.frontier.retry(page, now) {
            self.retries.best_attempts.insert(page, capture);
            return None;
        }
        Some(capture)
    }
}

fn is_worth_retrying(capture: &Capture) -> bool {
    match &capture.content {
        Content::Failure(failure) => failure.persistence == Persistence::Momentary,
        _ => capture.is_partial,
    }
}

/// For a host whose robots.txt came over a sound connection. If its certificate or its address is now refused,
/// something has stepped in between, such as a captive portal.
fn mark_interception_as_transient(capture: &mut Capture) {
    if let Content::Failure(failure) = &mut capture.content
        && matches!(failure.outcome, Outcome::Tls | Outcome::PrivateAddress)
    {
        failure.persistence = Persistence::Transient;
    }
}

fn is_uninformative_failure(capture: &Capture) -> bool {
    matches!(capture.content, Content::Failure(_)) && !capture.summary().is_missing()
}

fn html_length(capture: &Capture) -> usize {
    capture.document().map_or(0, |document| document.html.len())
}
