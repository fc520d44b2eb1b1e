//! Some of a table's rows, as Arrow columns.

use arrow_array::{LargeStringArray, RecordBatch};

use super::{Ancestors, Choices, Items, Layout, Row, as_text};
use crate::Result;

/// Some of a table's rows, with the numbers by which messages call them.
pub(crate) struct Batch {
    pub cells: RecordBatch,
    /// Each row's JSON record, if they were asked for.
    pub records: Option<LargeStringArray>,
    /// One for each column. It is empty if they were not asked for.
    pub(super) ancestors: Vec<Ancestors>,
    /// What is added to a row's line, or to its position if there are no lines, to give its number.
    pub(super) first: u64,
    /// Each row's line in a text file. It is empty for other tables.
    pub(super) lines: Vec<u64>,
}

impl Batch {
    pub(super) fn new(cells: RecordBatch, lines: Vec<u64>) -> Self {
        Self {
            cells,
            records: None,
            ancestors: Vec::new(),
            first: 0,
            lines,
        }
    }

    /// A column's items, with the records that they are in.
    pub fn items(&self, column: usize) -> Result<Items> {
        let mut items = Items::of(self.cells.column(column))?;
        items.ancestors = self.ancestors_of(column);
        Ok(items)
    }

    pub(super) fn ancestors_of(&self, column: usize) -> Ancestors {
        self.ancestors.get(column).cloned().unwrap_or_default()
    }

    /// The number by which the layout names a row.
    pub fn number(&self, row: usize) -> u64 {
        self.first + self.lines.get(row).copied().unwrap_or(row as u64)
    }

    /// Calls `visit` with each row, as text.
    ///
    /// If the batch has `only` some of the layout's columns, in rising order, the other cells are empty, and a row
    /// whose cells are lists comes once for each of their items.
    pub fn for_each_row(
        &self,
        layout: &Layout,
        only: Option<&[usize]>,
        mut visit: impl FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let all: Vec<_> = (0..layout.columns.len()).collect();
        let positions = only.unwrap_or(&all);
        let mut columns = Vec::new();
        for (column, array) in self.cells.columns().iter().enumerate() {
            columns.push(if only.is_some() {
                self.items(column)?
            } else {
                Items::single(as_text(array)?)
            });
        }
        let parents: Vec<_> = positions
            .iter()
            .map(|&column| &layout.nesting[column].parents[..])
            .collect();
        let mut choices = Choices::new(&columns, &parents);

        let mut text = String::new();
        let mut ends = Vec::new();
        for row in 0..self.cells.num_rows() {
            for (range, column) in choices.ranges.iter_mut().zip(&columns) {
                *range = column.range(row);
            }
            choices.for_each_choice(&mut |chosen| {
                text.clear();
                ends.clear();
                for ((column, item), &position) in columns.iter().zip(chosen).zip(positions) {
                    ends.resize(position, text.len());
                    text.push_str(item.map_or("", |item| column.texts.get(item)));
                    ends.push(text.len());
                }
                visit(&Row {
                    text: &text,
                    ends: &ends,
                    written_with: None,
                    number: self.number(row),
                })
            })?;
        }
        Ok(())
    }
}
