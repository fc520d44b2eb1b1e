//! `fill_frontier URLS HOSTS`: crawls a simulated web of that size, with no I/O.

use std::time::Duration;

use linkweave_crawl_core::{Answer, Frontier, Limits, Next, Reach, Work};

/// Each page links to this many new pages, and to two that are known. Nearly all are therefore queued at once.
const NEW_LINKS: u64 = 50;

/// A prime, which spreads neighbouring pages over the hosts.
const HOST_STRIDE: u64 = 7919;

fn main() {
    let numbers: Vec<u64> = std::env::args().skip(1).filter_map(|text| text.parse().ok()).collect();
    let [urls, hosts] = numbers[..] else {
        panic!("give the numbers of URLs and of hosts")
    };
    let mut frontier = Frontier::new(Limits {
        depth: u32::MAX - 2,
        pages_per_site: u64::MAX,
        ..Limits::default()
    });
    let add = |frontier: &mut Frontier, page: u64| {
        let host = format!("www.site-{}.example", page * HOST_STRIDE % hosts);
        let url = format!("https://{host}/articles/2026/the-title-of-an-article-{page}.html");
        frontier
            .add(&url, &host, &host, Reach::InScope)
            .expect("room for the page")
    };
    let home = add(&mut frontier, 0);
    frontier.start(home);

    let mut now = Duration::ZERO;
    let mut known = 1;
    let mut fetched = 0;
    let mut rng = fastrand::Rng::with_seed(1);
    loop {
        match frontier.next(now) {
            Next::Work(Work::Page(page)) => {
                let old = [rng.u64(..known), rng.u64(..known)];
                let new = known..urls.min(known + NEW_LINKS);
                known = new.end;
                let links: Vec<_> = new.chain(old).map(|target| add(&mut frontier, target)).collect();
                frontier.finish(page, Answer::Links(&links), now);
                fetched += 1;
            }
            Next::WakeAt(time) => now = time,
            _ => break,
        }
    }
    assert_eq!(fetched, urls);
}
