//! Why a job failed.

mod argument;
mod column;
mod input;
mod node;

use std::path::PathBuf;
use std::{fmt, io};

use crate::Advice;
use crate::advice::with_advice;
use crate::job::quoted;
use crate::join::Conflicts;
pub use argument::ArgumentFault;
pub use column::{ColumnFault, ColumnRole};
pub(crate) use input::Fault;
pub use input::{InputFault, Position};
pub use node::Candidate;

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed.
///
/// An error displays as its [`message`](Self::message), followed by its [`advice`](Self::advice) if it has any. The
/// message includes the cause, so there is no need to print a chain of sources.
///
/// ```
/// use linkweave::table::Input;
/// use linkweave::{Error, InputFault, Job, Position};
///
/// let posts = Input::reader("posts.csv", &b"id,url\n1,\"https://a.example\n"[..]);
/// let Err(Error::Input { name, position, fault, .. }) = posts.load(&Job::new()) else {
///     panic!("the quote is not closed");
/// };
/// assert_eq!(name, "posts.csv");
/// assert_eq!(position, Some(Position::Line(2)));
/// assert_eq!(fault, InputFault::BadQuoting);
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not open, read or write a file.
    #[error("{name}: {source}")]
    #[non_exhaustive]
    Io {
        /// The file.
        name: String,
        /// The system's error.
        // As a raw name, it is not also the error's `source()`, which a report would print a second time.
        r#source: io::Error,
    },
    /// A table or file holds something that cannot be used.
    #[error("{}", self.message_with_advice())]
    #[non_exhaustive]
    Input {
        /// The name of the file or the table. If several sheets of a workbook are read, it also names the sheet.
        name: String,
        /// The line or the row, if the fault is in a known one.
        position: Option<Position>,
        /// The column, if the fault is in a known one.
        column: Option<String>,
        /// The kind of fault.
        fault: InputFault,
        /// The fault in words.
        cause: String,
        /// What may solve it.
        advice: Option<Advice>,
    },
    /// A column that the job needs is missing, or cannot be told from another.
    #[error("{}", self.message_with_advice())]
    #[non_exhaustive]
    ColumnNotFound {
        /// The name of the file or the table.
        table: String,
        /// Which column was wanted, and why it was not found.
        fault: ColumnFault,
        /// The columns from which the user can choose.
        columns: Vec<String>,
        /// What may solve it.
        advice: Option<Advice>,
    },
    /// Several entities claim one prefix, under [`OnConflict::Error`](crate::join::OnConflict::Error).
    #[error("{0}")]
    Conflict(Conflicts),
    /// The name of an output file ends as that of a format that cannot be written, such as `.xlsx`.
    #[error("{}", self.message_with_advice())]
    #[non_exhaustive]
    OutputFormat {
        /// The file.
        name: String,
    },
    /// No node has this id, name or URL.
    #[error("the graph has no node {}{}", quoted(text), node::nearest(nearest))]
    #[non_exhaustive]
    UnknownNode {
        /// The text that was given.
        text: String,
        /// The first 20 of the nodes whose names contain that text.
        nearest: Vec<Candidate>,
    },
    /// Several nodes have this name or URL.
    #[error(
        "{} fits several nodes. Give the id of one of them: {}",
        quoted(text),
        node::listed(nodes)
    )]
    #[non_exhaustive]
    AmbiguousNode {
        /// The text that was given.
        text: String,
        /// The nodes that fit.
        nodes: Vec<Candidate>,
    },
    /// An argument cannot be used.
    #[error(transparent)]
    Argument(#[from] ArgumentFault),
    /// A graph algorithm failed.
    #[error(transparent)]
    Graph(linkweave_linkgraph::Error),
    /// A crawl could not start or go on.
    #[cfg(feature = "crawl")]
    #[error(transparent)]
    Crawl(linkweave_crawl_core::Error),
    /// Terms, or the options for reading pages, cannot be used.
    #[cfg(feature = "crawl")]
    #[error(transparent)]
    Pages(linkweave_pages::Error),
    /// Another scrape is writing to this folder.
    #[error("{}: another scrape is writing to this folder", .0.display())]
    FolderInUse(PathBuf),
    /// A corpus refused a call.
    #[cfg(feature = "corpus")]
    #[error(transparent)]
    Corpus(linkweave_corpus::Error),
    /// An operation on Arrow columns failed.
    #[error(transparent)]
    Arrow(#[from] arrow_schema::ArrowError),
    /// The job was cancelled.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// The option or the function that may solve the problem, if one is known.
    pub fn advice(&self) -> Option<&Advice> {
        match self {
            Self::Input { advice, .. } | Self::ColumnNotFound { advice, .. } => advice.as_ref(),
            Self::OutputFormat { .. } => Some(&Advice::ChooseOutputFormat),
            _ => None,
        }
    }

    /// The error in words, without its [`advice`](Self::advice).
    pub fn message(&self) -> String {
        match self {
            Self::Input {
                name, position, cause, ..
            } => match position {
                Some(position) => format!("{name}, {position}: {cause}"),
                None => format!("{name}: {cause}"),
            },
            Self::ColumnNotFound {
                table, fault, columns, ..
            } => format!("{table}: {}", fault.describe(columns)),
            Self::OutputFormat { name } => format!("{name}: this format cannot be written"),
            other => other.to_string(),
        }
    }

    fn message_with_advice(&self) -> String {
        with_advice(&self.message(), self.advice())
    }

    /// An input error of no particular kind. Use a [`Fault`] to give the kind, the row or advice.
    pub(crate) fn input(name: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Fault::new(InputFault::Other, cause).in_table(name)
    }

    pub(crate) fn io(name: impl fmt::Display, cause: io::Error) -> Self {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};

        // Decompressors use the same error type as the system, but give no error number.
        if matches!(cause.kind(), UnexpectedEof | InvalidInput | InvalidData) && cause.raw_os_error().is_none() {
            return Fault::damaged(cause).in_table(name);
        }
        Self::Io {
            name: name.to_string(),
            source: cause,
        }
    }

    /// Adds a file's name to an error that arose while the file was read as a graph.
    #[cfg(any(feature = "dwca", feature = "formats"))]
    pub(crate) fn in_file(self, path: &std::path::Path) -> Self {
        match self {
            Self::Graph(linkweave_linkgraph::Error::Io(source)) => Self::io(path.display(), source),
            Self::Graph(error) => Self::input(path.display(), error),
            other => other,
        }
    }
}

