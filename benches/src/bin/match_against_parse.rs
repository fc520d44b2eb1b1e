//! `match_against_parse URLS.csv ENTITIES.csv`: times `UrlMatcher` and `Url::parse` on one thread, in turns.
//!
//! Prints the URLs matched, the URLs parsed, and the best time of each in seconds.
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
    let time = |accepts: &dyn Fn(&str) -> bool| {
        let started = Instant::now();
        (urls.iter().filter(|url| accepts(url)).count(), started.elapsed().as_secs_f64())
    };
    let (mut matched, mut parsed) = ((0, f64::INFINITY), (0, f64::INFINITY));
    for _ in 0..5 {
        let (count, seconds) = time(&|url| black_box(matcher.find(url)).is_some());
        matched = (count, seconds.min(matched.1));
        let (count, seconds) = time(&|url| black_box(url::Url::parse(url)).is_ok());
        parsed = (count, seconds.min(parsed.1));
    }
    println!("{} {} {} {}", matched.0, parsed.0, matched.1, parsed.1);
}
