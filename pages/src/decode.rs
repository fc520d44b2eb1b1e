//! From a page's bytes to its text, in the order of the HTML standard's encoding sniffing.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::content_type::charset_in;
use crate::markup::Found;
use crate::strings::starts_with_ignoring_case;

/// The standard looks for a `<meta>` that declares the encoding in this many bytes.
const USUAL_DECLARATION_BYTES: usize = 1 << 10;
/// Browsers obey a later declaration too, so the search goes on this far.
const DECLARATION_BYTES: usize = 1 << 13;
/// A guess reads this many bytes, from the first one that is not ASCII.
const GUESS_BYTES: usize = 1 << 18;

/// A page's text and its encoding. The byte order mark decides, then the header, then a `<meta>`, then the bytes.
pub(super) fn decode(bytes: &[u8], in_header: Option<&'static Encoding>) -> (String, &'static Encoding) {
    let encoding = in_header.or_else(|| declared(bytes)).unwrap_or_else(|| guessed(bytes));
    let (text, encoding, _) = encoding.decode(bytes);
    (text.into_owned(), encoding)
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = &bytes[..bytes.len().min(DECLARATION_BYTES)];
    // A search costs far less than tokenizing.
    if !has_meta_tag(start) {
        return None;
    }
    let usual_start = &start[..start.len().min(USUAL_DECLARATION_BYTES)];
    declared_in(usual_start).or_else(|| declared_in(start))
}

fn has_meta_tag(markup: &[u8]) -> bool {
    memchr::memchr_iter(b'<', markup).any(|at| starts_with_ignoring_case(&markup[at..], b"<meta"))
}

fn declared_in(markup: &[u8]) -> Option<&'static Encoding> {
    // The tags are ASCII in any encoding that extends ASCII, so a lossy reading keeps them.
    let markup = String::from_utf8_lossy(markup);
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Found::in_markup(&markup)
        .content_types
        .iter()
        .find_map(|content_type| charset_in(content_type))
        .map(Encoding::output_encoding)
}

fn guessed(bytes: &[u8]) -> &'static Encoding {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let sample = &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + GUESS_BYTES)];
    let is_whole_input = false;
    detector.feed(sample, is_whole_input);
    detector.guess(None, Utf8Detection::Allow)
}
