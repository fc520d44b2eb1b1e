//! Query strings, parameter by parameter.

use std::borrow::Cow;

use percent_encoding::percent_decode;
use url::Url;

use super::parts::{cut, pieces};

/// One `name=value` of a query, as written.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Parameter<'a>(pub &'a str);

/// The parameters of a query that are not empty.
pub(crate) fn parameters(query: &str) -> impl Iterator<Item = Parameter<'_>> {
    pieces(query, b'&').filter(|piece| !piece.is_empty()).map(Parameter)
}

/// Takes out of a URL the parameters that have certain names, and the empty ones.
pub(crate) fn drop_parameters(url: &mut Url, is_dropped: impl Fn(&[u8]) -> bool) {
    let kept: Vec<_> = parameters(url.query().unwrap_or_default())
        .filter(|parameter| !is_dropped(&parameter.name()))
        .map(|parameter| parameter.0)
        .collect();
    let query = kept.join("&");
    set_query(url, &query);
}

/// Replaces a URL's query. An empty one leaves no `?` behind.
pub(crate) fn set_query(url: &mut Url, query: &str) {
    url.set_query(if query.is_empty() { None } else { Some(query) });
}

impl<'a> Parameter<'a> {
    /// The text without `amp;`, which is left of `&amp;` when a link is copied out of HTML.
    #[inline]
    pub fn unescaped(self) -> &'a str {
        // `trim_start_matches` takes long to set up its search.
        let mut text = self.0;
        while let Some(rest) = text.strip_prefix("amp;") {
            text = rest;
        }
        text
    }

    #[inline]
    pub fn name(self) -> Cow<'a, [u8]> {
        decode(cut(self.unescaped(), b'=').0)
    }

    pub fn value(self) -> Cow<'a, [u8]> {
        decode(self.raw_value())
    }

    pub fn raw_value(self) -> &'a str {
        cut(self.0, b'=').1.unwrap_or_default()
    }
}

#[inline]
fn decode(text: &str) -> Cow<'_, [u8]> {
    if text.bytes().any(|byte| matches!(byte, b'%' | b'+')) {
        decode_escaped(text)
    } else {
        Cow::Borrowed(text.as_bytes())
    }
}

fn decode_escaped(text: &str) -> Cow<'_, [u8]> {
    if text.contains('+') {
        Cow::Owned(percent_decode(text.replace('+', " ").as_bytes()).collect())
    } else {
        percent_decode(text.as_bytes()).into()
    }
}
