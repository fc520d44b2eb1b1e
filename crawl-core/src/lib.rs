#![doc = include_str!("../README.md")]

#[cfg(feature = "crawl")]
mod archive;
#[cfg(feature = "crawl")]
mod crawl;
mod error;
mod frontier;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "http")]
mod options;
#[cfg(feature = "crawl")]
mod ranges;
#[cfg(feature = "crawl")]
mod settings;
#[cfg(feature = "stored")]
mod trust;

#[cfg(feature = "crawl")]
pub use archive::{Archive, ArchiveTarget, Estimate, Forecast};
#[cfg(feature = "crawl")]
pub use crawl::{Budget, Crawl, Lead, Policy, Recalled, Reply, Request, Tally, Task, TaskId, Visit, usual_reach};
pub use error::Error;
pub use frontier::{Account, Answer, Frontier, HostId, Limits, Next, PageId, Reach, Saved, State, Work};
#[cfg(feature = "http")]
pub use http::{ArchivedSite, Crawler, Ending, Fetched, Lookup, ScopedCrawl, Years, archived_years};
#[cfg(feature = "crawl")]
pub use linkweave_pages as pages;
#[cfg(feature = "http")]
pub use options::Options;
#[cfg(feature = "crawl")]
pub use ranges::Range;
#[cfg(feature = "crawl")]
pub use settings::{Rendering, Settings};
#[cfg(feature = "stored")]
pub use trust::{DroppedLeave, Key};
#[cfg(feature = "crawl")]
pub use url::Url;
