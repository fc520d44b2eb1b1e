use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{Field, FieldRef, Schema, SchemaRef};

use crate::Result;

/// A table in memory, as Arrow batches.
#[derive(Debug, Clone)]
pub struct Table {
    /// The columns' names and types.
    pub schema: SchemaRef,
    /// The rows.
    pub batches: Vec<RecordBatch>,
}

impl Table {
    /// A table of these columns, which must be equally long.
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
