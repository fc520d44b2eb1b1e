//! Workloads for the Rust benchmarks.

use std::path::Path;

/// The column of this name in a CSV file, or every line of a file that has no such header.
pub fn read_column(path: impl AsRef<Path>, name: &str) -> Vec<String> {
    let path = path.as_ref();
    let text = std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    match reader
        .headers()
        .ok()
        .and_then(|header| header.iter().position(|cell| cell.eq_ignore_ascii_case(name)))
    {
        Some(column) => reader
            .records()
            .map(|row| row.expect("a well-formed row")[column].to_owned())
            .collect(),
        None => text.lines().map(String::from).collect(),
    }
}

/// Seeded sites and sections, all distinct: half are bare hosts, and half are sections of those.
pub fn generated_prefixes(count: usize) -> Vec<String> {
    let host = |site: usize| {
        let mut rng = fastrand::Rng::with_seed(site as u64);
        format!(
            "{}{site}.{}",
            word(&mut rng),
            ["com", "com", "org", "fr", "co.uk"][rng.usize(..5)]
        )
    };
    let mut rng = fastrand::Rng::with_seed(1);
    let mut section = |index: usize| format!("{}/{}{index}", host(rng.usize(..=index / 2) * 2), word(&mut rng));
    (0..count)
        .map(|index| if index % 2 == 0 { host(index) } else { section(index) })
        .collect()
}

/// Seeded URLs, three in four of them under one of the prefixes, which are drawn evenly.
pub fn generated_urls(prefixes: &[String], count: usize) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut url = || {
        let start = match rng.u8(..4) {
            0 => format!("{}.net", word(&mut rng)),
            _ => prefixes[rng.usize(..prefixes.len())]
                .split("://")
                .last()
                .unwrap_or_default()
                .to_owned(),
        };
        let [section, slug] = [0; 2].map(|_| word(&mut rng));
        format!(
            "https://{}{start}/{section}/{}/{slug}.html",
            if rng.bool() { "www." } else { "" },
            rng.u32(..1_000_000)
        )
    };
    (0..count).map(|_| url()).collect()
}

fn word(rng: &mut fastrand::Rng) -> String {
    (0..rng.usize(4..12)).map(|_| rng.lowercase()).collect()
}
