//! Runs a job off the interpreter's thread, which stays free to take signals and show progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use arrow_array::ArrayRef;
use linkweave::Job;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

use crate::error::{exception, own_fault};
use crate::memory::Keeping;
use crate::threads;
use crate::wording::take_warnings;

const POLL: Duration = Duration::from_millis(50);
/// A job that ends sooner shows no progress bar.
const QUIET_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
enum OnInterrupt {
    Raise,
    KeepResult,
}

/// Ctrl-C cancels the job, and is raised.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(&Job) -> linkweave::Result<T> + Send) -> PyResult<T> {
    supervise(py, OnInterrupt::Raise, work)
}

/// Ctrl-C cancels the job, and is raised only if the job then has nothing to give.
pub fn run_until_interrupted<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&Job) -> linkweave::Result<T> + Send,
) -> PyResult<T> {
    supervise(py, OnInterrupt::KeepResult, work)
}

/// Runs a job on a column. A short one stays on this thread, since it takes less time than waking another.
pub fn run_on_column<T: Send>(
    py: Python<'_>,
    chunks: &[ArrayRef],
    work: impl FnOnce(&Job) -> linkweave::Result<T> + Send,
) -> PyResult<T> {
    if linkweave::urls::needs_threads(chunks) {
        return run(py, work);
    }
    let job = Job::new();
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(|| work(&job))).ok());
    warn(py, take_warnings(&job))?;
    outcome.ok_or_else(own_fault)?.map_err(exception)
}

pub fn warn(py: Python<'_>, warnings: Vec<String>) -> PyResult<()> {
    for warning in warnings {
        py.import("linkweave._feedback")?.call_method1("warn", (warning,))?;
    }
    Ok(())
}

fn supervise<T: Send>(
    py: Python<'_>,
    on_interrupt: OnInterrupt,
    work: impl FnOnce(&Job) -> linkweave::Result<T> + Send,
) -> PyResult<T> {
    let feedback = py.import("linkweave._feedback")?.getattr("Feedback")?.call0()?.unbind();
    let pool = threads::take(py)?;
    let _memory = Keeping::begin();
    let job = Job::new();
    let started = Instant::now();
    let mut outcome = None;
    let mut interruption = None;
    py.detach(|| {
        pool.threads.in_place_scope(|scope| {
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
    threads::give_back(py, pool);
    feedback.call_method1(py, "finish", (take_warnings(&job),))?;

    let keep_partial = on_interrupt == OnInterrupt::KeepResult;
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
    if started.elapsed() > QUIET_TIME {
        // A long job's warnings cannot wait for its end.
        let warnings = take_warnings(job);
        if !warnings.is_empty() {
            feedback.call_method1(py, "finish", (warnings,))?;
        }
        let status = job.progress().status();
        feedback.call_method1(py, "show", (status.step, status.unit, status.done, status.total))?;
    }
    Ok(())
}
