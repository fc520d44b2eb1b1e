//! One job, while it runs.

use linkweave_crawl_core::{Crawl, TaskId};
use linkweave_lru::words::counted;

use super::gaps::Gaps;
use super::start_pages::StartPages;
use super::starts::Starts;
use crate::ids::{CaptureId, EntityId, JobId, PageId, Slot};
use crate::job::{JobCounts, JobStatus};
use crate::view::boundaries::Boundaries;
use crate::view::entities::Entities;

/// How many of a job's start pages are named in its reason.
const FAULTS_SHOWN: usize = 3;

pub(super) struct JobTask {
    pub job: JobId,
    pub entity: EntityId,
    pub slot: Slot,
    pub start_pages: StartPages,
    /// In a refresh, the pages that had been read, with their copies. The list is emptied once the missed ones are
    /// queued.
    pub to_revisit: Vec<(PageId, CaptureId)>,
    /// Whether a page has answered 410, which unlike a 404 is never a refusal.
    pub has_met_removal: bool,
    pub gaps: Gaps,
    pub counts: JobCounts,
    /// How many of the pages were stored before, and so were not fetched.
    pub stored_pages: usize,
    /// The counts that the file has.
    pub saved: Option<JobCounts>,
    pub has_ended: bool,
}

/// A job's state, as it is written to the file.
pub(super) struct JobState {
    pub status: JobStatus,
    pub counts: JobCounts,
    pub reason: Option<String>,
}

/// What is needed to judge how a job ended.
pub(super) struct Evidence<'a> {
    pub crawl: &'a Crawl,
    pub starts: &'a Starts,
    /// The boundaries as they were when the run was started.
    pub boundaries: &'a Boundaries,
    pub entities: &'a Entities,
}

impl JobTask {
    pub fn new(job: JobId, entity: EntityId, slot: Slot, start_pages: StartPages) -> Self {
        Self {
            job,
            entity,
            slot,
            start_pages,
            to_revisit: Vec::new(),
            has_met_removal: false,
            gaps: Gaps::default(),
            counts: JobCounts::default(),
            stored_pages: 0,
            saved: None,
            has_ended: false,
        }
    }

    pub fn with_status(&self, status: JobStatus, reason: Option<String>) -> JobState {
        JobState {
            status,
            counts: self.counts,
            reason,
        }
    }

    /// How the job went, once it has nothing left to try.
    pub fn outcome(&self, task: TaskId, evidence: &Evidence<'_>) -> JobState {
        let shortfall = self.gaps.sum_up(evidence.crawl, evidence.starts);
        let JobCounts { pages, errors, .. } = self.counts;
        let mut reasons = self.start_page_faults(evidence);
        if pages > 0 && !shortfall.reasons.is_empty() {
            let missed = shortfall.reasons.join(", and ");
            reasons.push(format!("{missed}: look at the pages, and retry the crawl"));
        } else if pages > 0 && errors > pages && self.start_pages.are_given {
            let failed = counted(errors, "page");
            reasons.push(format!("{failed} failed: look at the pages, and retry the crawl"));
        }
        let over_budget = evidence.crawl.tally_of(task).over_budget;
        if over_budget > 0 {
            reasons.push(format!(
                "cut short by the page budget, with {} left",
                counted(over_budget, "known page")
            ));
        }

        let status = if pages == 0 {
            JobStatus::Failed
        } else if shortfall.reasons.is_empty() {
            JobStatus::Finished
        } else {
            JobStatus::Incomplete
        };
        JobState {
            status,
            counts: JobCounts {
                errors: errors + shortfall.diverted,
                ..self.counts
            },
            reason: (!reasons.is_empty()).then(|| reasons.join("; ")),
        }
    }

    /// What went wrong with the start pages. Those that we guessed may fail, as long as one gives a page.
    fn start_page_faults(&self, evidence: &Evidence<'_>) -> Vec<String> {
        if self.start_pages.urls.is_empty() {
            return vec!["it has no start page: add one".to_owned()];
        }
        if !self.start_pages.are_given && self.counts.pages > 0 {
            return Vec::new();
        }
        let is_own = |url: &str| evidence.boundaries.decided_owner(url) == Some(self.slot);
        let faults = self.start_pages.urls.iter().filter_map(|url| {
            let ending = evidence.starts.ending(url.as_str(), evidence.crawl, is_own);
            Some(format!("{url} {}", ending.advice(self.entity, evidence.entities)?))
        });
        faults.take(FAULTS_SHOWN).collect()
    }
}
