//! A web corpus from start to export: add a site, crawl it, take in the sites that it cites, and write the network.
//!
//! ```text
//! cargo run --features corpus --example corpus_tables -- https://example.org/ my-study/
//! ```
//!
//! The corpus and its exports go into the folder. With no folder, they go into a temporary one.

mod demo_site;

use std::path::PathBuf;

use linkweave::Job;
use linkweave::corpus::{self, Corpus, CrawlOptions, EntityFilter, Options, Seed, Status, tables};
use linkweave::table::Output;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let url = match arguments.next() {
        Some(url) => url,
        None => demo_site::start()?,
    };
    let temporary = tempfile::tempdir()?;
    let folder = arguments.next().map_or(temporary.path().to_owned(), PathBuf::from);
    std::fs::create_dir_all(&folder)?;

    // A corpus is one file. Every change is saved at once, and can be undone.
    let corpus = Corpus::open(folder.join("study.linkweave"))?;
    let seeds = corpus.add(&[Seed::new(&url)?])?.ids;
    corpus.tag(&seeds, &["seed"], Some("Origin"))?;

    // A crawl runs on a thread of its own, so the corpus could be read meanwhile.
    let options = CrawlOptions::from(Options::new().depth(1).max_pages(Some(20)));
    let runs = corpus.crawl(Some(&seeds), &options)?;
    eprintln!("{}", corpus.wait(Some(&runs))?);

    // Each site that the pages cite is now a DISCOVERED entity. A real study would choose among them.
    let discovered = corpus.entities(&EntityFilter::new().statuses(&[Status::Discovered]))?;
    let ids: Vec<_> = discovered.entities.iter().map(|entity| entity.id).collect();
    if !ids.is_empty() {
        corpus.set_status(&ids, Status::In)?;
    }
    let entities = corpus.entities(&EntityFilter::new())?;
    Output::stdout().write_table(&tables::entities(&entities)?)?;

    // The extension chooses the format: Hyphe's table of entities, or the network for Gephi.
    let job = Job::new();
    for name in ["entities.csv", "network.gexf"] {
        let exported = corpus::export(&corpus, &folder.join(name), &[Status::In], &job)?;
        eprintln!("{exported}");
    }

    for warning in corpus.take_warnings() {
        eprintln!("warning: {warning}");
    }
    for warning in job.take_warnings() {
        eprintln!("warning: {warning}");
    }
    Ok(())
}
