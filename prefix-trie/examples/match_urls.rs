//! Matches a file of URLs against a file of prefixes. Each file has one value on each line.
//!
//! ```text
//! cargo run --features url --example match_urls -- urls.txt prefixes.txt > matches.tsv
//! ```
//!
//! It prints each URL, a tab, and its longest prefix or why it has none. With no argument, it reads small samples.

use std::error::Error;
use std::io::{self, BufWriter, Write};

use linkweave_prefix_trie::{Outcome, UrlMatcher};

const SAMPLE_URLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/urls.txt");
const SAMPLE_PREFIXES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/prefixes.txt");

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (urls, prefixes) = match &arguments[..] {
        [] => (read(SAMPLE_URLS)?, read(SAMPLE_PREFIXES)?),
        [urls, prefixes] => (read(urls)?, read(prefixes)?),
        _ => return Err("give a file of URLs, and then a file of prefixes".into()),
    };

    // Build the matcher once. Each prefix's entity is its position in this list.
    let prefixes: Vec<&str> = prefixes.lines().filter(|line| !line.trim().is_empty()).collect();
    let matcher = UrlMatcher::new(&prefixes).map_err(|error| error.to_string())?;

    // `lookup_each` keeps the order of the URLs, and is faster than `lookup` in a loop.
    let mut out = BufWriter::new(io::stdout().lock());
    for (url, outcome) in urls.lines().zip(matcher.lookup_each(urls.lines())) {
        let answer = match outcome {
            Outcome::Matched(claim) => prefixes[claim.first()],
            Outcome::Unmatched => "(no prefix matches)",
            Outcome::ShortLink => "(a short link, which may match once it is resolved)",
            Outcome::Unreadable => "(not a URL)",
            Outcome::Empty => continue,
        };
        writeln!(out, "{url}\t{answer}")?;
    }
    out.flush()?;
    Ok(())
}

fn read(path: &str) -> Result<String, Box<dyn Error>> {
    std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}").into())
}
