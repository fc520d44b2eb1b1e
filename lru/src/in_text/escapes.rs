//! HTML's character references and Markdown's backslashes.

use std::borrow::Cow;

/// The references that are met in and around URLs. Each needs its `;`, so `?a=1&copy=2` stays as it is.
const NAMED: &[(&str, char)] = &[
    ("&quot;", '"'),
    ("&apos;", '\''),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&nbsp;", '\u{a0}'),
    ("&hellip;", '…'),
    ("&ndash;", '–'),
    ("&mdash;", '—'),
    ("&lsquo;", '‘'),
    ("&rsquo;", '’'),
    ("&ldquo;", '“'),
    ("&rdquo;", '”'),
    ("&laquo;", '«'),
    ("&raquo;", '»'),
];

/// Room for the number of any character, and its `;`.
const MAX_NUMBER_BYTES: usize = 8;

/// The first character that a reader of the text sees, and how many bytes spell it.
#[inline]
pub(super) fn first_char(text: &str) -> Option<(char, usize)> {
    match text.as_bytes() {
        [b'\\', sign, ..] if sign.is_ascii_punctuation() => Some((char::from(*sign), 2)),
        [b'&', ..] => Some(reference(text).unwrap_or(('&', 1))),
        _ => text.chars().next().map(|c| (c, c.len_utf8())),
    }
}

/// The character that an HTML reference at the start of a text stands for, and the reference's length.
fn reference(text: &str) -> Option<(char, usize)> {
    if let Some(mut rest) = text.strip_prefix("&amp;") {
        // Text that went through two programs has `&amp;amp;`.
        while let Some(after) = rest.strip_prefix("amp;") {
            rest = after;
        }
        return Some(('&', text.len() - rest.len()));
    }
    if let Some(rest) = text.strip_prefix("&#") {
        let length = rest.bytes().take(MAX_NUMBER_BYTES).position(|byte| byte == b';')?;
        let number = &rest[..length];
        let code = match number.strip_prefix(['x', 'X']) {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => number.parse(),
        };
        return Some((char::from_u32(code.ok()?)?, "&#;".len() + length));
    }
    NAMED
        .iter()
        .find(|(name, _)| text.starts_with(name))
        .map(|&(name, c)| (c, name.len()))
}

/// The position after the slash at `at`, if there is one. Some programs write it as `\/` or `&#x2F;`.
#[inline]
pub(super) fn after_slash(text: &str, at: usize) -> Option<usize> {
    match first_char(&text[at..]) {
        Some(('/', width)) => Some(at + width),
        _ => None,
    }
}

/// Decodes references and backslashes. A URL that has none is borrowed.
pub(super) fn decode(url: &str) -> Cow<'_, str> {
    let mut decoded = String::new();
    let mut copied = 0;
    for at in memchr::memchr2_iter(b'&', b'\\', url.as_bytes()) {
        if at >= copied
            && let Some((c, width)) = first_char(&url[at..])
            && width > 1
        {
            decoded.reserve(url.len() - copied);
            decoded.push_str(&url[copied..at]);
            decoded.push(c);
            copied = at + width;
        }
    }
    if copied == 0 {
        return Cow::Borrowed(url);
    }
    decoded.push_str(&url[copied..]);
    Cow::Owned(decoded)
}
