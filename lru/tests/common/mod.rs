//! URLs to test on: generated ones, and outside data where it is present.

use std::io::Write;
use std::path::PathBuf;

/// A file of the outside test data. If it is missing, that is a failure in CI, and elsewhere `None`.
pub fn shared(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared/data")
        .join(name);
    if path.exists() {
        return Some(path);
    }
    assert!(std::env::var_os("CI").is_none(), "{} is missing", path.display());
    // The test harness would hide what `eprintln!` says in a test that passes.
    let _ = writeln!(std::io::stderr(), "skipped: {} is missing", path.display());
    None
}

/// The choices for each part of a URL up to its path: padding, scheme, subdomain, name, suffix and port.
#[rustfmt::skip]
const PARTS: &[&[&str]] = &[
    &["", "", "", "", " ", "\u{a0}", "\t"],
    &["http://", "https://", "http://", "https://", "", "", "//", "HTTP://", "http:/", "http:///", "ftp://", "http"],
    &["", "", "", "www.", "www.", "www2.", "m.", "mobile.", "www.m.", "fr-fr.", "l.", "u:p@", ".", "a_b.", "wwwx."],
    &["example", "example", "twitter", "x", "facebook", "google", "tumblr", "gov", "bit", "t", "xn--bcher-kva", "xn--a",
      "a--b", "Mixed", "é", "", "127.0.0", "0x7f", "-", "a%41", "a b", "cdn.ampproject", "www",
      "a-host-that-fills-one-window", "a.very.long.host.that.goes.on.past.the.second.window.of.the.scanner.by.far"],
    &[".com", ".com", ".com", ".org", ".uk", ".co.uk", ".ly", ".co", ".1", ".0x1f", ".1a", "", ".com."],
    &["", "", "", "", "", "", ":80", ":443", ":8080", ":", ":x"],
];

/// The pieces of which paths, queries and fragments are made.
#[rustfmt::skip]
const TAIL: &[&str] = &[
    "/", "/", "/", "/", "a", "B", "news", "/url?q=", "/l.php?u=", "/amp/s/", "/c/", "http://b.org/", "https%3A%2F%2Fb.org", ".",
    "..", "%2e", "%2E", "%2F", "%25", "%", "%3", "%32", "%41", "%7c", "%c3%a9", "%ff", "%00", "é", "É", " ", "\t", "\n", "\\", "?",
    "&", "&amp;", "=", "+", "#", "#!/", "|", "^", "'", "\"", "{", "`", "\u{7f}", "\u{1}", "utm_source=x", "C:", "@",
    "a-segment-of-thirty-bytes-or-so",
];

/// Seeded URLs made of pieces that parsers treat specially.
pub fn generated(count: usize) -> impl Iterator<Item = String> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| {
        let mut url: String = PARTS
            .iter()
            .map(|choices| choices[rng.usize(..choices.len())])
            .collect();
        url.push_str(if rng.u8(..8) > 0 { "/" } else { "" });
        url.extend((0..rng.usize(..9)).map(|_| TAIL[rng.usize(..TAIL.len())]));
        url
    })
}

/// The generated URLs, the inputs of the WHATWG conformance cases, and 400,000 that people shared.
pub fn all_urls() -> Vec<String> {
    let mut urls: Vec<_> = generated(200_000).collect();
    if let Some(path) = shared("urls/urltestdata.json") {
        // Lone surrogates are not Rust strings.
        let text = std::fs::read_to_string(path)
            .unwrap()
            .replace("\\ud", "ud")
            .replace("\\uD", "uD");
        let cases: Vec<serde_json::Value> = serde_json::from_str(&text).unwrap();
        urls.extend(
            cases
                .iter()
                .filter_map(|case| Some(case.get("input")?.as_str()?.to_owned())),
        );
    }
    if let Some(path) = shared("urls/links.csv.gz") {
        let rows = csv::Reader::from_reader(flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()));
        urls.extend(rows.into_records().map(|row| row.unwrap()[3].to_owned()));
    }
    urls
}
