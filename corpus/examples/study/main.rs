//! A whole study: make a corpus, add entities, crawl, curate, tag, and write the network for Gephi.
//!
//! ```text
//! cargo run --example study --features formats -- FOLDER URL...
//! ```
//!
//! With no argument, it crawls a few tiny sites that it serves on this machine, and works in a temporary folder.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

mod demo_sites;

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use linkweave_corpus::linkgraph::formats::{Attribute, Values, write_gexf};
use linkweave_corpus::{Corpus, CrawlOptions, EntityFilter, GraphFilter, Options, Seed, Status};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A discovered entity is kept if at least this many entities cite it.
const MIN_INDEGREE: u32 = 2;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let options = Options::new().depth(1);
    match &arguments[..] {
        [] => {
            let folder = tempfile::tempdir()?;
            // Our own server needs no pause between requests.
            study(folder.path(), &demo_sites::serve()?, options.delay(Duration::ZERO))
        }
        [_] => Err("give a folder, and then at least one URL".into()),
        [folder, urls @ ..] => study(Path::new(folder), urls, options),
    }
}

fn study(folder: &Path, urls: &[String], options: Options) -> Result<()> {
    fs::create_dir_all(folder)?;
    let corpus = Corpus::open(folder.join("study.linkweave"))?;

    // Each URL becomes an IN entity.
    let mut seeds = Vec::new();
    for url in urls {
        seeds.push(Seed::new(url)?.tag("Origin", "seed"));
    }
    println!("{}", corpus.add(&seeds)?.change);

    // Crawl all the IN entities. The sites that they link to become DISCOVERED entities.
    let runs = corpus.crawl(None, &CrawlOptions::from(options))?;
    println!("{}", corpus.wait(Some(&runs))?);

    curate(&corpus)?;
    export(&corpus, &folder.join("study.gexf"))?;

    for warning in corpus.take_warnings() {
        eprintln!("warning: {warning}");
    }
    Ok(())
}

/// Sets the most cited of the discovered entities IN, and tags them. In a real study, a person would choose.
fn curate(corpus: &Corpus) -> Result<()> {
    let discovered = corpus.entities(&EntityFilter::new().statuses(&[Status::Discovered]))?;
    let chosen: Vec<_> = discovered
        .entities
        .iter()
        .filter(|entity| entity.indegree >= MIN_INDEGREE)
        .map(|entity| entity.id)
        .collect();
    println!("{}", corpus.set_status(&chosen, Status::In)?);
    println!("{}", corpus.tag(&chosen, &["crawl"], Some("Origin"))?);
    Ok(())
}

/// Writes the network of the IN entities, with their names and tags.
fn export(corpus: &Corpus, path: &Path) -> Result<()> {
    let network = corpus.graph(&GraphFilter::new().statuses(&[Status::In]))?;

    let names = network.entities.iter().map(|entity| Some(entity.name.clone()));
    let mut attributes = vec![text_attribute("name", names.collect())];
    for category in &network.categories {
        let values = network
            .entities
            .iter()
            .map(|entity| entity.categories.get(category).cloned());
        attributes.push(text_attribute(category, values.collect()));
    }

    write_gexf(&network.graph, &attributes, File::create(path)?)?;
    println!(
        "wrote {} entities and {} links to {}",
        network.entities.len(),
        network.graph.link_count(),
        path.display()
    );
    Ok(())
}

fn text_attribute(name: &str, values: Vec<Option<String>>) -> Attribute {
    Attribute {
        name: name.to_owned(),
        values: Values::Text(values),
    }
}
