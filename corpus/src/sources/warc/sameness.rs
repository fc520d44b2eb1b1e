//! Tells whether a corpus has a record's answer already.
//!
//! A record's id or digest would not do, because ARC files and a crawl's captures have neither. So two captures of a
//! page are the same if they have the same date and the same content.

use std::ops::RangeInclusive;

use linkweave_pages::{Outcome, Source, Summary};

use crate::error::Result;
use crate::store::captures::{CaptureRow, Keep, NewCapture};
use crate::store::{self, Db};
use crate::time::{MILLISECONDS_PER_SECOND, whole_seconds};
use crate::view::judge::is_same_moment;
use crate::view::pages::Pages;

/// How many seconds a crawl may take over a page after its answer came, to ask again or to render it.
const CRAWL_SECONDS: i64 = 600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Match {
    None,
    Same,
    /// The corpus has the answer, but with fewer parts. To replace that capture, the new one must take its `time` and
    /// keep its `parts`.
    Poorer {
        time: i64,
        parts: Keep,
    },
}

/// The times that a capture may have if it is the same as one of this time.
pub(super) fn span_around(time: i64) -> RangeInclusive<i64> {
    let width = (CRAWL_SECONDS + 1) * MILLISECONDS_PER_SECOND;
    time - width..=time + width
}

/// Looks for a new capture in `history`, which has the page's captures [around](span_around) its time. `is_own` is
/// whether our own crawler wrote the record.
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
        let may_be_same_crawl = is_own && stored.origin.job().is_some();
        if may_be_same_crawl && was_replaced_in_crawl(stored, &new.summary) {
            return Ok(Match::Same);
        }
        // Release 0.1.0 dated a record when it wrote it, which may be in the second before or after.
        let has_same_time = is_same_moment(stored.summary.time, new.summary.time)
            || (may_be_same_crawl && seconds_between(&new.summary, &stored.summary).abs() <= 1);
        if has_same_time && stored.summary.status == new.summary.status {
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
    whole_seconds(later.time) - whole_seconds(earlier.time)
}

/// Whether a crawl had this answer, and kept something else in its place.
fn was_replaced_in_crawl(stored: &CaptureRow, new: &Summary) -> bool {
    let seconds = seconds_between(new, &stored.summary);
    let has_its_status = stored.summary.status == new.status;
    let was_rendered = stored.rendered && has_its_status && seconds.abs() <= CRAWL_SECONDS;
    // For example, an earlier copy of the page showed that a notice was a wall.
    let was_overruled = is_failure(&stored.summary) && has_its_status && seconds.abs() <= 1;
    let is_transient = new.is_partial || (is_failure(new) && !new.is_missing());
    let was_retried = is_transient && (0..=CRAWL_SECONDS).contains(&seconds);
    was_rendered || was_overruled || was_retried
}

fn is_failure(summary: &Summary) -> bool {
    !summary.outcome.is_read() && !matches!(summary.outcome, Outcome::File | Outcome::Redirect)
}

/// Compares two captures that have the same date and the same status.
fn compare(db: Db<'_>, pages: &Pages, stored: &CaptureRow, new: &NewCapture, required: Keep) -> Result<Match> {
    let poorer = Match::Poorer {
        time: stored.summary.time,
        parts: Keep {
            text: stored.has_text,
            html: stored.has_html,
        },
    };

    // A capture from a WAT file, or one that was too large to read, has only a part of the answer.
    let is_wat = |summary: &Summary| summary.source == Source::Wat;
    if is_wat(&stored.summary) != is_wat(&new.summary) {
        return Ok(if is_wat(&stored.summary) { poorer } else { Match::Same });
    }
    let is_too_large = |summary: &Summary| summary.outcome == Outcome::TooLarge;
    if is_too_large(&stored.summary) != is_too_large(&new.summary) {
        return Ok(if is_too_large(&stored.summary) {
            poorer
        } else {
            Match::Same
        });
    }

    if !has_same_content(db, pages, stored, new)? {
        return Ok(Match::None);
    }
    let parts = new.parts();
    let gains = (required.text && parts.text && !stored.has_text) || (required.html && parts.html && !stored.has_html);
    Ok(if gains { poorer } else { Match::Same })
}

fn has_same_content(db: Db<'_>, pages: &Pages, stored: &CaptureRow, new: &NewCapture) -> Result<bool> {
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
