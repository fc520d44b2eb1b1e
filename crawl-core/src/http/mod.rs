//! The driver that takes a crawl's requests to the live web, or to a web archive.

mod address;
mod archive;
#[cfg(feature = "browser")]
mod browser;
mod client;
mod connect;
mod cookies;
mod crawler;
mod credentials;
mod explain;
mod head;
mod kept_hosts;
mod live;
mod scoped;
mod stream;
mod tls;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use address::Resolver;
pub use archive::{ArchivedSite, Years, archived_years};
pub use crawler::Crawler;
pub use scoped::{CrawlSummary, Fetched, ScopedCrawl};

/// The longest time between two calls of the function that watches a job.
const TICK: Duration = Duration::from_millis(50);

/// Locks a mutex even if it is poisoned, because a panic on one page must not end the crawl.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
