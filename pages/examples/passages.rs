//! Prints the passages of an HTML file that hold some terms.
//!
//! ```text
//! cargo run --example passages --features passages -- page.html dam "fish ladder"
//! ```

use std::error::Error;
use std::io::{self, Write};

use linkweave_pages::{Terms, Url, main_text, read_saved_page};

const SAMPLE_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/dam.html");
/// How many sentences to keep on each side of one that has a term.
const CONTEXT: usize = 1;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().unwrap_or_else(|| SAMPLE_PATH.to_owned());
    let mut words: Vec<String> = arguments.collect();
    if words.is_empty() {
        words = vec!["dam".to_owned(), "angler".to_owned()];
    }

    // A term matches at the start of a word, in any case, so "angler" finds "Anglers".
    // An exception is a regular expression. This one keeps "dam" from finding "damage".
    let terms = Terms::new(&words, &["damag".to_owned()])?;

    // The URL matters only for links, which are not used here.
    let capture = read_saved_page(path, Url::parse("https://a.example/")?)?;
    let page = capture.document().ok_or("this is not a page")?;
    let blocks = main_text(&page.html);

    let mut stdout = io::stdout().lock();
    for excerpt in terms.excerpts(&blocks, |_block| true, CONTEXT) {
        writeln!(stdout, "[{}] {}", excerpt.terms.join(", "), excerpt.sentences.join(" "))?;
    }
    Ok(())
}
