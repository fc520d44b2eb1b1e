#![doc = include_str!("../README.md")]

mod actor;
mod boundary;
mod cell;
mod domain;
mod error;
mod in_text;
mod key;
mod lru;
mod normalize;
mod page;
mod parse;
mod prefix;
mod query;
mod reader;
mod scan;
mod session;
mod several;
mod sites;
mod spelling;
mod tail;
mod wrapper;

pub use actor::actor;
pub use boundary::Boundary;
pub use cell::split_prefixes;
pub use domain::{domain, has_known_suffix, public_suffix};
pub use error::Error;
pub use in_text::find_urls;
pub use key::{Key, Labels, Rules, Scheme};
pub use lru::{Lru, Stem, StemKind};
pub use normalize::normalize;
pub use page::{is_short_link, page_url, registered_domain, site, unwrapped};
pub use parse::{MAX_URL_BYTES, parse};
pub use prefix::Prefix;
pub use reader::KeyReader;
pub use several::{holds_several_urls, split_urls};
pub use tail::Tail;
