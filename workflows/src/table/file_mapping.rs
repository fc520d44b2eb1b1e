//! Turning the batches of one file into batches of a table of several files.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, LargeStringArray, RecordBatch, new_null_array};
use arrow_cast::cast;
use arrow_schema::{DataType, SchemaRef};
use hashbrown::HashMap;

use super::lists::list_array;
use super::{Ancestors, Batch, Items, Layout, Selection, as_text, list_of};
use crate::job::quoted;
use crate::warning::Message;
use crate::{Job, Result, WarningKind};

/// Where one file's columns and rows are in the whole table.
pub(super) struct FileMapping<'a> {
    /// The position in the whole table of each of the file's columns.
    pub positions: &'a [usize],
    /// The columns of the whole table that the job is about.
    pub needed: &'a [usize],
    /// What is added to the numbers of the file's rows.
    pub offset: u64,
}

impl FileMapping<'_> {
    /// Whether the file has all the `width` columns of the whole table, in the same order.
    pub fn is_identity(&self, width: usize) -> bool {
        self.positions.iter().copied().eq(0..width)
    }

    /// Prepares to read the selected columns of the `whole` table from this file.
    pub fn converter(&self, whole: &Layout, selection: Selection<'_>) -> Result<BatchConverter> {
        let wanted = selection.columns(whole.columns.len());
        let own_positions: HashMap<_, _> = self.positions.iter().copied().zip(0..).collect();
        let mut own_columns = Vec::new();
        let mut columns = Vec::new();
        for column in &wanted {
            let mut source = None;
            if let Some(&own) = own_positions.get(column) {
                source = Some(own_columns.len());
                own_columns.push(own);
            }
            let lacks_needed_value = AtomicBool::new(self.needed.contains(column));
            columns.push(WantedColumn {
                source,
                lacks_needed_value,
            });
        }
        // A batch needs a column to have a length.
        if own_columns.is_empty() {
            own_columns.push(0);
        }
        Ok(BatchConverter {
            own_columns,
            columns,
            schema: Arc::new(whole.schema.project(&wanted)?),
            offset: self.offset,
        })
    }
}

/// Gives a file's batches the columns, the types and the row numbers of the whole table.
pub(super) struct BatchConverter {
    /// The columns to read from the file.
    pub own_columns: Vec<usize>,
    columns: Vec<WantedColumn>,
    schema: SchemaRef,
    offset: u64,
}

struct WantedColumn {
    /// The position among the columns that are read from the file, if the file has this column.
    source: Option<usize>,
    /// Whether the job is about this column, and no row has had a value in it so far.
    lacks_needed_value: AtomicBool,
}

impl BatchConverter {
    pub fn convert(&self, batch: Batch) -> Result<Batch> {
        let mut arrays = Vec::new();
        let mut ancestors = Vec::new();
        for (column, field) in self.columns.iter().zip(self.schema.fields()) {
            let Some(source) = column.source else {
                arrays.push(new_null_array(field.data_type(), batch.cells.num_rows()));
                ancestors.push(Ancestors::default());
                continue;
            };
            let array = with_type(batch.cells.column(source), field.data_type())?;
            if has_value(&array) {
                column.lacks_needed_value.store(false, Relaxed);
            }
            arrays.push(array);
            ancestors.push(batch.ancestors_of(source));
        }
        Ok(Batch {
            cells: RecordBatch::try_new(self.schema.clone(), arrays)?,
            ancestors,
            first: batch.first + self.offset,
            ..batch
        })
    }

    /// Warns if a needed column had no value in the whole file.
    pub fn warn_of_empty_column(&self, file: &str, job: &Job) {
        let is_empty = |column: &WantedColumn| column.lacks_needed_value.load(Relaxed);
        if let Some(column) = self.columns.iter().position(is_empty) {
            let name = quoted(self.schema.field(column).name());
            job.warn(
                WarningKind::Empty,
                Message::about(file, format!("no record has a value in {name}")),
            );
        }
    }
}

fn has_value(array: &ArrayRef) -> bool {
    let values = array.as_list_opt::<i64>().map_or(array, |lists| lists.values());
    values.null_count() < values.len()
}

fn with_type(array: &ArrayRef, data_type: &DataType) -> Result<ArrayRef> {
    if array.data_type() == data_type {
        Ok(array.clone())
    } else if *data_type == DataType::LargeUtf8 {
        Ok(as_text(array)?.filled())
    } else if *data_type == list_of(DataType::LargeUtf8) {
        as_lists_of_text(array)
    } else {
        Ok(cast(array, data_type)?)
    }
}

/// A single value becomes a list of one item, and a null becomes an empty list.
fn as_lists_of_text(array: &ArrayRef) -> Result<ArrayRef> {
    let items = Items::of(array)?;
    let mut texts = Vec::new();
    let mut lengths = Vec::new();
    for row in 0..array.len() {
        let before = texts.len();
        if array.is_valid(row) {
            texts.extend(items.of_row(row).map(|text| Some(text).filter(|text| !text.is_empty())));
        }
        lengths.push(texts.len() - before);
    }
    Ok(list_array(Arc::new(LargeStringArray::from(texts)), lengths, None))
}
