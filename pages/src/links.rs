//! A page's links: from the addresses that it writes to the distinct pages that they lead to.

use std::borrow::Cow;
use std::hash::BuildHasher;

use encoding_rs::{Encoding, UTF_8};
use hashbrown::{DefaultHashBuilder, HashTable};
use linkweave_lru::page_url;
use url::Url;

use crate::markup::{WrittenLink, tidy_text};
use crate::place::Place;
use crate::urls::{web_url, without_credentials};

/// A long `<base>` is repeated in every relative link. So a page's resolved links may take at most this many bytes,
/// plus [`LINK_BYTES_PER_BYTE`] for each byte of the page.
const LINK_BYTES: usize = 1 << 20;
const LINK_BYTES_PER_BYTE: usize = 8;

/// A link from an `a`, `area`, `frame` or `iframe` element.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Link {
    /// The page that it leads to. A known wrapper, such as a search engine's redirect, is replaced by its target.
    pub url: Url,
    /// The first text that the page gives it: its own, or an image's `alt`.
    pub text: String,
    /// The part of the page that it is in. A link that is in both parts counts as content.
    pub place: Place,
}

/// Turns the addresses written in one page into URLs, as a browser does.
pub(crate) struct Resolver {
    base: Url,
    /// The page's encoding, which is also that of the queries in its links.
    encoding: &'static Encoding,
}

impl Resolver {
    /// `base` is the address in the page's `<base>` element, if it has one.
    pub fn new(page: &Url, base: Option<&str>, encoding: &'static Encoding) -> Self {
        let base = base
            .and_then(|base| page.join(base).ok())
            .unwrap_or_else(|| page.clone());
        Self { base, encoding }
    }

    /// The URL that an address leads to, if that is on the web.
    pub fn resolve(&self, address: &str) -> Option<Url> {
        web_url(self.join(address)?)
    }

    /// The links that lead to the web, or `None` if they are too large for a page of `page_bytes`.
    pub fn resolve_links(&self, written: Vec<WrittenLink<'_>>, page_bytes: usize) -> Option<Vec<Link>> {
        let max_bytes = LINK_BYTES + LINK_BYTES_PER_BYTE * page_bytes;
        let mut bytes = 0;
        let mut links = Vec::with_capacity(written.len());
        for link in written {
            let Some(joined) = self.join(&link.address) else {
                continue;
            };
            bytes += joined.as_str().len();
            if bytes > max_bytes {
                return None;
            }
            if let Some(url) = web_url(joined) {
                links.push(Link {
                    url,
                    text: tidy_text(link.text),
                    place: link.place,
                });
            }
        }
        Some(links)
    }

    fn join(&self, address: &str) -> Option<Url> {
        let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|text| self.encoding.encode(text).0;
        let is_legacy = self.encoding.output_encoding() != UTF_8;
        let options = Url::options()
            .base_url(Some(&self.base))
            .encoding_override(is_legacy.then_some(encode));
        options.parse(address).ok()
    }
}

/// Keeps one link to each page, with the first text that it is given. Links to the page at `own` are dropped.
pub(crate) fn distinct(links: Vec<Link>, own: &Url) -> Vec<Link> {
    let own = page_url(without_credentials(own.clone()));
    let hasher = DefaultHashBuilder::default();
    let hash_of = |url: &Url| hasher.hash_one(url.as_str());
    let mut kept: Vec<Link> = Vec::with_capacity(links.len());
    // The table holds positions in `kept`, so that no URL is copied.
    let mut positions = HashTable::<usize>::with_capacity(links.len());

    for link in links {
        let url = page_url(link.url);
        if url == own {
            continue;
        }
        let hash = hash_of(&url);
        if let Some(&position) = positions.find(hash, |&position| kept[position].url == url) {
            let first = &mut kept[position];
            if first.text.is_empty() {
                first.text = link.text;
            }
            if link.place == Place::Content {
                first.place = Place::Content;
            }
        } else {
            positions.insert_unique(hash, kept.len(), |&position| hash_of(&kept[position].url));
            kept.push(Link { url, ..link });
        }
    }
    kept
}
