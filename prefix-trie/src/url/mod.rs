//! Matching URLs to entities by their longest prefix.

mod batch;
mod builder;
mod error;
mod hosts;
mod map;
mod matcher;
mod outcome;
mod owner;
mod readings;
mod walk;

pub use builder::UrlMatcherBuilder;
pub use error::{Error, Refused};
pub use map::PrefixMap;
pub use matcher::UrlMatcher;
pub use outcome::{Claim, Conflict, Outcome};
