//! Questions about time and about words.

use std::sync::Arc;
use std::time::SystemTime;

use linkweave_pages::{Place, Terms};

use super::Corpus;
#[cfg(doc)]
use crate::error::Error;
use crate::error::{ArgumentFault, Result};
use crate::period::Period;
use crate::questions::TextFilter;
use crate::questions::changes::{self, Changes};
use crate::questions::passages::{self, Mentions, Passage};
use crate::questions::search::{self, Hits, Search};
use crate::store;
use crate::time::system_time;
use crate::view::dates;

/// Questions about time and about words.
impl Corpus {
    /// Lists the days that have captures from [archive files](Self::add_warc), oldest first. Each day is given as the
    /// time of its last capture.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn days_in_files(&self) -> Result<Vec<SystemTime>> {
        let times = self.session.read(|_, db| store::captures::days_in_files(db))?;
        Ok(times.into_iter().map(system_time).collect())
    }

    /// The corpus as it was seen in a period, under today's boundaries and tags. The result can only be read.
    ///
    /// It shares this corpus's file, and follows its edits. After a boundary moves, the first read takes one pass over
    /// the links of the period.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::ReversedPeriod`] if the period starts after its end.
    pub fn at(&self, period: Period) -> Result<Self> {
        if period.first > period.last {
            return Err(ArgumentFault::ReversedPeriod.into());
        }
        let period = period.within(self.session.period());
        for warning in self.session.present().read(|_, db| dates::gaps_in(db, period))? {
            self.session.monitor.warn(warning);
        }
        Ok(Self {
            session: self.session.in_period(period),
            crawls: Arc::default(),
        })
    }

    /// What changed from an `earlier` state of this corpus, as [`at`](Self::at) gives it, to this one.
    ///
    /// With a `place`, only the links in that part of their pages count.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if `earlier` is another corpus or is the later of the two, or if the filter names a category
    /// that does not exist.
    pub fn changes_since(&self, earlier: &Self, filter: &TextFilter, place: Option<Place>) -> Result<Changes> {
        let earlier = earlier.session.with_monitor(self.session.monitor.clone());
        changes::changes(&earlier, &self.session, filter, place)
    }

    /// Finds the pages whose title or text matches a query, the best first.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::NoCategory`] if the filter names a category that does not exist, and
    /// [`ArgumentFault::UnsupportedQuery`] for a query such as `(a b) OR c`.
    pub fn search(&self, search: &Search, filter: &TextFilter) -> Result<Hits> {
        search::search(&self.session, search, filter)
    }

    /// Finds each sentence that has a term, with `context` sentences on each side. Passages that overlap are joined.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::NoCategory`] if the filter names a category that does not exist.
    pub fn passages(&self, terms: &Terms, context: usize, filter: &TextFilter) -> Result<Vec<Passage>> {
        passages::passages(&self.session, terms, context, filter)
    }

    /// Counts how many pages of each entity have each term.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::NoCategory`] if the filter names a category that does not exist.
    pub fn mentions(&self, terms: &Terms, filter: &TextFilter) -> Result<Vec<Mentions>> {
        passages::mentions(&self.session, terms, filter)
    }
}
