//! Applies the shared rules for redirects and for the counting copy to a corpus's captures.

use hashbrown::HashSet;
use linkweave_pages::{Arrival, Candidate, Outcome, Route, Source, Step, counting_copy, is_refusal};

use super::log::Log;
use super::urls::Urls;
use crate::error::Result;
use crate::ids::PageId;
use crate::period::Period;
use crate::store::captures::{CaptureRow, Origin};
use crate::store::{self, Db};
use crate::time::{MILLISECONDS_PER_SECOND, whole_seconds};

/// This many missing pages are enough to tell whether a site was refusing a crawl.
pub const ENOUGH_MISSING: usize = 5;

/// The captures that do not count: those of undone jobs and steps, and those outside a period.
#[derive(Clone, Default)]
pub(super) struct Hidden {
    undone: HashSet<Origin>,
    pub period: Period,
}

impl Hidden {
    pub fn read(db: Db<'_>) -> Result<Self> {
        let jobs = store::jobs::undone(db)?.into_iter().map(|job| Origin::Job(job as u32));
        let steps = store::history::undone_steps(db)?
            .into_iter()
            .map(|step| Origin::Step(step as u32));
        Ok(Self {
            undone: jobs.chain(steps).collect(),
            period: Period::ALWAYS,
        })
    }

    pub fn outside(&self, period: Period) -> Self {
        Self { period, ..self.clone() }
    }

    pub fn hides(&self, capture: &CaptureRow) -> bool {
        !self.period.contains(capture.summary.time) || self.undone.contains(&capture.origin)
    }
}

/// Whether two times may be the same, given that some files have only whole seconds.
pub fn is_same_moment(a: i64, b: i64) -> bool {
    let is_whole = |time| time % MILLISECONDS_PER_SECOND == 0;
    a == b || (whole_seconds(a) == whole_seconds(b) && (is_whole(a) || is_whole(b)))
}

/// Chooses the counting copy among some captures of one page, if the page was read in it. Every redirect is believed.
pub fn read_copy<'a>(captures: impl IntoIterator<Item = &'a CaptureRow>) -> Option<&'a CaptureRow> {
    let captures: Vec<_> = captures.into_iter().collect();
    let candidates: Vec<Candidate> = captures.iter().map(|capture| capture.summary.into()).collect();
    counting_copy(&candidates)
        .map(|position| captures[position])
        .filter(|copy| copy.summary.outcome.is_read())
}

/// Whether a capture is the same answer as another, read more fully from an archive file.
fn supersedes(fuller: &CaptureRow, other: &CaptureRow) -> bool {
    let new = &fuller.summary;
    let old = &other.summary;
    if new.source != Source::Warc || new.status != old.status || !is_same_moment(new.time, old.time) {
        return false;
    }
    let gains = (fuller.has_text && !other.has_text) || (fuller.has_html && !other.has_html);
    let loses = (other.has_text && !fuller.has_text) || (other.has_html && !fuller.has_html);
    old.source == Source::Wat
        || (old.outcome == Outcome::TooLarge && new.outcome != Outcome::TooLarge)
        || (old.outcome == new.outcome && gains && !loses)
}

/// Decides which capture counts. It has the URLs needed for the pages that it was made for, and for no others.
pub struct Judge<'a> {
    log: &'a Log,
    urls: &'a Urls,
    hidden: &'a Hidden,
}

/// The captures that matter for one page.
#[derive(Debug, Clone, Copy, Default)]
pub struct Verdict<'a> {
    /// The capture that counts, if any is informative.
    pub copy: Option<&'a CaptureRow>,
    /// The latest capture.
    pub last: Option<&'a CaptureRow>,
    /// The page that replaces this one. It is set if this page was read under an old spelling, and has since been read
    /// under the present one.
    pub successor: Option<PageId>,
}

