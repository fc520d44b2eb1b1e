//! The sign that a program is crawling into a corpus: a lock on a file beside it, which ends with the process.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{FileFault, Result};

/// A program that only looks holds the lock for an instant.
const TRIES: u32 = 20;

pub struct CrawlLock {
    path: PathBuf,
    _file: File,
}

impl CrawlLock {
    pub fn take(corpus: &Path) -> Result<Self> {
        let path = beside(corpus);
        for _ in 0..TRIES {
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            match file.try_lock() {
                // The last holder may have removed the file since it was opened.
                Ok(()) if path.exists() => return Ok(Self { path, _file: file }),
                Ok(()) | Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        Err(FileFault::BeingCrawled.into())
    }

    pub fn is_held(corpus: &Path) -> bool {
        File::open(beside(corpus)).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Drop for CrawlLock {
    fn drop(&mut self) {
        // One that is left behind is unlocked, and does no harm.
        let _ = fs::remove_file(&self.path);
    }
}

fn beside(corpus: &Path) -> PathBuf {
    corpus.with_added_extension("crawling")
}

/// Removes the lock's file if a killed crawl left it.
pub fn remove_abandoned(corpus: &Path) {
    let path = beside(corpus);
    if let Ok(file) = File::open(&path)
        && file.try_lock().is_ok()
    {
        let _ = fs::remove_file(path);
    }
}
