//! Escapes that are no character.

/// Python writes half an emoji, as pages cut short have, as an escape that is no character.
pub(super) fn without_lone_surrogates(text: &str) -> String {
    let unit = |rest: &str| u16::from_str_radix(rest.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_whole) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, true),
            (Some(0xd800..0xe000), _) => (6, false),
            _ => (rest.ceil_char_boundary(2), true),
        };
        mended.push_str(if is_whole { &rest[..length] } else { "\\ufffd" });
        rest = &rest[length..];
    }
    mended + rest
}
