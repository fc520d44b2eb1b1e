#![doc = include_str!("../README.md")]

#[cfg(feature = "browser")]
mod browser;
mod error;
mod frontier;
#[cfg(feature = "http")]
mod http;

pub use error::Error;
pub use frontier::{Answer, Frontier, HostId, Limits, Next, PageId, Reach, Saved, State, Work};
#[cfg(feature = "http")]
pub use http::{
    Cookies, Crawled, Crawler, Document, Link, Lookup, Options, Outcome, Policy, Rendering, Response, Tally, Verdict,
    Visit, Warc, without_credentials,
};
#[cfg(feature = "http")]
pub use url::Url;
