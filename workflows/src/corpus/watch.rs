//! A corpus's progress, warnings and errors, as those of a job.

use std::io::{self, ErrorKind};

use linkweave_corpus::{self as corpus, Corpus, FileFault};

use crate::{Error, Job, Result, WarningKind};

/// Runs `work` on a corpus whose calls report their progress and their warnings to a job. The job can also cancel
/// them.
///
/// Each warning has the kind [`WarningKind::Corpus`].
///
/// # Errors
///
/// Gives the error of `work`.
pub fn watch<T>(corpus: &Corpus, job: &Job, work: impl FnOnce(&Corpus) -> Result<T>) -> Result<T> {
    let watched = corpus.watched_by(job.progress());
    let outcome = work(&watched);
    for warning in watched.take_warnings() {
        job.warn(WarningKind::Corpus(warning.clone()), warning);
    }
    outcome
}

impl From<corpus::Error> for Error {
    fn from(error: corpus::Error) -> Self {
        let (path, fault) = match error {
            corpus::Error::File { path, fault } => (path, fault),
            corpus::Error::Crawl(error) => return error.into(),
            corpus::Error::Page(error) => return error.into(),
            corpus::Error::Graph(error) => return error.into(),
            corpus::Error::Interrupted => return Self::Interrupted,
            other => return Self::Corpus(other),
        };
        let refused = |kind| Self::io(path.display(), io::Error::new(kind, fault.to_string()));
        match fault {
            FileFault::Io(source) => Self::io(path.display(), source),
            FileFault::ReadOnly => refused(ErrorKind::PermissionDenied),
            FileFault::DiskFull => refused(ErrorKind::StorageFull),
            FileFault::Unusable => refused(ErrorKind::Other),
            FileFault::Busy | FileFault::BeingCrawled | FileFault::Closed | FileFault::Forked => {
                Self::Corpus(corpus::Error::File { path, fault })
            }
            _ => Self::input(path.display(), fault),
        }
    }
}

/// Converts a corpus's error. If it blames one of the items that were made from a table, `fault` names that item's
/// row.
pub(super) fn at_row(error: corpus::Error, fault: impl FnOnce(usize, String) -> Error) -> Error {
    match error {
        corpus::Error::Item { position, cause } => fault(position, cause.to_string()),
        other => other.into(),
    }
}
