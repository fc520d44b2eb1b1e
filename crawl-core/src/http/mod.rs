//! The frontier joined to the web.

mod address;
mod client;
mod cookies;
mod crawler;
mod decode;
mod document;
mod fetch;
mod inspection;
mod markup;
mod options;
mod policy;
mod response;
mod result;
mod robots;
mod rules;
mod wall;
mod warc;

pub use address::Lookup;
#[cfg(feature = "browser")]
pub(crate) use client::{Client, Request};
pub use cookies::Cookies;
pub use crawler::Crawler;
#[cfg(feature = "browser")]
pub(crate) use document::web_url;
pub use document::{Document, Link, names_a_file, without_credentials};
pub use options::{Options, Rendering};
pub use policy::{Policy, Recalled, Tally, Verdict};
pub use response::Response;
#[cfg(feature = "browser")]
pub(crate) use result::Failure;
pub use result::{Crawled, Outcome, Visit, wall_message};
pub use wall::{Redirect, asks_for_a_login};
pub use warc::Warc;
