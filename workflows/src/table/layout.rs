//! What is known of a table before its rows are read.

use std::fmt::Display;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};

use super::{Decimals, Items, Role, is_text, item_type};
use crate::error::Fault;
use crate::{Case, Error, InputFault, Position, Result};

/// How many rows are looked at to find the header and the columns.
pub(super) const SAMPLE_ROWS: usize = 40;
/// In a table of several files, the bits of a row's number above these say which file it is in.
const ROW_BITS: u32 = 40;

/// A table's columns, its first rows, and the names by which messages call its rows.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    /// What messages call the table.
    pub name: String,
    /// The columns' names as the table has them. A name may be repeated.
    pub columns: Vec<String>,
    /// The columns' types, with names made distinct.
    pub schema: SchemaRef,
    /// One for each column.
    pub nesting: Vec<Nesting>,
    /// Whether the names come from the table.
    pub has_header: bool,
    /// The rows above the header.
    #[cfg_attr(
        not(any(feature = "corpus", feature = "scraper")),
        allow(dead_code, reason = "only lists of terms are read with their titles")
    )]
    pub titles: Vec<Vec<String>>,
    /// The records' own keys, if every row is a JSON object. Such rows can be written again as they came.
    pub record_keys: Option<Vec<String>>,
    /// The paths of the lists that hold many objects in each JSON record, such as the posts in a page from an API.
    pub long_lists: Vec<String>,
    /// Whether it is delimited text or a sheet, in which nothing tells text from numbers.
    pub is_delimited: bool,
    pub(super) semicolons: Semicolons,
    /// The first rows, as text.
    pub(super) sample: Vec<Vec<String>>,
    /// One for each file.
    pub(super) places: Vec<Place>,
}

/// Where `;` is the delimiter. Spreadsheets use it in the countries where a comma marks decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Semicolons {
    Nowhere,
    InSomeFiles,
    Everywhere,
}

/// Where a column comes from, if it is a field of a field.
#[derive(Debug, Clone, Default)]
pub(crate) struct Nesting {
    /// The keys of the column's path, without the last.
    pub parents: Vec<String>,
    /// If the column was taken out of an Arrow column of records, the position of that column.
    pub outer: Option<usize>,
}

/// A file, or a table in memory, that rows come from.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub name: String,
    pub unit: Unit,
}

/// What the numbers of a file's rows count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Line,
    Row,
    Record,
}

impl Unit {
    pub fn position(self, number: u64) -> Position {
        match self {
            Self::Line => Position::Line(number),
            Self::Row => Position::Row(number),
            Self::Record => Position::Record(number),
        }
    }
}

/// What is added to the numbers of the rows of one of several files.
pub(super) fn file_offset(index: usize) -> u64 {
    (index as u64) << ROW_BITS
}

impl Layout {
    pub(super) fn new(name: String, unit: Unit, schema: SchemaRef) -> Self {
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
            semicolons: Semicolons::Nowhere,
            sample: Vec::new(),
        }
    }

    /// The position of the column that has a role.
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
        if self.semicolons == Semicolons::Nowhere || !is_text(self.data_type(column)) {
            Decimals::Unknown
        } else if self.semicolons == Semicolons::Everywhere && self.first_cells(column).any(|cell| cell.contains(',')) {
            Decimals::Comma
        } else {
            Decimals::EitherSign
        }
    }

    /// `line 3` of a file, `row 2` of a table in memory, or `b.csv, line 3` of several files.
    pub fn row_name(&self, number: u64) -> String {
        self.case(number).to_string()
    }

    /// The row of this number, for a warning.
    pub fn case(&self, number: u64) -> Case {
        let (name, position) = self.locate(number);
        Case::at((self.places.len() > 1).then_some(name), position)
    }

    /// The error for a row that cannot be used.
    pub fn fault(&self, number: u64, cause: impl Display) -> Error {
        self.error_at(number, Fault::new(InputFault::BadValue, cause))
    }

    /// The error for one cell that cannot be used. The cell may lie to the right of the named columns.
    pub fn cell_fault(&self, number: u64, column: usize, cause: impl Display) -> Error {
        let mut fault = Fault::new(InputFault::BadValue, cause);
        fault.column = self.columns.get(column).cloned();
        self.error_at(number, fault)
    }

    /// The error for any fault in the row of this number.
    pub fn error_at(&self, number: u64, fault: Fault) -> Error {
        let (name, position) = self.locate(number);
        fault.at(name, position)
    }

    /// The name of the file that a row is in, and the row's position in that file.
    fn locate(&self, number: u64) -> (&str, Position) {
        let index = ((number >> ROW_BITS) as usize).min(self.places.len() - 1);
        let place = &self.places[index];
        (&place.name, place.unit.position(number - file_offset(index)))
    }
}

/// The texts in the first rows of a batch. Of a list, only the first item is taken.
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