impl<'a> Verdict<'a> {
    /// The copy that counts, or else the latest failure.
    pub fn shown(&self) -> Option<&'a CaptureRow> {
        self.copy.or(self.last)
    }

    /// The capture whose links count.
    pub fn read(&self) -> Option<&'a CaptureRow> {
        self.copy
            .filter(|copy| copy.summary.outcome.is_read() && self.successor.is_none())
    }

    pub fn redirect(&self) -> Option<PageId> {
        self.successor.or(self.copy?.redirect)
    }

    /// What a route does at this page.
    fn step(&self) -> Step<PageId> {
        const MOVED_PERMANENTLY: u16 = 301;

        if let Some(successor) = self.successor {
            return Step::Redirect(successor, Some(MOVED_PERMANENTLY));
        }
        if let Some(copy) = self.copy
            && let Some(target) = copy.redirect
        {
            return Step::Redirect(target, copy.summary.status);
        }
        match self.shown() {
            Some(capture) if capture.summary.outcome == Outcome::Wall => Step::Wall,
            _ => Step::End,
        }
    }
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        db: Db<'_>,
        pages: &[PageId],
        log: &'a Log,
        urls: &'a mut Urls,
        hidden: &'a Hidden,
    ) -> Result<Self> {
        urls.load(db, log.needed_to_judge(pages))?;
        Ok(Self { log, urls, hidden })
    }

    pub fn url(&self, page: PageId) -> &'a str {
        self.urls.get(page)
    }

    /// A page's captures that are not hidden, oldest first. If one answer was added twice, only the fuller capture is
    /// listed.
    pub fn history(&self, page: PageId) -> Vec<&'a CaptureRow> {
        let mut captures: Vec<_> = self
            .log
            .of_page(page)
            .filter(|capture| !self.hidden.hides(capture))
            .collect();
        captures.sort_unstable_by_key(|capture| (capture.summary.time, capture.id));
        if captures.len() < 2 {
            return captures;
        }
        let mut kept = Vec::with_capacity(captures.len());
        for in_one_second in captures.chunk_by(|a, b| whole_seconds(a.summary.time) == whole_seconds(b.summary.time)) {
            for &capture in in_one_second {
                if !in_one_second.iter().any(|other| supersedes(other, capture)) {
                    kept.push(capture);
                }
            }
        }
        kept
    }

    pub fn verdict(&self, page: PageId) -> Verdict<'a> {
        self.choose(page, |capture| self.arrival(capture))
    }

    /// Where the redirects that count lead from a page.
    pub fn route(&self, page: PageId) -> Route<PageId> {
        Route::follow(page, |page| self.verdict(page).step(), |page| self.url(page))
    }

    /// Where one capture's redirect leads, whether or not it counts.
    pub fn route_of(&self, capture: &CaptureRow) -> Option<Route<PageId>> {
        let first = Step::Redirect(capture.redirect?, capture.summary.status);
        Some(Route::follow_from(
            capture.page,
            first,
            |page| self.at_face_value(page).step(),
            |page| self.url(page),
        ))
    }

    /// The verdict if every redirect is believed. Redirects are judged by this, so that no verdict depends on another.
    fn at_face_value(&self, page: PageId) -> Verdict<'a> {
        self.choose(page, |_| None)
    }

    fn arrival(&self, capture: &CaptureRow) -> Option<Arrival> {
        let route = self.route_of(capture)?;
        let end = self.at_face_value(route.last()).shown().map(|end| end.summary);
        Some(Arrival::of(&route, capture.summary.status, end, |page| self.url(page)))
    }

    fn choose(&self, page: PageId, arrival: impl Fn(&CaptureRow) -> Option<Arrival>) -> Verdict<'a> {
        let history = self.history(page);
        let candidate = |capture: &&CaptureRow| {
            Candidate::from(capture.summary)
                .with_arrival(arrival(capture))
                .with_refusal(self.is_refusal(capture))
        };
        let candidates: Vec<_> = history.iter().map(candidate).collect();
        let successor = self.log.successor(page);
        Verdict {
            copy: counting_copy(&candidates).map(|position| history[position]),
            last: history.last().copied(),
            successor: successor.filter(|&successor| !history.is_empty() && self.was_ever_read(successor)),
        }
    }

    /// Whether a capture is a 404 from a site that gave that answer to its whole job.
    fn is_refusal(&self, capture: &CaptureRow) -> bool {
        if !capture.summary.is_missing() {
            return false;
        }
        let missing = self.log.missing_without_any_page(capture.origin);
        is_refusal(missing.into_iter().map(|page| self.url(page)))
    }

    fn was_ever_read(&self, page: PageId) -> bool {
        self.history(page)
            .iter()
            .any(|capture| capture.summary.outcome.is_read())
    }
}
