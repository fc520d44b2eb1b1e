//! What a table says of its links besides their ends and weights, while it is being read.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_array::builder::{ArrayBuilder, LargeStringBuilder};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::DataType;

use super::Column;
use crate::table::Table;

/// The kept cells of one block of rows. An undirected link counts once for each way, as it does in a builder.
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

/// The kept columns of all the tables so far.
#[derive(Default)]
pub(super) struct KeptColumns {
    columns: Vec<KeptColumn>,
    /// The positions of the links whose weights have lost their minus sign, in order.
    pub negative: Vec<usize>,
}

struct KeptColumn {
    name: String,
    /// The type that it has in every table, or else text.
    data_type: DataType,
    texts: LargeStringBuilder,
}

impl KeptColumns {
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty() && self.negative.is_empty()
    }

    /// The position of the column of this name, which is added if it is new.
    pub fn find_or_add(&mut self, name: &str, data_type: &DataType) -> usize {
        let Some(position) = self.columns.iter().position(|column| column.name == name) else {
            self.columns.push(KeptColumn {
                name: name.to_owned(),
                data_type: data_type.clone(),
                texts: LargeStringBuilder::new(),
            });
            return self.columns.len() - 1;
        };
        let column = &mut self.columns[position];
        if column.data_type != *data_type {
            column.data_type = DataType::LargeUtf8;
        }
        position
    }

    /// Empties a block's cells into the columns at these positions. Its links come after `links_before` others.
    pub fn append(&mut self, cells: &mut KeptCells, positions: &[usize], links_before: usize) {
        for (own, &position) in cells.columns.iter_mut().zip(positions) {
            let column = &mut self.columns[position].texts;
            column.append_nulls(links_before - column.len());
            column.extend(&own.finish());
        }
        self.negative
            .extend(cells.negative.drain(..).map(|link| links_before + link));
        cells.links = 0;
    }

    /// Each column in the type that it had, unless that cannot be read back from text.
    pub fn finish(self, links: usize) -> Vec<Column> {
        let strictly = CastOptions {
            safe: false,
            ..CastOptions::default()
        };
        let mut columns = Vec::new();
        for mut column in self.columns {
            column.texts.append_nulls(links - column.texts.len());
            let texts: ArrayRef = Arc::new(column.texts.finish());
            let values = cast_with_options(&texts, &column.data_type, &strictly).unwrap_or(texts);
            columns.push(Table::field(&column.name, values));
        }
        columns
    }
}
