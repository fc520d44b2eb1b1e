//! Joining a table of URLs to a table of entities, by longest prefix.

mod columns;
mod counts;
mod entities;
mod identity;
mod stream;

use std::sync::Arc;

use linkweave_prefix_trie::Outcome;

use crate::table::{Role, find_column, free_name};
use crate::{Error, Job, Result};
pub use counts::Counts;
pub use entities::{Entities, EntityOptions};

/// Which rows a join gives.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum How {
    /// Rows that match, with their entity's columns.
    #[default]
    Inner,
    /// Every row; the entity's columns are empty where there is none.
    Left,
    /// Rows that match, as they are.
    Semi,
    /// Rows that do not match, as they are.
    Anti,
}

/// What to do when different entities claim one prefix.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OnConflict {
    /// Give a row for each, as SQL does, and warn once.
    #[default]
    All,
    /// Give the first.
    First,
    /// Fail.
    Error,
}

/// How to join.
#[derive(Debug, Clone)]
pub struct JoinOptions {
    /// The column of URLs, if it is not to be found by itself.
    pub url_column: Option<String>,
    /// Which rows to give.
    pub how: How,
    /// What to do with contested prefixes.
    pub on_conflict: OnConflict,
    /// The entities' columns to add, if not all.
    pub keep: Option<Vec<String>>,
    /// Goes before the name of each column of the URL table.
    pub left_prefix: String,
    /// Goes before the name of each column of the entities.
    pub right_prefix: String,
    /// Goes after the name of an entities' column when that name is taken.
    pub suffix: String,
}

impl Default for JoinOptions {
    fn default() -> Self {
        Self {
            url_column: None,
            how: How::default(),
            on_conflict: OnConflict::default(),
            keep: None,
            left_prefix: String::new(),
            right_prefix: String::new(),
            suffix: "_right".into(),
        }
    }
}

/// A join to some entities, ready for tables of URLs. Rows keep their order.
#[derive(Debug)]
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
            (Some(conflicts), OnConflict::All) if adds_columns => {
                job.warn(format!("{conflicts}. Their URLs get a row for each"))
            }
            _ => {}
        }
        let (name, columns) = (&entities.layout.name, &entities.layout.columns);
        let right_columns = match &options.keep {
            _ if !adds_columns => Vec::new(),
            Some(names) => names.iter().map(|wanted| find_column(name, columns, wanted)).collect::<Result<_>>()?,
            None => (0..columns.len()).collect(),
        };
        Ok(Self { entities, options, right_columns })
    }

    /// The positions of the entities' columns that the join adds.
    pub fn right_columns(&self) -> &[usize] {
        &self.right_columns
    }

    /// The result's column names, for a URL table that has these.
    pub fn column_names(&self, left: &[String]) -> Vec<String> {
        let JoinOptions { left_prefix, right_prefix, suffix, .. } = &self.options;
        let mut names: Vec<_> = left.iter().map(|name| format!("{left_prefix}{name}")).collect();
        for &column in &self.right_columns {
            let name = format!("{right_prefix}{}", self.entities.layout.columns[column]);
            names.push(free_name(&name, suffix, |name| names.iter().any(|taken| taken == name)));
        }
        names
    }

    fn url_role(&self) -> Role<'_> {
        const USUAL: &[&[&str]] = &[&["url", "urls", "link", "links", "href", "uri"]];
        Role::new("the URLs", self.options.url_column.as_deref(), USUAL).of_urls()
    }

    /// Counts a URL, and calls `emit` for each row that it gives, with the entity's row if there is one.
    #[inline(always)]
    fn rows_for(&self, url: &str, counts: &mut Counts, mut emit: impl FnMut(Option<usize>)) {
        let outcome = self.entities.matcher().lookup(url);
        counts.add(&outcome);
        match (outcome, self.options.how) {
            (Outcome::Matched(_), How::Anti) => {}
            (Outcome::Matched(claim), How::Inner | How::Left) if self.options.on_conflict == OnConflict::All => {
                claim.entities().for_each(|row| emit(Some(row)));
            }
            (Outcome::Matched(claim), _) => emit(Some(claim.first())),
            (_, How::Left | How::Anti) => emit(None),
            (_, How::Inner | How::Semi) => {}
        }
    }
}
