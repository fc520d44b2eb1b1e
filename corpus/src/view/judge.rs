//! Applying the shared rules, for redirects and for the copy that counts, to a corpus's captures.

use hashbrown::HashSet;
use linkweave_pages::{Arrival, Candidate, Outcome, Route, Source, Step, counting_copy, is_refusal};

use super::log::Log;
use super::urls::Urls;
use crate::error::Result;
use crate::ids::PageId;
use crate::period::Period;
use crate::store::captures::{CaptureRow, Origin};
use crate::store::{self, Db};

/// The jobs and the steps that were undone, and what was seen outside a period.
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

/// Whether two times may be one, where some files give only the second.
pub fn is_same_moment(a: i64, b: i64) -> bool {
    a == b || (a.div_euclid(1000) == b.div_euclid(1000) && (a % 1000 == 0 || b % 1000 == 0))
}

/// The one of these captures of a page that counts, with every redirect taken at its word, if the page was read in it.
pub fn read_copy<'a>(captures: impl IntoIterator<Item = &'a CaptureRow>) -> Option<&'a CaptureRow> {
    let captures: Vec<_> = captures.into_iter().collect();
    let candidates: Vec<Candidate> = captures.iter().map(|capture| capture.summary.into()).collect();
    counting_copy(&candidates)
        .map(|position| captures[position])
        .filter(|copy| copy.summary.outcome.is_read())
}

/// Whether a capture is the same answer as another, read more fully from an archive file.
fn supersedes(fuller: &CaptureRow, other: &CaptureRow) -> bool {
    let [new, old] = [&fuller.summary, &other.summary];
    if new.source != Source::Warc || new.status != old.status || !is_same_moment(new.time, old.time) {
        return false;
    }
    let gains = (fuller.has_text && !other.has_text) || (fuller.has_html && !other.has_html);
    let loses = (other.has_text && !fuller.has_text) || (other.has_html && !fuller.has_html);
    old.source == Source::Wat
        || (old.outcome == Outcome::TooLarge && new.outcome != Outcome::TooLarge)
        || (old.outcome == new.outcome && gains && !loses)
}

/// It can judge the pages that it was made for.
pub struct Judge<'a> {
    log: &'a Log,
    urls: &'a Urls,
    hidden: &'a Hidden,
}

/// Which of a page's captures tell of it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Verdict<'a> {
    /// The one that counts, if any is informative.
    pub copy: Option<&'a CaptureRow>,
    /// The latest.
    pub last: Option<&'a CaptureRow>,
    /// The page that it stands for, if it was read under an old spelling and that page has been read too.
    pub heir: Option<PageId>,
}

impl<'a> Verdict<'a> {
    /// The copy that counts, or else the latest failure.
    pub fn shown(&self) -> Option<&'a CaptureRow> {
        self.copy.or(self.last)
    }

    /// The capture whose links count.
    pub fn read(&self) -> Option<&'a CaptureRow> {
        self.copy
            .filter(|copy| copy.summary.outcome.is_read() && self.heir.is_none())
    }

    pub fn redirect(&self) -> Option<PageId> {
        self.heir.or(self.copy?.redirect)
    }

    fn step(&self) -> Step<PageId> {
        const MOVED: Option<u16> = Some(301);
        match (self.heir, self.redirect(), self.shown()) {
            (Some(heir), ..) => Step::Redirect(heir, MOVED),
            (None, Some(target), Some(copy)) => Step::Redirect(target, copy.summary.status),
            (_, _, Some(last)) if last.summary.outcome == Outcome::Wall => Step::Wall,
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
        urls.load(db, log.consulted_for(pages))?;
        Ok(Self { log, urls, hidden })
    }

    pub fn url(&self, page: PageId) -> &'a str {
        self.urls.get(page)
    }

    /// A page's captures that are not hidden, oldest first. Of one answer that was taken twice, it has the fuller.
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
        for second in captures.chunk_by(|a, b| a.summary.time.div_euclid(1000) == b.summary.time.div_euclid(1000)) {
            kept.extend(
                second
                    .iter()
                    .filter(|capture| !second.iter().any(|other| supersedes(other, capture))),
            );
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

    /// With every redirect taken at its word. Redirects are judged by this, so that no judgement waits for another.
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
        let candidate = |capture: &&CaptureRow| Candidate {
            summary: capture.summary,
            arrival: arrival(capture),
            is_refusal: capture.summary.is_missing()
                && is_refusal(
                    self.log
                        .only_missing(capture.origin)
                        .into_iter()
                        .map(|page| self.url(page)),
                ),
        };
        let candidates: Vec<_> = history.iter().map(candidate).collect();
        let was_read = |heir: &PageId| {
            self.history(*heir)
                .iter()
                .any(|capture| capture.summary.outcome.is_read())
        };
        Verdict {
            copy: counting_copy(&candidates).map(|position| history[position]),
            last: history.last().copied(),
            heir: self.log.heir(page).filter(was_read).filter(|_| !history.is_empty()),
        }
    }
}
