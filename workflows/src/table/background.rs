//! Tasks that a writer leaves to other threads, and whose results it takes in order.

use std::collections::VecDeque;
use std::io;
use std::thread::{self, JoinHandle};

/// Each task holds its data in memory, and more tasks would only wait for the disk.
const MAX_TASKS: usize = 8;

/// Runs each task on a new thread, so a task should take at least some milliseconds.
///
/// No more tasks run at once than the current rayon pool has threads.
pub(super) struct Background<T> {
    running: VecDeque<JoinHandle<T>>,
    limit: usize,
}

impl<T: Send + 'static> Background<T> {
    pub fn new() -> Self {
        Self {
            running: VecDeque::new(),
            limit: rayon::current_num_threads().min(MAX_TASKS),
        }
    }

    /// Starts a task. If too many are running, this first waits for the oldest, and returns its result.
    pub fn start(&mut self, task: impl FnOnce() -> T + Send + 'static) -> io::Result<Option<T>> {
        let oldest = if self.running.len() >= self.limit {
            self.next_result()
        } else {
            None
        };
        self.running.push_back(thread::Builder::new().spawn(task)?);
        Ok(oldest)
    }

    /// Waits for the oldest task, if there is any.
    pub fn next_result(&mut self) -> Option<T> {
        let outcome = self.running.pop_front()?.join();
        Some(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}
