//! Joins and matches in memory, on Arrow columns.

use std::sync::Arc;

use arrow_array::builder::UInt32Builder;
use arrow_array::{Array, ArrayRef, RecordBatch, UInt32Array, UInt64Array};
use arrow_schema::{DataType, Schema};
use arrow_select::take::take;
use rayon::prelude::*;

use super::{Counts, Entities, Join};
use crate::table::{Input, Layout, Table, as_text, slices};
use crate::{Error, Job, Result};

/// The rows that one batch of URLs gives: its own, and the entities'.
struct Pairs {
    left: UInt32Array,
    right: UInt32Array,
}

impl Entities {
    /// For each URL, the row of the winning prefix or a null; of several claimants, the first.
    pub fn match_column(&self, chunks: &[ArrayRef], job: &Job) -> Result<Vec<ArrayRef>> {
        job.progress().begin("matching", "rows", Some(chunks.iter().map(|chunk| chunk.len() as u64).sum()))?;
        let match_slice = |slice: &ArrayRef| {
            refuse_nested("the column", slice.data_type())?;
            let mut rows = UInt32Builder::with_capacity(slice.len());
            as_text(slice)?.iter().for_each(|url| rows.append_option(self.matcher().find(url).map(|row| row as u32)));
            job.progress().advance(slice.len() as u64)?;
            Ok(Arc::new(rows.finish()) as ArrayRef)
        };
        let rows: Vec<_> = slices(chunks).par_iter().map(match_slice).collect::<Result<_>>()?;
        Ok(if rows.is_empty() { vec![Arc::new(UInt32Builder::new().finish())] } else { rows })
    }
}

impl Join {
    /// The joined table. Columns keep their types.
    pub fn table(&self, urls: Input, job: &Job) -> Result<(Table, Counts)> {
        let (layout, left, pairs, counts) = self.pair_up(urls, job)?;
        let (right, left_names) =
            (self.entities.rows(), layout.schema.fields().iter().map(|field| field.name().clone()));
        let right_fields =
            self.right_columns.iter().map(|&column| right.schema().field(column).clone().with_nullable(true));
        let fields = layout.schema.fields().iter().map(|field| field.as_ref().clone()).chain(right_fields);
        let names = self.column_names(&left_names.collect::<Vec<_>>());
        let schema =
            Arc::new(Schema::new(fields.zip(names).map(|(field, name)| field.with_name(name)).collect::<Vec<_>>()));
        let join_batch = |(batch, pairs): (&RecordBatch, Pairs)| {
            job.progress().check()?;
            let left = batch.columns().iter().map(|column| take(column, &pairs.left, None));
            let right = self.right_columns.iter().map(|&column| take(right.column(column), &pairs.right, None));
            Ok(RecordBatch::try_new(schema.clone(), left.chain(right).collect::<Result<_, _>>()?)?)
        };
        let batches = left.batches.par_iter().zip(pairs).map(join_batch).collect::<Result<_>>()?;
        Ok((Table { schema, batches }, counts))
    }

    /// The join as two columns of row positions, `left` and `right`, for a caller that gathers the cells itself.
    pub fn positions(&self, urls: Input, job: &Job) -> Result<(Table, Counts)> {
        let (_, table, pairs, counts) = self.pair_up(urls, job)?;
        let (mut left, mut first) = (Vec::with_capacity(pairs.iter().map(|pairs| pairs.left.len()).sum()), 0);
        for (batch, pairs) in table.batches.iter().zip(&pairs) {
            left.extend(pairs.left.values().iter().map(|&row| first + u64::from(row)));
            first += batch.num_rows() as u64;
        }
        let mut right = UInt32Builder::with_capacity(left.len());
        pairs.iter().for_each(|pairs| right.append_array(&pairs.right));
        Ok((
            Table::from_columns([
                ("left", Arc::new(UInt64Array::from(left)) as _),
                ("right", Arc::new(right.finish()) as _),
            ])?,
            counts,
        ))
    }

    /// The position of the URL column in a table, of which the first rows are enough.
    pub fn url_column(&self, urls: Input, job: &Job) -> Result<usize> {
        self.find_urls(&urls.open(&[self.url_role()], job)?.layout)
    }

    pub(super) fn find_urls(&self, layout: &Layout) -> Result<usize> {
        let column = layout.find(self.url_role())?;
        refuse_nested(&layout.name, layout.schema.field(column).data_type()).map(|()| column)
    }

    fn pair_up(&self, urls: Input, job: &Job) -> Result<(Layout, Table, Vec<Pairs>, Counts)> {
        let reader = urls.open(&[self.url_role()], job)?;
        let column = self.find_urls(&reader.layout)?;
        let loaded = reader.load(job)?;
        job.progress().begin("matching", "rows", Some(loaded.table.len() as u64))?;
        let pair_batch = |batch: &RecordBatch| {
            let (mut left, mut right, mut counts) = (Vec::new(), UInt32Builder::new(), Counts::default());
            for (url, row) in as_text(batch.column(column))?.iter().zip(0u32..) {
                self.rows_for(url, &mut counts, |entity| {
                    left.push(row);
                    right.append_option(entity.map(|row| row as u32));
                });
            }
            job.progress().advance(batch.num_rows() as u64)?;
            Ok((Pairs { left: left.into(), right: right.finish() }, counts))
        };
        let (pairs, parts): (_, Vec<_>) = loaded.table.batches.par_iter().map(pair_batch).collect::<Result<_>>()?;
        let mut counts = Counts::default();
        parts.into_iter().for_each(|mut part| counts.absorb(&mut part));
        Ok((loaded.layout, loaded.table, pairs, counts))
    }
}

fn refuse_nested(name: &str, data_type: &DataType) -> Result<()> {
    match data_type.is_nested() {
        true => {
            Err(Error::input(name, "each cell must hold one URL, not a list or a record: explode the column first"))
        }
        false => Ok(()),
    }
}
