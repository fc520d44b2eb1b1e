//! Prefixes and URLs to match: generated from fixed seeds, or read from files.

use std::path::Path;

use fastrand::Rng;

const SECTION_SEED: u64 = 1;
const URL_SEED: u64 = 2;
/// `com` is there twice, to make it twice as common.
const SUFFIXES: [&str; 5] = ["com", "com", "org", "fr", "co.uk"];

/// A list of prefixes, and URLs to match against it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Workload {
    /// The prefixes. A matcher answers with a position in this list.
    pub prefixes: Vec<String>,
    /// The URLs.
    pub urls: Vec<String>,
}

impl Workload {
    /// A workload of your own data.
    pub fn new(prefixes: Vec<String>, urls: Vec<String>) -> Self {
        Self { prefixes, urls }
    }

    /// So many [generated prefixes](generated_prefixes) and [URLs](generated_urls). They are the same on every run.
    pub fn generated(prefix_count: usize, url_count: usize) -> Self {
        let prefixes = generated_prefixes(prefix_count);
        let urls = generated_urls(&prefixes, url_count);
        Self { prefixes, urls }
    }
}

/// The column of this name in a CSV file, or every line of a file that has no such header.
///
/// # Panics
///
/// Panics if the file cannot be read, or has a malformed row.
pub fn read_column(path: impl AsRef<Path>, name: &str) -> Vec<String> {
    let path = path.as_ref();
    let text = std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().cloned().unwrap_or_default();
    let Some(column) = header.iter().position(|cell| cell.eq_ignore_ascii_case(name)) else {
        return text.lines().map(String::from).collect();
    };
    reader
        .records()
        .map(|row| row.expect("a well-formed row")[column].to_owned())
        .collect()
}

/// Seeded sites and sections, all distinct. Half are bare hosts, and half are sections of those hosts.
pub fn generated_prefixes(count: usize) -> Vec<String> {
    let mut rng = Rng::with_seed(SECTION_SEED);
    let mut prefixes = Vec::with_capacity(count);
    for position in 0..count {
        if position % 2 == 0 {
            prefixes.push(host(position));
        } else {
            let earlier_host = host(rng.usize(..=position / 2) * 2);
            prefixes.push(format!("{earlier_host}/{}{position}", word(&mut rng)));
        }
    }
    prefixes
}

/// Seeded URLs. Three in four are under one of the prefixes, which are drawn evenly.
///
/// # Panics
///
/// Panics if there is no prefix to draw.
pub fn generated_urls(prefixes: &[String], count: usize) -> Vec<String> {
    let mut rng = Rng::with_seed(URL_SEED);
    let mut urls = Vec::with_capacity(count);
    for _ in 0..count {
        urls.push(url(prefixes, &mut rng));
    }
    urls
}

fn url(prefixes: &[String], rng: &mut Rng) -> String {
    let is_unlisted = rng.u8(..4) == 0;
    let start = if is_unlisted {
        format!("{}.net", word(rng))
    } else {
        let prefix = &prefixes[rng.usize(..prefixes.len())];
        prefix.split("://").last().unwrap_or_default().to_owned()
    };
    let section = word(rng);
    let slug = word(rng);
    let www = if rng.bool() { "www." } else { "" };
    let number = rng.u32(..1_000_000);
    format!("https://{www}{start}/{section}/{number}/{slug}.html")
}

/// The same number always gives the same host.
fn host(number: usize) -> String {
    let mut rng = Rng::with_seed(number as u64);
    let name = word(&mut rng);
    let suffix = SUFFIXES[rng.usize(..SUFFIXES.len())];
    format!("{name}{number}.{suffix}")
}

fn word(rng: &mut Rng) -> String {
    let length = rng.usize(4..12);
    std::iter::repeat_with(|| rng.lowercase()).take(length).collect()
}
