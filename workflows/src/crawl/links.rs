//! The links that a crawl found, a batch at a time.

use std::sync::Arc;

use arrow_array::builder::{ArrayBuilder, LargeStringBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use hashbrown::HashMap;
use linkweave_crawl_core::Crawl;
use linkweave_pages::Place;

use super::rows::Row;
use super::spool::{Span, Spool, SpooledLink};
use crate::table::{Output, Table};
use crate::{Error, Result};

const COLUMNS: [&str; 4] = ["source", "target", "text", "place"];
const BATCH_ROWS: usize = 1 << 14;

/// The links of a crawl's pages: `source`, `target`, `text` and `place`, which is `content` or `navigation`.
///
/// A target is where the link's recorded redirects end. A page links to another once, and never to itself. The links of
/// a large crawl are in a temporary file, and not in memory.
#[derive(Debug)]
pub struct Links {
    spool: Spool,
    /// Each page's URL, and where its links are in the spool.
    sources: Vec<(String, Span)>,
    /// For each URL whose redirect counts, where it ends.
    destinations: HashMap<String, String>,
    count: usize,
}

impl Links {
    pub(super) fn new(spool: Spool, rows: &[Row], crawl: &Crawl) -> Result<Self> {
        let mut destinations = HashMap::new();
        for row in rows.iter().filter(|row| row.redirect.is_some()) {
            destinations.insert(row.url.clone(), crawl.route(&row.url).destination().to_owned());
        }
        let sources = rows.iter().map(|row| (row.url.clone(), row.links)).collect();
        let mut links = Self {
            spool,
            sources,
            destinations,
            count: 0,
        };
        let mut buffer = Vec::new();
        for (source, span) in &links.sources {
            links.count += links.of_page(source, *span, &mut buffer)?.len();
        }
        Ok(links)
    }

    /// The number of links.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there is no link.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The columns' names and types.
    pub fn schema(&self) -> SchemaRef {
        Arc::new(Schema::new(
            COLUMNS.map(|name| Field::new(name, DataType::LargeUtf8, true)).to_vec(),
        ))
    }

    /// The rows, in the order of the pages and then of each page's links.
    pub fn batches(&self) -> impl Iterator<Item = Result<RecordBatch>> + Send {
        let mut sources = self.sources.iter();
        std::iter::from_fn(move || (sources.len() > 0).then(|| self.next_batch(&mut sources)))
    }

    /// All the rows, in memory.
    ///
    /// # Errors
    ///
    /// Fails if the temporary file cannot be read.
    pub fn to_table(&self) -> Result<Table> {
        Ok(Table {
            schema: self.schema(),
            batches: self.batches().collect::<Result<_>>()?,
        })
    }

    /// Writes the rows as they are read, and finishes the file.
    ///
    /// # Errors
    ///
    /// Fails if the temporary file cannot be read, or if the output cannot be written.
    pub fn write(&self, output: Output) -> Result<()> {
        output.write_batches(&self.schema(), self.batches())
    }

    fn next_batch<'a>(&self, sources: &mut impl Iterator<Item = &'a (String, Span)>) -> Result<RecordBatch> {
        let mut columns = COLUMNS.map(|_| LargeStringBuilder::new());
        let mut buffer = Vec::new();
        while columns[0].len() < BATCH_ROWS
            && let Some((source, span)) = sources.next()
        {
            for link in self.of_page(source, *span, &mut buffer)? {
                let cells = [source, link.target, link.text, link.place.name()];
                for (column, cell) in columns.iter_mut().zip(cells) {
                    column.append_value(cell);
                }
            }
        }
        let columns = columns.map(|mut column| Arc::new(column.finish()) as ArrayRef);
        Ok(RecordBatch::try_new(self.schema(), columns.into())?)
    }

    /// One page's links, each to where its redirects end. They borrow from `buffer`.
    fn of_page<'a>(&'a self, source: &str, span: Span, buffer: &'a mut Vec<u8>) -> Result<Vec<SpooledLink<'a>>> {
        let mut links = self
            .spool
            .read_links(span, buffer)
            .map_err(|error| Error::io("a temporary file", error))?;
        let mut has_moved = false;
        for link in &mut links {
            if let Some(destination) = self.destinations.get(link.target) {
                link.target = destination;
                has_moved = true;
            }
        }
        links.retain(|link| link.target != source);
        Ok(if has_moved { merge_repeats(links) } else { links })
    }
}

/// Keeps the first link to each target, with the first text that any of them has.
fn merge_repeats(links: Vec<SpooledLink<'_>>) -> Vec<SpooledLink<'_>> {
    let mut merged = Vec::<SpooledLink<'_>>::new();
    let mut positions = HashMap::new();
    for link in links {
        let position = *positions.entry(link.target).or_insert(merged.len());
        let Some(first) = merged.get_mut(position) else {
            merged.push(link);
            continue;
        };
        if first.text.is_empty() {
            first.text = link.text;
        }
        if link.place == Place::Content {
            first.place = Place::Content;
        }
    }
    merged
}
