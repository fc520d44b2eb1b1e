//! `match_against_parse URLS.csv ENTITIES.csv`: times `UrlMatcher` and `Url::parse` on one thread, in turns.
//!
//! Prints the URLs matched, then the best time in seconds of a batch, of a loop and of parsing.
#![expect(clippy::print_stdout)]

use std::hint::black_box;
use std::time::Instant;

use linkweave_benches::read_column;
use linkweave_prefix_trie::UrlMatcher;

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
    let mut best = [f64::INFINITY; 3];
    let mut matched = 0;
    for _ in 0..5 {
        // Using another matcher makes the thread forget the hosts of the last run.
        other.find_each(["a.example"]).count();
        let runs: [&dyn Fn() -> usize; 3] = [
            &|| matcher.find_each(&urls).flatten().count(),
            &|| urls.iter().filter_map(|url| matcher.find(url)).count(),
            &|| {
                urls.iter()
                    .filter(|url| black_box(url::Url::parse(url)).is_ok())
                    .count()
            },
        ];
        let mut counts = [0; 3];
        for (number, run) in runs.into_iter().enumerate() {
            let started = Instant::now();
            counts[number] = run();
            best[number] = best[number].min(started.elapsed().as_secs_f64());
        }
        matched = black_box(counts)[0];
    }
    println!("{matched} {} {} {}", best[0], best[1], best[2]);
}
