#![doc = include_str!("../README.md")]

// The modules are listed in layers. Each uses only those of the layers above its own.

mod error;
mod rules;
#[doc(hidden)]
pub mod words;

mod syntax;

mod domain;
mod lru;
mod several;

mod cell;
mod mirrors;

mod sites;

mod key;
mod signed;

mod normalize;
mod page;
mod plain_host;
mod prefix;

mod boundary;
mod in_text;

mod actor;
mod reader;

pub use actor::{actor, write_actor};
pub use boundary::Boundary;
pub use cell::{prefixes_in, split_prefixes};
pub use domain::{domain, has_known_suffix, public_suffix, write_domain};
pub use error::{Error, MAX_URL_BYTES};
pub use in_text::find_urls;
pub use key::{Key, KeyStem, OriginStem, Post, Tail, TailStem};
pub use lru::{Lru, Stem, StemKind};
pub use normalize::{normalize, write_normalized};
pub use page::{is_short_link, page_url, past_login, registered_domain, site, unwrapped};
pub use plain_host::{PlainHost, SplitUrl, WrittenHost};
pub use prefix::Prefix;
pub use reader::{KeyReader, Listed};
pub use rules::Rules;
pub use several::{holds_several_urls, split_urls};
pub use sites::{SITES_DIGEST, is_known_site_name};
pub use syntax::parse::{Scheme, parse};
/// The `url` crate, whose `Url` and `ParseError` are in this crate's API.
pub use url;
