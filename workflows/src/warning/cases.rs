//! The rows, files or pages that one warning is about.

use std::fmt;

use super::Message;
use crate::job::{counted, grouped, quoted};
use crate::{Job, Position, WarningKind};

/// One of the rows, files or pages that a [`Warning`](super::Warning) is about. It displays as it does in the warning.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Case {
    file: Option<String>,
    position: Option<Position>,
    value: Option<String>,
    /// The case in words.
    text: String,
}

impl Case {
    /// The file that the row is in, if the table was read from several.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line or the row, if the case is in a known one.
    pub fn position(&self) -> Option<Position> {
        self.position
    }

    /// The cell, the URL, the id or the file's name that is at fault, if there is one.
    pub fn value(&self) -> Option<&str> {
        self.value.as_deref()
    }

    /// A row of a table. `file` is for a table that was read from several.
    pub(crate) fn at(file: Option<&str>, position: Position) -> Self {
        Self {
            file: file.map(str::to_owned),
            position: Some(position),
            value: None,
            text: match file {
                Some(file) => format!("{file}, {position}"),
                None => position.to_string(),
            },
        }
    }

    /// A value that is clear without quotes, such as a URL.
    pub(crate) fn of(value: impl fmt::Display) -> Self {
        let value = value.to_string();
        Self {
            file: None,
            position: None,
            text: value.clone(),
            value: Some(value),
        }
    }

    /// A value that is shown in quotes.
    pub(crate) fn quoted(value: &str) -> Self {
        Self {
            text: quoted(value),
            ..Self::of(value)
        }
    }

    /// Adds the cell that is at fault in a row.
    pub(crate) fn with_cell(mut self, cell: &str) -> Self {
        self.text = format!("{}, {}", self.text, quoted(cell));
        self.value = Some(cell.to_owned());
        self
    }

    /// Adds what went wrong in this case.
    pub(crate) fn because(self, cause: impl fmt::Display) -> Self {
        match self.position {
            Some(_) => self.followed_by(format_args!(": {cause}")),
            None => self.followed_by(format_args!(" ({cause})")),
        }
    }

    /// Adds some words as they are.
    pub(crate) fn followed_by(mut self, words: impl fmt::Display) -> Self {
        self.text = format!("{}{words}", self.text);
        self
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Counts the cases of one problem and keeps the first few, so that one warning can report them all.
#[derive(Debug, Default)]
pub(crate) struct Cases {
    pub count: u64,
    first: Vec<Case>,
}

impl Cases {
    /// How many cases a message describes.
    pub const SHOWN: usize = 10;

    /// Counts a case. `make` is called only if the case will be shown.
    pub fn add(&mut self, make: impl FnOnce() -> Case) {
        self.count += 1;
        if self.first.len() < Self::SHOWN {
            self.first.push(make());
        }
    }

    /// Adds cases that came later, and leaves `later` empty.
    pub fn absorb(&mut self, later: &mut Self) {
        let later = std::mem::take(later);
        self.count += later.count;
        let room = Self::SHOWN - self.first.len();
        self.first.extend(later.first.into_iter().take(room));
    }

    /// Gives one warning for all the cases in a file or a table, if there are any.
    ///
    /// It reads `{table}: 2 {thing}s {fault}: first; second`.
    pub fn report(&self, job: &Job, kind: WarningKind, table: &str, thing: &str, fault: &str) {
        if self.count > 0 {
            job.warn(kind, self.add_to(Message::about(table, self.describe(thing, fault))));
        }
    }

    /// As [`report`](Self::report), for cases that are in no table. `heading` is such as `the crawl`.
    pub fn report_under(&self, job: &Job, kind: WarningKind, heading: &str, thing: &str, fault: &str) {
        if self.count > 0 {
            let text = format!("{heading}: {}", self.describe(thing, fault));
            job.warn(kind, self.add_to(text.into()));
        }
    }

    fn describe(&self, thing: &str, fault: &str) -> String {
        let cases = list_cases(&self.first, self.count);
        format!("{} {fault}: {cases}", counted(self.count, thing))
    }

    fn add_to(&self, message: Message) -> Message {
        message.counting(self.count).with_cases(self.first.clone())
    }
}

/// Lists the `first` of `count` cases, as in `line 2; line 7; and 30 more`.
pub(crate) fn list_cases(first: &[impl fmt::Display], count: u64) -> String {
    let shown: Vec<_> = first.iter().map(ToString::to_string).collect();
    match count.saturating_sub(first.len() as u64) {
        0 => shown.join("; "),
        others => format!("{}; and {} more", shown.join("; "), grouped(others)),
    }
}
