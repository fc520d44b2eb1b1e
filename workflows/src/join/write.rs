//! Joins that pass through a table of any size in constant memory.

use std::io::Write;
use std::sync::Arc;

use arrow_array::LargeStringArray;
use arrow_array::cast::AsArray;
use arrow_schema::Schema;
use arrow_select::take::take;

use super::counts::Tally;
use super::pairs::Pairs;
use super::{Counts, Join, Origin, Plan};
use crate::table::{Batch, Encoded, Format, Input, Output, Reader, Request, Selection, TableWriter, extend_records};
use crate::{Job, Result};

impl Join {
    /// Writes the joined table as delimited text.
    ///
    /// # Errors
    ///
    /// Fails as [`table`](Self::table) does, and with [`Error::Io`](crate::Error::Io) if the writer fails. Some rows
    /// may have been written by then.
    pub fn write(&self, urls: Input, writer: &mut (impl Write + Send), delimiter: u8, job: &Job) -> Result<Counts> {
        self.write_as(urls, writer, Format::plain(delimiter), job)
    }

    /// Writes the joined table in the output's format, and finishes the output.
    ///
    /// From JSON to JSON, each record stays as it was written, with the new fields at its end.
    ///
    /// # Errors
    ///
    /// Fails as [`table`](Self::table), [`Input::check_output`] and [`Output::finish`] do. An older file of that name
    /// is then untouched.
    pub fn write_to(&self, urls: Input, output: Output, job: &Job) -> Result<Counts> {
        output.check_not_in(&urls)?;
        output.fill(|out, format| self.write_as(urls, out, format, job))
    }

    fn write_as(&self, urls: Input, out: &mut (dyn Write + Send), format: Format, job: &Job) -> Result<Counts> {
        let (reader, mut plan) = self.open(urls, Request::default(), job)?;
        if let Some(keys) = plan.kept_keys(format) {
            plan.schema = self.schema(&plan.layout, &plan.origins, keys);
        }

        let mut writer = TableWriter::new(out, format, &plan.written_schema(format))?;
        let tally = match format.plain_delimiter() {
            Some(delimiter) if plan.only_appends_cells() => plan.write_rows(reader, &mut writer, delimiter, job)?,
            _ => plan.write_batches(reader, &mut writer, format, job)?,
        };
        writer.finish()?;
        Ok(tally.report(&plan.layout.name, job))
    }
}

/// One thread's output for a batch.
#[derive(Default)]
struct Piece {
    encoded: Option<Encoded>,
    /// Rows that would take too much memory if they were encoded before their turn.
    waiting: Option<(Batch, Vec<Pairs>)>,
    tally: Tally,
}

impl Plan {
    /// The keys of the JSON records, if those are written as they came.
    fn kept_keys(&self, format: Format) -> Option<&[String]> {
        if format.is_json() && self.join.options.left_prefix.is_empty() {
            self.layout.record_keys.as_deref()
        } else {
            None
        }
    }

    fn written_schema(&self, format: Format) -> Arc<Schema> {
        if !matches!(format, Format::Delimited(_)) {
            return self.schema.clone();
        }
        let named = self.schema.fields().iter().zip(self.written_names());
        let fields: Vec<_> = named
            .map(|(field, name)| field.as_ref().clone().with_name(name))
            .collect();
        Arc::new(Schema::new(fields))
    }

    fn write_batches(&self, reader: Reader, writer: &mut TableWriter<'_>, format: Format, job: &Job) -> Result<Tally> {
        // If the records are written as they came, only the columns of URLs need to be parsed.
        let keeps_records = self.kept_keys(format).is_some();
        let only = keeps_records.then_some(&self.url_columns[..]);
        let selection = Selection {
            only,
            with_records: keeps_records,
            with_ancestors: false,
        };
        let url_columns = if keeps_records {
            (0..self.url_columns.len()).collect()
        } else {
            self.url_columns.clone()
        };
        let all: Vec<_> = (0..self.origins.len()).collect();
        let encode = |batch: &Batch, pairs: &Pairs| match &batch.records {
            Some(records) => self.extend_records(records, batch, pairs),
            None => format.encode(&self.gather(&all, &batch.cells, pairs)?),
        };

        let work = |piece: &mut Piece, batch: Batch| {
            let mut parts = self.pair(&batch.cells, &url_columns, &mut piece.tally)?.into_parts();
            piece.encoded = Some(encode(&batch, &parts.remove(0))?);
            if !parts.is_empty() {
                piece.waiting = Some((batch, parts));
            }
            Ok(())
        };
        let mut total = Tally::default();
        reader.for_each_batch(selection, job, &work, &mut |piece| {
            total.absorb(&mut piece.tally);
            if let Some(encoded) = piece.encoded.take() {
                writer.write(encoded)?;
            }
            if let Some((batch, parts)) = piece.waiting.take() {
                for pairs in parts {
                    job.progress().check()?;
                    writer.write(encode(&batch, &pairs)?)?;
                }
            }
            Ok(())
        })?;
        Ok(total)
    }

    /// Encodes the joined rows as their JSON records, with the fields that the join adds.
    fn extend_records(&self, records: &LargeStringArray, batch: &Batch, pairs: &Pairs) -> Result<Encoded> {
        let mut columns = Vec::new();
        let mut replaced = None;
        for (column, (name, origin)) in self.columns().enumerate() {
            match origin {
                Origin::Left(_) => {}
                Origin::Cell(_) if pairs.urls.is_none() => {}
                Origin::Cell(_) => {
                    replaced = Some(name);
                    columns.push(column);
                }
                _ => columns.push(column),
            }
        }

        let added = if columns.is_empty() {
            None
        } else {
            Some(self.gather(&columns, &batch.cells, pairs)?)
        };
        let records = take(records, &pairs.left, None)?;
        extend_records(records.as_string(), added.as_ref(), replaced)
    }
}
