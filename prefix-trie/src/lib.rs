#![doc = include_str!("../README.md")]

#[cfg(feature = "serde")]
mod serde;
mod trie;
#[cfg(feature = "url")]
mod url;

#[cfg(feature = "url")]
pub use linkweave_lru::Rules;
pub use trie::{Cursor, PrefixTrie};
#[cfg(feature = "url")]
pub use url::{Claim, Conflict, Error, Outcome, PrefixMap, UrlMatcher, UrlMatcherBuilder};
