//! A long result, a batch at a time.

use arrow_array::RecordBatch;
use linkweave_corpus::Rows;

use crate::Result;
use crate::table::{Output, Table};

/// The pages or the links of a corpus as a table that is still to be read.
#[derive(Debug)]
pub struct Batches<T> {
    rows: Rows<T>,
    batch_rows: usize,
    convert: fn(&[T]) -> Result<Table>,
}

impl<T: Send> Batches<T> {
    pub(super) fn new(rows: Rows<T>, batch_rows: usize, convert: fn(&[T]) -> Result<Table>) -> Self {
        Self {
            rows,
            batch_rows,
            convert,
        }
    }

    /// Reads all the rows into memory.
    ///
    /// # Errors
    ///
    /// Fails if the corpus cannot be read.
    pub fn collect_table(self) -> Result<Table> {
        let mut table = (self.convert)(&[])?;
        let batches = self.collect::<Result<Vec<_>>>()?;
        if !batches.is_empty() {
            table.batches = batches;
        }
        Ok(table)
    }

    /// Writes the rows as they are read, and gives their number.
    ///
    /// # Errors
    ///
    /// Fails if the corpus cannot be read, or if the output cannot be written.
    pub fn write(self, output: Output) -> Result<usize> {
        let schema = (self.convert)(&[])?.schema;
        let mut count = 0;
        let counted = self.inspect(|batch| count += batch.as_ref().map_or(0, RecordBatch::num_rows));
        output.write_batches(&schema, counted)?;
        Ok(count)
    }

    fn next_batch(&mut self) -> Result<Option<RecordBatch>> {
        let mut rows = Vec::with_capacity(self.batch_rows);
        for row in self.rows.by_ref().take(self.batch_rows) {
            rows.push(row?);
        }
        if rows.is_empty() {
            Ok(None)
        } else {
            Ok((self.convert)(&rows)?.batches.pop())
        }
    }
}

impl<T: Send> Iterator for Batches<T> {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}
