//! From a page's bytes to its text, in the order of the HTML standard's encoding sniffing.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::markup::Found;

/// The standard looks at 1,024 bytes first, but browsers heed a later declaration too.
const DECLARATION_BYTES: usize = 1 << 13;
const GUESS_BYTES: usize = 1 << 18;

/// The byte order mark decides, then the header, then a `<meta>`, then the bytes themselves.
pub(super) fn decode(bytes: &[u8], content_type: Option<&str>) -> (String, &'static Encoding) {
    let encoding = content_type.and_then(charset_in).or_else(|| declared(bytes)).unwrap_or_else(|| guessed(bytes));
    let (text, encoding, _) = encoding.decode(bytes);
    (text.into_owned(), encoding)
}

fn charset_in(content_type: &str) -> Option<&'static Encoding> {
    let lower = content_type.to_ascii_lowercase();
    let value = lower.split_once("charset")?.1.trim_start().strip_prefix('=')?.trim_start_matches([' ', '"', '\'']);
    Encoding::for_label(value.split([';', ',', ' ', '"', '\'']).next()?.as_bytes())
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let found = Found::in_markup(&bytes[..bytes.len().min(DECLARATION_BYTES)]);
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    found.content_types.iter().find_map(|said| charset_in(said)).map(Encoding::output_encoding)
}

fn guessed(bytes: &[u8]) -> &'static Encoding {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + GUESS_BYTES)], false);
    detector.guess(None, Utf8Detection::Allow)
}
