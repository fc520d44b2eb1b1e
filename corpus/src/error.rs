use std::io;
use std::path::{Path, PathBuf};

use crate::ids::{EntityId, JobId, StepId};

/// The result of a call on a corpus.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. An edit that fails changes nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The corpus's own file cannot be used.
    #[error("{}: {fault}", path.display())]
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
    /// No edit stands.
    #[error("there is no edit left to undo")]
    NothingToUndo,
    /// Nothing that was undone can be brought back.
    #[error("there is nothing to redo")]
    NothingToRedo,
    /// A corpus as it was in a period cannot be changed.
    #[error("this is the corpus as it was, which can only be read")]
    InThePast,
    /// An argument cannot be used, or does not fit the corpus as it is.
    #[error("{0}")]
    Argument(String),
    /// One of several items is to blame.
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

/// What is wrong with a corpus's file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileFault {
    /// It is some other file.
    #[error("this is not a linkweave corpus, and is left as it is")]
    NotACorpus,
    /// It is of this later format.
    #[error("this corpus is of format {0}, from a newer linkweave: upgrade linkweave to open it")]
    Newer(i32),
    /// It holds what no release writes.
    #[error("the corpus is damaged ({0})")]
    Damaged(String),
    /// Another program kept it locked for too long.
    #[error(
        "another program is using this corpus and keeps it locked; nothing was changed, so try again when it is done"
    )]
    Busy,
    /// Only one program crawls into a corpus at a time.
    #[error(
        "another program, or another open copy of this corpus, is crawling into it; wait for its jobs, or cancel them"
    )]
    BeingCrawled,
    /// It cannot be written.
    #[error("the file or its folder cannot be opened for writing")]
    ReadOnly,
    /// The disk is full.
    #[error("the disk is full; nothing was changed")]
    DiskFull,
    /// A read or a write failed, as it does past a quota.
    #[error("the file cannot be read or written, or the disk is full; nothing was changed")]
    Unusable,
    /// Changes that were waiting to go into it belong to another corpus. They are now in this file.
    #[error(
        "it was replaced or edited apart from changes that were waiting to go into it. Those are now a corpus of their \
         own, {}. Run this again to go on without them",
        .0.display()
    )]
    CopySetAside(PathBuf),
    /// It has been closed.
    #[error("the corpus is closed")]
    Closed,
    /// It was opened by this process's parent.
    #[error("the corpus was opened before this process was forked; open it again")]
    Forked,
    /// The system refused.
    #[error(transparent)]
    Io(io::Error),
}

impl Error {
    /// For what the file holds but no release writes.
    pub(crate) fn damaged(what: &str) -> Self {
        FileFault::Damaged(what.to_owned()).into()
    }

    /// Names the file, which the code that met the fault does not know.
    pub(crate) fn in_file(self, file: &Path) -> Self {
        match self {
            Self::File { path, fault } if path.as_os_str().is_empty() => Self::File {
                path: file.to_owned(),
                fault,
            },
            other => other,
        }
    }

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

#[doc(hidden)]
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode as Code;
        let fault = match error.sqlite_error_code() {
            Some(Code::NotADatabase) => FileFault::NotACorpus,
            Some(Code::DatabaseBusy | Code::DatabaseLocked) => FileFault::Busy,
            Some(Code::DiskFull) => FileFault::DiskFull,
            Some(Code::ReadOnly | Code::CannotOpen | Code::PermissionDenied) => FileFault::ReadOnly,
            Some(Code::SystemIoFailure) => FileFault::Unusable,
            _ => FileFault::Damaged(error.to_string()),
        };
        fault.into()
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
