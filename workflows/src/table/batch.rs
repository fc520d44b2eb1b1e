//! Some of a table's rows, as Arrow columns.

use arrow_array::{LargeStringArray, RecordBatch};

use super::{Choices, Items, Layout, Row, as_text};
use crate::Result;

pub(crate) struct Batch {
    pub cells: RecordBatch,
    /// Each row's JSON record, if they were asked for.
    pub records: Option<LargeStringArray>,
    /// A row's number is this plus its line or, if there are no lines, plus its position.
    pub(super) first: u64,
    pub(super) lines: Vec<u64>,
}

impl Batch {
    /// The number by which the layout names a row.
    pub fn number(&self, row: usize) -> u64 {
        self.first + self.lines.get(row).copied().unwrap_or(row as u64)
    }

    /// Calls `visit` with each row, as text.
    ///
    /// If the batch has `only` some of the layout's columns, in rising order, the other cells are empty, and a row
    /// whose cells are lists comes once for each of their items.
    pub(super) fn for_each_row(
        &self,
        layout: &Layout,
        only: Option<&[usize]>,
        mut visit: impl FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let all: Vec<_> = (0..layout.columns.len()).collect();
        let positions = only.unwrap_or(&all);
        let mut columns = Vec::new();
        for array in self.cells.columns() {
            columns.push(if only.is_some() { Items::of(array)? } else { Items::single(as_text(array)?) });
        }
        let names: Vec<_> = positions.iter().map(|&column| layout.columns[column].as_str()).collect();
        let mut choices = Choices::new(&names);
        let mut text = String::new();
        let mut ends = Vec::new();
        for row in 0..self.cells.num_rows() {
            for (range, column) in choices.ranges.iter_mut().zip(&columns) {
                *range = column.range(row);
            }
            choices.for_each(&mut |chosen| {
                text.clear();
                ends.clear();
                for ((column, item), &position) in columns.iter().zip(chosen).zip(positions) {
                    ends.resize(position, text.len());
                    text.push_str(item.map_or("", |item| column.texts.get(item)));
                    ends.push(text.len());
                }
                visit(&Row { text: &text, ends: &ends, written_with: None, number: self.number(row) })
            })?;
        }
        Ok(())
    }
}
