//! Joining a table of URLs to a table of entities, by longest prefix.

mod cells;
mod columns;
mod count_by;
mod counts;
mod delimited;
mod entities;
mod identity;
mod keys;
mod options;
mod pairs;
mod period;
mod plan;
mod unmatched;
mod url_columns;
mod write;

use std::sync::Arc;

use linkweave_prefix_trie::Outcome;

use crate::WarningKind;
use crate::table::find_column;
use crate::{Error, Job, Result};
use cells::Found;
#[cfg(feature = "crawl")]
pub(crate) use cells::for_each_url;
pub use counts::Counts;
use counts::{Reason, Tally};
pub(crate) use entities::USUAL_PREFIX_COLUMNS;
pub use entities::{Entities, EntityOptions};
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
    right_columns: Vec<usize>,
}

impl Join {
    /// Checks the options against the entities, and reports contested prefixes.
    pub fn new(entities: impl Into<Arc<Entities>>, options: JoinOptions, job: &Job) -> Result<Self> {
        let entities = entities.into();
        let adds_columns = matches!(options.how, How::Inner | How::Left);
        match (entities.describe_conflicts(), options.on_conflict) {
            (Some(conflicts), OnConflict::Error) => return Err(Error::Conflict(conflicts)),
            (Some(conflicts), OnConflict::All) if adds_columns => job.warn(
                WarningKind::Conflict,
                format!("{conflicts}. Their URLs get a row for each"),
            ),
            _ => {}
        }
        let (name, columns) = (&entities.layout.name, &entities.layout.columns);
        let right_columns = match &options.keep {
            _ if !adds_columns => Vec::new(),
            Some(names) => names
                .iter()
                .map(|wanted| find_column(name, columns, wanted))
                .collect::<Result<_>>()?,
            None => (0..columns.len())
                .filter(|&column| entities.layout.nesting[column].outer.is_none())
                .collect(),
        };
        Ok(Self {
            entities,
            options,
            right_columns,
        })
    }

    /// A join to nothing, which keeps every row: it only adds the options' `functions`.
    pub fn without_entities(options: JoinOptions, job: &Job) -> Result<Self> {
        let options = JoinOptions {
            how: How::Left,
            keep: Some(Vec::new()),
            ..options
        };
        Self::new(Entities::none(job)?, options, job)
    }

    fn outcomes(&self, found: &[Found<'_>]) -> impl Iterator<Item = Outcome<'_>> {
        self.entities.matcher().lookup_each(found.iter().map(|url| &url.text))
    }

    /// The same for the few URLs of one cell, which are not worth a batch.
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
                claim.entities().for_each(|row| emit(reason, Some(row)));
            }
            (Outcome::Matched(claim), _) => emit(reason, Some(claim.first())),
            (_, How::Left | How::Anti) => emit(reason, None),
            (_, How::Inner | How::Semi) => {}
        }
    }

    /// The same for all of a row's URLs, of which there is at least one. A filter gives the row once at most.
    fn rows_for_several<'a, 'm>(
        &self,
        found: &[Found<'a>],
        outcomes: impl Iterator<Item = Outcome<'m>>,
        tally: &mut Tally,
        mut emit: impl FnMut(&Found<'a>, Reason, Option<usize>),
    ) {
        let is_filter = matches!(self.options.how, How::Semi | How::Anti);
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
        if let [words, next, ..] = found
            && words.cell == next.cell
            && !self.options.in_text
            && words.text.contains(' ')
            && linkweave_lru::parse(&words.text).is_err()
        {
            tally.prose += 1;
        }
        if is_filter && (best == Reason::Matched) == (self.options.how == How::Semi) {
            emit(&found[0], best, None);
        }
    }
}
