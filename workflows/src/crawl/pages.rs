//! The pages that a crawl tried, a batch at a time.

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
/// After [`crawl_with_text`](super::crawl_with_text), a last column `text` has each page's visible text, with a line for
/// each block. It is null where there is no page. The texts of a large crawl are in a temporary file, and not in memory.
#[derive(Debug)]
pub struct Pages {
    /// All the columns but the text.
    facts: RecordBatch,
    /// The texts, and where each row's is.
    texts: Option<(Spool, Vec<Option<Span>>)>,
}

impl Pages {
    pub(super) fn new(rows: &[Row], texts: Option<Spool>) -> Result<Self> {
        let texts = texts.map(|spool| (spool, rows.iter().map(|row| row.text).collect()));
        Ok(Self {
            facts: Table::from_columns(rows::columns(rows))?.to_batch()?,
            texts,
        })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.facts.num_rows()
    }

    /// Whether no URL was tried.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The columns' names and types.
    pub fn schema(&self) -> SchemaRef {
        let mut fields = self.facts.schema().fields().to_vec();
        if self.texts.is_some() {
            fields.push(Arc::new(Field::new("text", DataType::LargeUtf8, true)));
        }
        Arc::new(Schema::new(fields))
    }

    /// The rows, by depth and then by URL.
    pub fn batches(&self) -> impl Iterator<Item = Result<RecordBatch>> + Send {
        let mut start = 0;
        std::iter::from_fn(move || {
            let rows = start..self.batch_end(start);
            start = rows.end;
            (!rows.is_empty()).then(|| self.batch(rows))
        })
    }

    /// All the rows, in memory.
    pub fn to_table(&self) -> Result<Table> {
        Ok(Table {
            schema: self.schema(),
            batches: self.batches().collect::<Result<_>>()?,
        })
    }

    /// Writes the rows as they are read, and finishes the file.
    pub fn write(&self, output: Output) -> Result<()> {
        output.write_batches(&self.schema(), self.batches())
    }

    fn batch_end(&self, start: usize) -> usize {
        let Some((_, spans)) = &self.texts else {
            return self.len();
        };
        let mut end = start;
        let mut bytes = 0;
        while end < spans.len() && bytes < BATCH_BYTES {
            bytes += spans[end].map_or(0, |span| span.bytes);
            end += 1;
        }
        end
    }

    fn batch(&self, rows: std::ops::Range<usize>) -> Result<RecordBatch> {
        let mut columns = self.facts.slice(rows.start, rows.len()).columns().to_vec();
        if let Some((spool, spans)) = &self.texts {
            let mut cells = Vec::new();
            let mut buffer = Vec::new();
            for span in &spans[rows] {
                let text = span.map(|span| spool.read_text(span, &mut buffer)).transpose();
                cells.push(
                    text.map_err(|error| Error::io("a temporary file", error))?
                        .map(String::from),
                );
            }
            columns.push(texts(cells));
        }
        Ok(RecordBatch::try_new(self.schema(), columns)?)
    }
}
