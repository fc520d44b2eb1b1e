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
    /// It has begun, and has not ended.
    Running,
    /// It got all that it could.
    Finished,
    /// Some pages failed for a temporary reason, so a retry may get them.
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

    /// The status in lower case, as in tables and in the file.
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

    /// Whether the job is pending or running.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Pending | Self::Running)
    }

    /// Whether the job ended with work left, which a retry would do.
    pub fn is_unfinished(self) -> bool {
        matches!(
            self,
            Self::Incomplete | Self::Failed | Self::Cancelled | Self::Interrupted
        )
    }
}

impl fmt::Display for JobStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a job has found. The counts include the stored pages that it used without a request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JobCounts {
    /// The pages that were read.
    pub pages: u32,
    /// Their links.
    pub links: i64,
    /// The URLs that failed.
    pub errors: u32,
    /// The known URLs that have not been tried yet.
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
    /// What it has found.
    pub counts: JobCounts,
    /// Why it failed or fell short, in words for the user.
    pub reason: Option<String>,
    /// The most clicks from a start page.
    pub depth: u32,
    /// The web archive that it read, with the date. `None` means the live web.
    pub archive: Option<ArchiveTarget>,
    /// When it was asked for.
    pub started_at: SystemTime,
    /// When it ended.
    pub ended_at: Option<SystemTime>,
}

impl CrawlJob {
    /// Whether the job ended with few pages and few links, or with more errors than pages.
    ///
    /// That happens when a site shows a crawler only an empty shell or a consent form. The test is Hyphe's.
    pub fn is_suspicious(&self) -> bool {
        const FEW_PAGES: u32 = 10;
        const FEW_LINKS_PER_PAGE: i64 = 10;

        let counts = self.counts;
        let is_small = counts.pages <= FEW_PAGES && counts.links < FEW_LINKS_PER_PAGE * i64::from(counts.pages);
        let has_ended = matches!(self.status, JobStatus::Finished | JobStatus::Incomplete);
        has_ended && self.depth > 0 && (is_small || counts.errors > counts.pages)
    }
}

/// How some jobs went. It displays as one line.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CrawlReport {
    /// The jobs.
    pub jobs: Vec<CrawlJob>,
    /// How many of their pages were stored before, and so were not fetched again.
    pub stored_pages: usize,
}

impl fmt::Display for CrawlReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.jobs.is_empty() {
            return f.write_str("no job to run");
        }

        let mut kinds = Vec::new();
        for status in JobStatus::ALL {
            let count = self.jobs.iter().filter(|job| job.status == status).count();
            if count > 0 {
                kinds.push(format!("{} {status}", grouped(count as u64)));
            }
        }
        let suspicious = self.jobs.iter().filter(|job| job.is_suspicious()).count();
        if suspicious > 0 {
            kinds.push(format!(
                "{} with suspiciously few pages or links",
                grouped(suspicious as u64)
            ));
        }

        let pages: u64 = self.jobs.iter().map(|job| u64::from(job.counts.pages)).sum();
        let links: i64 = self.jobs.iter().map(|job| job.counts.links).sum();
        write!(
            f,
            "{} ({}): {} and {}",
            counted(self.jobs.len(), "job"),
            kinds.join(", "),
            counted(pages, "page"),
            counted(links, "link")
        )?;
        if self.stored_pages > 0 {
            let stored = counted(self.stored_pages, "stored page");
            write!(
                f,
                ". Not fetched again: {stored}. To fetch stored pages again, crawl with the option `refresh`"
            )?;
        }
        Ok(())
    }
}
