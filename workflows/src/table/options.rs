//! What the caller knows of a table.

/// What the caller knows of a file. The rest is found from its first block.
#[derive(Debug, Clone, Default)]
pub struct TextOptions {
    /// The byte between cells.
    pub delimiter: Option<u8>,
    /// A WHATWG encoding label, such as `windows-1252`.
    pub encoding: Option<String>,
    /// The first row is data.
    pub no_header: bool,
    /// What quotes mean in delimited text.
    pub quoting: Option<Quoting>,
    /// In JSON, the path of the list whose items are the rows, such as `messages` or `data.children`.
    pub records: Option<String>,
    /// The types to give the columns. A table that is given types is read whole.
    pub types: Option<Types>,
}

/// What quotes mean in delimited text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// They go around a cell, and one inside it is written twice, as in RFC 4180.
    Double,
    /// They go around a cell, and one inside it has a backslash before it, as Spark writes.
    Backslash,
    /// They are plain text.
    None,
}

/// The types to give a table's columns.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Types {
    /// In delimited text and workbooks, a column gets the type that all its cells fit with no loss: `007` stays text.
    Infer,
    /// These columns get these types, and a cell that does not fit is an error. The others stay as they are.
    Given(Vec<(String, ColumnType)>),
}

/// A type for a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnType {
    /// Text.
    Text,
    /// A 64-bit integer.
    Integer,
    /// A 64-bit float, written with a decimal dot or comma.
    Float,
    /// `true` or `false`.
    Boolean,
    /// A day, in UTC.
    Date,
    /// A moment, in UTC.
    DateTime,
}
