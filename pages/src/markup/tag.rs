//! A tag, with the few attributes that a crawl looks at.

use std::borrow::Cow;

use super::escapes;
use super::search::{find, find_far};

#[derive(Debug, Clone, Copy)]
pub(super) enum Attribute {
    Alt,
    Charset,
    Class,
    Content,
    Href,
    HttpEquiv,
    Id,
    Role,
    Src,
    Title,
    Type,
}

pub(super) const ATTRIBUTES: [(&str, Attribute); 11] = [
    ("alt", Attribute::Alt),
    ("charset", Attribute::Charset),
    ("class", Attribute::Class),
    ("content", Attribute::Content),
    ("href", Attribute::Href),
    ("http-equiv", Attribute::HttpEquiv),
    ("id", Attribute::Id),
    ("role", Attribute::Role),
    ("src", Attribute::Src),
    ("title", Attribute::Title),
    ("type", Attribute::Type),
];

impl Attribute {
    #[inline(always)]
    fn from_name(name: &[u8]) -> Option<Self> {
        // Setting bit 0x20 is quicker than a change of case. No other byte that a name can have turns into a letter or
        // `-`. The fold has no early exit, so that the bytes are compared with no branch.
        let is_alike = |same, (byte, known): (&u8, u8)| same & (byte | 0x20 == known);
        for (known, attribute) in ATTRIBUTES {
            if name.len() == known.len() && name.iter().zip(known.bytes()).fold(true, is_alike) {
                return Some(attribute);
            }
        }
        None
    }
}

/// The tag that was read last. One value is reused for all the tags of a page.
#[derive(Default)]
pub(super) struct Tag<'a> {
    /// In lower case.
    pub name: Cow<'a, [u8]>,
    pub is_end: bool,
    pub closes_itself: bool,
    values: [Value<'a>; ATTRIBUTES.len()],
    present: [bool; ATTRIBUTES.len()],
}

#[derive(Clone, Copy, Default)]
struct Value<'a> {
    /// If it has escapes, this includes its quotes.
    written: &'a str,
    has_escapes: bool,
}

impl<'a> Value<'a> {
    #[inline(always)]
    fn plain(written: &'a str) -> Self {
        Self {
            written,
            has_escapes: false,
        }
    }

    #[inline(always)]
    fn escaped(written: &'a str) -> Self {
        Self {
            written,
            has_escapes: true,
        }
    }
}

impl<'a> Tag<'a> {
    #[inline(always)]
    pub fn get(&self, attribute: Attribute) -> Option<Cow<'a, str>> {
        let Value { written, has_escapes } = self.values[attribute as usize];
        if !self.is_given(attribute) {
            return None;
        }
        Some(if has_escapes {
            Cow::Owned(escapes::value(written))
        } else {
            Cow::Borrowed(written)
        })
    }

    pub fn is_given(&self, attribute: Attribute) -> bool {
        self.present[attribute as usize]
    }

    /// Whether the attribute has this value, in any ASCII case.
    pub fn has(&self, attribute: Attribute, value: &str) -> bool {
        self.get(attribute)
            .is_some_and(|found| found.eq_ignore_ascii_case(value))
    }

    /// Reads the tag whose name begins at `start`. Gives the position after its `>`, if it has one.
    #[inline(always)]
    pub fn read(&mut self, markup: &'a str, start: usize, is_end: bool) -> Option<usize> {
        let bytes = markup.as_bytes();
        let mut at = self.read_name(bytes, start);
        self.is_end = is_end;
        self.closes_itself = false;
        self.present = Default::default();
        loop {
            match *bytes.get(at)? {
                b'>' => return Some(at + 1),
                b'/' => {
                    at += 1;
                    self.closes_itself = bytes.get(at) == Some(&b'>');
                }
                byte if byte.is_ascii_whitespace() => at += 1,
                _ => at = self.read_attribute(markup, at)?,
            }
        }
    }

    /// Gives the position after the name. A name that is in lower case already is borrowed.
    #[inline(always)]
    fn read_name(&mut self, bytes: &'a [u8], start: usize) -> usize {
        let mut end = find(bytes, start, |window| {
            !(window.is_between(b'a', b'z') | window.is_between(b'0', b'9'))
        });
        if bytes.get(end).is_some_and(|&byte| ends_name(byte)) {
            self.name = Cow::Borrowed(&bytes[start..end]);
        } else {
            end += bytes[end..].iter().take_while(|&&byte| !ends_name(byte)).count();
            self.name = Cow::Owned(lower_case(&bytes[start..end]));
        }
        end
    }

    /// Gives the position after the attribute, unless the page ends in it.
    #[inline(always)]
    fn read_attribute(&mut self, markup: &'a str, start: usize) -> Option<usize> {
        let bytes = markup.as_bytes();
        // A name may begin with `=`.
        let mut at = find(bytes, start + 1, |window| {
            window.is_space() | window.is(b'/') | window.is(b'>') | window.is(b'=')
        });
        let attribute = Attribute::from_name(&bytes[start..at]);
        let mut value = Value::default();
        if bytes[at..].starts_with(b"=\"") {
            // Nearly all attributes are written this way.
            (value, at) = read_quoted(markup, at + 1, b'"')?;
        } else {
            at = after_spaces(bytes, at)?;
            if bytes[at] == b'=' {
                (value, at) = read_value(markup, after_spaces(bytes, at + 1)?)?;
            }
        }
        // Of several with one name, the first counts.
        if let Some(attribute) = attribute
            && !self.is_given(attribute)
        {
            self.present[attribute as usize] = true;
            self.values[attribute as usize] = value;
        }
        Some(at)
    }
}

/// The value that begins at `start`, and the position after it.
fn read_value(markup: &str, start: usize) -> Option<(Value<'_>, usize)> {
    let bytes = markup.as_bytes();
    if let quote @ (b'"' | b'\'') = bytes[start] {
        return read_quoted(markup, start, quote);
    }
    let end = find(bytes, start, |window| window.is_space() | window.is(b'>'));
    let first_escape = find(bytes, start, |window| {
        window.is_space() | window.is(b'>') | window.is_escape()
    });
    let value = Value {
        written: &markup[start..end],
        has_escapes: first_escape < end,
    };
    Some((value, end))
}

#[inline(always)]
fn read_quoted(markup: &str, start: usize, quote: u8) -> Option<(Value<'_>, usize)> {
    let bytes = markup.as_bytes();
    let stop = find_far(bytes, start + 1, |window| window.is(quote) | window.is_escape());
    if *bytes.get(stop)? == quote {
        return Some((Value::plain(&markup[start + 1..stop]), stop + 1));
    }
    let end = stop + memchr::memchr(quote, &bytes[stop..])? + 1;
    Some((Value::escaped(&markup[start..end]), end))
}

#[inline(always)]
fn after_spaces(bytes: &[u8], mut at: usize) -> Option<usize> {
    while bytes.get(at)?.is_ascii_whitespace() {
        at += 1;
    }
    Some(at)
}

#[inline(always)]
pub(super) fn ends_name(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'/' | b'>')
}

/// The standard also replaces NUL in a name.
fn lower_case(name: &[u8]) -> Vec<u8> {
    if name.contains(&0) {
        return String::from_utf8_lossy(name)
            .to_ascii_lowercase()
            .replace('\0', "\u{fffd}")
            .into_bytes();
    }
    name.to_ascii_lowercase()
}
