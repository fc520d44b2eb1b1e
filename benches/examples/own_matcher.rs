//! Measures a matcher of your own beside linkweave's. Copy this file, and replace `HashMatcher`.
//!
//! ```text
//! cargo run --release -p linkweave-benches --example own_matcher -- [PREFIX_COUNT [URL_COUNT]]
//! ```
#![expect(clippy::print_stdout, reason = "the table is the program's result")]

use std::collections::HashMap;
use std::error::Error;
use std::num::NonZeroUsize;

use linkweave_benches::{Comparison, Matcher, Workload};

/// Looks for the whole address in a hash table, and then for shorter and shorter ones.
///
/// That is enough for the generated URLs. Real ones also have subdomains, ports, queries, capitals and escapes.
struct HashMatcher {
    positions: HashMap<String, usize>,
}

impl Matcher for HashMatcher {
    fn build(prefixes: &[String]) -> Self {
        Self {
            positions: prefixes.iter().cloned().zip(0..).collect(),
        }
    }

    fn find(&self, url: &str) -> Option<usize> {
        let (_scheme, address) = url.split_once("://")?;
        let mut address = address.strip_prefix("www.").unwrap_or(address);
        loop {
            if let Some(&position) = self.positions.get(address) {
                return Some(position);
            }
            let (shorter, _last_segment) = address.rsplit_once('/')?;
            address = shorter;
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let prefix_count = count_argument(1, 10_000)?;
    let url_count = count_argument(2, 50_000)?;
    if cfg!(debug_assertions) {
        eprintln!("This build is not optimised, so its times mean little. Run it with --release.");
    }

    let workload = Workload::generated(prefix_count, url_count);
    let comparison = Comparison::new().with::<HashMatcher>("a hash table");
    let report = comparison.run(&workload).map_err(|error| error.to_string())?;
    println!("{report}");
    Ok(())
}

fn count_argument(position: usize, default: usize) -> Result<usize, Box<dyn Error>> {
    let Some(text) = std::env::args().nth(position) else {
        return Ok(default);
    };
    let count: NonZeroUsize = text
        .parse()
        .map_err(|_| format!("{text} is not a whole number above 0"))?;
    Ok(count.get())
}
