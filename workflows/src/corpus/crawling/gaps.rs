//! What a job did not get, and might on another day.

use linkweave_crawl_core::{Outcome, Visit};

use super::check::Endings;
use crate::corpus::pages::Pages;
use crate::job::counted;

/// Most sites have a page or two behind a login. With more, it is the crawler that is being kept out.
const MANY_WALLS: usize = 3;
const MANY_REFUSALS: usize = 10;

#[derive(Default)]
pub(super) struct Gaps {
    /// The pages that failed for a reason that may pass.
    transient: Vec<String>,
    /// The pages that redirected to what may turn out to be a wall, each with whether it had been read before.
    doubtful: Vec<(String, bool)>,
    walls: usize,
    refusals: usize,
    /// Whether a page that had been read before was walled or refused.
    has_lost_access: bool,
}

/// The gaps of a job that has ended.
pub(super) struct Summary {
    /// The redirects that ended at a wall.
    pub diverted: u32,
    /// Why the job is incomplete, if it is.
    pub reasons: Vec<String>,
}

impl Gaps {
    pub fn add_failure(&mut self, url: &str, visit: &Visit, was_read: bool) {
        match visit.outcome {
            _ if visit.is_transient => return self.transient.push(url.to_owned()),
            Outcome::Wall => self.walls += 1,
            Outcome::Blocked => self.refusals += 1,
            _ => return,
        }
        self.has_lost_access |= was_read;
    }

    pub fn add_doubtful_redirect(&mut self, url: &str, was_read: bool) {
        self.doubtful.push((url.to_owned(), was_read));
    }

    pub fn sum_up(&self, pages: &mut Pages, endings: &Endings) -> Summary {
        let mut diverted = 0;
        let mut has_lost_access = self.has_lost_access;
        for (url, was_read) in &self.doubtful {
            if pages.find(url).is_some_and(|page| pages.is_diverted(page)) {
                diverted += 1;
                has_lost_access |= was_read;
            }
        }
        let mut reasons = Vec::new();
        let transient = self.transient.iter().filter(|url| !endings.answered_with_www(url)).count();
        if transient > 0 {
            reasons.push(format!("{} failed for a reason that may pass", counted(transient as u64, "page")));
        }
        let walls = self.walls + diverted;
        if has_lost_access || walls >= MANY_WALLS || self.refusals >= MANY_REFUSALS {
            reasons.push(format!("{} met a wall or a refusal", counted((walls + self.refusals) as u64, "page")));
        }
        Summary { diverted: diverted as u32, reasons }
    }
}
