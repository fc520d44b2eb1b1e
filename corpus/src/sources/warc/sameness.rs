//! Whether a corpus has a record's answer already.
//!
//! A record's id or digest would not tell: ARC has neither, and nor has a crawl's capture. So two captures of a page are
//! the same if they have one date and say the same.

use std::ops::RangeInclusive;

use linkweave_pages::{Outcome, Source, Summary};

use crate::error::Result;
use crate::store::captures::{CaptureRow, Keep, NewCapture};
use crate::store::{self, Db};
use crate::view::judge::is_same_moment;
use crate::view::pages::Pages;

/// How many seconds a crawl may take over a page after its answer came, to ask again or to render it.
const CRAWL_SECONDS: i64 = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Match {
    None,
    Same,
    /// It has the answer, but with less of it. The new capture takes its place by taking its time, and
    /// must have the parts that it had.
    Poorer {
        time: i64,
        parts: Keep,
    },
}

/// The times that a capture may have if it is the same as one of this time.
pub(super) fn span_around(time: i64) -> RangeInclusive<i64> {
    let width = (CRAWL_SECONDS + 1) * 1000;
    time - width..=time + width
}

/// `history` has the page's captures [around](span_around) the new one. `is_own` is whether our own crawler wrote the record.
pub(super) fn find(
    db: Db<'_>,
    pages: &Pages,
    history: &[CaptureRow],
    new: &NewCapture,
    is_own: bool,
    required: Keep,
) -> Result<Match> {
    let mut found = Match::None;
    for stored in history {
        let is_of_its_crawl = is_own && stored.origin.job().is_some();
        if is_of_its_crawl && was_set_aside(stored, &new.summary) {
            return Ok(Match::Same);
        }
        // Release 0.1.0 dated a record when it wrote it, which may be in the second before or after.
        let is_of_its_time = is_same_moment(stored.summary.time, new.summary.time)
            || (is_of_its_crawl && seconds_between(&new.summary, &stored.summary).abs() <= 1);
        if is_of_its_time && stored.summary.status == new.summary.status {
            match compare(db, pages, stored, new, required)? {
                Match::None => {}
                Match::Same => return Ok(Match::Same),
                poorer => found = poorer,
            }
        }
    }
    Ok(found)
}

fn seconds_between(earlier: &Summary, later: &Summary) -> i64 {
    later.time.div_euclid(1000) - earlier.time.div_euclid(1000)
}

/// Whether a crawl had this answer, and kept something else in its place.
fn was_set_aside(stored: &CaptureRow, new: &Summary) -> bool {
    let seconds = seconds_between(new, &stored.summary);
    let has_its_status = stored.summary.status == new.status;
    let was_rendered = stored.rendered && has_its_status && seconds.abs() <= CRAWL_SECONDS;
    // Such as a notice that only an earlier copy showed to be a wall.
    let was_overruled = is_failure(&stored.summary) && has_its_status && seconds.abs() <= 1;
    let may_pass = new.is_partial || (is_failure(new) && !new.is_missing());
    let was_retried = may_pass && (0..=CRAWL_SECONDS).contains(&seconds);
    was_rendered || was_overruled || was_retried
}

fn is_failure(summary: &Summary) -> bool {
    !summary.outcome.is_read() && !matches!(summary.outcome, Outcome::File | Outcome::Redirect)
}

/// For two captures of one date and one status.
fn compare(db: Db<'_>, pages: &Pages, stored: &CaptureRow, new: &NewCapture, required: Keep) -> Result<Match> {
    let poorer = Match::Poorer {
        time: stored.summary.time,
        parts: Keep {
            text: stored.has_text,
            html: stored.has_html,
        },
    };
    match (stored.summary.source == Source::Wat, new.summary.source == Source::Wat) {
        (true, false) => return Ok(poorer),
        (false, true) => return Ok(Match::Same),
        _ => {}
    }
    match (
        stored.summary.outcome == Outcome::TooLarge,
        new.summary.outcome == Outcome::TooLarge,
    ) {
        (true, false) => return Ok(poorer),
        (false, true) => return Ok(Match::Same),
        _ => {}
    }
    if !says_the_same(db, pages, stored, new)? {
        return Ok(Match::None);
    }
    let parts = new.parts();
    let gains = (required.text && parts.text && !stored.has_text) || (required.html && parts.html && !stored.has_html);
    Ok(if gains { poorer } else { Match::Same })
}

fn says_the_same(db: Db<'_>, pages: &Pages, stored: &CaptureRow, new: &NewCapture) -> Result<bool> {
    if (stored.summary.outcome, stored.summary.is_partial) != (new.summary.outcome, new.summary.is_partial) {
        return Ok(false);
    }
    let targets = match stored.redirect {
        Some(target) => vec![target],
        None => pages.targets_of(db, stored)?,
    };
    let has_its_targets = targets
        .iter()
        .map(|&target| pages.url(target))
        .eq(new.targets.iter().map(String::as_str));
    Ok(has_its_targets && store::captures::has_contents_of(db, stored.id, new)?)
}
