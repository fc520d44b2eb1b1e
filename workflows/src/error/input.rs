//! What is wrong in a file or a table, and where.

use std::fmt;

use super::Error;
use crate::Advice;
use crate::job::quoted;

/// What is wrong with the input, in an [`Error::Input`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InputFault {
    /// The file, the folder or the list that should hold the rows has none.
    Empty,
    /// The file is truncated or damaged.
    Damaged,
    /// The file is not one table in a format that can be read.
    UnsupportedFormat,
    /// The bytes are not text in the expected encoding.
    BadEncoding,
    /// A row's quotes cannot be read.
    BadQuoting,
    /// The text is not valid JSON.
    BadJson,
    /// A row has more cells than the header has names.
    TooManyCells,
    /// A cell or a column holds something that cannot be used.
    BadValue,
    /// A date, a number or a name has several possible meanings.
    Ambiguous,
    /// A row or a file is too large, or is nested too deeply.
    LimitExceeded,
    /// The file changed while it was being read.
    Changed,
    /// Any other fault. The error's `cause` describes it.
    Other,
}

/// A place in a file or a table. It displays as `line 3`, `row 3` or `record 3`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Position {
    /// A line of a text file. The first is 1.
    Line(u64),
    /// A row. The first is 1 in a workbook, and 0 in a Parquet file or a table in memory.
    Row(u64),
    /// A record of a JSON file that does not have one record on each line. The first is 1.
    Record(u64),
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Row(number) => write!(f, "row {number}"),
            Self::Record(number) => write!(f, "record {number}"),
        }
    }
}

/// An [`Error::Input`] that has no place yet. A parser returns it, and its caller adds the file and the row.
#[derive(Debug)]
pub(crate) struct Fault {
    pub kind: InputFault,
    pub cause: String,
    pub column: Option<String>,
    pub advice: Option<Advice>,
}

impl Fault {
    pub fn new(kind: InputFault, cause: impl fmt::Display) -> Self {
        Self {
            kind,
            cause: cause.to_string(),
            column: None,
            advice: None,
        }
    }

    /// A truncated or damaged file, with the error that its decoder gave.
    pub fn damaged(error: impl fmt::Display) -> Self {
        Self::new(
            InputFault::Damaged,
            format!("the file is truncated or damaged ({error})"),
        )
    }

    pub fn with_advice(mut self, advice: Advice) -> Self {
        self.advice = Some(advice);
        self
    }

    /// Notes the column, and names it in the cause.
    pub fn in_column(mut self, column: &str) -> Self {
        self.cause = format!("in the column {}, {}", quoted(column), self.cause);
        self.of_column(column)
    }

    /// Notes the column, for a cause that already says which cell is meant.
    pub fn of_column(mut self, column: &str) -> Self {
        self.column = Some(column.to_owned());
        self
    }

    /// The error for a fault in a whole file or table.
    pub fn in_table(self, name: impl fmt::Display) -> Error {
        self.into_error(name.to_string(), None)
    }

    /// The error for a fault in one row.
    pub fn at(self, name: impl fmt::Display, position: Position) -> Error {
        self.into_error(name.to_string(), Some(position))
    }

    fn into_error(self, name: String, position: Option<Position>) -> Error {
        Error::Input {
            name,
            position,
            column: self.column,
            fault: self.kind,
            cause: self.cause,
            advice: self.advice,
        }
    }
}
