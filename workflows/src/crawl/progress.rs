//! Showing a crawl's progress on a job.

use std::ops::ControlFlow;

use linkweave_crawl_core::Tally;
use linkweave_linkgraph::Progress;

use crate::Job;

/// Shows a crawl's progress on a job, and stops it when that is cancelled.
pub(crate) struct CrawlProgress<'a> {
    progress: &'a Progress,
}

impl<'a> CrawlProgress<'a> {
    pub fn new(step: &str, job: &'a Job) -> Self {
        // If the job is cancelled already, the first update will tell.
        let _ = job.progress().begin(step, "URLs", None);
        Self {
            progress: job.progress(),
        }
    }

    pub fn update(&self, tally: Tally) -> ControlFlow<()> {
        let total = tally.done + tally.waiting;
        match self.progress.set(tally.done as u64, total as u64) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }
}
