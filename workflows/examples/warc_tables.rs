//! Writes the links in archive files as CSV: first those between pages, then those between sites.
//!
//! ```text
//! cargo run --features warc --example warc_tables -- crawl.warc.gz more-crawls/
//! ```
//!
//! Each argument is a WARC, ARC, WAT or WACZ file, a folder of them, or a pattern.

use std::path::PathBuf;

use linkweave::Job;
use linkweave::table::Output;
use linkweave::warc::{GraphOptions, Grouping, Rows, WarcFiles};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/dam.warc");

fn main() -> linkweave::Result<()> {
    let mut paths: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if paths.is_empty() {
        paths.push(SAMPLE.into());
    }
    let job = Job::new();
    let files = WarcFiles::open(&paths, &job)?;

    // Rows are written as they are read, so the files may be much larger than memory.
    let counts = files.write(Rows::Links, Output::stdout(), &job)?;
    eprintln!("{counts}");

    // An actor is an account, a blog or a registered domain. Each page counts once, by its latest capture.
    let (network, _dropped) = files.network(Grouping::Actor, GraphOptions::new(), &job)?;
    Output::stdout().write_table(&network.links()?)?;

    // A damaged record is a warning, and the rest of its file is still read.
    for warning in job.take_warnings() {
        eprintln!("warning: {warning}");
    }
    Ok(())
}
