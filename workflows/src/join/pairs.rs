//! The rows that a batch of URLs gives, and their columns.

use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, UInt32Builder};
use arrow_array::{Array, ArrayRef, LargeStringArray, RecordBatch, UInt32Array};
use arrow_cast::{CastOptions, cast, cast_with_options};
use arrow_select::interleave::interleave;
use arrow_select::take::take;

use super::cells::{Found, RUN_URLS, UrlCells};
use super::counts::Tally;
use super::{Origin, Plan, Reason};
use crate::Result;
use crate::table::{Texts, as_text, text_array};
use crate::url_cells::is_one_url;
use crate::urls::UrlFunction;

/// For each row of the result, its row of the batch and its row of the entities.
pub(super) struct Pairs {
    pub left: UInt32Array,
    pub right: UInt32Array,
    pub reasons: Vec<Reason>,
    /// Each row's URL, unless each is the cell as it stands.
    pub urls: Option<ArrayRef>,
    /// Unless the URLs are in one column of texts, each one's column and item.
    pub items: Vec<Option<(usize, usize)>>,
    /// The batch's first column of URLs.
    cells: ArrayRef,
}

#[derive(Default)]
struct Rows {
    left: Vec<u32>,
    right: UInt32Builder,
    reasons: Vec<Reason>,
}

impl Rows {
    #[inline(always)]
    fn push(&mut self, row: usize, reason: Reason, entity: Option<usize>) {
        self.left.push(row as u32);
        self.right.append_option(entity.map(|row| row as u32));
        self.reasons.push(reason);
    }
}

/// The cells of these rows, but with `texts` at the positions that are `changed`.
fn cells_with_changes(cells: &Texts, rows: &[u32], changed: &[usize], texts: &LargeStringArray) -> Result<ArrayRef> {
    let cells = cells.to_array()?;
    let mut sources: Vec<_> = rows.iter().map(|&row| (0, row as usize)).collect();
    for (text, &position) in changed.iter().enumerate() {
        sources[position] = (1, text);
    }
    Ok(interleave(&[&cells, &cast(texts, cells.data_type())?], &sources)?)
}

impl Plan {
    /// `columns` are the positions in the batch of the plan's columns of URLs.
    pub(super) fn pair(&self, batch: &RecordBatch, columns: &[usize], tally: &mut Tally) -> Result<Pairs> {
        let cells = UrlCells::new(
            columns.iter().map(|&column| batch.column(column)),
            self.join.options.in_text,
        )?;
        let mut rows = Rows::default();
        let mut items = Vec::new();
        let mut found: Vec<Found<'_>> = Vec::new();
        // The URLs that are not a cell as it stands, and their rows of the result.
        let mut texts = LargeStringBuilder::new();
        let mut changed = Vec::new();
        let plain = cells.as_plain();
        let mut add = |rows: &mut Rows, row, url: &Found<'_>, reason, entity| {
            match plain {
                Some(_) => changed.push(rows.left.len()),
                None => items.push(url.cell),
            }
            rows.push(row, reason, entity);
            texts.append_option(Some(&url.text).filter(|text| !text.is_empty()));
        };
        if let Some(plain) = plain {
            for (row, outcome) in self.join.entities.matcher().lookup_each(plain.iter()).enumerate() {
                let url = plain.get(row);
                if is_one_url(url) {
                    self.join
                        .rows_for(url, outcome, tally, |reason, entity| rows.push(row, reason, entity));
                    continue;
                }
                found.clear();
                cells.read(row, &mut found);
                let emit = |url: &Found<'_>, reason, entity| add(&mut rows, row, url, reason, entity);
                self.join
                    .rows_for_several(&found, self.join.outcomes_of_few(&found), tally, emit);
            }
        } else {
            let mut first_row = 0;
            while first_row < batch.num_rows() {
                found.clear();
                let mut bounds = vec![0];
                for row in first_row..batch.num_rows() {
                    cells.read(row, &mut found);
                    bounds.push(found.len());
                    if found.len() >= RUN_URLS {
                        break;
                    }
                }
                let mut outcomes = self.join.outcomes(&found);
                for (row, bounds) in (first_row..).zip(bounds.windows(2)) {
                    let emit = |url: &Found<'_>, reason, entity| add(&mut rows, row, url, reason, entity);
                    self.join
                        .rows_for_several(&found[bounds[0]..bounds[1]], outcomes.by_ref(), tally, emit);
                }
                first_row += bounds.len() - 1;
            }
        }
        let urls: Option<ArrayRef> = match plain {
            None => Some(Arc::new(texts.finish())),
            Some(_) if changed.is_empty() => None,
            Some(cells) => Some(cells_with_changes(cells, &rows.left, &changed, &texts.finish())?),
        };
        let Rows {
            left,
            mut right,
            reasons,
        } = rows;
        Ok(Pairs {
            left: left.into(),
            right: right.finish(),
            reasons,
            urls,
            items,
            cells: batch.column(columns[0]).clone(),
        })
    }

    /// Some of the joined table's columns, for a batch that has all the left table's.
    pub(super) fn gather(&self, columns: &[usize], batch: &RecordBatch, pairs: &Pairs) -> Result<RecordBatch> {
        let mut arrays = Vec::new();
        for &column in columns {
            arrays.push(match self.origins[column] {
                Origin::Left(left) => pairs.take_left(batch.column(left))?,
                Origin::Cell(_) => {
                    let strictly = CastOptions {
                        safe: false,
                        ..CastOptions::default()
                    };
                    cast_with_options(&pairs.urls()?, self.schema.field(column).data_type(), &strictly)?
                }
                Origin::Right(right) => take(self.join.entities.rows().column(right), &pairs.right, None)?,
                made => cast(&pairs.made(made)?, self.schema.field(column).data_type())?,
            });
        }
        Ok(RecordBatch::try_new(Arc::new(self.schema.project(columns)?), arrays)?)
    }
}

