//! The main text: how well it matches the articles of real pages, and what it keeps of made-up ones.
#![cfg(feature = "readability")]

use std::collections::HashMap;
use std::io::{Read, Write};
use std::path::PathBuf;

use linkweave_pages::{Document, Url, Zone, main_text, texts_as_marked};

const STORY: &str = "The council voted on Monday, after a long debate, to take down the old dam in the spring.";

#[test]
fn only_the_pages_own_text_is_kept() {
    let story = format!("<p>{STORY}</p>").repeat(8);
    let others = "<li><a href=/s>Another headline about something else</a></li>".repeat(12);
    let notice = "<p>We and our partners use cookies to measure our audience, if you agree to that.</p>".repeat(9);
    let part = |text: &str| format!("<div><div><article><div class=rte>{text}</div></article></div></div>");
    let headline = "<title>The old dam is to go at last | News</title><h1>The old dam is to go at last</h1>";
    let cases = [
        (
            format!("<main><div>{story}</div><div class=sidebar><h3>Most read</h3><ul>{others}</ul></div></main>"),
            8,
        ),
        (format!("<div>{story}<h3>Most read</h3><ul>{others}</ul></div>"), 8),
        (
            format!("<div class=cookie-notice>{notice}</div><div><p>{STORY}</p></div>"),
            1,
        ),
        (
            format!("<div><p>{STORY}</p></div><div>{notice}<button>Accept</button></div>"),
            1,
        ),
        (
            format!("<main>{}{}{}</main>", part(STORY), part(&story), part(STORY)),
            10,
        ),
        (format!("<meta property=og:type content=article>{headline}{story}"), 8),
        // With nothing else, there is still something to read.
        (format!("<footer>{STORY}</footer>"), 1),
        (String::new(), 0),
    ];
    for (html, count) in cases {
        assert_eq!(main_text(&html), vec![STORY; count], "{html}");
    }
    assert_eq!(
        main_text(&format!("{headline}<p>{STORY}")),
        ["The old dam is to go at last", STORY]
    );
}

/// The scraper would take the text that release 0.1.0 stored for a user's correction if this changed.
#[test]
fn the_text_of_the_first_release_keeps_its_faults() {
    let html = format!("<nav>Menu</nav><main><p>{STORY}</p><div class=sidebar>Most read</div></main>");
    assert_eq!(
        texts_as_marked(&html),
        [vec!["Menu", STORY, "Most read"], vec![STORY, "Most read"]]
    );
}

#[test]
fn articles_of_real_pages() {
    // Changes are tried on the first set. The second is for the published figure, so no page of it is ever looked at.
    for (set, least) in [("pages", 0.985), ("pages-more", 0.965)] {
        let Some(pages) = pages(set) else { continue };
        let mut of_main_text = Scores::default();
        let mut of_zones = Scores::default();
        let mut of_content = Scores::default();
        for (html, article) in pages {
            of_main_text.add(&main_text(&html).join("\n"), &article);
            let document = Document::from_html(html, &Url::parse("http://a.example/").unwrap());
            of_zones.add(&text_in(&document, &[Zone::Main]), &article);
            of_content.add(&text_in(&document, &[Zone::Main, Zone::Aside]), &article);
        }
        for (name, scores) in [("main_text", &of_main_text), ("zone Main", &of_zones)] {
            let shingles = scores.shingle_f1();
            let words = mean(&scores.word_f1);
            print_line(&format!(
                "{set}, {name}: F1 {shingles:.3} by shingles, {words:.3} by words"
            ));
        }
        let lost = 1.0 - mean(&of_content.word_recall);
        print_line(&format!(
            "{set}: {:.2}% of an article's words are not in Main or Aside",
            100.0 * lost
        ));
        assert!(
            of_main_text.shingle_f1() >= least && mean(&of_main_text.word_f1) >= least,
            "{set}"
        );
        assert!(lost < 0.01, "{set}");
    }
}

/// The test harness would hide what `eprintln!` says in a test that passes.
fn print_line(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// Each page of a set with the text of its article. A missing set is a failure in CI, and elsewhere `None`.
fn pages(set: &str) -> Option<Vec<(String, String)>> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared/data")
        .join(set);
    let Ok(truth) = std::fs::read(folder.join("ground-truth.json")) else {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", folder.display());
        print_line(&format!("skipped: {} is missing", folder.display()));
        return None;
    };
    let truth: HashMap<String, serde_json::Value> = serde_json::from_slice(&truth).unwrap();
    let mut pages = Vec::new();
    for (name, about) in truth {
        let file = std::fs::File::open(folder.join(format!("{name}.html.gz"))).unwrap();
        let mut html = String::new();
        flate2::read::GzDecoder::new(file).read_to_string(&mut html).unwrap();
        pages.push((html, about["articleBody"].as_str().unwrap().to_owned()));
    }
    Some(pages)
}

fn text_in(document: &Document, zones: &[Zone]) -> String {
    let lines = document.text().split('\n').zip(document.zones());
    lines
        .filter(|(_, zone)| zones.contains(zone))
        .map(|(line, _)| line)
        .collect::<Vec<_>>()
        .join("\n")
}

/// One of each for each page. Precision and recall are over runs of four words, as in Scrapinghub's benchmark.
#[derive(Default)]
struct Scores {
    precision: Vec<f64>,
    recall: Vec<f64>,
    word_f1: Vec<f64>,
    word_recall: Vec<f64>,
}

impl Scores {
    fn add(&mut self, found: &str, article: &str) {
        let [shared, ours, theirs] = overlap(found, article, 4);
        self.precision.push(shared / ours.max(1.0));
        self.recall.push(shared / theirs.max(1.0));
        let [shared, ours, theirs] = overlap(found, article, 1);
        self.word_f1.push(2.0 * shared / (ours + theirs).max(1.0));
        self.word_recall.push(shared / theirs.max(1.0));
    }

    fn shingle_f1(&self) -> f64 {
        let precision = mean(&self.precision);
        let recall = mean(&self.recall);
        2.0 * precision * recall / (precision + recall)
    }
}

/// How many runs of `length` words two texts share, and how many each has.
fn overlap(one: &str, other: &str, length: usize) -> [f64; 3] {
    let one = words(one);
    let other = words(other);
    let mut unmatched: HashMap<&[&str], usize> = HashMap::new();
    for run in one.windows(length) {
        *unmatched.entry(run).or_default() += 1;
    }
    let mut shared = 0;
    for run in other.windows(length) {
        if let Some(count @ 1..) = unmatched.get_mut(run) {
            *count -= 1;
            shared += 1;
        }
    }
    [shared, one.windows(length).len(), other.windows(length).len()].map(|count| count as f64)
}

fn words(text: &str) -> Vec<&str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
        .collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
