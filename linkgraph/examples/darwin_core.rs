//! Reads the links in a Darwin Core archive, and prints the identifiers that its records refer to most.
//!
//! The archive may be a zip, a tar, a folder, a `meta.xml` or one data file.
//!
//! ```text
//! cargo run --release --example darwin_core --features dwca -- archive.zip
//! ```
#![expect(clippy::print_stdout, reason = "the example shows its result")]

use linkweave_linkgraph::dwca::{Archive, LinkOptions};
use linkweave_linkgraph::{Error, GraphBuilder, Progress};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/herbarium");

fn main() -> Result<(), Error> {
    let path = std::env::args().nth(1).unwrap_or_else(|| SAMPLE.to_owned());
    let archive = Archive::open(path)?;
    for skipped in archive.skipped() {
        eprintln!("skipped {skipped}");
    }

    // With qualified codes, two museums' `Ferns` stay apart.
    let options = LinkOptions::new().qualify_codes(true);
    let mut builder = GraphBuilder::new();
    let report = archive.links(&options, &Progress::new(), |link| {
        builder.add_link(link.start, link.end, 1.0)
    })?;
    println!("{} links from {} records", report.links, report.records);

    let graph = builder.build();
    let citations: Vec<_> = graph.indegrees().into_iter().map(f64::from).collect();
    for node in graph.best_first(&citations, Some(5)) {
        println!("{:>4}  {}", citations[node as usize], graph.ids().get(node));
    }
    Ok(())
}
