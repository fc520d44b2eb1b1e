//! The layout of a table of JSON records.

use super::columns::Picker;
use super::shape::Columns;
use crate::Result;
use crate::table::blocks::Block;
use crate::table::layout::{SAMPLE_ROWS, sample_of};
use crate::table::{Layout, Selection};

pub(in crate::table) fn layout_of(
    name: String,
    unit: &'static str,
    columns: &Columns,
    first: Option<&Block>,
) -> Result<Layout> {
    let mut layout = Layout::new(name, unit, columns.schema.clone(), Vec::new());
    layout.long_lists = columns.long_lists.clone();
    layout.record_keys = columns.record_keys.clone();
    for (column, nesting) in layout.nesting.iter_mut().enumerate() {
        nesting.parents = columns.parents(column).to_vec();
    }
    if let Some(block) = first.filter(|_| !layout.columns.is_empty()) {
        let picker = Picker::new(columns, Selection::default())?;
        layout.sample = sample_of(
            &picker
                .batch(&block.first_lines(SAMPLE_ROWS), |line, cause| layout.fault(line, cause))?
                .cells,
        )?;
    }
    Ok(layout)
}
