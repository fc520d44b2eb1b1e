//! What a job that succeeded still has to tell.

use std::fmt;

use crate::table::printable;

/// Something that the user should know, though the job succeeded. It displays as a sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    message: String,
}

/// What a [`Warning`] is about, for a program to match on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// Some files, rows or values could not be used, and were left out.
    Skipped,
    /// The input could be read in more than one way, and one was chosen.
    Assumed,
    /// Several entities claim one prefix.
    Conflict,
    /// A column or a node got another name, because its own was taken.
    Renamed,
    /// An option, a stored setting or a correction had no effect.
    Unused,
    /// The result, or a part of it that was asked for, is empty.
    Empty,
    /// A crawl did not get every page.
    IncompleteCrawl,
    /// A crawl will take long.
    LongCrawl,
    /// The job went on from one that was interrupted, or could not.
    EarlierRun,
    /// A corpus gave this warning.
    #[cfg(feature = "corpus")]
    Corpus(linkweave_corpus::Warning),
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: impl fmt::Display) -> Self {
        let message = printable(&message.to_string()).into_owned();
        Self { kind, message }
    }

    /// What the warning is about.
    pub fn kind(&self) -> &WarningKind {
        &self.kind
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
