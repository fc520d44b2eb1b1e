//! Warnings from a job that went on.

mod cases;

use std::fmt;

use crate::Advice;
use crate::advice::with_advice;
use crate::table::printable;
pub use cases::Case;
pub(crate) use cases::{Cases, list_cases};

/// Something that the user should know, though the job succeeded.
///
/// It displays as its [`message`](Self::message), followed by its [`advice`](Self::advice) if it has any.
///
/// ```
/// use linkweave::join::{Entities, EntityOptions};
/// use linkweave::table::Input;
/// use linkweave::{Job, Position, WarningKind};
///
/// let outlets = Input::reader("outlets.csv", &b"prefix,name\nlemonde.fr,Le Monde\nunknown,Le Tract\n"[..]);
/// let job = Job::new();
/// Entities::read(outlets, &EntityOptions::new(), &job)?;
///
/// let warning = job.take_warnings().remove(0);
/// assert_eq!(warning.kind(), &WarningKind::UnreadablePrefixes);
/// assert_eq!((warning.table(), warning.count()), (Some("outlets.csv"), Some(1)));
/// assert_eq!(warning.cases()[0].position(), Some(Position::Line(3)));
/// assert_eq!(warning.cases()[0].value(), Some("unknown"));
/// # Ok::<(), linkweave::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    message: Message,
}

/// What a [`Warning`] is about, for a program to match on.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// Some rows have fewer cells than the header. The missing cells were read as empty.
    ShortRows,
    /// Some cells stand beside the table, under no column's name, and were left out.
    NotesBesideTable,
    /// Some files in a folder or a list, or some sheets of a workbook, were not read.
    FilesLeftOut,
    /// A number such as `1.234` was read as decimals, though its sign may mark thousands.
    AmbiguousDecimals,
    /// Nothing tells whether a column's dates have the day or the month first, so the column stays text.
    AmbiguousDates,
    /// Some prefixes could not be read, and were left out.
    UnreadablePrefixes,
    /// Some cells of a column are not one URL, and gave nulls.
    UnreadableUrls,
    /// Some cells have other text before a URL, and that URL may have been missed.
    TextBeforeUrls,
    /// Commas or semicolons seem to separate URLs in some cells. The cells were not split there.
    CommasBetweenUrls,
    /// No column of ids was given, and it is not clear which rows are one entity.
    UnclearEntities,
    /// Some rows of links lack a source or a target, and were left out.
    LinksWithNoEnd,
    /// Something else could not be used, and was left out.
    Skipped,
    /// Something else could be read in more than one way, and one way was chosen.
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
    /// A corpus gave this warning. Its count and its entities are in the inner warning.
    #[cfg(feature = "corpus")]
    Corpus(linkweave_corpus::Warning),
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: impl Into<Message>) -> Self {
        let mut message = message.into();
        message.text = printable(&message.text).into_owned();
        Self { kind, message }
    }

    /// What the warning is about.
    pub fn kind(&self) -> &WarningKind {
        &self.kind
    }

    /// The name of the file, the folder or the table that the warning is about, if it is about one.
    pub fn table(&self) -> Option<&str> {
        self.message.table.as_deref()
    }

    /// How many rows, files or pages have the problem, if they were counted.
    pub fn count(&self) -> Option<u64> {
        self.message.count
    }

    /// The first ten of the rows, files or pages that have the problem. It is empty if the warning names none.
    pub fn cases(&self) -> &[Case] {
        &self.message.cases
    }

    /// The warning in words, without its [`advice`](Self::advice).
    pub fn message(&self) -> &str {
        &self.message.text
    }

    /// The option or the function that may solve the problem, if one is known.
    pub fn advice(&self) -> Option<&Advice> {
        self.message.advice.as_ref()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_advice(self.message(), self.advice()))
    }
}

/// The text of a warning, with the facts in it. Anything that displays converts to a message with no facts.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Message {
    text: String,
    table: Option<String>,
    count: Option<u64>,
    cases: Vec<Case>,
    advice: Option<Advice>,
}

impl Message {
    /// A message that reads `{table}: {text}`.
    pub fn about(table: impl fmt::Display, text: impl fmt::Display) -> Self {
        Self {
            text: format!("{table}: {text}"),
            table: Some(table.to_string()),
            ..Self::default()
        }
    }

    /// A message that reads `{file}, line 3: {text}`.
    pub fn about_row(table: &str, row: Case, text: impl fmt::Display) -> Self {
        Self {
            text: match row.file() {
                Some(_) => format!("{row}: {text}"),
                None => format!("{table}, {row}: {text}"),
            },
            table: Some(table.to_owned()),
            cases: vec![row],
            ..Self::default()
        }
    }

    pub fn with_cases(mut self, cases: Vec<Case>) -> Self {
        self.cases = cases;
        self
    }

    /// Notes how many rows, files or pages the text is about.
    pub fn counting(mut self, count: u64) -> Self {
        self.count = Some(count);
        self
    }

    pub fn with_advice(mut self, advice: Advice) -> Self {
        self.advice = Some(advice);
        self
    }
}

impl<T: fmt::Display> From<T> for Message {
    fn from(text: T) -> Self {
        Self {
            text: text.to_string(),
            ..Self::default()
        }
    }
}
