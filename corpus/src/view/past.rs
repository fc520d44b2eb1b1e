//! A corpus as it was seen in a period, under today's boundaries.

use super::pages::Pages;
use super::state::{Derived, View};
use crate::error::Result;
use crate::period::Period;
use crate::store::Db;

/// The parts of a view that depend on the period. They are made on first use, and again when the index changes.
#[derive(Default)]
pub struct Past {
    /// The period's pages, with the version of the present index that they were made from.
    pages: Option<(u64, Pages)>,
    derived: Derived,
}

impl Past {
    /// Runs `work` on the view as it is for a period, which must be the same at every call.
    pub fn read<T>(
        &mut self,
        view: &mut View,
        db: Db<'_>,
        period: Period,
        work: impl FnOnce(&mut View, Db<'_>) -> Result<T>,
    ) -> Result<T> {
        view.catch_up(db)?;
        let version = view.pages.version();
        let mut pages = match self.pages.take() {
            Some((known, pages)) if known == version => pages,
            _ => {
                self.derived = Derived::default();
                view.pages.in_period(db, period)?
            }
        };
        view.exchange(&mut pages, &mut self.derived);
        let outcome = work(view, db);
        view.exchange(&mut pages, &mut self.derived);
        // A failure may have stopped the pages halfway through an update.
        if outcome.is_ok() {
            self.pages = Some((version, pages));
        }
        outcome
    }
}
