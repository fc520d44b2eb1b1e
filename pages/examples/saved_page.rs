//! Prints the title, the links and the main text of a page that was saved from a browser.
//!
//! ```text
//! cargo run --example saved_page -- page.html https://a.example/page
//! ```
//!
//! The second argument is the address that the page was saved from. Relative links are resolved against it.

use std::error::Error;
use std::io::{self, Write};

use linkweave_pages::{Url, Zone, read_saved_page};

const SAMPLE_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/dam.html");
const SAMPLE_URL: &str = "https://salmon.example/news/dam";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (path, url) = match &arguments[..] {
        [] => (SAMPLE_PATH, SAMPLE_URL),
        [path, url] => (path.as_str(), url.as_str()),
        _ => return Err("give the path of an HTML file, and the URL that it was saved from".into()),
    };

    let capture = read_saved_page(path, Url::parse(url)?)?;
    let page = capture.document().ok_or("this is not a page")?;
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "Title: {}", page.title.as_deref().unwrap_or("none"))?;

    // Each link is in the page's content or in its navigation. Tracking parameters have been removed.
    writeln!(stdout, "\nLinks:")?;
    for link in &page.links {
        writeln!(stdout, "{:<12}{}  {}", link.place, link.url, link.text)?;
    }

    // The text has a line for each block, and each line has a zone.
    writeln!(stdout, "\nMain text:")?;
    for (line, zone) in page.text().lines().zip(page.zones()) {
        if *zone == Zone::Main {
            writeln!(stdout, "{line}")?;
        }
    }
    Ok(())
}
