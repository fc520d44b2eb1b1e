//! Work on pieces in parallel, with results in order and memory bounded.

use std::sync::{Mutex, mpsc};
use std::thread;

use crate::Result;

/// Each thread keeps one `S`, and in turn fills it with `next` (until that says `false`), runs `work` on it
/// beside the other threads, and hands it to `finish` in the order of filling. The earliest error wins.
pub(crate) fn in_order<S: Default>(
    next: impl FnMut(&mut S) -> Result<bool> + Send,
    work: impl Fn(&mut S) -> Result<()> + Sync,
    finish: impl FnMut(&mut S) -> Result<()> + Send,
) -> Result<()> {
    in_order_on(rayon::current_num_threads(), next, work, finish)
}

/// The same on so many threads, of which this is one. Starting the others takes longer than a short piece does.
pub(crate) fn in_order_on<S: Default>(
    threads: usize,
    next: impl FnMut(&mut S) -> Result<bool> + Send,
    work: impl Fn(&mut S) -> Result<()> + Sync,
    finish: impl FnMut(&mut S) -> Result<()> + Send,
) -> Result<()> {
    // Each piece waits for a word from the one before. A thread that stops, for any reason, drops its
    // sender without one, and so stops all that follow.
    let (go, first_turn) = mpsc::channel();
    let _ = go.send(());
    let (source, finish) = (Mutex::new((Some(next), first_turn)), Mutex::new(finish));
    let run = || -> Result<()> {
        let mut state = S::default();
        loop {
            let (done, next_turn) = mpsc::channel();
            let (filled, turn) = {
                let Ok(mut source) = source.lock() else { return Ok(()) };
                let Some(next) = &mut source.0 else { return Ok(()) };
                let filled = next(&mut state);
                if !matches!(filled, Ok(true)) {
                    source.0 = None;
                }
                (filled, std::mem::replace(&mut source.1, next_turn))
            };
            let worked = filled.and_then(|filled| {
                if filled {
                    work(&mut state).map(|()| true)
                } else {
                    Ok(false)
                }
            });
            if turn.recv().is_err() || !worked? {
                return Ok(());
            }
            let Ok(mut finish) = finish.lock() else { return Ok(()) };
            finish(&mut state)?;
            drop(finish);
            let _ = done.send(());
        }
    };
    thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(run)).collect();
        let own = run();
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        joined.fold(own, Result::and)
    })
}
