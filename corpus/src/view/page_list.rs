//! Lists pages and their captures for a program.

use std::cmp::Reverse;
use std::time::SystemTime;

use linkweave_pages::{Outcome, Source};
use rayon::prelude::*;

use super::judge::{Judge, Verdict};
use super::state::View;
use crate::error::Result;
use crate::ids::{EntityId, JobId, PageId, StepId};
use crate::store::captures::CaptureRow;
use crate::store::{self, Db};
use crate::time::system_time;

/// The most pages that are read in one transaction.
const BATCH_PAGES: usize = 2048;
/// A transaction also ends once it has read this much text and markup.
const BATCH_BYTES: usize = 16 << 20;

/// A page that has been tried, or only linked to.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Page {
    /// Its URL.
    pub url: String,
    /// The entity that it is in.
    pub entity: EntityId,
    /// Whether it has been read, so that its links count.
    pub is_crawled: bool,
    /// How many pages link to it.
    pub indegree: u32,
    /// The capture that counts, or else the latest failure.
    pub capture: Option<StoredCapture>,
    /// The error of a later capture that does not count.
    pub later_error: Option<String>,
}

/// One answer for a page, as a corpus keeps it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct StoredCapture {
    /// When the site gave it.
    pub time: SystemTime,
    /// Where it came from.
    pub source: Source,
    /// The job that fetched it.
    pub job: Option<JobId>,
    /// The step that added it, if no job did.
    pub step: Option<StepId>,
    /// Whether it is the one that counts for its page.
    pub counts: bool,
    /// What became of the URL. A redirect that ends at a wall or in a loop has that outcome.
    pub outcome: Outcome,
    /// The HTTP status.
    pub status: Option<u16>,
    /// What went wrong.
    pub error: Option<String>,
    /// Where it redirects.
    pub redirect: Option<String>,
    /// Whether the page may be cut short.
    pub is_partial: bool,
    /// How many clicks it was from a start page.
    pub depth: Option<u32>,
    /// The media type, such as `text/html`.
    pub media_type: Option<String>,
    /// The page's title.
    pub title: Option<String>,
    /// How many links the page has.
    pub links: u32,
    /// The page's text, if that was kept and asked for.
    pub text: Option<String>,
    /// The page's markup, if that was kept and asked for.
    pub html: Option<String>,
}

/// Which pages to list. A page must meet every condition that is given. By default every page is listed, with its text.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct PageFilter {
    entities: Option<Vec<EntityId>>,
    crawled: Option<bool>,
    search: Option<String>,
    parts: Parts,
    offset: usize,
    limit: Option<usize>,
}

/// Which of a capture's large parts to read.
#[derive(Debug, Clone, Copy)]
struct Parts {
    text: bool,
    html: bool,
}

impl Parts {
    const NONE: Self = Self {
        text: false,
        html: false,
    };
    const ALL: Self = Self { text: true, html: true };
}

impl Default for Parts {
    fn default() -> Self {
        Self {
            text: true,
            html: false,
        }
    }
}

impl PageFilter {
    /// A filter that every page passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the pages in these entities.
    pub fn entities(self, ids: &[EntityId]) -> Self {
        Self {
            entities: Some(ids.to_vec()),
            ..self
        }
    }

    /// With `true`, keeps the pages that have been read. With `false`, keeps the others.
    pub fn crawled(self, is_crawled: bool) -> Self {
        Self {
            crawled: Some(is_crawled),
            ..self
        }
    }

    /// Keeps the pages with this text in their URL. Letter case is ignored.
    pub fn search(self, text: &str) -> Self {
        Self {
            search: Some(text.trim().to_lowercase()),
            ..self
        }
    }

    /// Whether to read each page's text. By default it is read.
    pub fn text(mut self, is_wanted: bool) -> Self {
        self.parts.text = is_wanted;
        self
    }

    /// Whether to read each page's markup. By default it is not.
    pub fn html(mut self, is_wanted: bool) -> Self {
        self.parts.html = is_wanted;
        self
    }

    /// Skips this many pages at the start of the list.
    pub fn offset(self, count: usize) -> Self {
        Self { offset: count, ..self }
    }

    /// Lists at most this many pages.
    pub fn limit(self, count: usize) -> Self {
        Self {
            limit: Some(count),
            ..self
        }
    }
}

/// The pages that passed a filter, and are still to be read.
pub struct PageCursor {
    /// The pages in reverse order, so that the next one is last.
    left: Vec<ListedPage>,
    parts: Parts,
}

struct ListedPage {
    id: PageId,
    entity: EntityId,
    indegree: u32,
}