/// Lists at most `limit` items, with `…` after them if there are more.
fn list_first(mut items: impl Iterator<Item = String>, limit: usize) -> String {
    let mut shown: Vec<_> = items.by_ref().take(limit).collect();
    if items.next().is_some() {
        shown.push("…".to_owned());
    }
    shown.join(", ")
}

impl From<linkweave_linkgraph::Error> for Error {
    fn from(error: linkweave_linkgraph::Error) -> Self {
        match error {
            linkweave_linkgraph::Error::Cancelled => Self::Interrupted,
            other => Self::Graph(other),
        }
    }
}

#[cfg(feature = "crawl")]
impl From<linkweave_pages::Error> for Error {
    fn from(error: linkweave_pages::Error) -> Self {
        match error {
            linkweave_pages::Error::BadFile { path, cause } => Self::input(path.display(), cause),
            linkweave_pages::Error::Io { path, cause } => Self::io(path.display(), cause),
            linkweave_pages::Error::Interrupted => Self::Interrupted,
            other => Self::Pages(other),
        }
    }
}

#[cfg(feature = "crawl")]
impl From<linkweave_crawl_core::Error> for Error {
    fn from(error: linkweave_crawl_core::Error) -> Self {
        match error {
            linkweave_crawl_core::Error::BadCookieFile { path, line } => Fault::new(
                InputFault::Other,
                "this is not in the cookies.txt format, which has seven fields separated by tabs",
            )
            .at(path.display(), Position::Line(line as u64)),
            linkweave_crawl_core::Error::File(error) => error.into(),
            other => Self::Crawl(other),
        }
    }
}
