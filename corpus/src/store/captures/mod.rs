//! Captures, with their links and texts.

mod contents;
mod new;

use linkweave_pages::{Outcome, Source, Summary};
use rusqlite::Row;

use super::db::{Db, text};
use super::error::SqlResult;
use crate::error::{Error, Result};
use crate::ids::{CaptureId, JobId, PageId, StepId};
use crate::period::Period;
pub use contents::{anchors, each_links_after, has_content, html, page_text, places, targets, with_unplaced_links};
pub use new::{NewCapture, add, has_contents_of};

/// The index keeps a capture's id in 30 bits.
const MAX_CAPTURES: i64 = 1 << 30;

/// The job or the step that added a capture. Undoing that job or step hides the capture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    Job(u32),
    Step(u32),
}

impl Origin {
    pub fn job(self) -> Option<JobId> {
        match self {
            Self::Job(job) => Some(job.into()),
            Self::Step(_) => None,
        }
    }

    pub fn step(self) -> Option<StepId> {
        match self {
            Self::Step(step) => Some(step.into()),
            Self::Job(_) => None,
        }
    }
}

/// Which of a page's large parts to keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Keep {
    pub text: bool,
    pub html: bool,
}

/// The part of a capture that is kept in memory.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CaptureRow {
    pub id: CaptureId,
    pub page: PageId,
    pub origin: Origin,
    pub summary: Summary,
    pub redirect: Option<PageId>,
    pub rendered: bool,
    pub has_text: bool,
    pub has_html: bool,
}

pub fn last_id(db: Db<'_>) -> Result<CaptureId> {
    match db.value("SELECT coalesce(max(id), 0) FROM captures", [])? {
        Some(id @ 0..MAX_CAPTURES) => Ok(id as CaptureId),
        _ => Err(Error::damaged("a capture's id is out of range")),
    }
}

/// Whether any capture, hidden or not, is dated in a period.
pub fn any_in(db: Db<'_>, period: Period) -> Result<bool> {
    db.exists(
        "SELECT 1 FROM captures WHERE time BETWEEN ? AND ?",
        (period.first, period.last),
    )
}

/// Visits the job and the time of each capture that a crawl found in a web archive, and that is dated after `time`.
pub fn archived_after(db: Db<'_>, time: i64, mut visit: impl FnMut(JobId, i64)) -> Result<()> {
    let query = "SELECT job, time FROM captures WHERE time > ? AND source = 'archive' AND job NOTNULL
        AND (status NOTNULL OR redirect NOTNULL)";
    db.each_row(query, [time], |row| {
        visit(row.get(0)?, row.get(1)?);
        Ok(())
    })
}

const ROWS: &str = "SELECT id, page, time, source, job, step, outcome, status, redirect, partial, rendered, link_count,
    has_text, has_html FROM captures";

/// Visits the captures that were added after this one, in order.
pub fn each_after(db: Db<'_>, after: CaptureId, mut visit: impl FnMut(CaptureRow) -> Result<()>) -> Result<()> {
    db.each_row(&format!("{ROWS} WHERE id > ? ORDER BY id"), [after], |row| {
        Ok(visit(read_row(row)?)?)
    })
}

pub fn row(db: Db<'_>, id: CaptureId) -> Result<CaptureRow> {
    db.row(&format!("{ROWS} WHERE id = ?"), [id], read_row)?
        .ok_or_else(missing)
}

fn read_row(row: &Row<'_>) -> SqlResult<CaptureRow> {
    let summary = Summary {
        time: row.get(2)?,
        source: Source::from_name(text(row, 3)?).ok_or_else(|| Error::damaged("a capture's source is unknown"))?,
        outcome: Outcome::from_name(text(row, 6)?).ok_or_else(|| Error::damaged("a capture's outcome is unknown"))?,
        status: row.get(7)?,
        is_partial: row.get(9)?,
        has_links: row.get::<_, i64>(11)? > 0,
    };
    let origin = match row.get(4)? {
        Some(job) => Origin::Job(job),
        None => Origin::Step(row.get::<_, Option<u32>>(5)?.unwrap_or_default()),
    };
    Ok(CaptureRow {
        id: row.get(0)?,
        page: row.get(1)?,
        origin,
        summary,
        redirect: row.get(8)?,
        rendered: row.get(10)?,
        has_text: row.get(12)?,
        has_html: row.get(13)?,
    })
}

/// The time of the last capture on each day that has captures from archive files, oldest first. Undone steps are left
/// out.
pub fn days_in_files(db: Db<'_>) -> Result<Vec<i64>> {
    // A day has 86,400,000 milliseconds.
    let query = "SELECT max(time) FROM captures
        WHERE source IN ('warc', 'wat') AND step IN (SELECT id FROM history WHERE undone_by ISNULL)
        GROUP BY time / 86400000 ORDER BY 1";
    db.values(query, [])
}

/// The small fields of a capture that are not kept in memory.
#[derive(Debug, Default)]
pub struct Details {
    pub depth: Option<u32>,
    pub media_type: Option<String>,
    pub error: Option<String>,
    pub link_count: u32,
    pub title: Option<String>,
}

pub fn details(db: Db<'_>, id: CaptureId) -> Result<Details> {
    let query = "SELECT depth, media_type, error, link_count, title
        FROM captures LEFT JOIN contents ON capture = id WHERE id = ?";
    let details = db.row(query, [id], |row| {
        Ok(Details {
            depth: row.get(0)?,
            media_type: row.get(1)?,
            error: row.get(2)?,
            link_count: row.get(3)?,
            title: row.get(4)?,
        })
    })?;
    details.ok_or_else(missing)
}

fn missing() -> Error {
    Error::damaged("a capture is missing")
}
