//! A corpus's progress, warnings and errors, as those of a job.

use std::io::{self, ErrorKind};

use linkweave_corpus::{self as corpus, Corpus, FileFault};

use crate::WarningKind;
use crate::{Error, Job, Result};

/// Runs `work` on a corpus whose calls report their progress and their warnings to a job, which can also cancel them.
pub fn watch<T>(corpus: &Corpus, job: &Job, work: impl FnOnce(&Corpus) -> Result<T>) -> Result<T> {
    let watched = corpus.watched_by(job.progress());
    let outcome = work(&watched);
    for warning in watched.take_warnings() {
        job.warn(WarningKind::Skipped, warning.to_string());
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
            FileFault::Busy | FileFault::BeingCrawled => Self::Busy(format!("{}: {fault}", path.display())),
            FileFault::Closed | FileFault::Forked => Self::Corpus(corpus::Error::File { path, fault }),
            _ => Self::input(path.display(), fault),
        }
    }
}

/// Names the row of a table, where a corpus blames one of the items that were made of it.
pub(super) fn at_row(error: corpus::Error, fault: impl FnOnce(usize, String) -> Error) -> Error {
    match error {
        corpus::Error::Item { position, cause } => fault(position, cause.to_string()),
        other => other.into(),
    }
}
