//! Decompressing bodies, however they are wrapped and however their bytes arrive.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use linkweave_pages::{BodyDecoder, BodyEnd, Failure, HeaderMap, Outcome, Response};

const LIMIT: usize = 1 << 20;

fn page(words: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let text: String = (0..words).map(|_| format!("w{} ", random.u32(..))).collect();
    format!("<html><p>{text}</html>").into_bytes()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn brotli(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = brotli::CompressorWriter::new(Vec::new(), 4096, 1, 22);
    encoder.write_all(bytes).unwrap();
    encoder.into_inner()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

type Compress = fn(&[u8]) -> Vec<u8>;

const CODINGS: [(&str, Compress); 5] = [
    ("gzip", gzip),
    ("deflate", zlib),
    ("deflate", deflate),
    ("br", brotli),
    ("zstd", zstd),
];

fn head(coding: &str) -> Response {
    let mut headers = HeaderMap::new();
    for line in coding.lines() {
        headers.append("content-encoding", line.parse().unwrap());
    }
    Response::from_head(200, headers)
}

/// Decodes a body that arrives in pieces of this many bytes.
fn decode(coding: &str, bytes: &[u8], piece: usize, end: BodyEnd) -> Response {
    let mut response = head(coding);
    let mut decoder = BodyDecoder::new(&response, LIMIT);
    for piece in bytes.chunks(piece) {
        decoder.push(piece);
    }
    decoder.finish(end, &mut response);
    response
}

fn reset() -> Failure {
    Failure::new(Outcome::Unreachable, "reset")
}

#[test]
fn imperfect_wrappings_give_the_whole_page() {
    for html in [page(1), page(400)] {
        let packed = gzip(&html);
        let bare = &packed[..packed.len() - 8];
        let wrapped = zlib(&html);
        let mut named = flate2::GzBuilder::new()
            .filename("a.html")
            .comment("b")
            .write(Vec::new(), Compression::fast());
        named.write_all(&html).unwrap();
        let cases = [
            ("gzip", "gzip", packed.clone()),
            ("a file name", "gzip", named.finish().unwrap()),
            ("zlib", "deflate", wrapped.clone()),
            ("raw deflate", "deflate", deflate(&html)),
            (
                "zlib with no checksum",
                "deflate",
                wrapped[..wrapped.len() - 4].to_vec(),
            ),
            ("gzip called deflate", "deflate", packed.clone()),
            ("zlib called gzip", "gzip", wrapped.clone()),
            ("twice, in a list", "gzip, gzip", gzip(&packed)),
            ("twice, in two headers", "gzip\ngzip", gzip(&packed)),
            ("twice, declared once", "gzip", gzip(&packed)),
            ("once, declared twice", "gzip, gzip", packed.clone()),
            ("undeclared", "", packed.clone()),
            ("a bad CRC", "gzip", [bare, b"12345678"].concat()),
            ("no trailer", "gzip", bare.to_vec()),
            ("half a trailer", "gzip", packed[..packed.len() - 3].to_vec()),
            ("garbage after", "gzip", [&packed[..], b"<!-- cached -->"].concat()),
            (
                "members",
                "gzip",
                [gzip(&html[..9]), gzip(b""), gzip(&html[9..])].concat(),
            ),
            ("an old name", "x-gzip", packed.clone()),
            ("upper case", " GZip", packed.clone()),
            ("other words", "identity, gzip, utf-8", packed.clone()),
            ("brotli", "br", brotli(&html)),
            ("brotli and garbage", "br", [&brotli(&html)[..], b"\0junk"].concat()),
            ("gzip in brotli", "gzip, br", brotli(&packed)),
            ("brotli in gzip", "br, gzip", gzip(&brotli(&html))),
            ("zstd", "zstd", zstd(&html)),
            (
                "frames and garbage",
                "zstd",
                [&zstd(&html[..9])[..], &zstd(&html[9..]), b"junk"].concat(),
            ),
        ];
        for (name, coding, bytes) in cases {
            assert_gives_whole_page(name, coding, &bytes, &html);
        }
    }
}

fn assert_gives_whole_page(name: &str, coding: &str, bytes: &[u8], html: &[u8]) {
    for piece in [1, 7, usize::MAX] {
        // The stream itself shows that nothing is missing, however the connection ends.
        for end in [BodyEnd::Clean, BodyEnd::Broken(reset())] {
            let response = decode(coding, bytes, piece, end);
            assert!(
                response.body == html && response.complete,
                "{name}, by {piece}: {:?}",
                response.fault
            );
            assert!(response.header("content-encoding").is_none());
        }
    }
}

#[test]
fn text_that_was_never_compressed_is_read_whatever_is_declared() {
    for coding in [
        "", "gzip", "deflate", "br", "zstd", "compress", "utf-8", "none", "gzip, br",
    ] {
        for text in [
            page(1),
            page(400),
            b"User-agent: *\nDisallow: /".to_vec(),
            b"\n".to_vec(),
            Vec::new(),
        ] {
            let response = decode(coding, &text, 5, BodyEnd::Clean);
            assert!(response.body == text && response.complete, "{coding}: {}", text.len());
        }
    }
}

#[test]
fn a_stream_that_is_cut_keeps_what_it_gave() {
    let html = page(40_000);
    for (coding, compress) in CODINGS {
        let packed = compress(&html);
        for end in [BodyEnd::Clean, BodyEnd::Broken(reset())] {
            let response = decode(coding, &packed[..packed.len() * 3 / 4], 1000, end);
            assert!(
                response.body.len() > html.len() / 4 && html.starts_with(&response.body),
                "{coding}"
            );
            assert!(!response.complete && response.fault.is_some(), "{coding}");
        }
    }
}

#[test]
fn no_cut_passes_for_whole() {
    let html = page(80);
    for (coding, compress) in CODINGS {
        let packed = compress(&html);
        for length in 0..packed.len() {
            let response = decode(coding, &packed[..length], usize::MAX, BodyEnd::Broken(reset()));
            assert!(!response.complete || response.body == html, "{coding}, cut at {length}");
        }
    }
    let first = gzip(&html);
    for more in 1..20 {
        let bytes = [&first[..], &first[..more]].concat();
        assert!(
            !decode("gzip", &bytes, 1, BodyEnd::Clean).complete,
            "{more} bytes of a second member"
        );
    }
}

#[test]
fn a_plain_body_is_as_whole_as_its_end_shows() {
    let cases: [(&[u8], BodyEnd, bool); 7] = [
        (b"<p>Text", BodyEnd::Clean, true),
        (b"<p>Text</html>", BodyEnd::Broken(reset()), false),
        (b"<p>Text</HTML>\n", BodyEnd::Unconfirmed(reset()), true),
        (b"<p>Text\n", BodyEnd::Unconfirmed(reset()), false),
        (b"Disallow: /a\n", BodyEnd::Unconfirmed(reset()), true),
        (b"Disallow: /a", BodyEnd::Unconfirmed(reset()), false),
        (b"", BodyEnd::Unconfirmed(reset()), false),
    ];
    for (bytes, end, is_whole) in cases {
        let response = decode("", bytes, 3, end);
        assert_eq!((&response.body[..], response.complete), (bytes, is_whole));
        assert_eq!(response.fault, (!is_whole).then(reset));
    }
}

#[test]
fn a_bomb_is_stopped_at_the_limit() {
    let spaces = vec![b' '; 8 * LIMIT];
    let mut bombs = CODINGS.map(|(coding, compress)| (coding, compress(&spaces))).to_vec();
    bombs.push(("gzip, gzip", gzip(&gzip(&spaces))));
    for (coding, bytes) in bombs {
        let mut response = head(coding);
        let mut decoder = BodyDecoder::new(&response, LIMIT);
        decoder.push(&[&bytes[..], &[0; 600]].concat());
        assert!(!decoder.wants_more(), "{coding}");
        decoder.finish(BodyEnd::Clean, &mut response);
        assert!(
            response.body.len() <= LIMIT && !response.complete && response.fault.is_none(),
            "{coding}"
        );
    }
    for (coding, compress) in CODINGS {
        assert!(
            decode(coding, &compress(&spaces[..LIMIT]), 999, BodyEnd::Clean).complete,
            "{coding}"
        );
        assert!(
            !decode(coding, &compress(&spaces[..=LIMIT]), 999, BodyEnd::Clean).complete,
            "{coding}"
        );
    }
}

#[test]
fn a_compressed_file_stays_compressed() {
    let mut response = head("");
    response
        .headers
        .insert("content-type", "application/gzip".parse().unwrap());
    response.body = gzip(b"a,b");
    response.complete = true;
    response.finish_decoding(LIMIT).unwrap();
    assert_eq!(response.body, gzip(b"a,b"));
}

#[test]
fn a_body_at_hand_is_decoded_in_place() {
    let mut response = head("br");
    response.body = brotli(&page(9));
    response.complete = true;
    response.finish_decoding(LIMIT).unwrap();
    assert!(response.body == page(9) && response.complete);

    let mut response = head("gzip");
    response.body = b"\x07\x00 noise".to_vec();
    response.complete = true;
    assert!(
        response
            .finish_decoding(LIMIT)
            .unwrap_err()
            .message
            .contains("compression cannot be read")
    );
}

#[test]
fn damage_gives_the_same_body_however_the_bytes_arrive() {
    let mut random = fastrand::Rng::with_seed(2);
    for (coding, compress) in CODINGS {
        let packed = compress(&page(100));
        for _ in 0..100 {
            let mut bytes = packed.clone();
            bytes[random.usize(..packed.len())] = random.u8(..);
            let at_once = decode(coding, &bytes, usize::MAX, BodyEnd::Clean);
            let in_pieces = decode(coding, &bytes, random.usize(1..99), BodyEnd::Clean);
            assert_eq!(at_once.complete, in_pieces.complete, "{coding}");
            assert!(!at_once.complete || at_once.body == in_pieces.body, "{coding}");
        }
    }
}
