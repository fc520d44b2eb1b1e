//! The pages that a crawl tried, a batch at a time.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::rows::{self, Row};
use super::spool::{Span, Spool};
use crate::table::build::texts;
use crate::table::{Output, Table};
use crate::{Error, Result};

/// A batch ends once it has this much text.
const BATCH_BYTES: usize = 1 << 20;

/// A row for each URL that a crawl tried: `url`, `status`, `depth`, `error`, `outcome`, `redirect`, `content_type`,
/// `title`, `rendered`, `fetched_at`.
///
/// After [`crawl_with_text`](super::crawl_with_text), a last column `text` has each page's visible text, with a line
/// for each block. It is null where there is no page. The texts of a large crawl are in a temporary file, and not in
/// memory.
#[derive(Debug)]
pub struct Pages {
    /// All the columns but the text.
    without_text: RecordBatch,
    /// The texts, and where each row's text is among them.
    texts: Option<(Spool, Vec<Option<Span>>)>,
}

impl Pages {
    pub(super) fn new(rows: &[Row], texts: Option<Spool>) -> Result<Self> {
        let texts = texts.map(|spool| (spool, rows.iter().map(|row| row.text).collect()));
        Ok(Self {
            without_text: Table::from_columns(rows::columns(rows))?.to_batch()?,
            texts,
        })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.without_text.num_rows()
    }

    /// Whether no URL was tried.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The columns' names and types.
    pub fn schema(&self) -> SchemaRef {
        let mut fields = self.without_text.schema().fields().to_vec();
        if self.texts.is_some() {
            fields.push(Arc::new(Field::new("text", DataType::LargeUtf8, true)));
        }
        Arc::new(Schema::new(fields))
    }

    /// The rows, by depth and then by URL.
    pub fn batches(&self) -> impl Iterator<Item = Result<RecordBatch>> + Send {
        self.batch_ranges().into_iter().map(|rows| self.batch(rows))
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

    /// The rows of each batch.
    fn batch_ranges(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        let mut start = 0;
        if let Some((_, spans)) = &self.texts {
            let mut bytes = 0;
            for (row, span) in spans.iter().enumerate() {
                bytes += span.map_or(0, |span| span.bytes);
                if bytes >= BATCH_BYTES {
                    ranges.push(start..row + 1);
                    start = row + 1;
                    bytes = 0;
                }
            }
        }
        if start < self.len() {
            ranges.push(start..self.len());
        }
        ranges
    }

    fn batch(&self, rows: Range<usize>) -> Result<RecordBatch> {
        let mut columns = self.without_text.slice(rows.start, rows.len()).columns().to_vec();
        if let Some((spool, spans)) = &self.texts {
            let mut cells = Vec::new();
            let mut buffer = Vec::new();
            for span in &spans[rows] {
                let text = span.map(|span| spool.read_text(span, &mut buffer)).transpose();
                let text = text.map_err(|error| Error::io("a temporary file", error))?;
                cells.push(text.map(String::from));
            }
            columns.push(texts(cells));
        }
        Ok(RecordBatch::try_new(self.schema(), columns)?)
    }
}
