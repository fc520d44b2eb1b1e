//! Runs a job off the interpreter's thread, which stays free to take signals and show progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use linkweave::Job;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use crate::error::{LinkweaveError, exception, own_fault};

const POLL: Duration = Duration::from_millis(50);
/// A job that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_secs(1);

static THREADS: AtomicUsize = AtomicUsize::new(0);

/// Sets how many threads later calls use; 0 for one on each core.
#[pyfunction]
pub fn set_threads(threads: usize) {
    THREADS.store(threads, Relaxed);
}

/// Ctrl-C cancels the job, and is raised.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(&Job) -> linkweave::Result<T> + Send) -> PyResult<T> {
    supervise(py, false, work)
}

/// Ctrl-C cancels the job, and is raised only if the job then has nothing to give.
pub fn run_until_interrupted<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Job) -> linkweave::Result<T> + Send,
) -> PyResult<T> {
    supervise(py, true, work)
}

/// One for each call, since a shared one would have no threads in a forked child process.
pub fn pool() -> PyResult<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(THREADS.load(Relaxed)).build();
    pool.map_err(|error| LinkweaveError::new_err(format!("cannot start threads: {error}")))
}

fn supervise<T: Send>(
    py: Python<'_>,
    keep_partial: bool,
    work: impl FnOnce(&Job) -> linkweave::Result<T> + Send,
) -> PyResult<T> {
    let feedback = py.import("linkweave._feedback")?.getattr("Feedback")?.call0()?.unbind();
    let (pool, job, started) = (pool()?, Job::new(), Instant::now());
    let (mut outcome, mut interruption) = (None, None);
    py.detach(|| {
        pool.in_place_scope(|scope| {
            let (finished, waiting) = mpsc::channel::<()>();
            scope.spawn(|_| {
                outcome = catch_unwind(AssertUnwindSafe(|| work(&job))).ok();
                drop(finished);
            });
            while interruption.is_none() && waiting.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                interruption = Python::attach(|py| watch(py, &feedback, &job, started)).err();
            }
            if interruption.is_some() {
                job.progress().cancel();
            }
        });
    });
    feedback.call_method1(py, "finish", (job.take_warnings(),))?;
    match (interruption, outcome) {
        (Some(cause), Some(Ok(partial))) if keep_partial && cause.is_instance_of::<PyKeyboardInterrupt>(py) => {
            Ok(partial)
        }
        (Some(interruption), _) => Err(interruption),
        (None, Some(outcome)) => outcome.map_err(exception),
        (None, None) => Err(own_fault()),
    }
}

fn watch(py: Python<'_>, feedback: &Py<PyAny>, job: &Job, started: Instant) -> PyResult<()> {
    py.check_signals()?;
    if started.elapsed() > PATIENCE {
        // A long job's warnings cannot wait for its end.
        let (status, warnings) = (job.progress().status(), job.take_warnings());
        if !warnings.is_empty() {
            feedback.call_method1(py, "finish", (warnings,))?;
        }
        feedback.call_method1(py, "show", (status.step, status.unit, status.done, status.total))?;
    }
    Ok(())
}
