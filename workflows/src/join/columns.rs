//! Joins and matches in memory, on Arrow columns.

use std::sync::Arc;

use arrow_array::builder::UInt32Builder;
use arrow_array::{ArrayRef, RecordBatch, UInt64Array};
use arrow_schema::{DataType, Field, Schema};

use super::counts::Tally;
use super::pairs::Pairs;
use super::{Counts, Entities, Join, Origin, Plan};
use crate::table::{Batch, Input, Reader, Request, Selection, Table, find_column, is_list};
use crate::{Job, Result, urls};

impl Entities {
    /// For each URL, the position in [`rows`](Self::rows) of the longest prefix that matches, or a null.
    ///
    /// If several entities claim that prefix, the first wins. A column of lists gives lists. A text that holds several
    /// URLs gives a null, and one warning lists all such texts.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](crate::Error::Input) if the column holds records, and
    /// [`Error::Interrupted`](crate::Error::Interrupted) if the job is cancelled.
    pub fn match_column(&self, chunks: &[ArrayRef], job: &Job) -> Result<Vec<ArrayRef>> {
        urls::map_items(chunks, "matching", job, |texts, faults| {
            let mut rows = UInt32Builder::with_capacity(texts.len());
            // The URLs are checked as the matcher reads them, which saves a pass over the column.
            let urls = texts
                .iter()
                .enumerate()
                .map(|(item, url)| if faults.check_one_url(item, url) { url } else { "" });
            for row in self.matcher().find_each(urls) {
                rows.append_option(row.map(|row| row as u32));
            }
            Arc::new(rows.finish())
        })
    }
}

impl Join {
    /// The joined table, in memory. Columns keep their types.
    ///
    /// # Errors
    ///
    /// Fails as [`Input::load`] does. Also gives [`Error::ColumnNotFound`](crate::Error::ColumnNotFound) if the column
    /// of URLs is not found, and [`Error::Input`](crate::Error::Input) if it holds records.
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

        let counts = total.report(&plan.layout.name, job);
        Ok((
            Table {
                schema: plan.schema,
                batches,
            },
            counts,
        ))
    }
}

impl Plan {
    /// The join as row positions, for a caller that gathers the cells itself.
    ///
    /// `urls` needs only the [source columns](Self::source_columns), under their names. The result has these columns:
    ///
    /// - `left` and `right`, the positions of the rows in the two tables;
    /// - `url`, unless every row's URL is its whole cell;
    /// - one for each of the [functions](super::JoinOptions::functions);
    /// - `reason`, if it was asked for.
    ///
    /// # Errors
    ///
    /// Fails as [`Input::load`] does. Also gives [`Error::ColumnNotFound`](crate::Error::ColumnNotFound) if `urls`
    /// lacks a source column.
    pub fn positions(&self, urls: Input, job: &Job) -> Result<(Table, Counts)> {
        let names: Vec<_> = self
            .url_columns
            .iter()
            .map(|&column| self.layout.columns[column].as_str())
            .collect();
        let request = Request {
            others: &names,
            ..Request::default()
        };
        let reader = urls.open_for(request, job)?;
        let find = |name: &&str| find_column(&reader.layout.name, &reader.layout.columns, name);
        let columns = names.iter().map(find).collect::<Result<Vec<_>>>()?;
        let cell_type = reader.layout.data_type(columns[0]).clone();

        let (batches, tally) = self.pair_all(reader, &columns, job)?;
        let table = self.table_of_positions(batches, &cell_type)?;
        Ok((table, tally.report(&self.layout.name, job)))
    }

    fn pair_all(&self, reader: Reader, url_columns: &[usize], job: &Job) -> Result<(Vec<Pairs>, Tally)> {
        let work = |(pairs, tally): &mut (Option<Pairs>, Tally), batch: Batch| {
            *pairs = Some(self.pair(&batch.cells, url_columns, tally)?);
            Ok(())
        };
        let mut batches = Vec::new();
        let mut total = Tally::default();
        reader.for_each_batch(Selection::default(), job, &work, &mut |(pairs, tally)| {
            batches.extend(pairs.take());
            total.absorb(tally);
            Ok(())
        })?;
        Ok((batches, total))
    }

    /// `cell_type` is the type of the first column of URLs.
    fn table_of_positions(&self, paired: Vec<Pairs>, cell_type: &DataType) -> Result<Table> {
        let changes_cells = is_list(cell_type) || paired.iter().any(|pairs| pairs.urls.is_some());
        let mut fields = vec![
            Field::new("left", DataType::UInt64, false),
            Field::new("right", DataType::UInt32, true),
        ];
        let mut computed = Vec::new();
        for &origin in &self.origins {
            let name = match origin {
                Origin::Cell(_) if changes_cells => "url",
                Origin::Url => "url",
                Origin::Function(function) => function.name(),
                Origin::Reason => "reason",
                _ => continue,
            };
            let keeps_views = matches!(origin, Origin::Cell(_)) && *cell_type == DataType::Utf8View;
            let data_type = if keeps_views {
                DataType::Utf8View
            } else {
                DataType::LargeUtf8
            };
            fields.push(Field::new(name, data_type.clone(), true));
            computed.push((origin, data_type));
        }

        let schema = Arc::new(Schema::new(fields));
        let mut batches = Vec::new();
        let mut rows_before = 0;
        for pairs in paired {
            let left: UInt64Array = pairs.left.unary(|row| rows_before + u64::from(row));
            let mut arrays: Vec<ArrayRef> = vec![Arc::new(left), Arc::new(pairs.right.clone())];
            for (origin, data_type) in &computed {
                arrays.push(arrow_cast::cast(&pairs.computed_column(*origin)?, data_type)?);
            }
            batches.push(RecordBatch::try_new(schema.clone(), arrays)?);
            rows_before += pairs.batch_len() as u64;
        }
        Ok(Table { schema, batches }.to_batch()?.into())
    }
}
