//! The rows that a batch of URLs gives, and their columns.

use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, UInt32Builder};
use arrow_array::{Array, ArrayRef, LargeStringArray, RecordBatch, UInt32Array};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_select::take::take;

use super::cells::{Found, UrlCells};
use super::counts::Tally;
use super::{Origin, Plan, Reason};
use crate::Result;
use crate::table::as_text;
use crate::urls::UrlFunction;

/// For each row of the result, its row of the batch and its row of the entities.
pub(super) struct Pairs {
    pub left: UInt32Array,
    pub right: UInt32Array,
    pub reasons: Vec<Reason>,
    /// Each row's URL, unless each is the cell as it stands.
    pub urls: Option<LargeStringArray>,
    /// With `urls`, each one's position in its list.
    pub items: Vec<Option<usize>>,
    /// The batch's first column of URLs.
    cells: ArrayRef,
}

impl Plan {
    /// `columns` are the positions in the batch of the plan's columns of URLs.
    pub(super) fn pair(&self, batch: &RecordBatch, columns: &[usize], tally: &mut Tally) -> Result<Pairs> {
        let cells = UrlCells::new(columns.iter().map(|&column| batch.column(column)), self.join.options.in_text)?;
        let mut left = Vec::new();
        let mut right = UInt32Builder::new();
        let mut reasons = Vec::new();
        let mut add = |row: usize, reason, entity: Option<usize>| {
            left.push(row as u32);
            right.append_option(entity.map(|row| row as u32));
            reasons.push(reason);
        };
        let mut urls = None;
        let mut items = Vec::new();
        if let Some(texts) = cells.as_plain() {
            for (row, url) in texts.iter().enumerate() {
                self.join.rows_for(url, &mut tally.counts, |reason, entity| add(row, reason, entity));
            }
        } else {
            let keeps_cell = self.origins.iter().any(|origin| matches!(origin, Origin::Cell(_)));
            let mut texts = LargeStringBuilder::new();
            let mut found: Vec<Found<'_>> = Vec::new();
            for row in 0..batch.num_rows() {
                cells.read(row, &mut found);
                self.join.rows_for_several(&found, tally, |url, reason, entity| {
                    add(row, reason, entity);
                    let is_null = url.text.is_empty() && !(keeps_cell && cells.is_empty_text(row));
                    texts.append_option(Some(&url.text).filter(|_| !is_null));
                    items.push(url.item);
                });
            }
            urls = Some(texts.finish());
        }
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
                    let strictly = CastOptions { safe: false, ..CastOptions::default() };
                    cast_with_options(&pairs.urls()?, self.schema.field(column).data_type(), &strictly)?
                }
                Origin::Right(right) => take(self.join.entities.rows().column(right), &pairs.right, None)?,
                made => pairs.made(made)?,
            });
        }
        Ok(RecordBatch::try_new(Arc::new(self.schema.project(columns)?), arrays)?)
    }
}

impl Pairs {
    pub fn len(&self) -> usize {
        self.left.len()
    }

    /// A column that neither table has.
    pub fn made(&self, origin: Origin) -> Result<ArrayRef> {
        match origin {
            Origin::Function(function) => self.function(function),
            Origin::Reason => Ok(crate::table::text_array(self.reasons.iter().map(|reason| reason.name()))),
            _ => Ok(arrow_cast::cast(&self.urls()?, &arrow_schema::DataType::LargeUtf8)?),
        }
    }

    pub fn urls(&self) -> Result<ArrayRef> {
        match &self.urls {
            Some(urls) => Ok(Arc::new(urls.clone())),
            None => self.take_left(&self.cells),
        }
    }

    fn function(&self, function: UrlFunction) -> Result<ArrayRef> {
        let urls = as_text(&self.urls()?)?;
        Ok(Arc::new(urls.iter().map(|url| function.of(url).ok().flatten()).collect::<LargeStringArray>()))
    }

    fn take_left(&self, column: &ArrayRef) -> Result<ArrayRef> {
        let is_every_row = self.left.values().iter().copied().eq(0..column.len() as u32);
        Ok(if is_every_row { column.clone() } else { take(column, &self.left, None)? })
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
        starts.windows(2).map(|bounds| self.slice(bounds[0], bounds[1])).collect()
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
