//! Query strings, parameter by parameter.

use std::borrow::Cow;

use percent_encoding::percent_decode;

/// One `name=value` of a query, as written.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Parameter<'a>(pub &'a str);

pub(crate) fn parameters(query: &str) -> impl Iterator<Item = Parameter<'_>> {
    query.split('&').filter(|piece| !piece.is_empty()).map(Parameter)
}

impl<'a> Parameter<'a> {
    /// Without what is left of `&amp;` in a link that was copied out of HTML.
    pub fn unescaped(self) -> &'a str {
        // `trim_start_matches` takes long to set up its search.
        let mut text = self.0;
        while let Some(rest) = text.strip_prefix("amp;") {
            text = rest;
        }
        text
    }

    pub fn name(self) -> Cow<'a, [u8]> {
        decode(self.unescaped().split('=').next().unwrap_or_default())
    }

    pub fn value(self) -> Cow<'a, [u8]> {
        decode(self.raw_value())
    }

    pub fn raw_value(self) -> &'a str {
        self.0.split_once('=').map_or("", |(_, value)| value)
    }
}

/// Whether a parameter has this name, in any case. A final `*` in the pattern stands for any ending.
pub(crate) fn fits(name: &[u8], pattern: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => name.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start.as_bytes())),
        None => name.eq_ignore_ascii_case(pattern.as_bytes()),
    }
}

fn decode(text: &str) -> Cow<'_, [u8]> {
    if text.contains('+') {
        Cow::Owned(percent_decode(text.replace('+', " ").as_bytes()).collect())
    } else {
        percent_decode(text.as_bytes()).into()
    }
}