impl PageCursor {
    /// Chooses and sorts the pages, the most cited first.
    pub fn new(view: &mut View, db: Db<'_>, filter: &PageFilter) -> Result<Self> {
        view.catch_up(db)?;
        let View { entities, pages, .. } = view;
        let mut chosen = pages.owned_by(&entities.mask(filter.entities.as_deref())?);
        chosen.retain(|&page| filter.crawled.is_none_or(|wanted| wanted == pages.copy(page).is_some()));
        if let Some(text) = &filter.search {
            pages.load_urls(db, chosen.iter().copied())?;
            chosen = chosen
                .into_par_iter()
                .filter(|&page| pages.url(page).to_lowercase().contains(text))
                .collect();
        }
        let indegrees = pages.indegrees(db, entities.slot_count())?;
        let indegree = |page: PageId| indegrees[page as usize];

        // URLs only break ties, so those of pages that are cited too little to be listed are not read.
        let end = filter.offset.saturating_add(filter.limit.unwrap_or(usize::MAX));
        if end < chosen.len() {
            chosen.select_nth_unstable_by_key(end, |&page| Reverse(indegree(page)));
            let lowest_indegree = indegree(chosen[end]);
            chosen.retain(|&page| indegree(page) >= lowest_indegree);
        }
        pages.load_urls(db, chosen.iter().copied())?;
        chosen.par_sort_unstable_by_key(|&page| (Reverse(indegree(page)), pages.url(page)));
        chosen.truncate(end);

        let row = |id| ListedPage {
            id,
            entity: entities.get(pages.owner(id)).id,
            indegree: indegree(id),
        };
        Ok(Self {
            left: chosen.into_iter().skip(filter.offset).rev().map(row).collect(),
            parts: filter.parts,
        })
    }

    pub fn is_done(&self) -> bool {
        self.left.is_empty()
    }

    pub fn next_batch(&mut self, view: &mut View, db: Db<'_>) -> Result<Vec<Page>> {
        view.catch_up(db)?;
        let ids: Vec<_> = self.left.iter().rev().take(BATCH_PAGES).map(|page| page.id).collect();
        let judge = view.pages.judge(db, &ids)?;

        let mut batch = Vec::with_capacity(ids.len());
        let mut bytes = 0;
        while batch.len() < ids.len() && bytes < BATCH_BYTES {
            let Some(listed) = self.left.pop() else { break };
            let page = read_page(db, &judge, &listed, self.parts)?;
            if let Some(capture) = &page.capture {
                bytes += capture.text.as_ref().map_or(0, String::len);
                bytes += capture.html.as_ref().map_or(0, String::len);
            }
            batch.push(page);
        }
        Ok(batch)
    }
}

fn read_page(db: Db<'_>, judge: &Judge<'_>, page: &ListedPage, parts: Parts) -> Result<Page> {
    let verdict = judge.verdict(page.id);
    let mut capture = None;
    if let Some(row) = verdict.shown() {
        let mut shown = read_capture(db, judge, &verdict, row, parts)?;
        if let Some(successor) = verdict.successor {
            shown.redirect = Some(judge.url(successor).to_owned());
        }
        capture = Some(shown);
    }

    let mut later_error = None;
    if let (Some(copy), Some(last)) = (verdict.copy, verdict.last)
        && copy.id != last.id
    {
        let error = read_capture(db, judge, &verdict, last, Parts::NONE)?.error;
        later_error = Some(error.unwrap_or_else(|| "it redirected to no page that was read".to_owned()));
    }

    Ok(Page {
        url: judge.url(page.id).to_owned(),
        entity: page.entity,
        is_crawled: verdict.read().is_some(),
        indegree: page.indegree,
        capture,
        later_error,
    })
}

fn read_capture(
    db: Db<'_>,
    judge: &Judge<'_>,
    verdict: &Verdict<'_>,
    row: &CaptureRow,
    parts: Parts,
) -> Result<StoredCapture> {
    let details = store::captures::details(db, row.id)?;
    let mut capture = StoredCapture {
        time: system_time(row.summary.time),
        source: row.summary.source,
        job: row.origin.job(),
        step: row.origin.step(),
        counts: verdict.copy.is_some_and(|copy| copy.id == row.id),
        outcome: row.summary.outcome,
        status: row.summary.status,
        error: details.error,
        redirect: row.redirect.map(|target| judge.url(target).to_owned()),
        is_partial: row.summary.is_partial,
        depth: details.depth,
        media_type: details.media_type,
        title: details.title,
        links: details.link_count,
        text: None,
        html: None,
    };
    if parts.text && row.has_text {
        capture.text = store::captures::page_text(db, row.id)?;
    }
    if parts.html && row.has_html {
        capture.html = store::captures::html(db, row.id)?;
    }

    // A redirect that ends at a wall or in a loop is shown as that failure.
    if let Some(route) = judge.route_of(row)
        && let Some(failure) = route.failure(|page| judge.url(page))
    {
        if failure.outcome == Outcome::Wall {
            capture.redirect = None;
        }
        capture.outcome = failure.outcome;
        capture.error = Some(failure.message);
    }
    Ok(capture)
}

/// A page's captures with all that is kept of them, oldest first.
pub fn captures(view: &mut View, db: Db<'_>, url: &str) -> Result<Vec<StoredCapture>> {
    view.catch_up(db)?;
    view.pages.load_all(db)?;
    let Some(page) = view.pages.find(url) else {
        return Ok(Vec::new());
    };
    let judge = view.pages.judge(db, &[page])?;
    let verdict = judge.verdict(page);
    let read = |row: &CaptureRow| read_capture(db, &judge, &verdict, row, Parts::ALL);
    judge.history(page).into_iter().map(read).collect()
}
