//! The links of archives as Arrow batches.

use std::sync::Arc;

use arrow_array::builder::StringViewBuilder;
use arrow_array::{Array, ArrayRef, RecordBatch, UInt32Array};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use arrow_select::take::take;
use linkweave_linkgraph::dwca::IdLink;

use crate::Result;

pub(super) const COLUMNS: [&str; 3] = ["start_id", "link_rel", "end_id"];

const BATCH_ROWS: usize = 1 << 15;
const BATCH_BYTES: usize = 4 << 20;

/// A column's text is kept in a few blocks, so that a last block which is nearly empty wastes little.
const BLOCKS_IN_A_BATCH: usize = 4;
const MIN_BLOCK_BYTES: usize = 1 << 12;

/// Collects links as views of text. polars takes those with no copy, and a record's links share its identifier.
#[derive(Default)]
pub(super) struct LinkRows {
    starts: Runs,
    relations: Runs,
    ends: StringViewBuilder,
    bytes: usize,
}

impl LinkRows {
    pub fn schema() -> SchemaRef {
        Arc::new(Schema::new(
            COLUMNS.map(|name| Field::new(name, DataType::Utf8View, true)).to_vec(),
        ))
    }

    #[inline]
    pub fn push(&mut self, link: IdLink<'_>) {
        self.starts.push(link.start);
        self.relations.push(link.relation);
        self.ends.append_value(link.end);
        self.bytes += link.start.len() + link.end.len();
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.starts.rows.len() >= BATCH_ROWS || self.bytes >= BATCH_BYTES
    }

    /// The links since the last batch.
    pub fn take_batch(&mut self) -> Result<RecordBatch> {
        self.bytes = 0;
        let columns = vec![self.starts.finish()?, self.relations.finish()?, finish(&mut self.ends)];
        Ok(RecordBatch::try_new(Self::schema(), columns)?)
    }
}

/// A column in which a text that repeats the one before is kept once.
#[derive(Default)]
struct Runs {
    texts: StringViewBuilder,
    count: u32,
    last: String,
    /// For each row, the position of its text.
    rows: Vec<u32>,
}

impl Runs {
    #[inline]
    fn push(&mut self, text: &str) {
        if self.count == 0 || text != self.last {
            self.texts.append_value(text);
            self.count += 1;
            text.clone_into(&mut self.last);
        }
        self.rows.push(self.count - 1);
    }

    fn finish(&mut self) -> Result<ArrayRef> {
        self.count = 0;
        let rows = UInt32Array::from_iter_values(self.rows.drain(..));
        Ok(take(&finish(&mut self.texts), &rows, None)?)
    }
}

/// Leaves a builder with room for as much as it held, since the next batch will be alike.
fn finish(texts: &mut StringViewBuilder) -> ArrayRef {
    let array = texts.finish();
    let bytes: usize = array.data_buffers().iter().map(|buffer| buffer.len()).sum();
    let block_bytes = (bytes / BLOCKS_IN_A_BATCH).clamp(MIN_BLOCK_BYTES, BATCH_BYTES) as u32;
    *texts = StringViewBuilder::with_capacity(array.len()).with_fixed_block_size(block_bytes);
    Arc::new(array)
}
