//! The driver that takes a crawl's requests to the live web.

mod address;
mod client;
mod cookies;
mod crawler;
mod fetch;
mod scoped;

pub use crate::options::Lookup;
#[cfg(feature = "browser")]
pub(crate) use client::{Client, Request};
pub use crawler::Crawler;
pub use scoped::{Ending, Fetched, ScopedCrawl};
