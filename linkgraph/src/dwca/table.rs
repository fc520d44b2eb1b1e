//! The description of one table of an archive.

use encoding_rs::{Encoding, UTF_8};

use super::terms;

/// The core or an extension.
#[derive(Debug, Clone, Default)]
pub(super) struct Table {
    /// The table's files, as `meta.xml` names them.
    pub locations: Vec<String>,
    pub dialect: Dialect,
    /// The column of the core record's identifier.
    pub id: Option<usize>,
    pub fields: Vec<Field>,
    /// Whether `meta.xml` describes it, rather than a header.
    pub described: bool,
}

/// How a table's files are written.
#[derive(Debug, Clone)]
pub(super) struct Dialect {
    pub delimiter: u8,
    pub terminator: u8,
    pub quote: Option<u8>,
    pub header_lines: usize,
    pub encoding: &'static Encoding,
}

impl Default for Dialect {
    /// The text guide's defaults.
    fn default() -> Self {
        Self {
            delimiter: b',',
            terminator: b'\n',
            quote: Some(b'"'),
            header_lines: 0,
            encoding: UTF_8,
        }
    }
}

/// The values of one term.
#[derive(Debug, Clone, Default)]
pub(super) struct Field {
    pub term: String,
    /// The column. A field with no column has its default in every row.
    pub index: Option<usize>,
    pub default: String,
    /// What separates several values in one cell.
    pub delimited_by: Option<String>,
}

impl Table {
    pub fn field(&self, term: &str) -> Option<&Field> {
        self.fields.iter().find(|field| terms::same(&field.term, term))
    }

    /// How many columns a row should have.
    pub fn width(&self) -> usize {
        let last_index = self.fields.iter().filter_map(|field| field.index).chain(self.id).max();
        last_index.map_or(0, |last| last.saturating_add(1))
    }
}
