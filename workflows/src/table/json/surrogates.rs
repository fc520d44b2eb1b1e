//! JSON escapes that stand for half a character.

use std::ops::Range;

const HIGH_SURROGATES: Range<u16> = 0xd800..0xdc00;
const LOW_SURROGATES: Range<u16> = 0xdc00..0xe000;
/// The length of an escape such as `\ud83d`.
const ESCAPE_BYTES: usize = 6;

/// Puts the replacement character in place of each escaped surrogate that is not one of a pair.
///
/// A text that was cut short may end in half an emoji. Python writes that as such an escape, which parsers refuse.
pub(super) fn without_lone_surrogates(text: &str) -> String {
    let mut mended = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];

        let is_high = begins_with_escape(rest, HIGH_SURROGATES);
        let length = if is_high && begins_with_escape(&rest[ESCAPE_BYTES..], LOW_SURROGATES) {
            2 * ESCAPE_BYTES
        } else if is_high || begins_with_escape(rest, LOW_SURROGATES) {
            mended.push_str("\\ufffd");
            rest = &rest[ESCAPE_BYTES..];
            continue;
        } else {
            // The backslash and the character after it, which may be a second backslash.
            rest.ceil_char_boundary(2)
        };
        mended.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    mended + rest
}

fn begins_with_escape(text: &str, units: Range<u16>) -> bool {
    let Some(digits) = text.get(..ESCAPE_BYTES).and_then(|escape| escape.strip_prefix("\\u")) else {
        return false;
    };
    u16::from_str_radix(digits, 16).is_ok_and(|unit| units.contains(&unit))
}
