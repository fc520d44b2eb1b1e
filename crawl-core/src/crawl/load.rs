//! Sparing hosts that are overloaded, or that ask for a pause.

use std::time::Duration;

use hashbrown::HashMap;
use linkweave_pages::{Capture, Failure, Outcome, Response};

use crate::frontier::{Frontier, HostId};

/// A host that asks for a longer pause is abandoned.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);

#[derive(Debug, Default)]
pub(super) struct HostLoad {
    /// The hosts that get no more requests, each with the failure that its remaining pages get.
    abandoned: HashMap<HostId, Failure>,
}

impl HostLoad {
    pub fn is_abandoned(&self, host: HostId) -> bool {
        self.abandoned.contains_key(&host)
    }

    pub fn why_abandoned(&self, host: HostId) -> Option<&Failure> {
        self.abandoned.get(&host)
    }

    /// Slows, pauses or abandons a host, if its answer for a page calls for that.
    pub fn record_answer(
        &mut self,
        host: HostId,
        capture: &Capture,
        response: Option<&Response>,
        frontier: &mut Frontier,
        now: Duration,
    ) {
        let is_overloaded = capture.outcome() == Outcome::Timeout || matches!(capture.status, Some(429 | 503));
        let is_worth_more_requests = frontier.report_load(host, is_overloaded);
        if !is_worth_more_requests && !self.is_abandoned(host) {
            let message =
                "not requested: the host kept answering 429 or 503, or timing out; try later, with a longer delay";
            self.abandon(host, message.to_owned());
        }
        if let Some(wait) = response.and_then(Response::retry_after) {
            self.obey_retry_after(host, wait, frontier, now);
        }
    }

    pub fn obey_retry_after(&mut self, host: HostId, wait: Duration, frontier: &mut Frontier, now: Duration) {
        if wait <= MAX_RETRY_AFTER {
            frontier.pause_until(host, now + wait);
            return;
        }
        let seconds = wait.as_secs();
        let message =
            format!("not requested: the host asked to be left alone for {seconds} s (Retry-After); try later");
        self.abandon(host, message);
    }

    fn abandon(&mut self, host: HostId, message: String) {
        self.abandoned
            .insert(host, Failure::new(Outcome::TooSlow, message).transient());
    }
}
