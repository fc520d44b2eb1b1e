//! What a corpus has of a page already, and whether that will do in the place of a request.

use hashbrown::{HashMap, HashSet};
use linkweave_crawl_core::{ArchiveTarget, Rendering};
use linkweave_lru::is_short_link;
use linkweave_pages::{Outcome, Source, Summary, Url};

use crate::error::Result;
use crate::ids::{JobId, PageId};
use crate::plan::Plan;
use crate::store::captures::CaptureRow;
use crate::store::{self, Db};
use crate::view::View;

/// What the corpus had for a page that is being fetched again.
pub(super) enum Earlier {
    /// A copy with text or with links, which are these.
    Read(Vec<String>),
    Empty,
}

pub(super) enum Stored {
    /// It will do. With it come its links, or where it redirects; and for a start page, what went wrong.
    Enough(Summary, Vec<Url>, Option<String>),
    Outdated(Earlier),
    Nothing,
}

/// A job's turn at a page.
pub(super) struct Turn<'a> {
    pub url: &'a Url,
    pub depth: u32,
    pub job: JobId,
    pub plan: &'a Plan,
    /// Whether the job has a WARC file that lacks the page.
    pub is_missing_from_warc: bool,
    pub finished_jobs: &'a HashSet<JobId>,
    pub jobs_of_its_date: &'a HashMap<JobId, bool>,
}

pub(super) fn look_up(view: &mut View, db: Db<'_>, page: PageId, turn: &Turn<'_>) -> Result<Stored> {
    view.catch_up(db)?;
    let judge = view.pages.judge(db, &[page])?;
    let verdict = judge.verdict(page);
    let shown = match &turn.plan.settings.archive {
        Some(archive) => {
            let answers = judge
                .history(page)
                .into_iter()
                .filter(|capture| answers(capture, archive, turn));
            answers
                .filter(|capture| will_do(capture, true, turn))
                .max_by_key(|capture| capture.id)
        }
        // What an archive had is no copy of the live page.
        None => verdict
            .shown()
            .filter(|shown| matches!(shown.summary.source, Source::Live | Source::Saved)),
    };
    let Some(&shown) = shown else {
        return Ok(Stored::Nothing);
    };
    let has_moved = verdict.copy.is_some() && shown.redirect.is_some() && !judge.route(page).is_loop();
    let targets = match shown.redirect {
        Some(target) => vec![target],
        None => store::captures::targets(db, shown.id, view.pages.count())?,
    };
    view.pages.load_urls(db, targets.iter().copied())?;
    let targets = targets.iter().map(|&target| view.pages.url(target));
    Ok(if will_do(&shown, has_moved, turn) {
        let error = if turn.depth == 0 {
            store::captures::details(db, shown.id)?.error
        } else {
            None
        };
        Stored::Enough(
            shown.summary,
            targets.filter_map(|url| Url::parse(url).ok()).collect(),
            error,
        )
    } else if shown.summary.outcome.is_read() && store::captures::has_content(db, &shown)? {
        Stored::Outdated(Earlier::Read(targets.map(String::from).collect()))
    } else if shown.summary.outcome == Outcome::Empty {
        Stored::Outdated(Earlier::Empty)
    } else {
        Stored::Nothing
    })
}

/// Whether a stored capture is what the archive would answer again.
fn answers(capture: &CaptureRow, archive: &ArchiveTarget, turn: &Turn<'_>) -> bool {
    let Some(&covers_window) = capture.origin.job().and_then(|job| turn.jobs_of_its_date.get(&job)) else {
        return false;
    };
    match capture.summary.outcome {
        Outcome::NotArchived => covers_window,
        _ => archive.span().contains(&capture.summary.time),
    }
}

fn will_do(capture: &CaptureRow, has_moved: bool, turn: &Turn<'_>) -> bool {
    let plan = turn.plan;
    let is_own = capture.origin.job() == Some(turn.job);
    if (plan.refresh && !is_own) || (is_own && turn.is_missing_from_warc) {
        return false;
    }
    let is_saved = capture.summary.source == Source::Saved;
    let is_archived = capture.summary.source == Source::Archive;
    match capture.summary.outcome {
        Outcome::Page => {
            !capture.summary.is_partial
                && (capture.has_text || plan.text != Some(true))
                && (capture.has_html || is_saved || !plan.html)
                && (capture.rendered || is_saved || plan.settings.browser != Rendering::Always)
        }
        Outcome::File => true,
        Outcome::Redirect | Outcome::NotArchived if is_archived => true,
        // An error with a status is the site's, and was archived. One of the archive's own has none, and may pass.
        Outcome::HttpError | Outcome::Blocked | Outcome::Wall | Outcome::Empty if is_archived => {
            capture.summary.status.is_some()
        }
        // A job that was cut short may have stopped halfway through a round of redirects that sets a cookie.
        Outcome::Redirect => {
            has_moved
                && (is_short_link(turn.url) || capture.origin.job().is_none_or(|job| turn.finished_jobs.contains(&job)))
        }
        _ => capture.summary.is_missing() && turn.depth > 0,
    }
}
