//! Tables in memory.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{Field, FieldRef, Schema, SchemaRef};

use crate::Result;

/// A table in memory, as Arrow batches.
#[derive(Debug, Clone)]
#[expect(
    clippy::exhaustive_structs,
    reason = "an Arrow table is a schema and its batches, and nothing more"
)]
pub struct Table {
    /// The columns' names and types.
    pub schema: SchemaRef,
    /// The rows. Each batch must have the table's schema.
    pub batches: Vec<RecordBatch>,
}

impl Table {
    /// A table of these named columns.
    ///
    /// # Errors
    ///
    /// [`Error::Arrow`](crate::Error::Arrow) if there is no column, or the columns differ in length.
    pub fn from_columns<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> Result<Self> {
        Self::from_fields(columns.into_iter().map(|(name, array)| Self::field(name, array)))
    }

    pub(crate) fn from_fields(columns: impl IntoIterator<Item = (FieldRef, ArrayRef)>) -> Result<Self> {
        let (fields, arrays): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        Ok(RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)?.into())
    }

    pub(crate) fn field(name: &str, array: ArrayRef) -> (FieldRef, ArrayRef) {
        (Arc::new(Field::new(name, array.data_type().clone(), true)), array)
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// All the rows in one batch.
    ///
    /// # Errors
    ///
    /// [`Error::Arrow`](crate::Error::Arrow) if a batch does not have the table's schema, or a column is too large for
    /// its type.
    pub fn to_batch(&self) -> Result<RecordBatch> {
        Ok(arrow_select::concat::concat_batches(&self.schema, &self.batches)?)
    }
}

impl From<RecordBatch> for Table {
    fn from(batch: RecordBatch) -> Self {
        Self {
            schema: batch.schema(),
            batches: vec![batch],
        }
    }
}
