//! Running a real crawler against a test's own server.

use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::time::Duration;

use linkweave_crawl_core::pages::Capture;
use linkweave_crawl_core::{Budget, Crawler, Options, Outlink, Policy, Reach, Task, Url, Visit};

struct KeepAll(Vec<Capture>);

impl Policy for KeepAll {
    fn reach(&self, _: Outlink<'_>) -> Reach {
        Reach::InScope
    }

    fn keep(&mut self, _: Visit, capture: &mut Capture) -> bool {
        self.0.push(capture.clone());
        true
    }
}

/// Reads the lines of a request's head. There are none if the connection was closed.
pub fn read_head(stream: impl Read) -> Vec<String> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).collect()
}

/// Options for the start page alone, with no pause, no retry, no robots.txt and no proxy.
pub fn options() -> Options {
    Options::new()
        .depth(0)
        .delay(Duration::ZERO)
        .retries(0)
        .robots(false)
        .proxy_from_environment(false)
}

/// Crawls from one page, and returns the captures in the order in which they were kept.
pub fn crawl(start: &str, options: Options) -> Vec<Capture> {
    let start_pages = vec![Url::parse(start).unwrap()];
    let crawler = Crawler::new(&options.vouch_for(start_pages.clone()), &start_pages).unwrap();
    let mut task = Some(Task::new(start_pages, Budget::PerSite));
    let mut policy = KeepAll(Vec::new());
    let outcome = crawler.run(&mut policy, |_, crawl| {
        if let Some(task) = task.take() {
            crawl.add_task(task)?;
        }
        Ok(ControlFlow::Continue(()))
    });
    outcome.unwrap();
    policy.0
}
