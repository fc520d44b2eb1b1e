//! A row for each answer in the files, or for each link.

use std::fmt;
use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, TimestampMillisecondBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use linkweave_pages::{Capture, Record, Report, Source, milliseconds};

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

/// What [`WarcFiles::write`] read and wrote. It displays as one line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct WarcCounts {
    /// The records of every kind.
    pub records: u64,
    /// The records that are answers from the web.
    pub answers: u64,
    /// The links that were written, if the table was [`Rows::Links`].
    pub links: Option<u64>,
}

impl fmt::Display for WarcCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(links) = self.links {
            write!(f, "{} in ", counted(links, "link"))?;
        }
        write!(
            f,
            "{} from the web, among {}",
            counted(self.answers, "answer"),
            counted(self.records, "record")
        )
    }
}

impl WarcFiles {
    /// All the rows, in memory.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be read, or if the job is cancelled. A damaged record is only a warning.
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
    ///
    /// # Errors
    ///
    /// As [`table`](Self::table), or with the first error of `emit`.
    pub fn batches(&self, rows: Rows, job: &Job, mut emit: impl FnMut(RecordBatch) -> Result<()>) -> Result<Report> {
        self.read(
            job,
            |run| rows.batch(&run),
            |batch| if batch.num_rows() > 0 { emit(batch) } else { Ok(()) },
        )
    }

    /// Writes the rows as they are read, and finishes the file.
    ///
    /// # Errors
    ///
    /// As [`table`](Self::table), or if the output cannot be written.
    pub fn write(&self, rows: Rows, output: Output, job: &Job) -> Result<WarcCounts> {
        output.fill(|out, format| {
            let mut writer = TableWriter::new(out, format, &rows.batch(&[])?.schema())?;
            let mut count = 0;
            let encode = |run: Vec<Record>| {
                let batch = rows.batch(&run)?;
                Ok((batch.num_rows(), format.encode(&batch)?))
            };
            let report = self.read(job, encode, |(more, encoded)| {
                count += more as u64;
                writer.write(encoded)
            })?;
            writer.finish()?;
            Ok(WarcCounts {
                records: report.records,
                answers: report.answers,
                links: (rows == Rows::Links).then_some(count),
            })
        })
    }
}

impl Rows {
    fn batch(self, records: &[Record]) -> Result<RecordBatch> {
        match self {
            Self::Pages | Self::PagesWithText => self.page_batch(records),
            Self::Links => link_batch(records),
        }
    }

    fn page_batch(self, records: &[Record]) -> Result<RecordBatch> {
        let mut page_rows = Vec::new();
        let mut page_texts = Vec::new();
        for capture in records.iter().map(Record::capture) {
            page_rows.push(Row::of(&capture));
            if self == Self::PagesWithText {
                page_texts.push(text_of(&capture));
            }
        }
        let mut columns = rows::columns(&page_rows);
        if self == Self::PagesWithText {
            columns.push(("text", texts(page_texts)));
        }
        Table::from_columns(columns)?.to_batch()
    }
}

/// A WAT file has a page's links, but not its text.
fn text_of(capture: &Capture) -> Option<String> {
    if capture.source == Source::Wat {
        return None;
    }
    Some(capture.document()?.text().to_owned())
}

/// The number of some links, and the bytes in each of their columns of text.
#[derive(Default)]
struct LinkSizes {
    count: usize,
    sources: usize,
    targets: usize,
    anchors: usize,
    places: usize,
}

impl LinkSizes {
    fn of(captures: &[Capture]) -> Self {
        let mut sizes = Self::default();
        for capture in captures {
            let Some(document) = capture.document() else { continue };
            for link in &document.links {
                sizes.count += 1;
                sizes.sources += capture.url.as_str().len();
                sizes.targets += link.url.as_str().len();
                sizes.anchors += link.text.len();
                sizes.places += link.place.name().len();
            }
        }
        sizes
    }
}

fn link_batch(records: &[Record]) -> Result<RecordBatch> {
    let captures: Vec<_> = records.iter().map(Record::capture).collect();
    // Columns that grow by doubling would keep much spare room, in every batch of a table.
    let sizes = LinkSizes::of(&captures);
    let mut sources = LargeStringBuilder::with_capacity(sizes.count, sizes.sources);
    let mut targets = LargeStringBuilder::with_capacity(sizes.count, sizes.targets);
    let mut anchors = LargeStringBuilder::with_capacity(sizes.count, sizes.anchors);
    let mut places = LargeStringBuilder::with_capacity(sizes.count, sizes.places);
    let mut times = TimestampMillisecondBuilder::with_capacity(sizes.count).with_timezone("UTC");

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
