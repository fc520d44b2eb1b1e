//! Joining a table of URLs to a table of entities, by longest prefix.
//!
//! Read the [`Entities`] once, and make a [`Join`] of them. The join can then take any number of tables of URLs:
//!
//! | Method | Result |
//! |---|---|
//! | [`Join::write_to`], [`Join::write`] | the joined rows, written as they are read |
//! | [`Join::table`] | the joined rows, in memory |
//! | [`Join::count_by`] | the number of joined rows for each value of some columns |
//! | [`Join::unmatched`] | the sites and accounts that have the most URLs with no entity |

mod cells;
mod columns;
mod conflicts;
mod count_by;
mod counts;
mod delimited;
mod entities;
mod entity_options;
mod identity;
mod keys;
mod options;
mod pairs;
mod period;
mod plan;
mod prefixes;
mod unmatched;
mod url_columns;
mod write;

use std::sync::Arc;

use linkweave_prefix_trie::Outcome;

use crate::table::{Layout, find_column};
use crate::{Error, Job, Result, WarningKind};
use cells::Found;
pub(crate) use cells::for_each_url;
pub use conflicts::{Claimant, Conflicts, ContestedPrefix};
pub use counts::Counts;
use counts::{Reason, Tally};
pub use entities::Entities;
pub(crate) use entities::USUAL_PREFIX_COLUMNS;
pub use entity_options::EntityOptions;
pub use options::{How, JoinOptions, OnConflict};
pub use plan::{Origin, Plan};

/// A join to some entities, ready for tables of URLs. Rows keep their order.
///
/// A row that has several URLs gives a row for each, with that URL in its cell. If the URLs come from prose, from a
/// path or from several columns, the cells stay as they are and the column `found_url` is added.
#[derive(Debug, Clone)]
pub struct Join {
    entities: Arc<Entities>,
    options: JoinOptions,
    /// The columns of the entities that the join adds.
    right_columns: Vec<usize>,
}

impl Join {
    /// Checks the options against the entities, and reports contested prefixes.
    ///
    /// # Errors
    ///
    /// [`Error::Conflict`] if several entities claim one prefix under [`OnConflict::Error`], and
    /// [`Error::ColumnNotFound`] if the entities lack a column that [`JoinOptions::keep`] names.
    pub fn new(entities: impl Into<Arc<Entities>>, options: JoinOptions, job: &Job) -> Result<Self> {
        let entities = entities.into();
        if let Some(conflicts) = entities.conflicts() {
            match options.on_conflict {
                OnConflict::Error => return Err(Error::Conflict(conflicts)),
                OnConflict::All if !options.how.is_filter() => {
                    job.warn(
                        WarningKind::Conflict,
                        conflicts.message("Their URLs get a row for each"),
                    );
                }
                _ => {}
            }
        }
        let right_columns = right_columns(&entities.layout, &options)?;
        Ok(Self {
            entities,
            options,
            right_columns,
        })
    }

    /// A join with no entities. It keeps every row, and only adds the columns of [`JoinOptions::functions`].
    ///
    /// # Errors
    ///
    /// [`Error::Interrupted`] if the job is cancelled.
    pub fn without_entities(options: JoinOptions, job: &Job) -> Result<Self> {
        let options = JoinOptions {
            how: How::Left,
            keep: Some(Vec::new()),
            ..options
        };
        Self::new(Entities::empty(job)?, options, job)
    }

    /// Matches many URLs as one batch.
    fn outcomes(&self, found: &[Found<'_>]) -> impl Iterator<Item = Outcome<'_>> {
        self.entities.matcher().lookup_each(found.iter().map(|url| &url.text))
    }

    /// Matches URLs one by one, which is quicker for the few URLs of one cell.
    fn outcomes_of_few(&self, found: &[Found<'_>]) -> impl Iterator<Item = Outcome<'_>> {
        found.iter().map(|url| self.entities.matcher().lookup(&url.text))
    }

    /// Counts a row's only URL, and calls `emit` for each row that it gives, with the entity's row if there is one.
    #[inline(always)]
    fn rows_for(
        &self,
        url: &str,
        outcome: Outcome<'_>,
        tally: &mut Tally,
        mut emit: impl FnMut(Reason, Option<usize>),
    ) {
        let reason = Reason::of(&outcome);
        tally.counts.add(reason);
        if reason == Reason::Unreadable {
            tally.note_unreadable(url, self.options.in_text);
        }
        match (outcome, self.options.how) {
            (Outcome::Matched(_), How::Anti) => {}
            (Outcome::Matched(claim), How::Inner | How::Left) if self.options.on_conflict == OnConflict::All => {
                for row in claim.entities() {
                    emit(reason, Some(row));
                }
            }
            (Outcome::Matched(claim), _) => emit(reason, Some(claim.first())),
            (_, How::Left | How::Anti) => emit(reason, None),
            (_, How::Inner | How::Semi) => {}
        }
    }

    /// Like [`rows_for`](Self::rows_for), for all of a row's URLs. There must be at least one.
    ///
    /// A filter gives the row once at most.
    fn rows_for_several<'a, 'm>(
        &self,
        found: &[Found<'a>],
        outcomes: impl Iterator<Item = Outcome<'m>>,
        tally: &mut Tally,
        mut emit: impl FnMut(&Found<'a>, Reason, Option<usize>),
    ) {
        let is_filter = self.options.how.is_filter();
        let mut best = Reason::Empty;
        for (url, outcome) in found.iter().zip(outcomes) {
            if is_filter {
                let reason = Reason::of(&outcome);
                tally.counts.add(reason);
                best = best.max(reason);
            } else {
                self.rows_for(&url.text, outcome, tally, |reason, entity| emit(url, reason, entity));
            }
        }

        if !self.options.in_text && begins_with_prose(found) {
            tally.prose_cells += 1;
        }
        let keeps_matches = self.options.how == How::Semi;
        if is_filter && (best == Reason::Matched) == keeps_matches {
            emit(&found[0], best, None);
        }
    }
}

/// The columns of the entities that a join adds.
fn right_columns(entities: &Layout, options: &JoinOptions) -> Result<Vec<usize>> {
    if options.how.is_filter() {
        return Ok(Vec::new());
    }
    let Some(names) = &options.keep else {
        let all = 0..entities.columns.len();
        return Ok(all.filter(|&column| entities.nesting[column].outer.is_none()).collect());
    };
    names
        .iter()
        .map(|name| find_column(&entities.name, &entities.columns, name))
        .collect()
}

/// Whether a cell that was split into several URLs is really some words followed by a URL.
#[inline]
fn begins_with_prose(found: &[Found<'_>]) -> bool {
    let [first, second, ..] = found else { return false };
    first.source == second.source && !first.text.contains("://") && linkweave_lru::parse(&first.text).is_err()
}
