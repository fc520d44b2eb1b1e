//! Any body stays within the limit, decodes alike at once and in pieces, and gives a capture.
//!
//! The first byte chooses the coding, and the second the size of the pieces.
#![no_main]

use linkweave_pages::{BodyDecoder, BodyEnd, Capture, HeaderMap, Response, Url};

const LIMIT: usize = 1 << 16;
const CODINGS: [&str; 6] = ["", "gzip", "deflate", "br", "zstd", "gzip, br"];

fn decode(coding: &str, bytes: &[u8], piece: usize) -> Response {
    let mut headers = HeaderMap::new();
    headers.insert("content-encoding", coding.parse().unwrap());
    let mut response = Response::from_head(200, headers);
    let mut decoder = BodyDecoder::new(&response, LIMIT);
    for piece in bytes.chunks(piece) {
        decoder.push(piece);
    }
    decoder.finish(BodyEnd::Clean, &mut response);
    assert!(response.body.len() <= LIMIT);
    assert!(!response.complete || response.fault.is_none());
    response
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [coding, piece, bytes @ ..] = input else { return };
    let coding = CODINGS[usize::from(*coding) % CODINGS.len()];
    let at_once = decode(coding, bytes, usize::MAX);
    let in_pieces = decode(coding, bytes, usize::from(*piece) + 1);
    if at_once.complete && in_pieces.complete {
        assert_eq!(at_once.body, in_pieces.body);
    }
    let capture = Capture::from_response(&Url::parse("http://a.example/").unwrap(), &at_once);
    assert!(capture.document().is_none() || capture.is_partial != at_once.complete);
});
