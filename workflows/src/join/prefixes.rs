//! Reading the column of prefixes in a table of entities.

use arrow_array::{Array, ArrayRef};
use hashbrown::HashSet;
use linkweave_lru::{Prefix, prefixes_in};
use linkweave_prefix_trie::{Error as PrefixError, Refused, UrlMatcher, UrlMatcherBuilder};

use super::EntityOptions;
use crate::table::{Items, Layout, RowNumbers, is_text, text_array};
use crate::warning::Cases;
use crate::{Error, Job, Result};

/// How many rows are indexed between two reports of progress.
const RUN_ROWS: usize = 4096;

/// A column whose cells may each hold several prefixes.
pub(super) struct PrefixCells<'a> {
    cells: Items,
    row_count: usize,
    separator: Option<&'a str>,
}

impl<'a> PrefixCells<'a> {
    pub fn new(column: &ArrayRef, separator: Option<&'a str>) -> Result<Self> {
        Ok(Self {
            cells: Items::of(column)?,
            row_count: column.len(),
            separator,
        })
    }

    pub fn of_row(&self, row: usize) -> impl Iterator<Item = &str> {
        self.cells
            .of_row(row)
            .flat_map(|cell| prefixes_in(cell, self.separator))
    }

    /// Adds each prefix to a matcher, with its row as its entity. Also returns the prefixes that cannot be read.
    pub fn index(
        &self,
        options: &EntityOptions,
        layout: &Layout,
        row_numbers: &RowNumbers,
        job: &Job,
    ) -> Result<(UrlMatcherBuilder, Cases)> {
        job.progress()
            .begin("indexing prefixes", "rows", Some(self.row_count as u64))?;
        let mut builder = UrlMatcher::builder(options.rules);
        builder.reserve(self.row_count);
        if let Some(given) = &options.given_prefixes {
            builder.read_as_corpus(given);
        } else if options.stored {
            builder.read_as_stored();
        }

        let mut unreadable = Cases::default();
        for start in (0..self.row_count).step_by(RUN_ROWS) {
            let rows = start..self.row_count.min(start + RUN_ROWS);
            let prefixes = rows
                .clone()
                .flat_map(|row| self.of_row(row).map(move |prefix| (prefix, row)));
            for Refused {
                prefix,
                entity: row,
                error,
                ..
            } in builder.add_each(prefixes)
            {
                let PrefixError::Unreadable { cause, .. } = error else {
                    return Err(Error::input(&layout.name, error));
                };
                unreadable.add(|| layout.case(row_numbers.get(row)).with_cell(prefix).because(cause));
            }
            job.progress().advance(rows.len() as u64)?;
        }
        Ok((builder, unreadable))
    }
}

/// A column that has one prefix in each row.
pub(super) struct SplitPrefixes {
    pub prefixes: ArrayRef,
    /// For each prefix, the row of the original column that it comes from.
    pub source_rows: Vec<usize>,
}

/// Gives each distinct prefix of a column a row of its own.
///
/// Returns `None` if no cell has several prefixes. Repeats then stay, so that no row changes its position.
pub(super) fn split_into_rows(column: &ArrayRef, options: &EntityOptions) -> Result<Option<SplitPrefixes>> {
    let cells = PrefixCells::new(column, options.separator.as_deref())?;
    if is_text(column.data_type()) && (0..column.len()).all(|row| cells.of_row(row).nth(1).is_none()) {
        return Ok(None);
    }

    let mut seen = HashSet::new();
    let mut source_rows = Vec::new();
    let mut prefixes = Vec::new();
    for row in 0..column.len() {
        for text in cells.of_row(row) {
            // An unreadable prefix stays, to be reported when the rows are indexed.
            let is_new = match Prefix::new(text, options.rules) {
                Ok(prefix) => seen.insert(prefix),
                Err(_) => true,
            };
            if is_new {
                source_rows.push(row);
                prefixes.push(text);
            }
        }
    }
    Ok(Some(SplitPrefixes {
        prefixes: text_array(prefixes),
        source_rows,
    }))
}
