//! Decides whether a stored capture can be used in place of a request.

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
    Reusable(Reusable),
    /// The page must be fetched again.
    Outdated(Earlier),
    Nothing,
}

/// A stored capture that can be used in place of a request.
pub(super) struct Reusable {
    pub summary: Summary,
    /// Its links, or where it redirects.
    pub targets: Vec<Url>,
    /// What went wrong. It is read only for a start page.
    pub error: Option<String>,
}

/// A page that a job is about to request.
pub(super) struct PageRequest<'a> {
    pub url: &'a Url,
    pub depth: u32,
    pub job: JobId,
    pub plan: &'a Plan,
    /// Whether the job has a WARC file that lacks the page.
    pub is_missing_from_warc: bool,
    pub finished_jobs: &'a HashSet<JobId>,
    pub same_date_jobs: &'a HashMap<JobId, bool>,
}

pub(super) fn look_up(view: &mut View, db: Db<'_>, page: PageId, request: &PageRequest<'_>) -> Result<Stored> {
    view.catch_up(db)?;
    let judge = view.pages.judge(db, &[page])?;
    let verdict = judge.verdict(page);
    let shown = match &request.plan.settings.archive {
        Some(archive) => judge
            .history(page)
            .into_iter()
            .filter(|capture| is_same_archive_answer(capture, archive, request) && is_reusable(capture, request))
            .max_by_key(|capture| capture.id),
        // An archived capture cannot stand in for the live page.
        None => verdict
            .shown()
            .filter(|shown| matches!(shown.summary.source, Source::Live | Source::Saved)),
    };
    let Some(&shown) = shown else {
        return Ok(Stored::Nothing);
    };

    // A live redirect is reused only if it counts and does not end in a loop.
    let has_moved = verdict.copy.is_some() && shown.redirect.is_some() && !judge.route(page).is_loop();
    let is_broken_redirect =
        shown.summary.outcome == Outcome::Redirect && shown.summary.source != Source::Archive && !has_moved;

    let targets = match shown.redirect {
        Some(target) => vec![target],
        None => store::captures::targets(db, shown.id, view.pages.count())?,
    };
    view.pages.load_urls(db, targets.iter().copied())?;
    let targets = targets.iter().map(|&target| view.pages.url(target));

    if is_reusable(&shown, request) && !is_broken_redirect {
        let is_start_page = request.depth == 0;
        let error = if is_start_page {
            store::captures::details(db, shown.id)?.error
        } else {
            None
        };
        let targets = targets.filter_map(|url| Url::parse(url).ok()).collect();
        Ok(Stored::Reusable(Reusable {
            summary: shown.summary,
            targets,
            error,
        }))
    } else if shown.summary.outcome.is_read() && store::captures::has_content(db, &shown)? {
        Ok(Stored::Outdated(Earlier::Read(targets.map(String::from).collect())))
    } else if shown.summary.outcome == Outcome::Empty {
        Ok(Stored::Outdated(Earlier::Empty))
    } else {
        Ok(Stored::Nothing)
    }
}

/// Whether a stored capture is what the archive would answer again.
fn is_same_archive_answer(capture: &CaptureRow, archive: &ArchiveTarget, request: &PageRequest<'_>) -> bool {
    let Some(&covers_window) = capture.origin.job().and_then(|job| request.same_date_jobs.get(&job)) else {
        return false;
    };
    match capture.summary.outcome {
        Outcome::NotArchived => covers_window,
        _ => archive.span().contains(&capture.summary.time),
    }
}

/// Whether a capture has all that a job asks for.
fn is_reusable(capture: &CaptureRow, request: &PageRequest<'_>) -> bool {
    let plan = request.plan;
    let is_own = capture.origin.job() == Some(request.job);
    if (plan.refresh && !is_own) || (is_own && request.is_missing_from_warc) {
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
        // An error with a status is the site's, and was archived. The archive's own errors have no status.
        Outcome::HttpError | Outcome::Blocked | Outcome::Wall | Outcome::Empty if is_archived => {
            capture.summary.status.is_some()
        }
        // A job that was cut short may have stopped halfway through a round of redirects that sets a cookie.
        Outcome::Redirect => {
            is_short_link(request.url)
                || capture
                    .origin
                    .job()
                    .is_none_or(|job| request.finished_jobs.contains(&job))
        }
        _ => capture.summary.is_missing() && request.depth > 0,
    }
}
