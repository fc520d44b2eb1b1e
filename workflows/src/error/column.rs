//! Why a column could not be found.

use super::Error;
use crate::job::quoted;

/// A message lists at most this many columns.
const MAX_LISTED: usize = 100;

/// Why a column could not be found, in an [`Error::ColumnNotFound`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColumnFault {
    /// No column has this name.
    Missing {
        /// The name that was asked for.
        name: String,
    },
    /// One of several files lacks a column that the other files have.
    MissingFromFile {
        /// The column's name in the other files.
        name: String,
    },
    /// Several columns have this name.
    Repeated {
        /// The name that was asked for.
        name: String,
    },
    /// No name was given, and no column seems to be the right one.
    NoCandidate {
        /// What the column should hold, such as `the URLs`.
        content: &'static str,
    },
    /// No name was given, and several columns could be the right one.
    SeveralCandidates {
        /// What the column should hold, such as `the URLs`.
        content: &'static str,
    },
}

impl ColumnFault {
    /// The error for this fault in a table. `columns` are those from which the user can choose.
    pub(crate) fn in_table(self, table: &str, columns: &[String]) -> Error {
        Error::ColumnNotFound {
            table: table.to_owned(),
            fault: self,
            columns: columns.to_vec(),
            advice: None,
        }
    }

    pub(super) fn describe(&self, columns: &[String]) -> String {
        let list = listed(columns);
        match self {
            Self::Missing { name } => format!("there is no column {}; the columns are: {list}", quoted(name)),
            Self::MissingFromFile { name } => format!("there is no column {}, which other files have", quoted(name)),
            Self::Repeated { name } => format!("several columns are called {}: {list}", quoted(name)),
            Self::NoCandidate { content } => format!("no column seems to hold {content}; name one of: {list}"),
            Self::SeveralCandidates { content } => format!("several columns could hold {content}; name one of: {list}"),
        }
    }
}

fn listed(columns: &[String]) -> String {
    let mut names: Vec<_> = columns.iter().take(MAX_LISTED).map(|column| quoted(column)).collect();
    if columns.len() > MAX_LISTED {
        names.push("…".to_owned());
    }
    names.join(", ")
}
