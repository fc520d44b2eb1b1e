use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Error;

/// Lets another thread follow a long call, or stop it. Clones share one state.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    status: Mutex<Status>,
}

/// How far a call has come.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Status {
    /// The current step, in a few words.
    pub step: String,
    /// What the step counts, such as `B` or `iterations`.
    pub unit: &'static str,
    /// How many are done.
    pub done: u64,
    /// How many there will be, if that is known.
    pub total: Option<u64>,
}

impl Progress {
    /// Nothing done yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the call end soon with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// How far the call has come.
    pub fn status(&self) -> Status {
        self.lock().clone()
    }

    /// For the worker: starts a step.
    pub fn begin(&self, step: impl Into<String>, unit: &'static str, total: Option<u64>) -> Result<(), Error> {
        *self.lock() = Status {
            step: step.into(),
            unit,
            done: 0,
            total,
        };
        self.check()
    }

    /// For the worker: counts work done, and fails if the call was cancelled.
    pub fn advance(&self, amount: u64) -> Result<(), Error> {
        self.lock().done += amount;
        self.check()
    }

    /// For the worker: sets the counts of a step whose total changes, and fails if the call was cancelled.
    pub fn set(&self, done: u64, total: u64) -> Result<(), Error> {
        let mut status = self.lock();
        (status.done, status.total) = (done, Some(total));
        self.check()
    }

    /// For the worker: fails if the call was cancelled.
    pub fn check(&self) -> Result<(), Error> {
        if self.0.cancelled.load(Relaxed) {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    fn lock(&self) -> MutexGuard<'_, Status> {
        self.0.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
