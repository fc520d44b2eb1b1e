//! Ranks the nodes of a table of links by PageRank, and writes the ten best as CSV.
//!
//! ```text
//! cargo run --example rank_links -- links.csv
//! ```
//!
//! The table needs a column of sources and a column of targets. It may also have a column of weights.

use linkweave::Job;
use linkweave::linkgraph::PageRank;
use linkweave::network::{LinkOptions, NetworkBuilder};
use linkweave::table::{Input, Output};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/citations.csv");

fn main() -> linkweave::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or(SAMPLE.into());
    let job = Job::new();

    // The columns are found by their usual names. To name them, use `LinkOptions::new().source("citing")`.
    let mut builder = NetworkBuilder::new();
    builder.add_links(Input::path(path), &LinkOptions::new(), &job)?;
    let network = builder.build(&job)?;

    // `network.pagerank` gives the same rows as an Arrow table.
    let pagerank = PageRank::new().weighted(true);
    network.write_pagerank(&pagerank, Some(10), Output::stdout(), &job)?;

    // The library prints nothing. Rows that it skipped are warnings of the job.
    for warning in job.take_warnings() {
        eprintln!("warning: {warning}");
    }
    Ok(())
}
