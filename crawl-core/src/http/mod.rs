//! The driver that takes a crawl's requests to the live web.

mod address;
mod client;
mod connect;
mod cookies;
mod crawler;
mod explain;
mod fetch;
mod head;
mod stream;
mod tls;

pub use crate::options::Lookup;
#[cfg(feature = "browser")]
pub(crate) use client::{Client, Request};
pub use crawler::Crawler;
