//! What a running job has to tell its caller.

use std::fmt::{self, Write};
use std::sync::{Mutex, PoisonError};

use linkweave_linkgraph::Progress;
pub(crate) use linkweave_lru::words::{counted, grouped, quoted};

use crate::{Warning, WarningKind};

/// The progress of a job, the way to cancel it, and its warnings. Nothing in this crate prints.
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

    /// How far it has come; also cancels it.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The warnings since the last call.
    pub fn take_warnings(&self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn warn(&self, kind: WarningKind, message: impl fmt::Display) {
        self.warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(Warning::new(kind, message));
    }
}

/// Cases of one fault: their count, and the first few.
#[derive(Debug, Default)]
pub(crate) struct Cases {
    pub count: u64,
    first: Vec<String>,
}

impl Cases {
    const SHOWN: usize = 10;

    pub fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < Self::SHOWN {
            self.first.push(describe());
        }
    }

    /// Takes over cases that came later.
    pub fn absorb(&mut self, later: &mut Self) {
        let later = std::mem::take(later);
        self.count += later.count;
        self.first
            .extend(later.first.into_iter().take(Self::SHOWN - self.first.len()));
    }

    /// One warning for them all, if there is any: `name: 2 things fault: first; second`.
    pub fn report(&self, job: &Job, kind: WarningKind, name: &str, thing: &str, fault: &str) {
        if self.count > 0 {
            job.warn(kind, self.describe(name, thing, fault));
        }
    }

    pub fn describe(&self, name: &str, thing: &str, fault: &str) -> String {
        let mut text = format!(
            "{name}: {} {fault}: {}",
            counted(self.count, thing),
            self.first.join("; ")
        );
        if self.count > self.first.len() as u64 {
            let _ = write!(text, "; and {} more", grouped(self.count - self.first.len() as u64));
        }
        text
    }
}
