//! From a page's bytes to its text, in the order of the HTML standard's encoding sniffing.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::content_type::charset_in;
use crate::markup::Found;

/// The standard looks at this many bytes first, but browsers heed a later declaration too.
const USUAL_DECLARATION_BYTES: usize = 1 << 10;
const DECLARATION_BYTES: usize = 1 << 13;
const GUESS_BYTES: usize = 1 << 18;

/// The byte order mark decides, then the header, then a `<meta>`, then the bytes themselves.
pub(super) fn decode(bytes: &[u8], in_header: Option<&'static Encoding>) -> (String, &'static Encoding) {
    let encoding = in_header.or_else(|| declared(bytes)).unwrap_or_else(|| guessed(bytes));
    let (text, encoding, _) = encoding.decode(bytes);
    (text.into_owned(), encoding)
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = &bytes[..bytes.len().min(DECLARATION_BYTES)];
    let is_meta = |&at: &usize| {
        start
            .get(at + 1..at + 5)
            .is_some_and(|name| name.eq_ignore_ascii_case(b"meta"))
    };
    // A search costs far less than tokenizing.
    memchr::memchr_iter(b'<', start).find(is_meta)?;
    declared_in(&start[..start.len().min(USUAL_DECLARATION_BYTES)]).or_else(|| declared_in(start))
}

fn declared_in(markup: &[u8]) -> Option<&'static Encoding> {
    // What matters of the markup is ASCII, in any encoding that extends it.
    let markup = String::from_utf8_lossy(markup);
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Found::in_markup(&markup)
        .content_types
        .iter()
        .find_map(|said| charset_in(said))
        .map(Encoding::output_encoding)
}

fn guessed(bytes: &[u8]) -> &'static Encoding {
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(
        &bytes[..bytes.len().min(Encoding::ascii_valid_up_to(bytes) + GUESS_BYTES)],
        false,
    );
    detector.guess(None, Utf8Detection::Allow)
}
