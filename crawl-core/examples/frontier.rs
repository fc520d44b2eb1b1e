//! Drives the frontier with no network and no real clock, and prints when each page would be fetched.
//!
//! ```text
//! cargo run --example frontier -- links.txt
//! ```
//!
//! Each line of the file has a page and a page that it links to, with a space between them. The crawl starts from the
//! first page. With no argument, a small built-in web is used.
#![expect(clippy::print_stdout, reason = "an example prints its result")]

use std::error::Error;
use std::time::Duration;

use linkweave_crawl_core::{Answer, Frontier, Limits, Next, PageId, Reach, Work};

const SMALL_WEB: &str = "\
rivers.example/ rivers.example/dams
rivers.example/ rivers.example/floods
rivers.example/ salmon.example/
rivers.example/dams salmon.example/ladders
salmon.example/ rivers.example/
salmon.example/ladders salmon.example/too-deep";

fn main() -> Result<(), Box<dyn Error>> {
    let text = match std::env::args().nth(1) {
        Some(path) => std::fs::read_to_string(path)?,
        None => SMALL_WEB.to_owned(),
    };
    let links: Vec<(&str, &str)> = text.lines().filter_map(|line| line.split_once(' ')).collect();
    let (start_url, _) = links.first().ok_or("the file has no link")?;

    let mut frontier = Frontier::new(Limits {
        depth: 2,
        ..Limits::default()
    });
    let start = add(&mut frontier, start_url)?;
    frontier.start(start);

    let mut now = Duration::ZERO;
    loop {
        match frontier.next(now) {
            Next::Work(Work::Page(page)) => {
                // A real crawler would fetch the page here. We only look its links up.
                let url = frontier.url(page).to_owned();
                println!("at {} s: {url}", now.as_secs());
                let mut targets = Vec::new();
                for (_, target) in links.iter().filter(|(source, _)| *source == url) {
                    targets.push(add(&mut frontier, target)?);
                }
                frontier.finish(page, Answer::Links(&targets), now);
            }
            // Every host with work is resting. A real crawler would sleep, but our clock can jump.
            Next::WakeAt(time) => now = time,
            Next::Done => return Ok(()),
            Next::Wait | Next::Work(Work::Prerequisite(..)) => {
                unreachable!("each page is finished at once, and no prerequisite is queued")
            }
        }
    }
}

/// Adds a page. Its host is used both for the pace and for the budget.
fn add(frontier: &mut Frontier, url: &str) -> Result<PageId, linkweave_crawl_core::Error> {
    let without_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    let host = without_scheme.split('/').next().unwrap_or_default();
    frontier.add(url, host, host, Reach::InScope)
}
