//! The allocator. While a job runs it keeps freed memory for the next batch, which spares the kernel much work.
//! Between jobs it gives memory back at once, as a notebook may sit idle for hours.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use mimalloc::sys::mi_option_purge_delay;
use mimalloc::{MiMalloc, collect, option_set};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

static JOBS: AtomicUsize = AtomicUsize::new(0);

/// A quicker job cannot have freed much.
const WORTH_COLLECTING: Duration = Duration::from_millis(20);

/// Lives as long as a job runs.
pub struct Keeping(Instant);

impl Keeping {
    pub fn begin() -> Self {
        JOBS.fetch_add(1, Relaxed);
        option_set(mi_option_purge_delay, 100);
        Self(Instant::now())
    }
}

impl Drop for Keeping {
    fn drop(&mut self) {
        if JOBS.fetch_sub(1, Relaxed) > 1 {
            return;
        }
        // This must come first: with no delay, the allocator takes it that nothing is waiting.
        if self.0.elapsed() >= WORTH_COLLECTING {
            collect(true);
        }
        option_set(mi_option_purge_delay, 0);
    }
}
