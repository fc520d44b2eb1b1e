//! A summary of every capture, including the hidden ones.

use hashbrown::{HashMap, HashSet};
use linkweave_pages::{Outcome, Source};

use super::judge::ENOUGH_MISSING;
use crate::error::{Error, Result};
use crate::ids::{CaptureId, PageId};
use crate::store::captures::{CaptureRow, Origin};
use crate::store::{self, Db};

#[derive(Default)]
pub struct Log {
    /// Sorted by id.
    rows: Vec<CaptureRow>,
    /// For each row, the previous row of the same page. It is a position plus 1, or 0 if there is none.
    previous: Vec<u32>,
    /// For each page, its last row, in the same form.
    lasts: Vec<u32>,
    /// For each page, the other pages whose counting copy may depend on it.
    dependents: HashMap<PageId, Vec<PageId>>,
    /// See [`store::pages::respelt`].
    successors: Option<HashMap<PageId, PageId>>,
    jobs: HashMap<Origin, JobAnswers>,
}

/// The answers that tell whether a job met a site that answers 404 to everything.
#[derive(Default)]
struct JobAnswers {
    first_page: Option<CaptureId>,
    /// The pages that answered 404 before the first page was read.
    missing: Vec<PageId>,
}

impl Log {
    /// Reads the captures that have been added since the last call.
    pub fn load(&mut self, db: Db<'_>) -> Result<()> {
        self.lasts.resize(store::pages::count(db)?.max(self.lasts.len()), 0);
        if self.successors.is_none() {
            let successors = store::pages::respelt(db)?;
            for &(page, successor) in &successors {
                self.check_exists(page.max(successor))?;
                self.dependents.entry(successor).or_default().push(page);
            }
            self.successors = Some(successors.into_iter().collect());
        }
        store::captures::each_after(db, self.rows.last().map_or(0, |row| row.id), |row| self.push(row))
    }

    fn check_exists(&self, page: PageId) -> Result<()> {
        if (page as usize) < self.lasts.len() {
            Ok(())
        } else {
            Err(Error::damaged("a captured page is missing"))
        }
    }

    fn push(&mut self, row: CaptureRow) -> Result<()> {
        self.check_exists(row.page.max(row.redirect.unwrap_or_default()))?;
        self.rows.push(row);
        self.previous.push(self.lasts[row.page as usize]);
        self.lasts[row.page as usize] = self.rows.len() as u32;
        if let Some(target) = row.redirect {
            self.dependents.entry(target).or_default().push(row.page);
        }
        // An archive's captures were made on different days, and none of its 404s is an answer to us.
        if row.origin.job().is_some() && row.summary.source != Source::Archive {
            let answers = self.jobs.entry(row.origin).or_default();
            if row.summary.outcome.is_read() || row.summary.outcome == Outcome::File {
                answers.first_page.get_or_insert(row.id);
            } else if answers.first_page.is_none() && row.summary.status == Some(404) {
                answers.missing.push(row.page);
            }
        }
        Ok(())
    }

    /// The captures that were added after this one.
    pub fn after(&self, id: CaptureId) -> &[CaptureRow] {
        &self.rows[self.rows.partition_point(|row| row.id <= id)..]
    }

    /// The pages that have any capture, by id.
    pub fn captured_pages(&self) -> Vec<PageId> {
        (0..)
            .zip(&self.lasts)
            .filter(|(_, last)| **last != 0)
            .map(|(page, _)| page)
            .collect()
    }

    /// A page's captures, the last added first.
    pub fn of_page(&self, page: PageId) -> impl Iterator<Item = &CaptureRow> {
        let position = |link: u32| (link as usize).checked_sub(1);
        let last = self.lasts.get(page as usize).copied().and_then(position);
        std::iter::successors(last, move |&at| position(self.previous[at])).map(|at| &self.rows[at])
    }

    pub fn successor(&self, page: PageId) -> Option<PageId> {
        self.successors.as_ref()?.get(&page).copied()
    }

    /// The first few different pages that a job found missing, if it has got no page.
    pub fn missing_without_any_page(&self, job: Origin) -> Vec<PageId> {
        let mut pages = Vec::new();
        if let Some(answers) = self.jobs.get(&job)
            && answers.first_page.is_none()
        {
            for &page in &answers.missing {
                if !pages.contains(&page) {
                    pages.push(page);
                }
                if pages.len() == ENOUGH_MISSING {
                    break;
                }
            }
        }
        pages
    }

    /// The pages whose counting copy or destination may have been changed by the captures after this one.
    pub fn affected_after(&self, id: CaptureId) -> Vec<PageId> {
        let mut pages: HashSet<_> = self.after(id).iter().map(|row| row.page).collect();
        // Until a job gets its first page, each of its answers may change what its earlier 404s mean.
        let jobs: HashSet<_> = self.after(id).iter().map(|row| row.origin).collect();
        for answers in jobs.iter().filter_map(|job| self.jobs.get(job)) {
            if answers.first_page.is_none_or(|first| first > id) {
                pages.extend(&answers.missing);
            }
        }
        let mut unexplored: Vec<_> = pages.iter().copied().collect();
        while let Some(page) = unexplored.pop() {
            for &dependent in self.dependents.get(&page).into_iter().flatten() {
                if pages.insert(dependent) {
                    unexplored.push(dependent);
                }
            }
        }
        let mut pages: Vec<_> = pages.into_iter().collect();
        pages.sort_unstable();
        pages
    }

    /// The pages whose URLs are needed to judge these pages.
    pub fn needed_to_judge(&self, pages: &[PageId]) -> HashSet<PageId> {
        let mut needed = HashSet::new();
        let mut unexplored = pages.to_vec();
        while let Some(page) = unexplored.pop() {
            let redirects = self.of_page(page).filter_map(|row| row.redirect);
            for target in redirects.chain(self.successor(page)) {
                needed.insert(page);
                if needed.insert(target) {
                    unexplored.push(target);
                }
            }
            for row in self.of_page(page).filter(|row| row.summary.is_missing()) {
                for missing in self.missing_without_any_page(row.origin) {
                    if needed.insert(missing) {
                        unexplored.push(missing);
                    }
                }
            }
        }
        needed
    }
}
