//! Warnings from a job that went on.

use std::fmt;

use crate::Advice;
use crate::advice::with_advice;
use crate::table::printable;

/// Something that the user should know, though the job succeeded.
///
/// It displays as its [`message`](Self::message), followed by its [`advice`](Self::advice) if it has any.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    message: String,
    advice: Option<Advice>,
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
    /// A node got another id, because its own was taken.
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
    pub(crate) fn new(kind: WarningKind, message: impl Into<Message>) -> Self {
        let Message { text, advice } = message.into();
        Self {
            kind,
            message: printable(&text).into_owned(),
            advice,
        }
    }

    /// What the warning is about.
    pub fn kind(&self) -> &WarningKind {
        &self.kind
    }

    /// The warning in words, without its [`advice`](Self::advice).
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The option or the function that may solve the problem, if one is known.
    pub fn advice(&self) -> Option<&Advice> {
        self.advice.as_ref()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_advice(&self.message, self.advice()))
    }
}

/// The text of a warning, and its advice. Anything that displays converts to a message with no advice.
pub(crate) struct Message {
    text: String,
    advice: Option<Advice>,
}

impl Message {
    pub fn with_advice(text: String, advice: Advice) -> Self {
        Self {
            text,
            advice: Some(advice),
        }
    }
}

impl<T: fmt::Display> From<T> for Message {
    fn from(text: T) -> Self {
        Self {
            text: text.to_string(),
            advice: None,
        }
    }
}
