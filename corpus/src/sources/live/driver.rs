//! Where a crawl's answers come from.

use std::ops::ControlFlow;
use std::time::Duration;

use linkweave_crawl_core::{Crawl, Crawler, Next, Policy, Reply, Settings};
use linkweave_pages::Url;

use super::options::{Answers, CrawlOptions};
use crate::error::Result;
use crate::plan::Plan;

/// Whether a crawl is to go on.
pub(super) type Steering = Result<ControlFlow<()>, linkweave_crawl_core::Error>;

pub(super) enum Driver {
    Network(Box<Crawler>),
    Function(Answers, Settings),
}

impl Driver {
    /// Fails if an option cannot be used. The hosts of the `vouched` pages may be at private addresses.
    pub fn new(options: &CrawlOptions, plan: &Plan, start_pages: &[Url], vouched: Vec<Url>) -> Result<Self> {
        if let Some(answers) = &options.answers {
            return Ok(Self::Function(answers.clone(), plan.settings.clone()));
        }
        let crawler = options
            .crawler
            .clone()
            .depth(plan.settings.depth)
            .over(plan.settings.clone())
            .vouch_for(vouched);
        let crawler = Crawler::new(&crawler, start_pages)?.reading_text(plan.keeps_text());
        Ok(Self::Network(Box::new(crawler)))
    }

    /// Runs a crawl to its end, as [`Crawler::run`] does.
    pub fn run<P: Policy>(
        self,
        policy: &mut P,
        mut steer: impl FnMut(&mut P, &mut Crawl) -> Steering,
    ) -> Result<Crawl> {
        let (answers, settings) = match self {
            Self::Network(crawler) => return Ok(crawler.run(policy, steer)?),
            Self::Function(answers, settings) => (answers, settings),
        };

        // The clock is simulated, so nothing waits.
        let mut crawl = Crawl::new(&settings)?;
        let mut now = Duration::ZERO;
        let mut is_idle = false;
        while steer(policy, &mut crawl)?.is_continue() && !(is_idle && crawl.tally().waiting == 0) {
            is_idle = false;
            match crawl.next(now, policy)? {
                Next::Work(request) => {
                    let response = answers(&request.url);
                    crawl.handle_reply(Reply::new(request, response), now, policy)?;
                }
                Next::WakeAt(time) => now = time,
                Next::Wait | Next::Done => is_idle = true,
            }
        }
        crawl.end(policy);
        Ok(crawl)
    }
}
