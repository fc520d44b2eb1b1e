//! Reading `Content-Type`. A header that is repeated or badly written is read by the rule of the Fetch standard.

use encoding_rs::Encoding;
use http::header::{CONTENT_TYPE, HeaderMap};

/// Types that tell a browser to guess from the body.
const UNKNOWN_TYPES: [&str; 2] = ["application/unknown", "unknown/unknown"];

/// The last media type in the headers that can be read, in lower case.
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

/// The encoding in the last `Content-Type` header that names one.
pub(crate) fn charset(headers: &HeaderMap) -> Option<&'static Encoding> {
    headers
        .get_all(CONTENT_TYPE)
        .iter()
        .rev()
        .find_map(|value| charset_in(&String::from_utf8_lossy(value.as_bytes())))
}

/// The encoding that a value such as `text/html; charset=utf-8` names.
pub(crate) fn charset_in(content_type: &str) -> Option<&'static Encoding> {
    let lower = content_type.to_ascii_lowercase();
    let (_, after_name) = lower.split_once("charset")?;
    let value = after_name
        .trim_start()
        .strip_prefix('=')?
        .trim_start_matches([' ', '"', '\'']);
    let label = value.split([';', ',', ' ', '"', '\'']).next()?;
    Encoding::for_label(label.as_bytes())
}

/// Whether a body begins with `<`, after any byte order mark and white space.
pub(crate) fn begins_like_html(body: &[u8]) -> bool {
    without_byte_order_mark(body).trim_ascii_start().starts_with(b"<")
}

pub(crate) fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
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
