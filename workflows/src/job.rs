//! The progress and the warnings of a running job.

use std::sync::{Mutex, PoisonError};

use linkweave_linkgraph::Progress;
pub(crate) use linkweave_lru::words::{counted, grouped, quoted};

use crate::warning::Message;
use crate::{Warning, WarningKind};

/// The progress of a job, the way to cancel it, and its warnings.
///
/// Nothing in this crate prints. Pass a job to each call, and show its [warnings](Self::take_warnings) afterwards.
/// Another thread can follow or cancel the work through [`progress`](Self::progress).
#[derive(Debug, Default)]
pub struct Job {
    progress: Progress,
    warnings: Mutex<Vec<Warning>>,
}

impl Job {
    /// A job that has not begun.
    pub fn new() -> Self {
        Self::default()
    }

    /// How far the job has come. Cancelling this makes the job fail with [`Error::Interrupted`](crate::Error).
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Removes and returns the warnings that the job has given so far.
    pub fn take_warnings(&self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn warn(&self, kind: WarningKind, message: impl Into<Message>) {
        self.warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(Warning::new(kind, message));
    }
}

/// Counts the cases of one problem and describes the first few, so that one warning can report them all.
#[derive(Debug, Default)]
pub(crate) struct Cases {
    pub count: u64,
    first: Vec<String>,
}

impl Cases {
    /// How many cases a message describes.
    pub const SHOWN: usize = 10;

    /// Counts a case. `describe` is called only if the case will be shown.
    pub fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < Self::SHOWN {
            self.first.push(describe());
        }
    }

    /// Adds cases that came later, and leaves `later` empty.
    pub fn absorb(&mut self, later: &mut Self) {
        let later = std::mem::take(later);
        self.count += later.count;
        let room = Self::SHOWN - self.first.len();
        self.first.extend(later.first.into_iter().take(room));
    }

    /// Gives one warning for all the cases, if there are any. It reads `{name}: 2 {thing}s {fault}: first; second`.
    pub fn report(&self, job: &Job, kind: WarningKind, name: &str, thing: &str, fault: &str) {
        if self.count > 0 {
            job.warn(kind, self.describe(name, thing, fault));
        }
    }

    /// The text of the warning that [`report`](Self::report) gives.
    pub fn describe(&self, name: &str, thing: &str, fault: &str) -> String {
        let cases = list_cases(&self.first, self.count);
        format!("{name}: {} {fault}: {cases}", counted(self.count, thing))
    }
}

/// Lists the `first` of `count` cases, as in `line 2; line 7; and 30 more`.
pub(crate) fn list_cases(first: &[String], count: u64) -> String {
    let shown = first.join("; ");
    match count.saturating_sub(first.len() as u64) {
        0 => shown,
        others => format!("{shown}; and {} more", grouped(others)),
    }
}
