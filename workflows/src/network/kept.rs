//! What a table says of its links besides their ends and weights, while it is being read.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{ArrayBuilder, LargeStringBuilder};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::DataType;

use super::Column;
use crate::table::Table;

/// Of one block of rows. An undirected link counts once for each way, as it does in a builder.
#[derive(Default)]
pub(super) struct KeptCells {
    columns: Vec<LargeStringBuilder>,
    /// The positions of the links whose weights have lost their minus sign.
    negative: Vec<usize>,
    links: usize,
}

impl KeptCells {
    #[inline(always)]
    pub fn push<'a>(&mut self, cells: impl ExactSizeIterator<Item = &'a str>, is_negative: bool) {
        if self.columns.len() < cells.len() {
            self.columns.resize_with(cells.len(), LargeStringBuilder::new);
        }
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            column.append_option(Some(cell.trim()).filter(|cell| !cell.is_empty()));
        }
        if is_negative {
            self.negative.push(self.links);
        }
        self.links += 1;
    }
}

/// Of all the tables so far.
#[derive(Default)]
pub(super) struct KeptColumns {
    columns: Vec<(String, DataType, LargeStringBuilder)>,
    /// In order.
    pub negative: Vec<usize>,
}

impl KeptColumns {
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty() && self.negative.is_empty()
    }

    /// The position of the column of this name, which is added if it is new.
    pub fn position(&mut self, name: &str, data_type: &DataType) -> usize {
        let Some(position) = self.columns.iter().position(|(own, ..)| own == name) else {
            self.columns
                .push((name.to_owned(), data_type.clone(), LargeStringBuilder::new()));
            return self.columns.len() - 1;
        };
        if self.columns[position].1 != *data_type {
            self.columns[position].1 = DataType::LargeUtf8;
        }
        position
    }

    /// Empties a block's cells into the columns at these positions. Its links come after `links_before` others.
    pub fn append(&mut self, cells: &mut KeptCells, positions: &[usize], links_before: usize) {
        for (own, &position) in cells.columns.iter_mut().zip(positions) {
            let column = &mut self.columns[position].2;
            column.append_nulls(links_before - column.len());
            column.extend(&own.finish());
        }
        self.negative
            .extend(cells.negative.drain(..).map(|link| links_before + link));
        cells.links = 0;
    }

    /// Each column in the type that it had, unless that cannot be read back from text.
    pub fn finish(self, links: usize) -> Vec<Column> {
        let mut columns = Vec::new();
        for (name, data_type, mut texts) in self.columns {
            texts.append_nulls(links - texts.len());
            let texts: ArrayRef = Arc::new(texts.finish());
            let strictly = CastOptions {
                safe: false,
                ..CastOptions::default()
            };
            columns.push(Table::field(
                &name,
                cast_with_options(&texts, &data_type, &strictly).unwrap_or(texts),
            ));
        }
        columns
    }
}
