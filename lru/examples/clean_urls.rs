//! Cleans the URLs of a file that has one on each line.
//!
//! ```text
//! cargo run --example clean_urls -- urls.txt > clean.tsv
//! ```
//!
//! It prints each clean URL, a tab, and the account or the site behind it. With no argument, it reads a small sample.

use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use linkweave_lru::{actor, normalize};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/urls.txt");

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).unwrap_or_else(|| SAMPLE.to_owned());
    let file = File::open(&path).map_err(|error| format!("cannot open {path}: {error}"))?;
    let mut out = BufWriter::new(io::stdout().lock());

    for (index, line) in BufReader::new(file).lines().enumerate() {
        let line = line?;
        match normalize(&line) {
            Ok(url) => writeln!(out, "{url}\t{}", actor(&url)?)?,
            Err(linkweave_lru::Error::Empty) => {}
            // One bad line should not stop the work on the others.
            Err(error) => eprintln!("{path}, line {}: skipped {line:?}, because {error}", index + 1),
        }
    }
    out.flush()?;
    Ok(())
}
