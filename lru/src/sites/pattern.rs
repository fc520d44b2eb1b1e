//! Whether a URL has a form that the table describes, such as `/{name}/status/{number}`.

use std::borrow::Cow;
use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::lead::Lead;
use crate::syntax::query::{Parameter, parameters};
use crate::syntax::simd::{find, segment_length};

/// The search for a placeholder's end may take quadratic time, so it is not made in a longer text than this.
const MAX_SEARCHED: usize = 512;
/// The build script refuses a pattern that has more.
const MAX_PLACEHOLDERS: usize = 6;
/// Most patterns capture fewer bytes than this, and so allocate once.
const USUAL_CAPTURED_BYTES: usize = 32;
const SHORTEST_HASH: usize = 12;
const VIDEO_ID_LENGTH: usize = 11;
/// A name with one of these endings is a file of the site, and not an account.
const FILE_ENDINGS: &[&str] = &[".php", ".html", ".htm", ".txt", ".xml", ".ico"];

/// The form of a URL on one site.
#[derive(Debug)]
pub(crate) struct Pattern {
    /// Empty for the main host.
    pub(super) subdomain: &'static [Piece],
    pub(super) lead: Lead,
    /// No segment may follow.
    pub(super) is_exact: bool,
    /// How many of the segments belong to an account's prefix. Any others only show that it is an account.
    pub prefix_length: usize,
    pub segments: &'static [&'static [Piece]],
    pub parameters: &'static [(&'static str, &'static [Piece])],
}

/// A part of a segment, a subdomain or a parameter's value in a pattern.
#[derive(Debug)]
pub(crate) enum Piece {
    /// Fixed text, which fits in any case.
    Text(&'static str),
    /// A placeholder and its number.
    Slot(Kind, usize),
}

/// What a placeholder takes. It is never empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Any,
    /// A name that is not one of the site's own pages.
    Account,
    /// Twelve hexadecimal digits or more.
    Hash,
    /// ASCII letters, digits, `-` and `_`.
    Id,
    /// What could be an account's name.
    Name,
    Number,
    /// An archive's date, such as `20200131id_`, or `*`.
    Time,
    /// A wiki page's title, which may have slashes.
    Title,
    /// An id of eleven characters, as YouTube's are.
    Video,
}

/// The names of a site's own pages, which no account has.
pub(super) struct Reserved {
    pub words: &'static [&'static str],
    pub forms: &'static [&'static [Piece]],
}

/// A URL on a known site, as patterns see it.
pub(crate) struct Place<'a> {
    reserved: Reserved,
    pub(super) subdomain: &'a str,
    /// What follows the host, with no dot segment.
    pub(super) tail: &'a str,
    lead: Lead,
}

/// What a pattern's placeholders took, decoded.
#[derive(Default)]
pub(crate) struct Captures {
    text: String,
    spans: [Range<usize>; MAX_PLACEHOLDERS],
}

impl Captures {
    pub fn get(&self, number: usize) -> &str {
        self.spans.get(number).map_or("", |span| &self.text[span.clone()])
    }

    fn set(&mut self, number: usize, value: &str) {
        if let Some(span) = self.spans.get_mut(number) {
            self.text.reserve(value.len().max(USUAL_CAPTURED_BYTES));
            *span = self.text.len()..self.text.len() + value.len();
            self.text.push_str(value);
        }
    }
}

impl<'a> Place<'a> {
    #[inline]
    pub(super) fn new(reserved: Reserved, subdomain: &'a str, tail: &'a str) -> Self {
        Self {
            reserved,
            subdomain,
            tail,
            lead: Lead::of_path(without_slashes(tail)),
        }
    }

    pub(super) fn has_path(&self) -> bool {
        next_segment(self.tail).is_some()
    }

