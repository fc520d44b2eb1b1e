//! The text that follows a host, made ready to be split into segments.

use std::borrow::Cow;

use url::{Position, Url};

use super::scan::{TailKind, tail_kind};
use super::session::{may_hold_session_id, without_session_id};

/// What `/#!/` means on a site.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hashbang {
    /// An ordinary fragment follows.
    Fragment,
    /// The real path follows, as in `twitter.com/#!/nasa`.
    Path,
}

/// What follows a host, with no dot segment, and no session id in its path.
#[derive(Debug, Clone)]
pub(crate) struct CleanTail<'a> {
    pub text: Cow<'a, str>,
    /// False only if the text needs no percent-decoding.
    pub may_have_escapes: bool,
}

impl<'a> CleanTail<'a> {
    /// Borrows the text if it is already clean.
    #[inline(always)]
    pub fn new(written: &'a str, hashbang: Hashbang) -> Self {
        let kind = tail_kind(written);
        let mut text = Cow::Borrowed(written);
        let mut may_have_escapes = kind != TailKind::Literal;
        if kind == TailKind::NeedsParsing {
            text = Cow::Owned(reparse(written));
        }
        if let Some(route) = hashbang.route(&text) {
            text = Cow::Owned(reparse(route));
            may_have_escapes = true;
        }
        if may_have_escapes && let Some(shorter) = without_session_id_in_path(&text) {
            text = Cow::Owned(shorter);
        }
        Self { text, may_have_escapes }
    }
}

impl Hashbang {
    /// The path in `/#!/path`, if the tail has one and it counts as a path.
    #[inline(always)]
    pub fn route(self, tail: &str) -> Option<&str> {
        match self {
            Self::Fragment => None,
            Self::Path => route_in_fragment(tail),
        }
    }
}

fn route_in_fragment(tail: &str) -> Option<&str> {
    let is_at_root = matches!(tail.bytes().find(|&byte| byte != b'/'), Some(b'?' | b'#'));
    if !is_at_root {
        return None;
    }
    let (_, fragment) = tail.split_once('#')?;
    fragment.strip_prefix('!').filter(|route| route.starts_with('/'))
}

/// The same URL with another path, query and fragment.
pub(crate) fn with_tail(url: &Url, tail: &str) -> Option<Url> {
    Url::parse(&[&url[..Position::BeforePath], tail].concat()).ok()
}

/// `None` if the path has no session id.
#[inline(never)]
fn without_session_id_in_path(tail: &str) -> Option<String> {
    if !may_hold_session_id(tail) {
        return None;
    }
    let path_end = memchr::memchr2(b'?', b'#', tail.as_bytes()).unwrap_or(tail.len());
    let (path, rest) = tail.split_at(path_end);
    match without_session_id(path) {
        Cow::Owned(path) => Some(reparse(&(path + rest))),
        Cow::Borrowed(_) => None,
    }
}

/// The tail as the `url` crate writes it.
#[cold]
fn reparse(tail: &str) -> String {
    // Only a host can make a URL invalid, so this does not fail.
    Url::parse(&format!("http://host{tail}"))
        .map(|url| url[Position::BeforePath..].to_owned())
        .unwrap_or_default()
}
