//! A row for each answer in the files, or for each link.

use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, TimestampMillisecondBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use linkweave_pages::{Record, Report, Source, milliseconds};

use super::WarcFiles;
use crate::crawl::rows::{self, Row};
use crate::job::counted;
use crate::table::build::texts;
use crate::table::{Output, Table, TableWriter};
use crate::{Job, Result};

/// Which table to make of archive files. Its rows are in the order of the records, except that revisits of pages come
/// last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rows {
    /// One for each answer, with the columns of a crawl's [`Pages`](crate::crawl::Pages). `depth` is null.
    Pages,
    /// The same, with each page's visible text in a last column, `text`.
    PagesWithText,
    /// One for each link of each page: `source`, `target`, `text`, `place`, `fetched_at`.
    ///
    /// A target is the page that the link names, and not where its redirects end. A WAT file tells no place.
    Links,
}

impl WarcFiles {
    /// All the rows, in memory.
    pub fn table(&self, rows: Rows, job: &Job) -> Result<Table> {
        let mut batches = Vec::new();
        self.batches(rows, job, |batch| {
            batches.push(batch);
            Ok(())
        })?;
        Ok(Table {
            schema: rows.batch(&[])?.schema(),
            batches,
        })
    }

    /// Gives `emit` the rows as they are read.
    pub fn batches(&self, rows: Rows, job: &Job, mut emit: impl FnMut(RecordBatch) -> Result<()>) -> Result<Report> {
        self.read(
            job,
            |run| rows.batch(&run),
            |batch| if batch.num_rows() > 0 { emit(batch) } else { Ok(()) },
        )
    }

    /// Writes the rows as they are read, and finishes the file. It gives the counts, in words.
    pub fn write(&self, rows: Rows, output: Output, job: &Job) -> Result<String> {
        output.fill(|out, format| {
            let mut writer = TableWriter::new(out, format, &rows.batch(&[])?.schema())?;
            let mut count = 0;
            let encode = |run: Vec<Record>| {
                let batch = rows.batch(&run)?;
                Ok((batch.num_rows(), format.encode(&batch)?))
            };
            let report = self.read(job, encode, |(more, encoded)| {
                count += more;
                writer.write(encoded)
            })?;
            writer.finish()?;
            let read = format!(
                "{} from the web, among {}",
                counted(report.answers, "answer"),
                counted(report.records, "record")
            );
            Ok(if rows == Rows::Links {
                format!("{} in {read}", counted(count, "link"))
            } else {
                read
            })
        })
    }
}

impl Rows {
    fn batch(self, records: &[Record]) -> Result<RecordBatch> {
        match self {
            Self::Pages => pages(records, false),
            Self::PagesWithText => pages(records, true),
            Self::Links => links(records),
        }
    }
}

fn pages(records: &[Record], with_text: bool) -> Result<RecordBatch> {
    let mut facts = Vec::new();
    let mut page_texts = Vec::new();
    for capture in records.iter().map(Record::capture) {
        facts.push(Row::of(&capture));
        let has_text = with_text && capture.source != Source::Wat;
        page_texts.push(
            capture
                .document()
                .filter(|_| has_text)
                .map(|document| document.text().to_owned()),
        );
    }
    let mut columns = rows::columns(&facts);
    if with_text {
        columns.push(("text", texts(page_texts)));
    }
    Table::from_columns(columns)?.to_batch()
}

fn links(records: &[Record]) -> Result<RecordBatch> {
    let captures: Vec<_> = records.iter().map(Record::capture).collect();
    // Columns that grow by doubling would keep much spare room, in every batch of a table.
    let mut count = 0;
    let mut bytes = [0; 4];
    for capture in &captures {
        for link in capture.document().into_iter().flat_map(|document| &document.links) {
            count += 1;
            bytes[0] += capture.url.as_str().len();
            bytes[1] += link.url.as_str().len();
            bytes[2] += link.text.len();
            bytes[3] += link.place.name().len();
        }
    }
    let [mut sources, mut targets, mut anchors, mut places] =
        bytes.map(|bytes| LargeStringBuilder::with_capacity(count, bytes));
    let mut times = TimestampMillisecondBuilder::with_capacity(count).with_timezone("UTC");
    for capture in &captures {
        let Some(document) = capture.document() else { continue };
        for link in &document.links {
            sources.append_value(capture.url.as_str());
            targets.append_value(link.url.as_str());
            anchors.append_value(&link.text);
            places.append_option((capture.source != Source::Wat).then_some(link.place.name()));
        }
        times.append_value_n(milliseconds(capture.time), document.links.len());
    }
    let columns: [(_, ArrayRef); 5] = [
        ("source", Arc::new(sources.finish())),
        ("target", Arc::new(targets.finish())),
        ("text", Arc::new(anchors.finish())),
        ("place", Arc::new(places.finish())),
        ("fetched_at", Arc::new(times.finish())),
    ];
    Table::from_columns(columns)?.to_batch()
}
