//! Parallel work on the pieces of a stream, with results in order and memory bounded.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use crate::Result;

/// Takes each piece of a stream through three steps, on as many threads as the current rayon pool has.
///
/// Each thread keeps one `S`, and repeats these steps:
///
/// 1. `next` fills the `S`, or returns `false` at the end of the stream. One thread does this at a time.
/// 2. `work` processes it. All the threads do this at once.
/// 3. `finish` takes its result. Pieces are finished in the order in which they were filled.
///
/// If several pieces fail, the error is that of the earliest.
pub(crate) fn in_order<S: Default>(
    next: impl FnMut(&mut S) -> Result<bool> + Send,
    work: impl Fn(&mut S) -> Result<()> + Sync,
    finish: impl FnMut(&mut S) -> Result<()> + Send,
) -> Result<()> {
    in_order_on(rayon::current_num_threads(), next, work, finish)
}

/// [`in_order`] on a given number of threads, which includes the caller's.
///
/// Use one thread for a short stream, because starting the others would take longer than the work.
pub(crate) fn in_order_on<S: Default>(
    threads: usize,
    next: impl FnMut(&mut S) -> Result<bool> + Send,
    work: impl Fn(&mut S) -> Result<()> + Sync,
    finish: impl FnMut(&mut S) -> Result<()> + Send,
) -> Result<()> {
    let source = Mutex::new(Source::new(next));
    let finish = Mutex::new(finish);
    let run = || run_thread(&source, &work, &finish);

    thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(run)).collect();
        let mut outcome = run();
        for other in others {
            let other_outcome = other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            outcome = outcome.and(other_outcome);
        }
        outcome
    })
}

/// Hands out the pieces, each with its turn to be finished.
struct Source<F> {
    /// It is dropped as soon as the stream ends or fails.
    next: Option<F>,
    /// Receives a signal when the last piece that was handed out is finished.
    last_finished: Receiver<()>,
}

/// A piece's place in the order.
///
/// A thread that stops, for any reason, drops its turn without sending a signal. That stops all the later pieces.
struct Turn {
    previous_finished: Receiver<()>,
    finished: Sender<()>,
}

impl<F> Source<F> {
    fn new(next: F) -> Self {
        // The first piece has nothing to wait for.
        let (sender, last_finished) = mpsc::channel();
        let _ = sender.send(());
        Self {
            next: Some(next),
            last_finished,
        }
    }

    /// Calls `next` on a thread's state, unless the stream has already ended or failed.
    fn fill<S>(&mut self, state: &mut S) -> Option<(Result<bool>, Turn)>
    where
        F: FnMut(&mut S) -> Result<bool>,
    {
        let filled = self.next.as_mut()?(state);
        if !matches!(filled, Ok(true)) {
            self.next = None;
        }

        let (finished, receiver) = mpsc::channel();
        let turn = Turn {
            previous_finished: std::mem::replace(&mut self.last_finished, receiver),
            finished,
        };
        Some((filled, turn))
    }
}

/// A poisoned lock means that another thread panicked. This one then stops, and the caller passes the panic on.
fn run_thread<S: Default>(
    source: &Mutex<Source<impl FnMut(&mut S) -> Result<bool>>>,
    work: &impl Fn(&mut S) -> Result<()>,
    finish: &Mutex<impl FnMut(&mut S) -> Result<()>>,
) -> Result<()> {
    let mut state = S::default();
    loop {
        let piece = match source.lock() {
            Ok(mut source) => source.fill(&mut state),
            Err(_) => None,
        };
        let Some((filled, turn)) = piece else { return Ok(()) };
        let worked = match filled {
            Ok(true) => work(&mut state),
            Ok(false) => return Ok(()),
            Err(error) => Err(error),
        };

        // An error counts only if all the earlier pieces succeeded.
        if turn.previous_finished.recv().is_err() {
            return Ok(());
        }
        worked?;

        match finish.lock() {
            Ok(mut finish) => finish(&mut state)?,
            Err(_) => return Ok(()),
        }
        let _ = turn.finished.send(());
    }
}
