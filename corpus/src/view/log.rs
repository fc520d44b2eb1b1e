//! Every capture in brief, hidden or not.

use hashbrown::{HashMap, HashSet};
use linkweave_pages::{Outcome, Source};

use crate::error::{Error, Result};
use crate::ids::{CaptureId, PageId};
use crate::store::captures::{CaptureRow, Origin};
use crate::store::{self, Db};

#[derive(Default)]
pub struct Log {
    /// By id.
    rows: Vec<CaptureRow>,
    /// For each row, the one before it of the same page; and for each page, its last row. Each is a position plus 1, or 0.
    previous: Vec<u32>,
    lasts: Vec<u32>,
    /// For each page, those whose copy that counts may depend on it.
    dependents: HashMap<PageId, Vec<PageId>>,
    /// See [`store::pages::respelt`].
    heirs: Option<HashMap<PageId, PageId>>,
    jobs: HashMap<Origin, JobAnswers>,
}

/// What tells whether a job met a site that answers 404 to everything.
#[derive(Default)]
struct JobAnswers {
    first_page: Option<CaptureId>,
    /// The pages that were missing before that.
    missing: Vec<PageId>,
}

impl Log {
    /// Reads the captures that have been added since the last call.
    pub fn load(&mut self, db: Db<'_>) -> Result<()> {
        self.lasts.resize(store::pages::count(db)?.max(self.lasts.len()), 0);
        if self.heirs.is_none() {
            let heirs = store::pages::respelt(db)?;
            for &(page, heir) in &heirs {
                self.check(page.max(heir))?;
                self.dependents.entry(heir).or_default().push(page);
            }
            self.heirs = Some(heirs.into_iter().collect());
        }
        store::captures::each_after(db, self.rows.last().map_or(0, |row| row.id), |row| self.push(row))
    }

    fn check(&self, page: PageId) -> Result<()> {
        if (page as usize) < self.lasts.len() {
            Ok(())
        } else {
            Err(Error::damaged("a captured page is missing"))
        }
    }

    fn push(&mut self, row: CaptureRow) -> Result<()> {
        self.check(row.page.max(row.redirect.unwrap_or_default()))?;
        self.rows.push(row);
        self.previous.push(std::mem::replace(
            &mut self.lasts[row.page as usize],
            self.rows.len() as u32,
        ));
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

    pub fn heir(&self, page: PageId) -> Option<PageId> {
        self.heirs.as_ref()?.get(&page).copied()
    }

    /// The first few different pages that a job found missing, if it has got no page.
    pub fn only_missing(&self, job: Origin) -> Vec<PageId> {
        const ENOUGH: usize = 5;
        let Some(answers) = self.jobs.get(&job).filter(|answers| answers.first_page.is_none()) else {
            return Vec::new();
        };
        let mut seen = HashSet::new();
        answers
            .missing
            .iter()
            .copied()
            .filter(|&page| seen.insert(page))
            .take(ENOUGH)
            .collect()
    }

    /// The pages whose copy that counts, or whose destination, the captures after this one may have changed.
    pub fn affected_after(&self, id: CaptureId) -> Vec<PageId> {
        let mut pages: HashSet<_> = self.after(id).iter().map(|row| row.page).collect();
        for job in self.after(id).iter().map(|row| row.origin).collect::<HashSet<_>>() {
            if let Some(answers) = self
                .jobs
                .get(&job)
                .filter(|answers| answers.first_page.is_none_or(|first| first > id))
            {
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

    /// The pages whose URLs it takes to judge these.
    pub fn consulted_for(&self, pages: &[PageId]) -> HashSet<PageId> {
        let mut consulted = HashSet::new();
        let mut unexplored = pages.to_vec();
        while let Some(page) = unexplored.pop() {
            let redirects = self.of_page(page).filter_map(|row| row.redirect);
            for target in redirects.chain(self.heir(page)) {
                consulted.insert(page);
                if consulted.insert(target) {
                    unexplored.push(target);
                }
            }
            for row in self.of_page(page).filter(|row| row.summary.is_missing()) {
                for missing in self.only_missing(row.origin) {
                    if consulted.insert(missing) {
                        unexplored.push(missing);
                    }
                }
            }
        }
        consulted
    }
}
