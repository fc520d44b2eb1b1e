//! The stems that follow the host: path segments, query parameters, fragment.

use std::borrow::Cow;

use percent_encoding::percent_decode;

use super::stem::{KeyStem, TailStem};
use crate::rules::Rules;
use crate::sites::{Site, hashbang_of, is_tracking, may_name_a_user};
use crate::syntax::clean_tail::CleanTail;
use crate::syntax::parts::cut;
use crate::syntax::query::parameters;
use crate::syntax::session::query_without_session_id;
use crate::syntax::simd::segment_length;

/// What follows the host of a [`Key`](crate::Key): its path, its query and its fragment, as percent-decoded stems.
#[derive(Debug, Clone)]
pub struct Tail<'a> {
    clean: CleanTail<'a>,
    rules: Rules,
    /// The site whose own tracking parameters and routes hold here.
    site: Option<&'static Site>,
}

impl<'a> Tail<'a> {
    #[inline(always)]
    pub(crate) fn new(text: &'a str, site: Option<&'static Site>, rules: Rules) -> Self {
        Self {
            clean: CleanTail::new(text, hashbang_of(site)),
            rules,
            site,
        }
    }

    /// The text with no dot segment or session id, and with a `#!` route as its path.
    #[inline(always)]
    pub(crate) fn text(&self) -> &str {
        &self.clean.text
    }

    /// The path's segments that are not empty. An account's name is in lower case where its platform ignores case.
    #[inline(always)]
    pub fn segments(&self) -> impl Iterator<Item = TailStem<'_>> {
        // This many segments at the start of the path are put in lower case.
        let mut folded = if self.rules.ignore_case { usize::MAX } else { 0 };
        if self.site.is_some() || may_name_a_user(self.text()) {
            folded = folded.max(account_segments(self.text(), self.site, self.rules));
        }
        written_segments(self.text())
            .enumerate()
            .map(move |(position, written)| {
                let decoded = if self.clean.may_have_escapes {
                    percent_decode(written.opaque_bytes()).into()
                } else {
                    Cow::Borrowed(written.opaque_bytes())
                };
                TailStem::with_sign(if position < folded {
                    to_lower_case(decoded)
                } else {
                    decoded
                })
            })
    }

    /// The distinct query parameters that neither track nor hold a session id, sorted by name and then value.
    pub fn parameters(&self) -> Vec<TailStem<'static>> {
        let Some(query) = self.query() else { return Vec::new() };
        self.stems_of_query(&query_without_session_id(query), |name| is_tracking(name, self.site))
    }

    /// As [`parameters`](Self::parameters), but it keeps trackers and session ids. A [stored](crate::Prefix::stored)
    /// prefix may have those.
    pub fn all_parameters(&self) -> Vec<TailStem<'static>> {
        let mut stems = self.parameters_except(|_| false);
        // In `PHPSESSID=1;topic=7`, the topic is a parameter of its own only once the session id is cut off.
        if self.query().is_some_and(|query| query.contains(';')) {
            stems.extend(self.parameters());
            stems.sort_unstable();
            stems.dedup();
        }
        stems
    }

    /// The fragment, unless it is empty.
    pub fn fragment(&self) -> Option<TailStem<'_>> {
        let with_sign = &self.text().as_bytes()[self.before_fragment().len()..];
        if with_sign.len() <= "#".len() {
            return None;
        }
        Some(TailStem::with_sign(self.fold_case(percent_decode(with_sign).into())))
    }

    pub(crate) fn parameters_except(&self, is_dropped: impl Fn(&[u8]) -> bool) -> Vec<TailStem<'static>> {
        let Some(query) = self.query() else { return Vec::new() };
        self.stems_of_query(query, is_dropped)
    }

    fn stems_of_query(&self, query: &str, is_dropped: impl Fn(&[u8]) -> bool) -> Vec<TailStem<'static>> {
        let mut stems = Vec::new();
        for parameter in parameters(query) {
            let name = parameter.name();
            let value = parameter.value();
            let is_blank = name.is_empty() && value.is_empty();
            if !is_blank && !is_dropped(&name) {
                stems.push(TailStem::parameter(&self.fold_case(name), &self.fold_case(value)));
            }
        }
        stems.sort_unstable();
        stems.dedup();
        stems
    }

    fn query(&self) -> Option<&str> {
        cut(self.before_fragment(), b'?').1
    }

    fn before_fragment(&self) -> &str {
        cut(self.text(), b'#').0
    }

    fn fold_case<'s>(&self, bytes: Cow<'s, [u8]>) -> Cow<'s, [u8]> {
        if self.rules.ignore_case {
            to_lower_case(bytes)
        } else {
            bytes
        }
    }
}

/// How many segments at the start of a path are an account's name, and the same in any case.
#[inline(never)]
fn account_segments(tail: &str, site: Option<&'static Site>, rules: Rules) -> usize {
    let first = percent_decode(tail.trim_start_matches('/').as_bytes()).next();
    match (first, site) {
        // On any host, `/@name` is a handle.
        (Some(b'@'), _) => usize::from(!rules.strict),
        // A `+` begins the code of an invitation, whose case counts.
        (Some(b'+'), _) | (_, None) => 0,
        (_, Some(site)) => site.folded_segments(tail),
    }
}

fn to_lower_case(bytes: Cow<'_, [u8]>) -> Cow<'_, [u8]> {
    if bytes.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return bytes;
    }
    if !bytes.is_ascii()
        && let Ok(text) = str::from_utf8(&bytes)
    {
        return Cow::Owned(text.to_lowercase().into());
    }
    Cow::Owned(bytes.to_ascii_lowercase())
}

/// The non-empty segments of a path as they are written.
#[inline(always)]
pub(crate) fn written_segments(tail: &str) -> impl Iterator<Item = KeyStem<'_>> {
    let mut rest = tail.as_bytes();
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while let [b'/', after_slash @ ..] = rest {
                let (segment, after) = rest.split_at(1 + segment_length(after_slash));
                rest = after;
                if segment.len() > 1 {
                    return Some(KeyStem::new(segment));
                }
            }
            None
        },
    )
}
