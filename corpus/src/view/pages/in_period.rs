//! The index of what was seen in a period. It is never saved.

use super::{BATCH, NOBODY, Pages, UNSEEN};
use crate::error::Result;
use crate::ids::PageId;
use crate::period::Period;
use crate::store::captures::CaptureRow;
use crate::store::{self, Db};
use crate::view::judge::Judge;

impl Pages {
    /// The same pages with the same owners, as the captures of a period show them.
    ///
    /// The links of those captures are read at most once, and not at all for an entity that has not changed since. The
    /// result has no URLs and no log, so it must be [exchanged](Self::exchange) with `self` before each use.
    pub(in crate::view) fn in_period(&mut self, db: Db<'_>, period: Period) -> Result<Self> {
        db.progress.begin("reading the corpus as it was", "", None)?;
        self.log.load(db)?;
        self.load_citations(db)?;
        let mut past = Self {
            is_loaded: true,
            hidden: self.hidden.outside(period),
            index: self.index.clone(),
            citations: self.citations.clone(),
            indexed: self.indexed,
            ..Self::default()
        };
        self.exchange(&mut past);
        let outcome = self.choose_and_count(db);
        self.exchange(&mut past);
        outcome?;
        Ok(past)
    }

    /// Swaps with another `Pages`, but keeps the URLs and the log, which do not depend on the period.
    pub(in crate::view) fn exchange(&mut self, other: &mut Self) {
        std::mem::swap(self, other);
        std::mem::swap(&mut self.urls, &mut other.urls);
        std::mem::swap(&mut self.log, &mut other.log);
    }

    fn choose_and_count(&mut self, db: Db<'_>) -> Result<()> {
        for pages in self.log.captured_pages().chunks(BATCH) {
            db.progress.check()?;
            self.choose_copies(db, pages, &mut Vec::new())?;
        }
        self.citations.recount(db, &self.index)?;
        for (page, is_seen) in (0..).zip(self.seen_in_period(db)?) {
            if !is_seen {
                self.index.owners.set(page, UNSEEN);
            }
        }
        Ok(())
    }

    /// For each page, whether a capture of the period shows it or links to it.
    fn seen_in_period(&self, db: Db<'_>) -> Result<Vec<bool>> {
        let mut seen = store::pages::noted(db)?;
        let mut is_seen = vec![false; self.count()];
        for capture in self.log.after(0).iter().filter(|capture| !self.hidden.hides(capture)) {
            seen.push(capture.page);
            seen.extend(capture.redirect);
            let is_counted = self.copy(capture.page) == Some(capture.id) && self.owner(capture.page) < NOBODY;
            if capture.summary.has_links && !is_counted {
                seen.extend(store::captures::targets(db, capture.id, self.count())?);
            }
            for page in seen.drain(..) {
                is_seen[page as usize] = true;
            }
        }
        for page in self.citations.all_cited() {
            is_seen[page as usize] = true;
        }
        Ok(is_seen)
    }

    /// The captures that would count if only those of a period were known, sorted by page.
    pub fn counting_copies(&mut self, db: Db<'_>, period: Period) -> Result<Vec<CaptureRow>> {
        self.log.load(db)?;
        let pages = self.log.captured_pages();
        let hidden = self.hidden.outside(period);
        let judge = Judge::new(db, &pages, &self.log, &mut self.urls, &hidden)?;
        Ok(pages
            .into_iter()
            .filter_map(|page: PageId| judge.verdict(page).copy.copied())
            .collect())
    }
}
