//! The allocator. While jobs follow one another it keeps freed memory for the next, which spares the kernel much work.
//! After a second with no job it gives memory back at once, as a notebook may sit idle for hours.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{process, thread};

use mimalloc::sys::mi_option_purge_delay;
use mimalloc::{MiMalloc, collect, option_set};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

const PAUSE: Duration = Duration::from_secs(1);

static JOBS_BEGUN: AtomicUsize = AtomicUsize::new(0);
static JOBS_ENDED: AtomicUsize = AtomicUsize::new(0);
/// The process in which a thread waits for a pause, or 0. A forked child has no such thread.
static WATCHED: AtomicU32 = AtomicU32::new(0);

/// Lives as long as a job runs.
pub struct Keeping(());

impl Keeping {
    pub fn begin() -> Self {
        JOBS_BEGUN.fetch_add(1, SeqCst);
        option_set(mi_option_purge_delay, PAUSE.as_millis() as _);
        Self(())
    }
}

impl Drop for Keeping {
    fn drop(&mut self) {
        JOBS_ENDED.fetch_add(1, SeqCst);
        if WATCHED.swap(process::id(), SeqCst) != process::id()
            && thread::Builder::new().spawn(release_in_pause).is_err()
        {
            WATCHED.store(0, SeqCst);
        }
    }
}

fn release_in_pause() {
    loop {
        let ended = JOBS_ENDED.load(SeqCst);
        thread::sleep(PAUSE);
        if JOBS_ENDED.load(SeqCst) == ended {
            break;
        }
    }
    WATCHED.store(0, SeqCst);
    // A job that is still running will start another wait when it ends.
    if JOBS_BEGUN.load(SeqCst) == JOBS_ENDED.load(SeqCst) {
        // This must come first: with no delay, the allocator takes it that nothing is waiting.
        collect(true);
        option_set(mi_option_purge_delay, 0);
    }
}
