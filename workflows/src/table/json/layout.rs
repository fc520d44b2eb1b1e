//! The layout of a table of JSON records.

use super::{Columns, Picker};
use crate::Result;
use crate::table::blocks::Block;
use crate::table::layout::{SAMPLE_ROWS, Unit, sample_of};
use crate::table::{Layout, Selection};

/// The sample of rows is taken from the `first` block, if one is given.
pub(in crate::table) fn layout_of(
    name: String,
    unit: Unit,
    columns: &Columns,
    first: Option<&Block>,
) -> Result<Layout> {
    let mut layout = Layout::new(name, unit, columns.schema.clone());
    layout.long_lists = columns.long_lists.clone();
    layout.record_keys = columns.record_keys.clone();
    for (column, nesting) in layout.nesting.iter_mut().enumerate() {
        nesting.parents = columns.parents(column).to_vec();
    }
    if let Some(block) = first
        && !layout.columns.is_empty()
    {
        let picker = Picker::new(columns, Selection::default())?;
        let first_rows = picker.batch(&block.first_lines(SAMPLE_ROWS), &layout)?;
        layout.sample = sample_of(&first_rows.cells)?;
    }
    Ok(layout)
}
