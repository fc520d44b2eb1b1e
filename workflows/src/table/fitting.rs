//! Making one file's batches those of a table of several files.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, new_null_array};
use arrow_cast::cast;
use arrow_schema::DataType;
use hashbrown::HashMap;

use super::lists::list_array;
use super::{Batch, Items, Layout, Selection, as_text, list_of};
use crate::WarningKind;
use crate::job::quoted;
use crate::{Job, Result};

/// What a job does with a batch, given its thread's state.
pub(super) type Work<'a, S> = &'a (dyn Fn(&mut S, Batch) -> Result<()> + Sync);

/// How one file fits in the whole table.
pub(super) struct Fitting<'a> {
    pub positions: &'a [usize],
    pub needed: &'a [usize],
    /// What is added to its rows' numbers.
    pub offset: u64,
}

impl Fitting<'_> {
    /// Whether it has the whole table's `width` columns, in their order.
    pub fn is_exact(&self, width: usize) -> bool {
        self.positions.iter().copied().eq(0..width)
    }

    /// Has `read` go through the file, and gives `work` batches with the selected columns of the `whole` table.
    pub fn read<S>(
        &self,
        file: &Layout,
        whole: &Layout,
        selection: Selection<'_>,
        job: &Job,
        work: Work<'_, S>,
        read: impl FnOnce(Selection<'_>, Work<'_, S>) -> Result<()>,
    ) -> Result<()> {
        let wanted = selection
            .only
            .map_or_else(|| (0..whole.columns.len()).collect(), <[usize]>::to_vec);
        let schema = Arc::new(whole.schema.project(&wanted)?);
        let own_positions: HashMap<_, _> = self.positions.iter().copied().zip(0..).collect();
        let mut own = Vec::new();
        let mut sources = Vec::new();
        for column in &wanted {
            sources.push(own_positions.contains_key(column).then_some(own.len()));
            own.extend(own_positions.get(column));
        }
        // A batch needs a column to have a length.
        if own.is_empty() {
            own.push(0);
        }
        let has_value: Vec<_> = wanted
            .iter()
            .map(|column| AtomicBool::new(!self.needed.contains(column)))
            .collect();
        let fit = |state: &mut S, batch: Batch| {
            let mut arrays = Vec::new();
            for (source, field) in sources.iter().zip(schema.fields()) {
                arrays.push(match source {
                    Some(column) => converted(batch.cells.column(*column), field.data_type())?,
                    None => new_null_array(field.data_type(), batch.cells.num_rows()),
                });
            }
            for (array, has_value) in arrays.iter().zip(&has_value) {
                let values = array.as_list_opt::<i64>().map_or(array, |lists| lists.values());
                has_value.fetch_or(values.null_count() < values.len(), Relaxed);
            }
            let cells = RecordBatch::try_new(schema.clone(), arrays)?;
            let ancestors = sources
                .iter()
                .map(|source| source.map(|column| batch.ancestors_of(column)).unwrap_or_default())
                .collect();
            work(
                state,
                Batch {
                    cells,
                    ancestors,
                    first: batch.first + self.offset,
                    ..batch
                },
            )
        };
        read(
            Selection {
                only: Some(&own),
                ..selection
            },
            &fit,
        )?;
        let (name, is_json) = (&file.name, file.record_keys.is_some());
        // JSON has no header to check, and the field may have another name in this file.
        if is_json && let Some(column) = has_value.iter().position(|has_value| !has_value.load(Relaxed)) {
            job.warn(
                WarningKind::Skipped,
                format!(
                    "{name}: no record has a value in {}",
                    quoted(&whole.columns[wanted[column]])
                ),
            );
        }
        Ok(())
    }
}

fn converted(array: &ArrayRef, data_type: &DataType) -> Result<ArrayRef> {
    if array.data_type() == data_type {
        Ok(array.clone())
    } else if *data_type == DataType::LargeUtf8 {
        Ok(as_text(array)?.filled())
    } else if *data_type == list_of(DataType::LargeUtf8) {
        let items = Items::of(array)?;
        let of_row = |row| items.of_row(row).filter(move |_| array.is_valid(row));
        let texts = as_text(&super::text_array(
            (0..array.len()).flat_map(of_row).collect::<Vec<_>>(),
        ))?
        .filled();
        Ok(list_array(
            texts,
            (0..array.len()).map(|row| of_row(row).count()).collect(),
            None,
        ))
    } else {
        Ok(cast(array, data_type)?)
    }
}
