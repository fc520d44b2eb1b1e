//! Following a long call, and stopping it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Error;

/// Lets another thread follow a long call, or stop it. Clones share one state.
///
/// The caller uses [`status`](Self::status) and [`cancel`](Self::cancel). The other methods are for the code that does
/// the work.
///
/// ```
/// use linkweave_linkgraph::{Error, GraphBuilder, PageRank, Progress};
///
/// let graph = GraphBuilder::new().build();
/// let progress = Progress::new();
/// let handle = progress.clone();
/// std::thread::spawn(move || handle.cancel()).join().unwrap();
/// assert!(matches!(PageRank::new().run(&graph, &progress), Err(Error::Cancelled)));
/// ```
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    status: Mutex<Status>,
}

/// How far a call has come.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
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
    /// A progress with no step, which is not cancelled.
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

    /// Starts a step that counts `unit`, up to `total` if that is known.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`] if [`cancel`](Self::cancel) was called.
    pub fn begin(&self, step: impl Into<String>, unit: &'static str, total: Option<u64>) -> Result<(), Error> {
        *self.lock() = Status {
            step: step.into(),
            unit,
            done: 0,
            total,
        };
        self.check()
    }

    /// Adds to the work done in the current step.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`] if [`cancel`](Self::cancel) was called.
    pub fn advance(&self, amount: u64) -> Result<(), Error> {
        self.lock().done += amount;
        self.check()
    }

    /// Sets both counts, for a step whose total changes.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`] if [`cancel`](Self::cancel) was called.
    pub fn set(&self, done: u64, total: u64) -> Result<(), Error> {
        let mut status = self.lock();
        status.done = done;
        status.total = Some(total);
        self.check()
    }

    /// Checks whether the work may go on.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`] if [`cancel`](Self::cancel) was called.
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
