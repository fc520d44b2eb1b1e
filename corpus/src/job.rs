//! The record of one entity's crawl.

use std::fmt;
use std::time::SystemTime;

use linkweave_crawl_core::ArchiveTarget;
use linkweave_lru::words::{counted, grouped};

use crate::ids::{EntityId, JobId, StepId};

/// Where a job stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum JobStatus {
    /// It has not begun.
    Pending,
    /// It has not ended.
    Running,
    /// It got all that it could.
    Finished,
    /// Some pages failed for a reason that may pass.
    Incomplete,
    /// It got no page.
    Failed,
    /// The user cancelled it.
    Cancelled,
    /// It was stopped, or its process was killed.
    Interrupted,
    /// The user took it back.
    Undone,
}

impl JobStatus {
    pub(crate) const ALL: [Self; 8] = [
        Self::Pending,
        Self::Running,
        Self::Finished,
        Self::Incomplete,
        Self::Failed,
        Self::Cancelled,
        Self::Interrupted,
        Self::Undone,
    ];

    /// In lower case, as tables and the file have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Running => "running",
            Self::Finished => "finished",
            Self::Incomplete => "incomplete",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Interrupted => "interrupted",
            Self::Undone => "undone",
        }
    }

    /// Whether it has yet to end.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Pending | Self::Running)
    }

    /// Whether it ended with some of its work undone, so that a retry takes it up.
    pub fn is_unfinished(self) -> bool {
        matches!(
            self,
            Self::Incomplete | Self::Failed | Self::Cancelled | Self::Interrupted
        )
    }
}

/// What a job has got. The counts take in the stored pages that it went through.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JobCounts {
    /// The pages that were read.
    pub pages: u32,
    /// Their links.
    pub links: i64,
    /// The URLs that failed.
    pub errors: u32,
    /// The URLs that are known to be still to try.
    pub waiting: u32,
}

/// One crawl of one entity.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CrawlJob {
    /// Its number.
    pub id: JobId,
    /// The step of the history that started it.
    pub step: StepId,
    /// The entity, or the one that it has since been merged into.
    pub entity: EntityId,
    /// That entity's name.
    pub name: String,
    /// Where it stands.
    pub status: JobStatus,
    /// What it has got.
    pub counts: JobCounts,
    /// Why it failed or fell short, in words for the user.
    pub reason: Option<String>,
    /// The most clicks from a start page.
    pub depth: u32,
    /// The web archive that it read, and at what date, unless it read the live web.
    pub archive: Option<ArchiveTarget>,
    /// When it was asked for.
    pub started_at: SystemTime,
    /// When it ended.
    pub ended_at: Option<SystemTime>,
}

impl CrawlJob {
    /// Hyphe's test: a few pages with few links, as when a site shows a crawler a shell or a consent form. Or else
    /// more errors than pages.
    pub fn is_suspicious(&self) -> bool {
        let JobCounts {
            pages, links, errors, ..
        } = self.counts;
        let is_small = pages <= 10 && links < 10 * i64::from(pages);
        let has_ended = matches!(self.status, JobStatus::Finished | JobStatus::Incomplete);
        has_ended && self.depth > 0 && (is_small || errors > pages)
    }
}

/// How some jobs went. It displays as one line.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CrawlReport {
    /// The jobs.
    pub jobs: Vec<CrawlJob>,
}

impl fmt::Display for CrawlReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.jobs.is_empty() {
            return f.write_str("no job to run");
        }
        let mut kinds = Vec::new();
        for status in JobStatus::ALL {
            kinds.push((
                self.jobs.iter().filter(|job| job.status == status).count(),
                status.name(),
            ));
        }
        kinds.push((
            self.jobs.iter().filter(|job| job.is_suspicious()).count(),
            "suspiciously small",
        ));
        kinds.retain(|(count, _)| *count > 0);
        let kinds: Vec<_> = kinds
            .iter()
            .map(|(count, kind)| format!("{} {kind}", grouped(*count as u64)))
            .collect();
        let pages: u64 = self.jobs.iter().map(|job| u64::from(job.counts.pages)).sum();
        let links: i64 = self.jobs.iter().map(|job| job.counts.links).sum();
        let jobs = counted(self.jobs.len(), "job");
        write!(
            f,
            "{jobs} ({}): {} and {}",
            kinds.join(", "),
            counted(pages, "page"),
            counted(links, "link")
        )
    }
}