impl Pairs {
    pub fn len(&self) -> usize {
        self.left.len()
    }

    /// A column of text that neither table has.
    pub fn made(&self, origin: Origin) -> Result<ArrayRef> {
        match origin {
            Origin::Function(function) => self.function(function),
            Origin::Reason => Ok(text_array(self.reasons.iter().map(|reason| reason.name()))),
            _ => as_text(&self.urls()?)?.to_array(),
        }
    }

    pub fn urls(&self) -> Result<ArrayRef> {
        match &self.urls {
            Some(urls) => Ok(urls.clone()),
            None => self.take_left(&self.cells),
        }
    }

    fn function(&self, function: UrlFunction) -> Result<ArrayRef> {
        let urls = as_text(&self.urls()?)?;
        let mut values = LargeStringBuilder::with_capacity(urls.len(), 0);
        let mut value = String::new();
        for url in urls.iter() {
            value.clear();
            let has_value = function.write(url, &mut value).is_ok() && !value.is_empty();
            values.append_option(has_value.then_some(&value));
        }
        Ok(Arc::new(values.finish()))
    }

    fn take_left(&self, column: &ArrayRef) -> Result<ArrayRef> {
        let is_every_row = self.left.values().iter().copied().eq(0..column.len() as u32);
        Ok(if is_every_row {
            column.clone()
        } else {
            take(column, &self.left, None)?
        })
    }

    /// Cuts the rows so that no part repeats a row of the batch more than a few times.
    ///
    /// A long text with hundreds of links would otherwise be in memory once for each of them.
    pub fn into_parts(self) -> Vec<Self> {
        const MAX_REPEATS: usize = 32;
        let mut starts = vec![0];
        let rows = self.left.values();
        for end in MAX_REPEATS..rows.len() {
            if rows[end] == rows[end - MAX_REPEATS] && starts.last().is_some_and(|start| start + MAX_REPEATS <= end) {
                starts.push(end);
            }
        }
        if starts.len() == 1 {
            return vec![self];
        }
        starts.push(rows.len());
        starts
            .windows(2)
            .map(|bounds| self.slice(bounds[0], bounds[1]))
            .collect()
    }

    fn slice(&self, start: usize, end: usize) -> Self {
        Self {
            left: self.left.slice(start, end - start),
            right: self.right.slice(start, end - start),
            reasons: self.reasons[start..end].to_vec(),
            urls: self.urls.as_ref().map(|urls| urls.slice(start, end - start)),
            items: self.items.get(start..end).unwrap_or_default().to_vec(),
            cells: self.cells.clone(),
        }
    }
}
