//! What a job did not get, and might on another day.

use linkweave_crawl_core::Crawl;
use linkweave_lru::words::counted;
use linkweave_pages::{Capture, MANY_WALLS, Outcome, Redirect, Source, asks_for_a_login};

use super::starts::Starts;
use super::stored::Earlier;

/// This many refusals make a job incomplete.
const MANY_REFUSALS: usize = 5;
/// This many pages that are empty again make a job incomplete. A frame or two may always be empty.
const MANY_EMPTY: usize = 3;

#[derive(Default)]
pub(super) struct Gaps {
    /// The pages that failed for a temporary reason.
    transient: Vec<String>,
    /// The pages that redirected to what may turn out to be a wall, each with whether it had been read before.
    doubtful: Vec<(String, bool)>,
    /// The pages that were empty last time too.
    empty_again: usize,
    walls: usize,
    refusals: usize,
    /// Whether a page that had been read before was walled or refused.
    has_lost_access: bool,
}

/// The gaps of a job that has ended.
pub(super) struct Shortfall {
    /// The redirects that ended at a wall.
    pub diverted: u32,
    /// Why the job is incomplete, if it is.
    pub reasons: Vec<String>,
}

impl Gaps {
    pub fn add(&mut self, capture: &Capture, earlier: Option<&Earlier>) {
        let url = capture.url.as_str();
        let was_read = matches!(earlier, Some(Earlier::Read(_)));
        // A wall or a refusal that was archived will be there on any day.
        if capture.source == Source::Archive && !capture.is_transient() {
            return;
        }

        let outcome = capture.outcome();
        if outcome == Outcome::Empty && matches!(earlier, Some(Earlier::Empty)) {
            self.empty_again += 1;
        } else if capture.is_transient() {
            self.transient.push(url.to_owned());
        } else if matches!(outcome, Outcome::Wall | Outcome::Blocked) && !asks_for_a_login(url) {
            self.walls += usize::from(outcome == Outcome::Wall);
            self.refusals += usize::from(outcome == Outcome::Blocked);
            self.has_lost_access |= was_read;
        } else if let Some(to) = capture.redirect() {
            let redirect = Redirect {
                from: &capture.url,
                to: &to,
                status: capture.status,
            };
            if redirect.may_end_at_wall() && !asks_for_a_login(url) {
                self.doubtful.push((url.to_owned(), was_read));
            }
        }
    }

    /// Whether any of the job's redirects may still turn out to end at a wall.
    pub fn has_doubts(&self) -> bool {
        !self.doubtful.is_empty()
    }

    pub fn sum_up(&self, crawl: &Crawl, starts: &Starts) -> Shortfall {
        let mut diverted = 0;
        let mut has_lost_access = self.has_lost_access;
        for (url, was_read) in &self.doubtful {
            if crawl.route(url).is_diverted() {
                diverted += 1;
                has_lost_access |= was_read;
            }
        }
        let mut reasons = Vec::new();
        let mut transient = self
            .transient
            .iter()
            .filter(|url| starts.answering_with_www(url).is_none())
            .count();
        if self.empty_again >= MANY_EMPTY {
            transient += self.empty_again;
        }
        if transient > 0 {
            reasons.push(format!(
                "{} failed for a reason that may pass",
                counted(transient, "page")
            ));
        }
        let walls = self.walls + diverted;
        if has_lost_access || walls >= MANY_WALLS || self.refusals >= MANY_REFUSALS {
            reasons.push(format!(
                "{} met a wall or a refusal",
                counted(walls + self.refusals, "page")
            ));
        }
        Shortfall {
            diverted: diverted as u32,
            reasons,
        }
    }
}
