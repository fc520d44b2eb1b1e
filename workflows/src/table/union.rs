//! The columns of several files, put together.

use std::sync::Arc;

use arrow_schema::{DataType, Field};
use hashbrown::HashMap;

use super::layout::{Nesting, SAMPLE_ROWS};
use super::{Layout, is_list, is_text, item_type, list_of, loose_name};

/// The columns of the files so far. Names that differ only in case or spaces are one column.
#[derive(Default)]
pub(super) struct Union {
    pub fields: Vec<Field>,
    pub nesting: Vec<Nesting>,
    /// The first rows, with each cell in its column of the union.
    pub sample: Vec<Vec<String>>,
    by_name: HashMap<String, usize>,
    by_loose_name: HashMap<String, usize>,
}

impl Union {
    /// Adds a file's columns, and returns the position of each in the union.
    pub fn add(&mut self, layout: &Layout) -> Arc<[usize]> {
        let own_fields = layout.schema.fields();
        // Exact names are settled first, so that a similar name cannot take their columns.
        let exact: Vec<_> = own_fields
            .iter()
            .map(|field| self.by_name.get(field.name()).copied())
            .collect();
        let mut is_taken = vec![false; self.fields.len() + own_fields.len()];
        for &position in exact.iter().flatten() {
            is_taken[position] = true;
        }

        let mut positions = Vec::new();
        for (column, field) in own_fields.iter().enumerate() {
            let similar = self.by_loose_name.get(&loose_name(field.name())).copied();
            let position = match exact[column].or(similar.filter(|&known| !is_taken[known])) {
                Some(position) => {
                    let known = &mut self.fields[position];
                    known.set_data_type(common_type(known.data_type(), field.data_type()));
                    position
                }
                None => self.add_column(field, &layout.nesting[column]),
            };
            is_taken[position] = true;
            positions.push(position);
        }
        self.add_sample(&layout.sample, &positions);
        positions.into()
    }

    fn add_column(&mut self, field: &Field, nesting: &Nesting) -> usize {
        let position = self.fields.len();
        self.by_name.insert(field.name().clone(), position);
        self.by_loose_name.entry(loose_name(field.name())).or_insert(position);
        self.fields.push(field.clone().with_nullable(true));
        self.nesting.push(nesting.clone());
        position
    }

    fn add_sample(&mut self, rows: &[Vec<String>], positions: &[usize]) {
        for row in rows.iter().take(SAMPLE_ROWS - self.sample.len()) {
            let mut cells = vec![String::new(); self.fields.len()];
            for (cell, &position) in row.iter().zip(positions) {
                cells[position].clone_from(cell);
            }
            self.sample.push(cells);
        }
    }
}

/// A type that can hold the values of both types with no loss.
fn common_type(a: &DataType, b: &DataType) -> DataType {
    let fits_i64 = |data_type: &DataType| data_type.is_integer() && *data_type != DataType::UInt64;
    if a == b || b.is_null() {
        a.clone()
    } else if a.is_null() {
        b.clone()
    } else if fits_i64(a) && fits_i64(b) {
        DataType::Int64
    } else if a.is_floating() && b.is_floating() {
        DataType::Float64
    } else if is_list(a) && is_list(b) && item_type(a) == item_type(b) && !is_text(item_type(a)) {
        list_of(item_type(a).clone())
    } else if is_list(a) || is_list(b) {
        list_of(DataType::LargeUtf8)
    } else {
        DataType::LargeUtf8
    }
}
