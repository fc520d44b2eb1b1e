//! The log of decisions and crawls.

use std::collections::BTreeSet;

use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::db::{Db, from_json, text, to_json};
use super::error::SqlResult;
use super::patch::Patch;
use crate::error::{Error, Result};
use crate::ids::StepId;
use crate::plan::Plan;
use crate::step::{Action, Step};
use crate::time::system_time;

/// The value of `undone_by` for a step or a job that format 1 undid. What it had added was deleted, so it cannot be
/// redone.
pub const FOR_GOOD: StepId = 0;

/// The hosts of the start pages that the user gave in an edit, which a crawl may reach at private addresses.
#[derive(Debug, Serialize, Deserialize)]
pub struct Permission {
    pub hosts: BTreeSet<String>,
    pub seal: Option<String>,
}

/// What a step keeps besides its summary.
pub enum Details<'a> {
    None,
    Edit(&'a Patch, Option<&'a Permission>),
    Crawl(&'a Plan),
}

/// When a step was last done, and whether it is undone.
#[derive(Debug, Clone, Copy)]
pub struct StepRow {
    pub step: StepId,
    /// The step itself, or the redo that brought it back.
    pub done_by: StepId,
    pub undone_by: Option<StepId>,
}

pub fn next_step(db: Db<'_>) -> Result<StepId> {
    Ok(db
        .value("SELECT coalesce(max(id), 0) + 1 FROM history", [])?
        .unwrap_or(1))
}

pub fn add(db: Db<'_>, step: StepId, time: i64, action: Action, summary: &str, details: Details<'_>) -> Result<()> {
    let (settings, patch) = match details {
        Details::None => (None, None),
        Details::Edit(patch, permission) => (permission.map(to_json).transpose()?, Some(to_json(patch)?)),
        Details::Crawl(plan) => (Some(to_json(plan)?), None),
    };
    let statement = "INSERT INTO history VALUES (?1, ?2, ?3, ?4, ?1, NULL, ?5, ?6)";
    db.execute(statement, (step, time, action.name(), summary, settings, patch))
}

/// A crawl is undone once all its jobs are.
const STEPS: &str = "SELECT id, time, action, summary, iif(action IN ('crawl', 'retry'), settings, NULL),
        undone_by NOTNULL OR id IN (SELECT step FROM jobs GROUP BY step HAVING min(undone_by NOTNULL))
            OR (action = 'retry' AND id IN (SELECT run_by FROM jobs GROUP BY run_by HAVING min(undone_by NOTNULL)))
    FROM history";

pub fn steps(db: Db<'_>) -> Result<Vec<Step>> {
    db.rows(&format!("{STEPS} ORDER BY id"), [], read_step)
}

pub fn step(db: Db<'_>, id: StepId) -> Result<Step> {
    db.row(&format!("{STEPS} WHERE id = ?"), [id], read_step)?
        .ok_or(Error::NoStep(id))
}

fn read_step(row: &Row<'_>) -> SqlResult<Step> {
    let settings: Option<String> = row.get(4)?;
    Ok(Step {
        id: row.get(0)?,
        time: system_time(row.get(1)?),
        action: Action::from_name(text(row, 2)?).ok_or_else(|| Error::damaged("a step of the history is unknown"))?,
        summary: row.get(3)?,
        plan: settings
            .map(|settings| from_json(&settings, "a crawl's settings"))
            .transpose()?,
        is_undone: row.get(5)?,
    })
}

/// The edits that can be undone or redone, oldest first.
pub fn edits(db: Db<'_>) -> Result<Vec<StepRow>> {
    let query = "SELECT id, done_by, undone_by FROM history WHERE patch NOTNULL ORDER BY id";
    db.rows(query, [], read_step_row)
}

/// The crawl or the retry that was done or redone last, among those whose jobs are not all undone.
pub fn last_crawl(db: Db<'_>) -> Result<Option<StepRow>> {
    let query = "SELECT id, done_by, undone_by FROM history
        WHERE id IN (SELECT run_by FROM jobs WHERE undone_by ISNULL) ORDER BY done_by DESC, id DESC LIMIT 1";
    db.row(query, [], read_step_row)
}

fn read_step_row(row: &Row<'_>) -> SqlResult<StepRow> {
    Ok(StepRow {
        step: row.get(0)?,
        done_by: row.get(1)?,
        undone_by: row.get(2)?,
    })
}

pub fn patch(db: Db<'_>, step: StepId) -> Result<Patch> {
    let patch: String = db
        .value("SELECT patch FROM history WHERE id = ?", [step])?
        .ok_or(Error::NoStep(step))?;
    from_json(&patch, "an entry of the history")
}

/// Marks an edit as undone, and stores the patch that would redo it.
pub fn mark_undone(db: Db<'_>, step: StepId, by: StepId, redo_patch: &Patch) -> Result<()> {
    db.execute(
        "UPDATE history SET undone_by = ?, patch = ? WHERE id = ?",
        (by, to_json(redo_patch)?, step),
    )
}

/// Marks a step as in force again. For an edit, it stores the patch that would undo it.
pub fn mark_redone(db: Db<'_>, step: StepId, by: StepId, undo_patch: Option<&Patch>) -> Result<()> {
    let undo_patch = undo_patch.map(to_json).transpose()?;
    db.execute(
        "UPDATE history SET done_by = ?, undone_by = NULL, patch = ? WHERE id = ?",
        (by, undo_patch, step),
    )
}

pub fn undone_steps(db: Db<'_>) -> Result<Vec<StepId>> {
    db.values("SELECT id FROM history WHERE undone_by NOTNULL", [])
}

/// A permission, with the step and the time that its seal covers.
pub struct PermissionRow {
    pub step: StepId,
    pub time: i64,
    pub permission: Permission,
}

/// The permissions of the edits that are not undone. A permission that cannot be read is left out.
pub fn permissions(db: Db<'_>) -> Result<Vec<PermissionRow>> {
    let mut permissions = Vec::new();
    let query = "SELECT id, time, settings FROM history WHERE undone_by ISNULL AND settings NOTNULL AND patch NOTNULL";
    db.each_row(query, [], |row| {
        if let Ok(permission) = serde_json::from_str(text(row, 2)?) {
            permissions.push(PermissionRow {
                step: row.get(0)?,
                time: row.get(1)?,
                permission,
            });
        }
        Ok(())
    })?;
    Ok(permissions)
}
