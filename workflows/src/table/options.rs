//! The options for reading a table.

/// How to read a file. Whatever is not set is detected from the start of the file.
///
/// ```
/// use linkweave::table::{Input, TextOptions, Types};
///
/// let options = TextOptions::new().delimiter(b';').encoding("windows-1252").types(Types::Infer);
/// let input = Input::path("medias.csv").with_options(options);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TextOptions {
    pub(crate) delimiter: Option<u8>,
    pub(crate) encoding: Option<String>,
    pub(crate) no_header: bool,
    pub(crate) quoting: Option<Quoting>,
    pub(crate) records: Option<String>,
    pub(crate) types: Option<Types>,
}

impl TextOptions {
    /// Options with which everything is detected.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the byte between cells.
    #[must_use]
    pub fn delimiter(mut self, delimiter: u8) -> Self {
        self.delimiter = Some(delimiter);
        self
    }

    /// Sets the encoding by its WHATWG label, such as `windows-1252`. A byte order mark overrides it.
    #[must_use]
    pub fn encoding(mut self, label: impl Into<String>) -> Self {
        self.encoding = Some(label.into());
        self
    }

    /// Whether the first row is data, even if it looks like a header.
    #[must_use]
    pub fn no_header(mut self, no_header: bool) -> Self {
        self.no_header = no_header;
        self
    }

    /// Sets what quotes mean in delimited text.
    #[must_use]
    pub fn quoting(mut self, quoting: Quoting) -> Self {
        self.quoting = Some(quoting);
        self
    }

    /// For JSON, sets the path of the list whose items are the rows, such as `messages` or `data.children`.
    #[must_use]
    pub fn records(mut self, path: impl Into<String>) -> Self {
        self.records = Some(path.into());
        self
    }

    /// Gives types to the columns. The table is then read whole, into memory.
    #[must_use]
    pub fn types(mut self, types: Types) -> Self {
        self.types = Some(types);
        self
    }
}

/// What quotes mean in delimited text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quoting {
    /// Quotes go around a cell. A quote inside the cell is written twice, as in RFC 4180.
    Double,
    /// Quotes go around a cell. A quote inside the cell has a backslash before it, as Spark writes.
    Backslash,
    /// Quotes are plain text.
    None,
}

/// The types to give a table's columns.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Types {
    /// In delimited text and workbooks, a column gets the type that all its cells fit with no loss: `007` stays text.
    Infer,
    /// These columns get these types, and a cell that does not fit is an error. The others stay as they are.
    Given(Vec<(String, ColumnType)>),
}

/// A type for a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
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
