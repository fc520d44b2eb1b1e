//! The log of decisions and crawls.

use std::collections::BTreeSet;

use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::db::{Db, from_json, text, to_json};
use super::patch::Patch;
use crate::error::{Error, Result};
use crate::ids::StepId;
use crate::plan::Plan;
use crate::step::{Action, Step};
use crate::time::system_time;

/// What `undone_by` holds for a step or a job that format 1 undid. What it had added was deleted.
pub const FOR_GOOD: StepId = 0;

/// The hosts of the start pages that the user gave in an edit, which a crawl may reach at private addresses.
#[derive(Debug, Serialize, Deserialize)]
pub struct Leave {
    pub hosts: BTreeSet<String>,
    pub seal: Option<String>,
}

/// What a step keeps besides its summary.
pub enum Details<'a> {
    None,
    Edit(&'a Patch, Option<&'a Leave>),
    Crawl(&'a Plan),
}

/// Where an edit stands.
#[derive(Debug, Clone, Copy)]
pub struct EditRow {
    pub step: StepId,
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
        Details::Edit(patch, leave) => (leave.map(to_json).transpose()?, Some(to_json(patch)?)),
        Details::Crawl(plan) => (Some(to_json(plan)?), None),
    };
    let statement = "INSERT INTO history VALUES (?1, ?2, ?3, ?4, ?1, NULL, ?5, ?6)";
    db.execute(statement, (step, time, action.name(), summary, settings, patch))?;
    Ok(())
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
    db.rows(&format!("{STEPS} WHERE id = ?"), [id], read_step)?
        .pop()
        .ok_or(Error::NoStep(id))
}

fn read_step(row: &Row<'_>) -> Result<Step> {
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
pub fn edits(db: Db<'_>) -> Result<Vec<EditRow>> {
    db.rows(
        "SELECT id, done_by, undone_by FROM history WHERE patch NOTNULL ORDER BY id",
        [],
        |row| {
            let (step, done_by, undone_by) = row.try_into()?;
            Ok(EditRow {
                step,
                done_by,
                undone_by,
            })
        },
    )
}

/// Of the steps that last ran a job which still stands, the one that was done last; and the step that did it.
pub fn last_crawl(db: Db<'_>) -> Result<Option<(StepId, StepId)>> {
    let query = "SELECT id, done_by FROM history WHERE id IN (SELECT run_by FROM jobs WHERE undone_by ISNULL)
        ORDER BY done_by DESC, id DESC LIMIT 1";
    Ok(db.rows(query, [], |row| Ok(row.try_into()?))?.pop())
}

pub fn patch(db: Db<'_>, step: StepId) -> Result<Patch> {
    let patch: String = db
        .value("SELECT patch FROM history WHERE id = ?", [step])?
        .ok_or(Error::NoStep(step))?;
    from_json(&patch, "an entry of the history")
}

/// `way_forward` is what would redo it.
pub fn mark_undone(db: Db<'_>, step: StepId, by: StepId, way_forward: &Patch) -> Result<()> {
    db.execute(
        "UPDATE history SET undone_by = ?, patch = ? WHERE id = ?",
        (by, to_json(way_forward)?, step),
    )?;
    Ok(())
}

/// An edit is given the `way_back` that would undo it again.
pub fn mark_redone(db: Db<'_>, step: StepId, by: StepId, way_back: Option<&Patch>) -> Result<()> {
    let way_back = way_back.map(to_json).transpose()?;
    db.execute(
        "UPDATE history SET done_by = ?, undone_by = NULL, patch = ? WHERE id = ?",
        (by, way_back, step),
    )?;
    Ok(())
}

pub fn undone_steps(db: Db<'_>) -> Result<Vec<StepId>> {
    db.values("SELECT id FROM history WHERE undone_by NOTNULL", [])
}

/// The leave of each edit that stands, with its step and its time. One that cannot be read grants nothing.
pub fn leaves(db: Db<'_>) -> Result<Vec<(StepId, i64, Leave)>> {
    let mut leaves = Vec::new();
    let query = "SELECT id, time, settings FROM history WHERE undone_by ISNULL AND settings NOTNULL AND patch NOTNULL";
    db.each_row(query, [], |row| {
        if let Ok(leave) = serde_json::from_str(text(row, 2)?) {
            leaves.push((row.get(0)?, row.get(1)?, leave));
        }
        Ok(())
    })?;
    Ok(leaves)
}
