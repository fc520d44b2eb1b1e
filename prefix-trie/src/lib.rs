// The README's first example needs the feature `url`.
#![cfg_attr(feature = "url", doc = include_str!("../README.md"))]
#![cfg_attr(
    not(feature = "url"),
    doc = "A longest-prefix trie over stems: see [`PrefixTrie`]. The feature `url` adds a matcher of URLs."
)]

#[cfg(feature = "serde")]
mod serde;
mod trie;
#[cfg(feature = "url")]
mod url;

#[cfg(feature = "url")]
pub use linkweave_lru::{self as lru, Key, Prefix, Rules};
pub use trie::{Cursor, PrefixTrie};
#[cfg(feature = "url")]
pub use url::{Claim, Conflict, Error, Outcome, PrefixMap, Refused, UrlMatcher, UrlMatcherBuilder};
