//! `match_against_parse URLS.csv ENTITIES.csv`: times `UrlMatcher` and `Url::parse` on one thread, in turns.
//!
//! Prints the URLs matched, then the best time in seconds of a batch, of a loop and of parsing.
#![expect(clippy::print_stdout, reason = "the times are the program's result")]

use std::hint::black_box;
use std::time::Instant;

use linkweave_benches::read_column;
use linkweave_prefix_trie::UrlMatcher;

const ROUNDS: usize = 5;

fn main() {
    let [_, urls, entities] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("give a file of URLs and one of prefixes")
    };
    let urls = read_column(urls, "url");
    let matcher = UrlMatcher::new(read_column(entities, "prefix")).expect("readable prefixes");
    assert!(
        matcher.find_each(&urls).eq(urls.iter().map(|url| matcher.find(url))),
        "a batch disagrees with a loop"
    );

    let other = UrlMatcher::new(["a.example"]).expect("a readable prefix");
    let mut best_batch = f64::INFINITY;
    let mut best_loop = f64::INFINITY;
    let mut best_parsing = f64::INFINITY;
    let mut matched = 0;
    for _ in 0..ROUNDS {
        // Using another matcher makes the thread forget the hosts of the last run.
        other.find_each(["a.example"]).count();
        matched = timed(&mut best_batch, &|| matcher.find_each(&urls).flatten().count());
        timed(&mut best_loop, &|| {
            urls.iter().filter_map(|url| matcher.find(url)).count()
        });
        timed(&mut best_parsing, &|| {
            urls.iter()
                .filter(|url| black_box(url::Url::parse(url)).is_ok())
                .count()
        });
    }
    println!("{matched} {best_batch} {best_loop} {best_parsing}");
}

/// Returns what `run` counts, and lowers `best_seconds` if this run took less.
fn timed(best_seconds: &mut f64, run: &dyn Fn() -> usize) -> usize {
    let started = Instant::now();
    let count = black_box(run());
    *best_seconds = best_seconds.min(started.elapsed().as_secs_f64());
    count
}
