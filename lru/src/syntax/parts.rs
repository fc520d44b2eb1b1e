//! The parts of a URL as the `url` crate gives them, found without it when the URL is plain.

use url::{Position, Url};

use super::parse::{Scheme, bare_host, is_address, parse, trim};
use super::{scan, simd};
use crate::error::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Parts<'a> {
    pub scheme: &'a str,
    pub user: &'a str,
    pub password: Option<&'a str>,
    /// Without its final dot, if it has one.
    pub host: &'a str,
    pub is_address: bool,
    pub port: Option<u16>,
    /// Never empty: it is at least a slash.
    pub path: &'a str,
    pub query: Option<&'a str>,
    pub fragment: Option<&'a str>,
    /// False only if no part has a `|`.
    pub may_have_bar: bool,
}

impl<'a> Parts<'a> {
    pub fn of(url: &'a Url) -> Self {
        Self {
            scheme: url.scheme(),
            user: &url[Position::BeforeUsername..Position::AfterUsername],
            password: url.password(),
            host: bare_host(url),
            is_address: is_address(url),
            port: url.port(),
            path: url.path(),
            query: url.query(),
            fragment: url.fragment(),
            may_have_bar: url.as_str().contains('|'),
        }
    }

    /// The parts of a text that parsing would not change, and the text that follows its host.
    #[inline(always)]
    pub fn plain(text: &'a str) -> Option<(Self, &'a str)> {
        let plain = scan::plain(trim(text))?;
        let unchanged = scan::unchanged_tail(plain.tail)?;

        let mut path = plain.tail;
        let mut query = None;
        let mut fragment = None;
        if unchanged.has_query_or_fragment {
            (path, fragment) = cut(path, b'#');
            (path, query) = cut(path, b'?');
        }

        let parts = Self {
            scheme: if plain.scheme == Some(Scheme::Https) {
                "https"
            } else {
                "http"
            },
            user: "",
            password: None,
            host: plain.host,
            is_address: false,
            port: None,
            path: if path.is_empty() { "/" } else { path },
            query,
            fragment,
            may_have_bar: false,
        };
        Some((parts, plain.tail))
    }
}

/// Calls `visit` with the parts of any web URL.
#[inline(always)]
pub(crate) fn with_parts(text: &str, visit: impl FnOnce(&Parts<'_>)) -> Result<(), Error> {
    match Parts::plain(text) {
        Some((parts, _)) => visit(&parts),
        None => visit(&Parts::of(&parse(text)?)),
    }
    Ok(())
}

/// Cuts a text at the first occurrence of an ASCII sign. Gives the text before it and, if it is there, the text after.
#[inline(always)]
pub(crate) fn cut(text: &str, sign: u8) -> (&str, Option<&str>) {
    match simd::find(text.as_bytes(), sign) {
        Some(at) => (&text[..at], Some(&text[at + 1..])),
        None => (text, None),
    }
}

/// As `str::split` for an ASCII sign, and faster where the pieces are short.
#[inline(always)]
pub(crate) fn pieces(text: &str, sign: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (piece, after) = cut(rest?, sign);
        rest = after;
        Some(piece)
    })
}
