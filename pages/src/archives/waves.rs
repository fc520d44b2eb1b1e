//! Working on all threads, a few megabytes at a time, with results in order.

use rayon::prelude::*;

use crate::error::Error;

/// A wave has about this many bytes of records for each thread, up to [`MAX_THREADS`] threads.
const THREAD_BYTES: usize = 4 << 20;
const MAX_THREADS: usize = 8;
/// One thread takes about this many bytes of records at once.
const RUN_BYTES: usize = 1 << 18;
/// The memory that a record takes, apart from its block.
const RECORD_BYTES: usize = 1 << 10;

/// How many unpacked bytes are worked on at once. As many again are being read meanwhile.
pub(super) fn wave_bytes() -> usize {
    THREAD_BYTES * rayon::current_num_threads().min(MAX_THREADS)
}

/// Takes items from `next`, each with its size in bytes. `work` gets runs of them on any thread, and `finish` gets its
/// results in order, on this thread.
///
/// The three overlap: while one wave is worked on, the next is read and the previous one is finished.
pub(super) fn in_waves<Item: Send, Done: Send, E: From<Error>>(
    mut next: impl FnMut() -> Result<Option<(Item, usize)>, Error> + Send,
    work: impl Fn(Vec<Item>) -> Done + Sync,
    mut finish: impl FnMut(Done) -> Result<(), E>,
) -> Result<(), E> {
    let mut wave = next_wave(&mut next)?;
    let mut done = Vec::new();
    while !wave.is_empty() || !done.is_empty() {
        let mut upcoming = Ok(Vec::new());
        let mut worked = Vec::new();
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| upcoming = next_wave(&mut next));
            scope.spawn(|_| worked = wave.into_par_iter().with_max_len(1).map(&work).collect());
            for result in done {
                finish(result)?;
            }
            Ok::<(), E>(())
        })?;
        wave = upcoming?;
        done = worked;
    }
    Ok(())
}

fn next_wave<Item>(next: &mut impl FnMut() -> Result<Option<(Item, usize)>, Error>) -> Result<Vec<Vec<Item>>, Error> {
    let mut runs = Vec::new();
    let mut run = Vec::new();
    let mut run_bytes = 0;
    let mut room = wave_bytes();
    while room > 0
        && let Some((item, bytes)) = next()?
    {
        run.push(item);
        run_bytes += bytes + RECORD_BYTES;
        room = room.saturating_sub(bytes + RECORD_BYTES);
        if run_bytes >= RUN_BYTES {
            runs.push(std::mem::take(&mut run));
            run_bytes = 0;
        }
    }
    if !run.is_empty() {
        runs.push(run);
    }
    Ok(runs)
}