    pub(super) fn query(&self) -> &'a str {
        let end = memchr::memchr(b'#', self.tail.as_bytes()).unwrap_or(self.tail.len());
        memchr::memchr(b'?', &self.tail.as_bytes()[..end]).map_or("", |sign| &self.tail[sign + 1..end])
    }

    /// What follows so many segments.
    pub(super) fn after(&self, segments: usize) -> &'a str {
        let mut rest = self.tail;
        for _ in 0..segments {
            rest = next_segment(rest).map_or(rest, |(_, after)| after);
        }
        rest
    }

    fn is_own_page(&self, name: &str) -> bool {
        let ending = name.bytes().rposition(|byte| byte == b'.').map(|dot| &name[dot..]);
        ending.is_some_and(|ending| FILE_ENDINGS.iter().any(|file| file.eq_ignore_ascii_case(ending)))
            || self.reserved.words.iter().any(|word| word.eq_ignore_ascii_case(name))
            || self.reserved.forms.iter().any(|form| self.fit(form, name, &mut None))
    }

    /// Whether a whole text fits the pieces. Each placeholder takes the shortest text that lets the rest fit.
    fn fit(&self, pieces: &[Piece], text: &str, captures: &mut Option<&mut Captures>) -> bool {
        match pieces {
            [] => text.is_empty(),
            [Piece::Text(literal), rest @ ..] => {
                let Some((start, after)) = text.split_at_checked(literal.len()) else {
                    return false;
                };
                start.eq_ignore_ascii_case(literal) && self.fit(rest, after, captures)
            }
            [Piece::Slot(kind, number), rest @ ..] => {
                let Some(end) = self.placeholder_end(*kind, rest, text, captures) else {
                    return false;
                };
                if let Some(captures) = captures {
                    captures.set(*number, &text[..end]);
                }
                true
            }
        }
    }

    /// Where a placeholder at the start of a text ends, if the pieces after it then fit the rest.
    #[inline]
    fn placeholder_end(
        &self,
        kind: Kind,
        rest: &[Piece],
        text: &str,
        captures: &mut Option<&mut Captures>,
    ) -> Option<usize> {
        let next_byte = match rest.first() {
            None => return self.takes(kind, text).then_some(text.len()),
            Some(Piece::Text(next)) if text.len() <= MAX_SEARCHED => next.bytes().next().unwrap_or_default(),
            Some(_) => return None,
        };
        let lower = next_byte.to_ascii_lowercase();
        let upper = next_byte.to_ascii_uppercase();
        for end in memchr::memchr2_iter(lower, upper, text.as_bytes()) {
            if let Some((taken, after)) = text.split_at_checked(end)
                && self.takes(kind, taken)
                && self.fit(rest, after, captures)
            {
                return Some(end);
            }
        }
        None
    }

    /// Whether some parameter of this name has a value that fits the pieces.
    fn fit_parameter(&self, name: &str, pieces: &[Piece], captures: &mut Option<&mut Captures>) -> bool {
        for parameter in parameters(self.query()) {
            if parameter.name() != name.as_bytes() {
                continue;
            }
            let value = match pieces {
                [Piece::Slot(Kind::Title, _)] => String::from_utf8(parameter.value().into()).ok().map(Cow::Owned),
                // A `+` stays, because in a target's path it is not a space.
                _ => decoded(parameter.raw_value()),
            };
            if let Some(value) = value
                && self.fit(pieces, &value, captures)
            {
                return true;
            }
        }
        false
    }

    /// Whether a placeholder of this kind accepts a text.
    fn takes(&self, kind: Kind, text: &str) -> bool {
        let Some(first) = text.bytes().next() else { return false };
        let is_id = || {
            text.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_')
        };
        match kind {
            Kind::Any => true,
            Kind::Title => text.split('/').all(|part| !matches!(part, "" | "." | "..")),
            Kind::Account => self.takes(Kind::Name, text) && !self.is_own_page(text),
            Kind::Hash => text.len() >= SHORTEST_HASH && text.bytes().all(|byte| byte.is_ascii_hexdigit()),
            Kind::Id => is_id(),
            Kind::Name => first.is_ascii_alphanumeric() || matches!(first, b'_' | b'-') || !first.is_ascii(),
            Kind::Number => text.bytes().all(|byte| byte.is_ascii_digit()),
            Kind::Time => {
                let is_host = text
                    .rsplit_once('.')
                    .is_some_and(|(_, end)| end.starts_with(char::is_alphabetic));
                text == "*" || (first.is_ascii_digit() && !is_host)
            }
            Kind::Video => text.len() == VIDEO_ID_LENGTH && is_id() && !self.reserved.words.contains(&text),
        }
    }
}

impl Pattern {
    #[inline]
    pub fn fits(&self, place: &Place<'_>) -> bool {
        self.may_fit(place) && self.fit(place, None)
    }

    #[inline]
    pub fn captures(&self, place: &Place<'_>) -> Option<Captures> {
        if !self.may_fit(place) {
            return None;
        }
        let mut captures = Captures::default();
        self.fit(place, Some(&mut captures)).then_some(captures)
    }

    pub(super) fn has_name(&self) -> bool {
        self.segments
            .iter()
            .copied()
            .flatten()
            .any(|piece| matches!(piece, Piece::Slot(Kind::Name | Kind::Account, _)))
    }

    /// Whether a parameter is one of those that the pattern names.
    pub(super) fn names(&self, parameter: Parameter<'_>) -> bool {
        self.parameters
            .iter()
            .any(|(name, _)| parameter.name() == name.as_bytes())
    }

    /// A quick test that rules out most patterns. It is false only if the pattern does not fit.
    #[inline(always)]
    pub(super) fn may_fit(&self, place: &Place<'_>) -> bool {
        self.lead.may_be(place.lead) && self.subdomain.is_empty() == place.subdomain.is_empty()
    }

    fn fit(&self, place: &Place<'_>, mut captures: Option<&mut Captures>) -> bool {
        if !self.subdomain.is_empty() && !place.fit(self.subdomain, place.subdomain, &mut captures) {
            return false;
        }
        if !self.parameters.is_empty() && memchr::memchr(b'?', place.tail.as_bytes()).is_none() {
            return false;
        }

        let mut rest = place.tail;
        for pieces in self.segments {
            let Some((segment, after)) = next_segment(rest) else {
                return false;
            };
            let Some(segment) = decoded(segment) else { return false };
            if !place.fit(pieces, &segment, &mut captures) {
                return false;
            }
            rest = after;
        }
        if self.is_exact && next_segment(rest).is_some() {
            return false;
        }

        for (name, pieces) in self.parameters {
            if !place.fit_parameter(name, pieces, &mut captures) {
                return false;
            }
        }
        true
    }
}

/// A path's first segment that is not empty, and what follows it.
#[inline]
pub(super) fn next_segment(tail: &str) -> Option<(&str, &str)> {
    let start = without_slashes(tail);
    let length = segment_length(start.as_bytes());
    (length > 0).then(|| start.split_at(length))
}

#[inline]
fn without_slashes(tail: &str) -> &str {
    &tail[tail.bytes().take_while(|&byte| byte == b'/').count()..]
}

/// The text with its percent-escapes decoded, if that gives UTF-8.
#[inline]
pub(super) fn decoded(text: &str) -> Option<Cow<'_, str>> {
    if find(text.as_bytes(), b'%').is_some() {
        percent_decode_str(text).decode_utf8().ok()
    } else {
        Some(text.into())
    }
}
