//! What the frontier and its caller say to each other.

use std::time::Duration;

#[cfg(doc)]
use super::Frontier;

/// A page's number. Pages count from 0 in the order in which they were added.
pub type PageId = u32;
/// A host's number.
pub type HostId = u32;

/// How far and how fast to crawl.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Limits {
    /// The most clicks from a start page; 0 for the start pages only.
    pub depth: u32,
    /// The pause between two requests to a host.
    pub delay: Duration,
    /// The most requests to one host at a time.
    pub per_host: usize,
    /// The most requests at a time.
    pub concurrency: usize,
    /// The most pages to request on one site.
    pub pages_per_site: u64,
    /// The most pages to request in all.
    pub pages: u64,
    /// How many more times a failed request may be made.
    pub retries: u8,
    /// The wait before the first retry, which then doubles.
    pub backoff: Duration,
    /// The most redirects in a row.
    pub redirects: u8,
}

impl Default for Limits {
    fn default() -> Self {
        let second = Duration::from_secs(1);
        Self {
            depth: 1,
            delay: second,
            per_host: 1,
            concurrency: 64,
            pages_per_site: 10_000,
            pages: u64::MAX,
            retries: 2,
            backoff: second,
            redirects: 20,
        }
    }
}

impl Limits {
    /// The wait after a request has failed this many times, or `None` if it has had its retries.
    pub fn wait_after(&self, failures: u8) -> Option<Duration> {
        (failures <= self.retries).then(|| self.backoff.saturating_mul(1 << failures.saturating_sub(1).min(6)))
    }
}

/// Whether a link to a page is a reason to fetch it. A start page is fetched whatever its reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Reach {
    /// No.
    Outside,
    /// Yes, within the depth.
    InScope,
    /// Yes, even from the last level: it only says where a link leads, as a short link does.
    Pointer,
}

/// Where a page stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum State {
    /// Out of scope, or too far.
    Known,
    /// Waiting for its turn.
    Queued,
    /// Handed out, or waiting to be tried again.
    Active,
    /// Answered or skipped.
    Done,
    /// Answered with a redirect.
    Redirected,
    /// Its turn came when a budget was spent.
    OverBudget,
    /// Reached only by more redirects in a row than the limit.
    TooManyRedirects,
}

/// A request to make.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// Fetch this page, then call [`Frontier::finish`] or [`Frontier::retry`]; or at once [`Frontier::skip`] or [`Frontier::hold`].
    Page(PageId),
    /// Run the errand of this number, then call [`Frontier::finish_errand`].
    Errand(HostId, u32),
}

/// What the caller should do now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Next<W = Work> {
    /// This, and then ask again.
    Work(W),
    /// Ask again at this time, or when a request ends.
    WakeAt(Duration),
    /// Ask again when a request ends.
    Wait,
    /// Nothing: the crawl is over.
    Done,
}

/// What a page said.
#[derive(Debug, Clone, Copy)]
pub enum Answer<'a> {
    /// These are its links to follow: none, if it failed.
    Links(&'a [PageId]),
    /// It is at this other page, which is then no deeper.
    Redirect(PageId),
}
