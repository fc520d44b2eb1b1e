//! Thread pools. Each call has one to itself, so that a long job holds up no other, and leaves it for the next.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::LinkweaveError;

const MAX_IDLE: usize = 4;

static THREADS: AtomicUsize = AtomicUsize::new(0);
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

pub struct Pool {
    pub threads: ThreadPool,
    /// What `THREADS` was.
    setting: usize,
    process: u32,
}

/// Sets how many threads later calls use; 0 for one on each core.
#[pyfunction]
pub fn set_threads(threads: usize) {
    THREADS.store(threads, Relaxed);
}

pub fn take(py: Python<'_>) -> PyResult<Pool> {
    let setting = THREADS.load(Relaxed);
    let process = std::process::id();
    while let Some(pool) = idle(py).pop() {
        if pool.process != process {
            // This is a forked child. It has none of the pool's threads, and must not tell them to end.
            std::mem::forget(pool);
        } else if pool.setting == setting {
            return Ok(pool);
        }
    }
    let threads = ThreadPoolBuilder::new().num_threads(setting).build();
    let threads = threads.map_err(|error| LinkweaveError::new_err(format!("cannot start threads: {error}")))?;
    Ok(Pool {
        threads,
        setting,
        process,
    })
}

pub fn give_back(py: Python<'_>, pool: Pool) {
    let mut idle = idle(py);
    if idle.len() < MAX_IDLE {
        idle.push(pool);
    }
}

/// Only a thread that holds the interpreter takes this lock, so Python cannot fork while it is taken.
fn idle(_py: Python<'_>) -> MutexGuard<'static, Vec<Pool>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}
