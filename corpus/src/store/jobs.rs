//! Crawl jobs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use linkweave_crawl_core::ArchiveTarget;
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::db::{Db, from_json, text, to_json};
use super::error::SqlResult;
use crate::error::{Error, Result};
use crate::ids::{EntityId, JobId, StepId};
use crate::job::{JobCounts, JobStatus};
use crate::period::Period;
use crate::plan::Plan;

#[derive(Debug, Clone)]
pub struct JobRow {
    pub id: JobId,
    /// The step that started the job.
    pub step: StepId,
    /// The step that last ran the job, which may be a retry.
    pub run_by: StepId,
    /// The entity that was crawled, before any merge.
    pub entity: EntityId,
    /// `Undone` for as long as `undone_by` is set. The file keeps the status that a redo brings back.
    pub status: JobStatus,
    pub undone_by: Option<StepId>,
    /// Whether the job set a DISCOVERED entity IN.
    pub promoted: bool,
    pub created: i64,
    pub ended: Option<i64>,
    pub counts: JobCounts,
    pub reason: Option<String>,
    /// The web archive that the job read. `None` means the live web.
    pub archive: Option<ArchiveTarget>,
}

impl JobRow {
    /// Whether the job saw the web as it was in a period. A job in a web archive sees another time than that at which
    /// it runs.
    pub fn is_of(&self, period: Period) -> bool {
        match &self.archive {
            Some(archive) => archive.at <= period.last && *archive.span().end() >= period.first,
            None => self.created <= period.last && self.ended.is_none_or(|ended| ended >= period.first),
        }
    }

    pub fn belongs_to(&self, step: StepId) -> bool {
        self.step == step || self.run_by == step
    }
}

/// A job's settings. The names of the fields are part of the format.
#[derive(Debug, Serialize, Deserialize)]
pub struct StoredPlan {
    #[serde(flatten)]
    pub plan: Plan,
    /// The WARC file. If it is in the corpus's folder, the path is relative, so that the two can be moved together.
    pub warc: Option<PathBuf>,
    /// The hosts that the entity had. The job's permissions were given for these alone.
    #[serde(default)]
    pub hosts: BTreeSet<String>,
    pub seal: Option<String>,
}

/// Every job, oldest first.
pub fn all(db: Db<'_>) -> Result<Vec<JobRow>> {
    // Only the archive is wanted from the settings, so those that name none are not parsed.
    let query = "SELECT id, step, entity, status, undone_by, promoted, created, ended, pages, links, errors, waiting,
        reason, reopened_by, run_by, CASE WHEN settings LIKE '%\"archive\"%' THEN settings END FROM jobs ORDER BY id";
    db.rows(query, [], read_job)
}

fn read_job(row: &Row<'_>) -> SqlResult<JobRow> {
    let name = text(row, 3)?;
    let status = JobStatus::ALL.into_iter().find(|status| status.name() == name);
    let mut status = status.ok_or_else(|| Error::damaged("a job's status is unknown"))?;
    let mut reason = row.get(12)?;
    if let Some(step) = row.get::<_, Option<StepId>>(13)? {
        status = JobStatus::Interrupted;
        reason = Some(format!("it used pages of a job that was undone in step {step}"));
    }
    let undone_by: Option<StepId> = row.get(4)?;
    if undone_by.is_some() {
        status = JobStatus::Undone;
    }

    let archive = match row.get::<_, Option<String>>(15)? {
        Some(settings) => {
            from_json::<StoredPlan>(&settings, "a job's settings")?
                .plan
                .settings
                .archive
        }
        None => None,
    };
    Ok(JobRow {
        id: row.get(0)?,
        step: row.get(1)?,
        run_by: row.get(14)?,
        entity: row.get(2)?,
        status,
        undone_by,
        promoted: row.get(5)?,
        created: row.get(6)?,
        ended: row.get(7)?,
        counts: JobCounts {
            pages: row.get(8)?,
            links: row.get(9)?,
            errors: row.get(10)?,
            waiting: row.get(11)?,
        },
        reason,
        archive,
    })
}

