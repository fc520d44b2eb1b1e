//! Ranks the nodes in a file of links by PageRank, and prints the best ten.
//!
//! Each line of the file has a source and a target, with a tab between them.
//!
//! ```text
//! cargo run --release --example rank -- links.tsv
//! ```
#![expect(clippy::print_stdout, reason = "the example shows its result")]

use std::error::Error;
use std::fs::File;
use std::io::{BufRead, BufReader};

use linkweave_linkgraph::{Graph, GraphBuilder, LinkBatch, PageRank, Progress};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/links.tsv");
const BATCH_LINKS: usize = 10_000;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).unwrap_or_else(|| SAMPLE.to_owned());
    let graph = read_links(&path)?;
    println!("{} nodes, {} links", graph.node_count(), graph.link_count());

    let ranks = PageRank::new().run(&graph, &Progress::new())?;
    for node in graph.best_first(&ranks, Some(10)) {
        println!("{:.4}  {}", ranks[node as usize], graph.ids().get(node));
    }
    Ok(())
}

fn read_links(path: &str) -> Result<Graph, Box<dyn Error>> {
    let file = File::open(path).map_err(|error| format!("{path}: {error}"))?;
    let mut builder = GraphBuilder::new();
    // On a large file, batches are several times faster than `builder.add_link`.
    let mut batch = LinkBatch::new();
    for (number, line) in (1..).zip(BufReader::new(file).lines()) {
        let line = line?;
        let Some((source, target)) = line.split_once('\t') else {
            return Err(format!("{path}, line {number}: there is no tab").into());
        };
        batch.push(source, target, 1.0)?;
        if batch.len() == BATCH_LINKS {
            builder.append(&mut batch)?;
        }
    }
    builder.append(&mut batch)?;
    Ok(builder.build())
}
