#![doc = include_str!("../README.md")]

#[cfg(feature = "browser")]
mod browser;
mod error;
mod frontier;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "text")]
mod text;

pub use error::Error;
pub use frontier::{Answer, Frontier, HostId, Limits, Next, PageId, Reach, Saved, State, Work};
#[cfg(feature = "http")]
pub use http::{
    Cookies, Crawled, Crawler, Document, Link, Lookup, Options, Outcome, Policy, Recalled, Redirect, Rendering,
    Response, Tally, Verdict, Visit, Warc, asks_for_a_login, names_a_file, wall_message, without_credentials,
};
#[cfg(feature = "text")]
pub use text::{Language, Passage, Terms, main_text, sentences, texts_as_marked, visible_text};
#[cfg(feature = "http")]
pub use url::Url;
