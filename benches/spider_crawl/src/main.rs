//! The peer of `lw.crawl`: `spider_crawl URL CONCURRENCY`. Prints the crawl's seconds, then its pages.
//!
//! It sets no depth, because spider's depth counts path segments. The site has no page beyond three clicks.

use std::time::Instant;

use spider::tokio;
use spider::website::Website;

fn main() {
    let [_, url, concurrency] = &std::env::args().collect::<Vec<_>>()[..] else {
        panic!("give a URL and a number")
    };
    tokio::runtime::Runtime::new().expect("threads").block_on(async {
        let mut website = Website::new(url);
        website.with_respect_robots_txt(true).with_delay(0).with_depth(0);
        website.with_concurrency_limit(concurrency.parse().ok());
        let started = Instant::now();
        website.crawl().await;
        println!("{}", started.elapsed().as_secs_f64());
        for page in website.get_links().iter() {
            println!("{page}");
        }
    });
}
