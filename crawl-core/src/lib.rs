// The README's first example needs the feature `http`.
#![cfg_attr(feature = "http", doc = include_str!("../README.md"))]
#![cfg_attr(
    not(feature = "http"),
    doc = "A crawl's [`Frontier`], which does no I/O. The feature `http` adds a whole web crawler."
)]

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

pub use error::Error;
pub use frontier::{Answer, Frontier, HostId, Limits, Next, PageId, Reach, Saved, SiteProgress, State, Work};

#[cfg(feature = "crawl")]
pub use {
    archive::{Archive, ArchivePace, ArchiveTarget, Estimate, Forecast},
    crawl::{Budget, Cached, Crawl, Outlink, Policy, Reply, Request, Tally, Task, TaskId, Visit, usual_reach},
    error::OptionError,
    linkweave_pages as pages,
    ranges::OptionRange,
    settings::{Rendering, Settings},
    url::Url,
};

#[cfg(feature = "http")]
pub use {
    error::BrowserError,
    http::{ArchivedSite, CrawlSummary, Crawler, Fetched, Resolver, ScopedCrawl, Years, archived_years},
    options::Options,
};

#[cfg(feature = "stored")]
pub use {
    serde_json,
    trust::{DroppedPermissions, SealingKey},
};
