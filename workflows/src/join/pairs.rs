//! The rows that a batch of URLs gives, and their columns.

use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, UInt32Builder};
use arrow_array::{Array, ArrayRef, LargeStringArray, RecordBatch, UInt32Array};
use arrow_cast::{CastOptions, cast, cast_with_options};
use arrow_select::interleave::interleave;
use arrow_select::take::take;

use super::cells::{Found, RUN_URLS, Source, UrlCells};
use super::counts::Tally;
use super::{Origin, Plan, Reason};
use crate::Result;
use crate::table::{Texts, as_text, text_array};
use crate::url_cells::is_one_url;
use crate::urls::UrlFunction;

/// The joined rows that one batch of URLs gives. Each pairs a row of the batch with a row of the entities.
pub(super) struct Pairs {
    /// The rows of the batch.
    pub left: UInt32Array,
    /// The rows of the entities, with a null where nothing matches.
    pub right: UInt32Array,
    pub reasons: Vec<Reason>,
    /// Each pair's URL. `None` if every URL is its whole cell.
    pub urls: Option<ArrayRef>,
    /// Where each pair's URL was found. It is empty if the cells are [plain](UrlCells::as_plain).
    pub sources: Vec<Option<Source>>,
    /// The batch's first column of URLs.
    cells: ArrayRef,
}

#[derive(Default)]
struct PairsBuilder {
    left: Vec<u32>,
    right: UInt32Builder,
    reasons: Vec<Reason>,
    /// The URLs that are not a whole cell.
    extracted_urls: LargeStringBuilder,
    /// If the cells are plain, the pairs that those URLs belong to.
    extracted_at: Vec<usize>,
    sources: Vec<Option<Source>>,
}

impl PairsBuilder {
    /// Adds a pair whose URL is its whole cell.
    #[inline(always)]
    fn push(&mut self, row: usize, reason: Reason, entity: Option<usize>) {
        self.left.push(row as u32);
        self.right.append_option(entity.map(|row| row as u32));
        self.reasons.push(reason);
    }

    /// Adds a pair whose URL was taken out of its cell.
    #[inline]
    fn push_extracted(&mut self, row: usize, url: &Found<'_>, reason: Reason, entity: Option<usize>) {
        self.push(row, reason, entity);
        self.extracted_urls
            .append_option(Some(&url.text).filter(|text| !text.is_empty()));
    }
}

/// Takes the cells of some `rows`, and puts `texts` in place of those at the `changed` positions.
fn cells_with_changes(cells: &Texts, rows: &[u32], changed: &[usize], texts: &LargeStringArray) -> Result<ArrayRef> {
    let cells = cells.to_array()?;
    // Each source is a position in `cells` (array 0) or in `texts` (array 1).
    let mut sources: Vec<_> = rows.iter().map(|&row| (0, row as usize)).collect();
    for (text, &position) in changed.iter().enumerate() {
        sources[position] = (1, text);
    }
    Ok(interleave(&[&cells, &cast(texts, cells.data_type())?], &sources)?)
}

impl Plan {
    /// Matches the URLs of a batch. `columns` are the positions in the batch of the plan's columns of URLs.
    pub(super) fn pair(&self, batch: &RecordBatch, columns: &[usize], tally: &mut Tally) -> Result<Pairs> {
        let url_arrays = columns.iter().map(|&column| batch.column(column));
        let cells = UrlCells::new(url_arrays, self.join.options.in_text)?;
        let mut pairs = PairsBuilder::default();
        let mut urls: Option<ArrayRef> = None;
        if let Some(plain) = cells.as_plain() {
            self.pair_plain(&cells, plain, &mut pairs, tally);
            if !pairs.extracted_at.is_empty() {
                let extracted = pairs.extracted_urls.finish();
                urls = Some(cells_with_changes(plain, &pairs.left, &pairs.extracted_at, &extracted)?);
            }
        } else {
            self.pair_in_runs(&cells, batch.num_rows(), &mut pairs, tally);
            urls = Some(Arc::new(pairs.extracted_urls.finish()));
        }

        Ok(Pairs {
            left: pairs.left.into(),
            right: pairs.right.finish(),
            reasons: pairs.reasons,
            urls,
            sources: pairs.sources,
            cells: batch.column(columns[0]).clone(),
        })
    }

    /// Matches each cell as one URL. The few cells that hold several are split and matched again.
    fn pair_plain(&self, cells: &UrlCells, plain: &Texts, pairs: &mut PairsBuilder, tally: &mut Tally) {
        let join = &self.join;
        let mut found = Vec::new();
        for (row, outcome) in join.entities.matcher().lookup_each(plain.iter()).enumerate() {
            let url = plain.get(row);
            if is_one_url(url) {
                join.rows_for(url, outcome, tally, |reason, entity| pairs.push(row, reason, entity));
                continue;
            }
            found.clear();
            cells.read(row, &mut found);
            join.rows_for_several(&found, join.outcomes_of_few(&found), tally, |url, reason, entity| {
                pairs.extracted_at.push(pairs.left.len());
                pairs.push_extracted(row, url, reason, entity);
            });
        }
    }

    /// Gathers the URLs of a run of rows and matches them together, until no row is left.
    fn pair_in_runs(&self, cells: &UrlCells, row_count: usize, pairs: &mut PairsBuilder, tally: &mut Tally) {
        let mut found = Vec::new();
        let mut first_row = 0;
        while first_row < row_count {
            found.clear();
            let mut bounds = vec![0];
            for row in first_row..row_count {
                cells.read(row, &mut found);
                bounds.push(found.len());
                if found.len() >= RUN_URLS {
                    break;
                }
            }

            let mut outcomes = self.join.outcomes(&found);
            for (row, bounds) in (first_row..).zip(bounds.windows(2)) {
                let urls = &found[bounds[0]..bounds[1]];
                self.join
                    .rows_for_several(urls, outcomes.by_ref(), tally, |url, reason, entity| {
                        pairs.sources.push(url.source);
                        pairs.push_extracted(row, url, reason, entity);
                    });
            }
            first_row += bounds.len() - 1;
        }
    }

    /// Builds some columns of the joined table. The batch must have all the columns of the table of URLs.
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
                computed => cast(&pairs.computed_column(computed)?, self.schema.field(column).data_type())?,
            });
        }
        Ok(RecordBatch::try_new(Arc::new(self.schema.project(columns)?), arrays)?)
    }
}

impl Pairs {
    pub fn len(&self) -> usize {
        self.left.len()
    }

    /// The number of rows in the batch that the pairs come from.
    pub fn batch_len(&self) -> usize {
        self.cells.len()
    }

    /// A column of text that the join computes: a function of the URL, the reason, or else the URL itself.
    pub fn computed_column(&self, origin: Origin) -> Result<ArrayRef> {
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
        if is_every_row {
            return Ok(column.clone());
        }
        Ok(take(column, &self.left, None)?)
    }

    /// Cuts the pairs into parts, so that no part repeats a row of the batch more than a few times.
    ///
    /// A long text with hundreds of links would otherwise be in memory once for each of them.
    pub fn into_parts(self) -> Vec<Self> {
        const MAX_REPEATS: usize = 32;
        let mut starts = vec![0];
        let rows = self.left.values();
        for end in MAX_REPEATS..rows.len() {
            let start = starts[starts.len() - 1];
            if rows[end] == rows[end - MAX_REPEATS] && start + MAX_REPEATS <= end {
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
            sources: self.sources.get(start..end).unwrap_or_default().to_vec(),
            cells: self.cells.clone(),
        }
    }
}