pub fn active(db: Db<'_>) -> Result<Vec<JobId>> {
    db.values("SELECT id FROM jobs WHERE status IN ('pending', 'running')", [])
}

pub fn undone(db: Db<'_>) -> Result<Vec<JobId>> {
    db.values("SELECT id FROM jobs WHERE undone_by NOTNULL", [])
}

pub fn plan(db: Db<'_>, job: JobId) -> Result<StoredPlan> {
    let settings: String = db
        .value("SELECT settings FROM jobs WHERE id = ?", [job])?
        .ok_or(Error::NoJob(job))?;
    from_json(&settings, "a job's settings")
}

/// Adds a job, which must then be [queued](queue).
pub fn add(db: Db<'_>, step: StepId, entity: EntityId, promoted: bool, time: i64) -> Result<JobId> {
    let statement = "INSERT INTO jobs (step, run_by, entity, status, promoted, created, settings)
        VALUES (?1, ?1, ?2, 'pending', ?3, ?4, '')";
    db.insert(statement, (step, entity, promoted, time))
}

/// Makes a job pending, with these settings.
pub fn queue(db: Db<'_>, job: JobId, step: StepId, plan: &StoredPlan) -> Result<()> {
    let statement = "UPDATE jobs
        SET status = 'pending', run_by = ?, settings = ?, ended = NULL, reason = NULL, reopened_by = NULL WHERE id = ?";
    db.execute(statement, (step, to_json(plan)?, job))
}

pub fn set_counts(db: Db<'_>, job: JobId, counts: JobCounts) -> Result<()> {
    let statement = "UPDATE jobs SET pages = ?, links = ?, errors = ?, waiting = ? WHERE id = ?";
    db.execute(
        statement,
        (counts.pages, counts.links, counts.errors, counts.waiting, job),
    )
}

pub fn set_status(db: Db<'_>, job: JobId, status: JobStatus, reason: Option<&str>, ended: Option<i64>) -> Result<()> {
    db.execute(
        "UPDATE jobs SET status = ?, reason = ?, ended = ? WHERE id = ?",
        (status.name(), reason, ended, job),
    )
}

/// Marks the pending and running jobs as interrupted. No program may be crawling.
pub fn interrupt_active(db: Db<'_>) -> Result<()> {
    db.execute(
        "UPDATE jobs SET status = 'interrupted' WHERE status IN ('pending', 'running')",
        [],
    )
}

/// Records the step that undid a job. With no step, the job is in force again.
pub fn set_undone(db: Db<'_>, job: JobId, by: Option<StepId>) -> Result<()> {
    db.execute("UPDATE jobs SET undone_by = ? WHERE id = ?", (by, job))
}

/// Records that an undo hid pages that a job had used. The job then counts as interrupted.
pub fn reopen(db: Db<'_>, job: JobId, by: StepId) -> Result<()> {
    db.execute("UPDATE jobs SET reopened_by = ? WHERE id = ?", (by, job))
}

/// Reverses [`reopen`] for all the jobs that one undo reopened.
pub fn close_reopened(db: Db<'_>, by: StepId) -> Result<()> {
    db.execute("UPDATE jobs SET reopened_by = NULL WHERE reopened_by = ?", [by])
}

/// How many pages each job read itself.
pub fn own_pages(db: Db<'_>) -> Result<Vec<(JobId, u32)>> {
    let query = "SELECT job, count(DISTINCT page) FROM captures
        WHERE job NOTNULL AND outcome IN ('page', 'not-rendered') GROUP BY job";
    db.rows(query, [], |row| Ok(row.try_into()?))
}

pub fn set_promoted(db: Db<'_>, job: JobId, is_promoted: bool) -> Result<()> {
    db.execute("UPDATE jobs SET promoted = ? WHERE id = ?", (is_promoted, job))
}
