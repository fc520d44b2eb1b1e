//! Finds the communities in a file of links, and writes a map of them that Gephi can open.
//!
//! Each line of the file has a source and a target, with a tab between them. With no second argument, the map goes to a
//! temporary folder, and is removed at the end.
//!
//! ```text
//! cargo run --release --example communities --features formats -- links.tsv map.gexf
//! ```
#![expect(clippy::print_stdout, reason = "the example shows its result")]

use std::error::Error;
use std::fs::{self, File};
use std::path::PathBuf;

use linkweave_linkgraph::formats::{Attribute, Values, write_gexf};
use linkweave_linkgraph::{ForceAtlas2, Graph, GraphBuilder, Leiden, PageRank, Progress, Weights, node_radii};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/links.tsv");

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let input = arguments.next().unwrap_or_else(|| SAMPLE.to_owned());
    let folder = tempfile::tempdir()?;
    let output = arguments
        .next()
        .map_or_else(|| folder.path().join("map.gexf"), PathBuf::from);

    let graph = read_links(&input)?;
    let progress = Progress::new();
    let communities = Leiden::new().run(&graph, &progress)?;
    let stats = graph.group_stats(&communities, Weights::Ignored);
    println!(
        "{} communities, with a modularity of {:.2}",
        stats.groups.len(),
        stats.modularity
    );
    for (number, group) in stats.groups.iter().enumerate().take(10) {
        println!(
            "community {number}: {} nodes, {} links inside",
            group.size, group.inside
        );
    }

    // Each node's area follows its rank, and no two nodes overlap.
    let ranks = PageRank::new().run(&graph, &progress)?;
    let radii = node_radii(&ranks, 1.0);
    let positions = ForceAtlas2::new().arrange(&graph, &radii, &progress)?;

    // Gephi draws the attributes `x`, `y` and `size`. It keeps the others as data.
    let attributes = [
        Attribute {
            name: "community".to_owned(),
            values: Values::Integer(communities.iter().map(|&number| Some(number.into())).collect()),
        },
        floats("x", positions.iter().map(|[x, _]| *x)),
        floats("y", positions.iter().map(|[_, y]| *y)),
        floats("size", radii.into_iter()),
    ];
    write_gexf(&graph, &attributes, File::create(&output)?)?;
    println!("wrote {}", output.display());
    Ok(())
}

fn floats(name: &str, values: impl Iterator<Item = f64>) -> Attribute {
    Attribute {
        name: name.to_owned(),
        values: Values::Float(values.map(Some).collect()),
    }
}

fn read_links(path: &str) -> Result<Graph, Box<dyn Error>> {
    let text = fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let mut builder = GraphBuilder::new();
    for (number, line) in (1..).zip(text.lines()) {
        let Some((source, target)) = line.split_once('\t') else {
            return Err(format!("{path}, line {number}: there is no tab").into());
        };
        builder.add_link(source, target, 1.0)?;
    }
    Ok(builder.build())
}
