//! The frontier's limits, and the values that it exchanges with its caller.

use std::time::Duration;

#[cfg(doc)]
use super::Frontier;

/// A page's id. Pages are numbered from 0 in the order in which they were added.
pub type PageId = u32;
/// A host's id.
pub type HostId = u32;

/// The wait before a retry stops growing after this many doublings.
const MAX_BACKOFF_DOUBLINGS: u8 = 6;

/// How far and how fast to crawl. Set the fields that you need, and end with `..Limits::default()`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[expect(clippy::exhaustive_structs, reason = "programs build it with `..Limits::default()`")]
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
    /// The wait before the first retry. It doubles for each later one.
    pub backoff: Duration,
    /// The most redirects in a row.
    pub redirects: u8,
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Limits {
    /// The default limits: one click, one request a second to each host, and 10,000 pages on each site.
    pub const DEFAULT: Self = Self {
        depth: 1,
        delay: Duration::from_secs(1),
        per_host: 1,
        concurrency: 64,
        pages_per_site: 10_000,
        pages: u64::MAX,
        retries: 2,
        backoff: Duration::from_secs(1),
        redirects: 20,
    };

    /// The wait after a request has failed this many times, or `None` if it has had all its retries.
    pub fn wait_after(&self, failures: u8) -> Option<Duration> {
        if failures > self.retries {
            return None;
        }
        let doublings = failures.saturating_sub(1).min(MAX_BACKOFF_DOUBLINGS);
        Some(self.backoff.saturating_mul(1 << doublings))
    }
}

/// Whether a link to a page is a reason to fetch it. A start page is fetched whatever its reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Reach {
    /// The page is not fetched.
    Outside,
    /// The page is fetched if it is within the limit on depth.
    InScope,
    /// The page only says where a link leads, as a short link does.
    /// It is fetched even one click past the limit on depth.
    Pointer,
}

/// How far a page has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum State {
    /// The page is not queued, because it is out of scope or too deep.
    Known,
    /// The page is waiting for its turn.
    Queued,
    /// The page was handed out, or is waiting for a retry.
    Active,
    /// The page answered, or was skipped.
    Done,
    /// The page answered with a redirect.
    Redirected,
    /// A budget had run out when the page's turn came.
    OverBudget,
    /// The only known path to the page has more redirects in a row than the limit allows.
    TooManyRedirects,
}

/// A request to make.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(
    clippy::exhaustive_enums,
    reason = "a caller that ignored some kind of work would stall the crawl"
)]
pub enum Work {
    /// Fetch this page, and then call [`Frontier::finish`] or [`Frontier::retry`].
    ///
    /// To make no request, call [`Frontier::skip`], [`Frontier::finish_cached`], [`Frontier::suspend`] or
    /// [`Frontier::hold`] before you ask for more work.
    Page(PageId),
    /// Make the request that you [queued](Frontier::add_prerequisite) for this host under this number, and then call
    /// [`Frontier::finish_prerequisite`].
    Prerequisite(HostId, u32),
}

/// What the caller should do now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "a driver's loop must handle every case")]
pub enum Next<W = Work> {
    /// Begin this work, and then ask again.
    Work(W),
    /// Ask again at this time, or sooner if a request ends.
    WakeAt(Duration),
    /// Ask again when a request ends.
    Wait,
    /// The crawl is over.
    Done,
}

/// What came of fetching a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer<'a> {
    /// The links to follow. A page that failed has none.
    Links(&'a [PageId]),
    /// The page that it redirects to. A redirect adds nothing to the depth.
    Redirect(PageId),
}
