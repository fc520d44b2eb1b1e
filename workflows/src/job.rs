//! The progress and the warnings of a running job.

use std::sync::{Mutex, MutexGuard, PoisonError};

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
        std::mem::take(&mut self.warnings())
    }

    pub(crate) fn warn(&self, kind: WarningKind, message: impl Into<Message>) {
        self.warnings().push(Warning::new(kind, message));
    }

    /// Runs `work`, and drops the warnings that it gives.
    #[cfg(feature = "dwca")]
    pub(crate) fn without_warnings<T>(&self, work: impl FnOnce() -> T) -> T {
        let earlier = self.warnings().len();
        let result = work();
        self.warnings().truncate(earlier);
        result
    }

    fn warnings(&self) -> MutexGuard<'_, Vec<Warning>> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
