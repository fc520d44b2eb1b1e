//! Crawls one site, and writes its links as CSV.
//!
//! ```text
//! cargo run --features crawl --example crawl_site -- https://example.org/
//! ```

mod demo_site;

use linkweave::Job;
use linkweave::crawl::crawl;
use linkweave::crawl_core::Options;
use linkweave::table::Output;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let url = match std::env::args().nth(1) {
        Some(url) => url,
        None => demo_site::start()?,
    };
    let start_pages = [linkweave::lru::parse(&url)?];
    let job = Job::new();

    // The crawler obeys robots.txt, and waits between two requests to one host.
    // With no scope, it keeps to the hosts of the start pages. Links to other sites are listed, but not followed.
    let options = Options::new().depth(1).max_pages(Some(20));
    let result = crawl(&start_pages, None, options, &job)?;

    // `result.pages` has a row for each URL that was tried, with its status and its title.
    result.links.write(Output::stdout())?;
    eprintln!("{}", result.summary);
    for warning in job.take_warnings() {
        eprintln!("warning: {warning}");
    }
    Ok(())
}
