//! Joins and matches in memory, on Arrow columns.

use std::sync::Arc;

use arrow_array::builder::UInt32Builder;
use arrow_array::{ArrayRef, RecordBatch, UInt64Array};
use arrow_schema::{DataType, Field, Schema};

use super::counts::Tally;
use super::pairs::Pairs;
use super::{Counts, Entities, Join, Origin, Plan};
use crate::table::{Batch, Input, Request, Selection, Table, find_column, is_list};
use crate::{Job, Result, urls};

impl Entities {
    /// For each URL, the row of the winning prefix or a null; of several claimants, the first.
    ///
    /// A column of lists gives lists. A text that holds several URLs gives a null, and one warning for them all.
    pub fn match_column(&self, chunks: &[ArrayRef], job: &Job) -> Result<Vec<ArrayRef>> {
        urls::map_items(chunks, "matching", job, |texts, faults| {
            let mut rows = UInt32Builder::with_capacity(texts.len());
            let urls = texts
                .iter()
                .enumerate()
                .map(|(item, url)| if faults.is_one_url(item, url) { url } else { "" });
            for row in self.matcher().find_each(urls) {
                rows.append_option(row.map(|row| row as u32));
            }
            Arc::new(rows.finish())
        })
    }
}

impl Join {
    /// The joined table. Columns keep their types.
    pub fn table(&self, urls: Input, job: &Job) -> Result<(Table, Counts)> {
        let (reader, plan) = self.open(urls, Request::default(), job)?;
        let all: Vec<_> = (0..plan.origins.len()).collect();
        let work = |(joined, tally): &mut (Option<RecordBatch>, Tally), batch: Batch| {
            let pairs = plan.pair(&batch.cells, &plan.url_columns, tally)?;
            *joined = Some(plan.gather(&all, &batch.cells, &pairs)?);
            Ok(())
        };
        let mut batches = Vec::new();
        let mut total = Tally::default();
        reader.for_each_batch(Selection::default(), job, &work, &mut |(joined, tally)| {
            batches.extend(joined.take());
            total.absorb(tally);
            Ok(())
        })?;
        Ok((
            Table {
                schema: plan.schema,
                batches,
            },
            total.report(&plan.layout.name, job),
        ))
    }
}

impl Plan {
    /// The join as row positions, for a caller that gathers the cells itself.
    ///
    /// `urls` needs only the [source columns](Self::source_columns), under their names. The result has the columns
    /// `left` and `right`, then `url` unless each row's URL is its cell as it stands, then one for each function, then
    /// `reason` if that was asked for.
    pub fn positions(&self, urls: Input, job: &Job) -> Result<(Table, Counts)> {
        let names: Vec<_> = self
            .url_columns
            .iter()
            .map(|&column| self.layout.columns[column].as_str())
            .collect();
        let reader = urls.open_for(
            Request {
                others: &names,
                ..Request::default()
            },
            job,
        )?;
        let find = |name: &&str| find_column(&reader.layout.name, &reader.layout.columns, name);
        let columns = names.iter().map(find).collect::<Result<Vec<_>>>()?;
        let cell_type = reader.layout.data_type(columns[0]).clone();

        let work = |(paired, tally): &mut (Option<(Pairs, usize)>, Tally), batch: Batch| {
            *paired = Some((self.pair(&batch.cells, &columns, tally)?, batch.cells.num_rows()));
            Ok(())
        };
        let mut all = Vec::new();
        let mut total = Tally::default();
        reader.for_each_batch(Selection::default(), job, &work, &mut |(paired, tally)| {
            all.extend(paired.take());
            total.absorb(tally);
            Ok(())
        })?;

        let changes_cells = is_list(&cell_type) || all.iter().any(|(pairs, _)| pairs.urls.is_some());
        let mut fields = vec![
            Field::new("left", DataType::UInt64, false),
            Field::new("right", DataType::UInt32, true),
        ];
        let mut made = Vec::new();
        for &origin in &self.origins {
            let name = match origin {
                Origin::Cell(_) if changes_cells => "url",
                Origin::Url => "url",
                Origin::Function(function) => function.name(),
                Origin::Reason => "reason",
                _ => continue,
            };
            let keeps_views = matches!(origin, Origin::Cell(_)) && cell_type == DataType::Utf8View;
            fields.push(Field::new(
                name,
                if keeps_views {
                    DataType::Utf8View
                } else {
                    DataType::LargeUtf8
                },
                true,
            ));
            made.push(origin);
        }
        let schema = Arc::new(Schema::new(fields));
        let mut batches = Vec::new();
        let mut rows_before = 0;
        for (pairs, rows) in all {
            let left: UInt64Array = pairs.left.unary(|row| rows_before + u64::from(row));
            let mut arrays: Vec<ArrayRef> = vec![Arc::new(left), Arc::new(pairs.right.clone())];
            for (&origin, field) in made.iter().zip(&schema.fields()[2..]) {
                arrays.push(arrow_cast::cast(&pairs.made(origin)?, field.data_type())?);
            }
            batches.push(RecordBatch::try_new(schema.clone(), arrays)?);
            rows_before += rows as u64;
        }
        Ok((
            Table { schema, batches }.to_batch()?.into(),
            total.report(&self.layout.name, job),
        ))
    }
}
