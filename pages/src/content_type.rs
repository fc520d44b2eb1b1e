//! What a response says that it is, by the Fetch standard's rule for a `Content-Type` that is repeated or sloppy.

use encoding_rs::Encoding;
use http::header::{CONTENT_TYPE, HeaderMap};

/// These ask the browser to look at the body.
const UNKNOWN_TYPES: [&str; 2] = ["application/unknown", "unknown/unknown"];

/// The last type that can be read, in lower case.
pub(crate) fn media_type(headers: &HeaderMap) -> Option<String> {
    let mut last = None;
    for value in headers.get_all(CONTENT_TYPE) {
        let value = String::from_utf8_lossy(value.as_bytes());
        for item in items(&value) {
            let item = item.trim_start_matches([' ', '\t', '"', '\'']);
            let name = item
                .split([';', ' ', '\t', '(', ':', '"', '\''])
                .next()
                .unwrap_or_default();
            if name.contains('/') && name != "*/*" {
                last = Some(name.to_ascii_lowercase());
            }
        }
    }
    last.filter(|name| !UNKNOWN_TYPES.contains(&name.as_str()))
}

/// The encoding that the last header with one names.
pub(crate) fn charset(headers: &HeaderMap) -> Option<&'static Encoding> {
    headers
        .get_all(CONTENT_TYPE)
        .iter()
        .rev()
        .find_map(|value| charset_in(&String::from_utf8_lossy(value.as_bytes())))
}

pub(crate) fn charset_in(content_type: &str) -> Option<&'static Encoding> {
    let lower = content_type.to_ascii_lowercase();
    let value = lower
        .split_once("charset")?
        .1
        .trim_start()
        .strip_prefix('=')?
        .trim_start_matches([' ', '"', '\'']);
    Encoding::for_label(value.split([';', ',', ' ', '"', '\'']).next()?.as_bytes())
}

pub(crate) fn begins_like_html(body: &[u8]) -> bool {
    body.strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(body)
        .trim_ascii_start()
        .starts_with(b"<")
}

/// Splits at each comma that is not between quotes.
fn items(list: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut is_quoted = false;
    for (at, byte) in list.bytes().enumerate() {
        if byte == b'"' {
            is_quoted = !is_quoted;
        } else if byte == b',' && !is_quoted {
            items.push(&list[start..at]);
            start = at + 1;
        }
    }
    items.push(&list[start..]);
    items
}
