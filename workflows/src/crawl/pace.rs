//! Showing a crawl's progress on a job.

use std::ops::ControlFlow;

use linkweave_crawl_core::Tally;
use linkweave_linkgraph::Progress;

use crate::Job;

/// Shows a crawl's progress on a job, and stops it when that is cancelled.
pub(crate) struct Pace<'a> {
    progress: &'a Progress,
}

impl<'a> Pace<'a> {
    pub fn new(step: &str, job: &'a Job) -> Self {
        // If it is cancelled already, the first tick will tell.
        let _ = job.progress().begin(step, "URLs", None);
        Self {
            progress: job.progress(),
        }
    }

    pub fn tick(&self, tally: Tally) -> ControlFlow<()> {
        let going = self
            .progress
            .set(tally.done as u64, (tally.done + tally.waiting) as u64);
        going.map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }
}
