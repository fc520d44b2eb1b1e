//! The errors of this crate.

mod argument;
mod file;
mod history;

use std::io;
use std::path::{Path, PathBuf};

use crate::ids::{EntityId, JobId, StepId};
pub use argument::ArgumentFault;
pub use file::FileFault;
pub use history::{RedoFault, UndoFault};

/// The result of a call on a corpus.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. An edit that fails changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The corpus's own file cannot be used.
    #[error("{}{fault}", heading(path))]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        fault: FileFault,
    },
    /// No entity has ever had this id.
    #[error("the corpus has no entity {0}")]
    NoEntity(EntityId),
    /// The entity lost its last prefix, or its last page.
    #[error("the entity {name:?} ({id}) no longer exists")]
    EntityGone {
        /// Its id.
        id: EntityId,
        /// The name that it had.
        name: String,
    },
    /// No job has this number.
    #[error("the corpus has no job {0}")]
    NoJob(JobId),
    /// The history has no step of this number.
    #[error("the history has no step {0}")]
    NoStep(StepId),
    /// The history has no edit that is still in force.
    #[error("there is no edit left to undo")]
    NothingToUndo,
    /// Nothing that was undone can be brought back.
    #[error("there is nothing to redo")]
    NothingToRedo,
    /// A corpus as it was in a period cannot be changed.
    #[error("this is the corpus as it was, which can only be read")]
    InThePast,
    /// An argument cannot be used, or does not fit the corpus as it is.
    #[error(transparent)]
    Argument(#[from] ArgumentFault),
    /// A step of the history cannot be undone.
    #[error("step {step} cannot be undone: {cause}")]
    CannotUndo {
        /// The step.
        step: StepId,
        /// The reason.
        cause: UndoFault,
    },
    /// A step of the history cannot be redone.
    #[error("step {step} cannot be redone: {cause}")]
    CannotRedo {
        /// The step.
        step: StepId,
        /// The reason.
        cause: RedoFault,
    },
    /// The corpus has reached its limit of captures.
    #[error("a corpus holds fewer than {limit} captures")]
    TooManyCaptures {
        /// The limit.
        limit: u64,
    },
    /// The corpus has reached its limit of URLs.
    #[error("a corpus holds at most {limit} URLs")]
    TooManyUrls {
        /// The limit.
        limit: u64,
    },
    /// SQLite was built without FTS5.
    #[error("this build of SQLite has no full-text search")]
    NoFullTextSearch,
    /// The thread of a crawl panicked.
    #[error("a bug in linkweave stopped the crawl. Please report it")]
    CrawlPanicked,
    /// One item in a list of seeds, codings or imported entities is wrong.
    #[error("item {position}: {cause}")]
    Item {
        /// Its position, from 0.
        position: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A crawl could not start or go on.
    #[error(transparent)]
    Crawl(#[from] linkweave_crawl_core::Error),
    /// A saved page or a WARC file cannot be used.
    #[error(transparent)]
    Page(linkweave_pages::Error),
    /// The network is too large.
    #[error(transparent)]
    Graph(linkweave_linkgraph::Error),
    /// The call was cancelled.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// The error for a file that holds something that no release writes.
    pub(crate) fn damaged(what: &str) -> Self {
        FileFault::Damaged(what.to_owned()).into()
    }

    /// Adds the file's path, which the code that met the fault does not know.
    pub(crate) fn in_file(self, file: &Path) -> Self {
        match self {
            Self::File { path, fault } if path.as_os_str().is_empty() => Self::File {
                path: file.to_owned(),
                fault,
            },
            other => other,
        }
    }

    /// Blames the item at this position in the caller's list.
    pub(crate) fn at_item(self, position: usize) -> Self {
        Self::Item {
            position,
            cause: Box::new(self),
        }
    }

    /// What is wrong with the file, if that is the cause.
    pub fn file_fault(&self) -> Option<&FileFault> {
        match self {
            Self::File { fault, .. } => Some(fault),
            _ => None,
        }
    }
}

/// How a message about a file begins. The path is empty in an error that was converted from one that had none.
fn heading(path: &Path) -> String {
    if path.as_os_str().is_empty() {
        return String::new();
    }
    format!("{}: ", path.display())
}

impl From<FileFault> for Error {
    fn from(fault: FileFault) -> Self {
        Self::File {
            path: PathBuf::new(),
            fault,
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        FileFault::Io(error).into()
    }
}

impl From<linkweave_pages::Error> for Error {
    fn from(error: linkweave_pages::Error) -> Self {
        match error {
            linkweave_pages::Error::Interrupted => Self::Interrupted,
            other => Self::Page(other),
        }
    }
}

impl From<linkweave_linkgraph::Error> for Error {
    fn from(error: linkweave_linkgraph::Error) -> Self {
        match error {
            linkweave_linkgraph::Error::Cancelled => Self::Interrupted,
            other => Self::Graph(other),
        }
    }
}
