//! Prints the links of every page in some WARC, ARC, WAT or WACZ files, with tabs between the columns.
//!
//! ```text
//! cargo run --example warc_links --features archives -- crawl.warc.gz
//! ```

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use linkweave_pages::{ArchiveFiles, Record};

const SAMPLE_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/river.warc");

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if paths.is_empty() {
        paths.push(SAMPLE_PATH.into());
    }

    // The callbacks that return true could return false instead, to stop early.
    let files = ArchiveFiles::open(&paths, || true)?;
    let mut stdout = BufWriter::new(io::stdout().lock());
    writeln!(stdout, "source\ttarget\tplace\ttext")?;

    // `rows` runs on all threads. `print` gets its results on this thread, in the order of the files.
    let print = |rows: String| -> Result<(), Box<dyn Error>> { Ok(stdout.write_all(rows.as_bytes())?) };
    let report = files.read(|_bytes_read| true, rows, print)?;
    stdout.flush()?;

    // Damage does not stop the reading, so it must be reported afterwards.
    for warning in files.warning().into_iter().chain(report.warnings()) {
        eprintln!("warning: {warning}");
    }
    Ok(())
}

/// A line for each link of the pages among these records.
fn rows(records: Vec<Record>) -> String {
    let mut rows = String::new();
    for record in records {
        let capture = record.capture();
        // Redirects, pictures and errors have no document.
        let Some(page) = capture.document() else { continue };
        for link in &page.links {
            rows += &format!("{}\t{}\t{}\t{}\n", capture.url, link.url, link.place, link.text);
        }
    }
    rows
}
