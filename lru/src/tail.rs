//! The stems that follow the host: path segments, query parameters, fragment.

use std::borrow::Cow;

use percent_encoding::percent_decode;
use url::{Position, Url};

use crate::Rules;
use crate::parts::cut;
use crate::query::parameters;
use crate::scan::{TailKind, segment_length, tail_kind};
use crate::session::{may_hold_session_id, query_without_session_id, without_session_id};
use crate::sites::{Site, is_tracking, may_name_a_user};

/// What follows the host of a [`Key`](crate::Key).
///
/// Stems are percent-decoded bytes. Each begins with a sign (`/`, `&` or `#`) that no host label can
/// begin with, so stems of all kinds can share one tree.
#[derive(Debug, Clone)]
pub struct Tail<'a> {
    text: Cow<'a, str>,
    escaped: bool,
    rules: Rules,
    site: Option<&'static Site>,
}

impl<'a> Tail<'a> {
    #[inline(always)]
    pub(crate) fn new(text: &'a str, site: Option<&'static Site>, rules: Rules) -> Self {
        let kind = tail_kind(text);
        let mut tail = Self {
            text: Cow::Borrowed(text),
            escaped: kind != TailKind::Literal,
            rules,
            site,
        };
        if kind == TailKind::NeedsParsing {
            tail.text = Cow::Owned(reparse(text));
        }
        if site.is_some_and(|site| site.hashbang_paths)
            && let Some(route) = hashbang_route(&tail.text)
        {
            (tail.text, tail.escaped) = (Cow::Owned(reparse(route)), true);
        }
        if tail.escaped {
            tail.drop_session_id();
        }
        tail
    }

    /// With no dot segment or session id, and with a `#!` route as its path.
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    #[inline(never)]
    fn drop_session_id(&mut self) {
        if !may_hold_session_id(&self.text) {
            return;
        }
        let end = memchr::memchr2(b'?', b'#', self.text.as_bytes()).unwrap_or(self.text.len());
        let (path, rest) = self.text.split_at(end);
        if let Cow::Owned(path) = without_session_id(path) {
            self.text = Cow::Owned(reparse(&(path + rest)));
        }
    }

    /// The non-empty path segments, each with the slash before it.
    #[inline(always)]
    pub fn segments(&self) -> impl Iterator<Item = Cow<'_, [u8]>> {
        let mut folded = if self.rules.ignore_case { usize::MAX } else { 0 };
        if self.site.is_some() || may_name_a_user(&self.text) {
            folded = folded.max(account_segments(&self.text, self.site, self.rules));
        }
        written_segments(&self.text).map(move |segment| {
            let stem = if self.escaped {
                percent_decode(segment).into()
            } else {
                Cow::Borrowed(segment)
            };
            if folded == 0 {
                return stem;
            }
            folded -= 1;
            lower(stem)
        })
    }

    /// The distinct query parameters that neither track nor hold a session id, sorted by name and then value.
    pub fn parameters(&self) -> Vec<Vec<u8>> {
        let Some(query) = self.query() else { return Vec::new() };
        self.stems_of(&query_without_session_id(query), |name| is_tracking(name, self.site))
    }

    /// As [`parameters`](Self::parameters), with trackers and session ids, which a [stored](crate::Prefix::stored)
    /// prefix may have.
    pub fn all_parameters(&self) -> Vec<Vec<u8>> {
        self.parameters_except(|_| false)
    }

    pub(crate) fn parameters_except(&self, is_dropped: impl Fn(&[u8]) -> bool) -> Vec<Vec<u8>> {
        self.query()
            .map_or_else(Vec::new, |query| self.stems_of(query, is_dropped))
    }

    fn query(&self) -> Option<&str> {
        cut(self.before_fragment(), b'?').1
    }

    fn stems_of(&self, query: &str, is_dropped: impl Fn(&[u8]) -> bool) -> Vec<Vec<u8>> {
        let mut stems: Vec<_> = parameters(query)
            .map(|parameter| (parameter.name(), parameter.value()))
            .filter(|(name, value)| !(is_dropped(name) || name.is_empty() && value.is_empty()))
            .map(|(name, value)| parameter_stem(&self.fold(name), &self.fold(value)))
            .collect();
        stems.sort_unstable();
        stems.dedup();
        stems
    }

    /// The fragment with its `#`, unless it is empty.
    pub fn fragment(&self) -> Option<Cow<'_, [u8]>> {
        let fragment = &self.text.as_bytes()[self.before_fragment().len()..];
        (fragment.len() > 1).then(|| self.fold(percent_decode(fragment).into()))
    }

    fn before_fragment(&self) -> &str {
        cut(&self.text, b'#').0
    }

    fn fold<'s>(&self, stem: Cow<'s, [u8]>) -> Cow<'s, [u8]> {
        if self.rules.ignore_case { lower(stem) } else { stem }
    }
}

/// The non-empty segments of a path as they are written, each with the slash before it.
#[inline(always)]
pub(crate) fn written_segments(tail: &str) -> impl Iterator<Item = &[u8]> {
    let mut rest = tail.as_bytes();
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while let [b'/', after @ ..] = rest {
                let segment;
                (segment, rest) = rest.split_at(1 + segment_length(after));
                if segment.len() > 1 {
                    return Some(segment);
                }
            }
            None
        },
    )
}

/// How many segments at the start of a path are an account's name, and the same in any case.
#[inline(never)]
fn account_segments(tail: &str, site: Option<&'static Site>, rules: Rules) -> usize {
    let first = percent_decode(tail.trim_start_matches('/').as_bytes()).next();
    match (first, site) {
        // On any host, `/@name` is a handle.
        (Some(b'@'), _) => usize::from(!rules.strict),
        // This begins the code of an invitation.
        (Some(b'+'), _) | (_, None) => 0,
        (_, Some(site)) => site.folded_segments(tail),
    }
}

/// The path in `/#!/path`.
pub(crate) fn hashbang_route(tail: &str) -> Option<&str> {
    let at_root = matches!(tail.bytes().find(|&byte| byte != b'/'), Some(b'?' | b'#'));
    let (_, fragment) = at_root.then(|| tail.split_once('#'))??;
    fragment.strip_prefix('!').filter(|route| route.starts_with('/'))
}

#[cold]
fn reparse(tail: &str) -> String {
    // Only a host can make a URL invalid.
    Url::parse(&format!("http://host{tail}"))
        .map(|url| url[Position::BeforePath..].to_owned())
        .unwrap_or_default()
}

/// Two zeros end the name, and a zero in it is doubled with a one, so stems sort as (name, value) pairs do.
fn parameter_stem(name: &[u8], value: &[u8]) -> Vec<u8> {
    let mut stem = Vec::with_capacity(name.len() + value.len() + 3);
    stem.push(b'&');
    for &byte in name {
        stem.push(byte);
        stem.extend((byte == 0).then_some(1));
    }
    stem.extend([0, 0]);
    stem.extend(value);
    stem
}

fn lower(stem: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    if stem.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return stem;
    }
    if stem.is_ascii() {
        return Cow::Owned(stem.to_ascii_lowercase());
    }
    Cow::Owned(str::from_utf8(&stem).map_or_else(|_| stem.to_ascii_lowercase(), |text| text.to_lowercase().into()))
}
