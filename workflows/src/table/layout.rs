//! What is known of a table before its rows are read.

use std::fmt::Display;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};

use super::{Decimals, Items, Role, is_text, item_type};
use crate::{Error, Result};

/// How many rows are looked at to find the header and the columns.
pub(super) const SAMPLE_ROWS: usize = 40;
/// In a table of several files, the bits of a row's number above these say which file it is in.
const ROW_BITS: u32 = 40;

#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub name: String,
    pub columns: Vec<String>,
    /// The columns' types, with names made distinct.
    pub schema: SchemaRef,
    pub nesting: Vec<Nesting>,
    /// Whether the names come from the table.
    pub has_header: bool,
    /// The rows above the header.
    #[cfg_attr(not(any(feature = "corpus", feature = "scraper")), allow(dead_code))]
    pub titles: Vec<Vec<String>>,
    /// If each row is a JSON object, which can be written again as it came, the keys that they have.
    pub record_keys: Option<Vec<String>>,
    /// The paths of the lists of which each JSON record has many objects, as a page of an API's answers has posts.
    pub long_lists: Vec<String>,
    /// Whether it is delimited text or a sheet, in which nothing tells text from numbers.
    pub is_delimited: bool,
    /// Whether it is of the kind that spreadsheets save where the comma marks decimals. `None` if only some files are.
    pub(super) has_semicolons: Option<bool>,
    pub(super) sample: Vec<Vec<String>>,
    pub(super) places: Vec<Place>,
}

/// Where a column comes from, if it is a field of a field.
#[derive(Debug, Clone, Default)]
pub(crate) struct Nesting {
    /// The keys of its path, but the last.
    pub parents: Vec<String>,
    /// If it was asked for by its path into one of the table's columns, and is not one itself, that column.
    pub outer: Option<usize>,
}

/// A file or a frame that rows come from.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub name: String,
    /// What its rows' numbers count.
    pub unit: &'static str,
}

/// What is added to the numbers of the rows of one of several files.
pub(super) fn file_offset(index: usize) -> u64 {
    (index as u64) << ROW_BITS
}

impl Layout {
    pub(super) fn new(name: String, unit: &'static str, schema: SchemaRef, sample: Vec<Vec<String>>) -> Self {
        Self {
            places: vec![Place {
                name: name.clone(),
                unit,
            }],
            name,
            columns: schema.fields().iter().map(|field| field.name().clone()).collect(),
            nesting: vec![Nesting::default(); schema.fields().len()],
            schema,
            has_header: true,
            titles: Vec::new(),
            record_keys: None,
            long_lists: Vec::new(),
            is_delimited: false,
            has_semicolons: Some(false),
            sample,
        }
    }

    pub fn find(&self, role: Role<'_>) -> Result<usize> {
        role.find(&self.name, &self.columns, &self.sample)
    }

    pub fn data_type(&self, column: usize) -> &DataType {
        self.schema.field(column).data_type()
    }

    /// A column's cells in the first rows.
    pub fn first_cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.sample
            .iter()
            .filter_map(move |row| row.get(column))
            .map(String::as_str)
    }

    /// What marks decimals in a column, as far as its first rows tell.
    pub fn decimals(&self, column: usize) -> Decimals {
        match self.first_cells(column).any(|cell| cell.contains(',')) {
            _ if self.has_semicolons == Some(false) || !is_text(self.data_type(column)) => Decimals::Unknown,
            true if self.has_semicolons.is_some() => Decimals::Comma,
            _ => Decimals::EitherSign,
        }
    }

    /// `line 3` of a file, `row 2` of a frame, or `b.csv, line 3` of several files.
    pub fn row_name(&self, number: u64) -> String {
        let (place, number) = self.place_of(number);
        match self.places.len() {
            1 => format!("{} {number}", place.unit),
            _ => format!("{}, {} {number}", place.name, place.unit),
        }
    }

    pub fn fault(&self, number: u64, cause: impl Display) -> Error {
        let (place, number) = self.place_of(number);
        Error::input(format!("{}, {} {number}", place.name, place.unit), cause)
    }

    fn place_of(&self, number: u64) -> (&Place, u64) {
        let index = ((number >> ROW_BITS) as usize).min(self.places.len() - 1);
        (&self.places[index], number - file_offset(index))
    }
}

/// The first rows' texts. A list is known by its first item.
pub(super) fn sample_of(batch: &RecordBatch) -> Result<Vec<Vec<String>>> {
    let mut sample = vec![vec![String::new(); batch.num_columns()]; batch.num_rows().min(SAMPLE_ROWS)];
    for (column, array) in batch.columns().iter().enumerate() {
        if !is_text(item_type(array.data_type())) {
            continue;
        }
        let items = Items::of(&array.slice(0, sample.len()))?;
        for (row, cells) in sample.iter_mut().enumerate() {
            cells[column] = items.of_row(row).next().unwrap_or_default().to_owned();
        }
    }
    Ok(sample)
}
