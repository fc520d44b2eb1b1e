//! The lock that shows that a program is crawling into a corpus. It is on a file beside the corpus, and ends with the
//! process.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{FileFault, Result};

/// A program that only tests the lock holds it for an instant, so a few tries are enough.
const TRIES: u32 = 20;
const PAUSE: Duration = Duration::from_millis(10);

pub struct CrawlLock {
    path: PathBuf,
    _file: File,
}

impl CrawlLock {
    pub fn take(corpus: &Path) -> Result<Self> {
        let path = lock_path(corpus);
        for _ in 0..TRIES {
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            match file.try_lock() {
                // The last holder may have removed the file since it was opened.
                Ok(()) if path.exists() => return Ok(Self { path, _file: file }),
                Ok(()) | Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Err(FileFault::BeingCrawled.into())
    }

    pub fn is_held(corpus: &Path) -> bool {
        File::open(lock_path(corpus)).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Drop for CrawlLock {
    fn drop(&mut self) {
        // A file that is left behind is unlocked, and does no harm.
        let _ = fs::remove_file(&self.path);
    }
}

fn lock_path(corpus: &Path) -> PathBuf {
    corpus.with_added_extension("crawling")
}

/// Removes the lock's file if a killed crawl left it.
pub fn remove_abandoned(corpus: &Path) {
    let path = lock_path(corpus);
    if let Ok(file) = File::open(&path)
        && file.try_lock().is_ok()
    {
        let _ = fs::remove_file(path);
    }
}
