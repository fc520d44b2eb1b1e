//! The driver that takes a crawl's requests to the live web, or to a web archive.

mod address;
mod archive;
#[cfg(feature = "browser")]
mod browser;
mod client;
mod connect;
mod cookies;
mod crawler;
mod explain;
mod fetch;
mod head;
mod kept_hosts;
mod scoped;
mod stream;
mod tls;

pub use crate::options::Lookup;
pub use archive::{ArchivedSite, Years, archived_years};
pub use crawler::Crawler;
pub use scoped::{Ending, Fetched, ScopedCrawl};
