//! Undo and redo. Nothing that was captured or imported is ever deleted.
//!
//! This module finds the step that is meant. `edits` and `jobs` undo and redo the two kinds of step.

mod edits;
mod jobs;

use super::edit::Edit;
use crate::error::{Error, RedoFault, Result, UndoFault};
use crate::ids::{Slot, StepId};
use crate::prefixes::stored_prefix;
use crate::record::{HeldPrefix, Record};
use crate::step::{Action, Change, Step};
use crate::store::Db;
use crate::store::history::{self, Details, FOR_GOOD, StepRow};
use crate::view::View;
use crate::view::jobs::Jobs;
pub use jobs::undo_jobs;

/// The edit that was done or redone last, among those that are not undone.
fn last_edit(db: Db<'_>) -> Result<Option<StepRow>> {
    let in_force = history::edits(db)?.into_iter().filter(|row| row.undone_by.is_none());
    Ok(in_force.max_by_key(|row| row.done_by))
}

/// The edit or the crawl that was done or redone last, among those that are not undone.
pub fn last_step(db: Db<'_>) -> Result<Option<Step>> {
    let candidates = [last_edit(db)?, history::last_crawl(db)?];
    let last = candidates.into_iter().flatten().max_by_key(|row| row.done_by);
    last.map(|row| history::step(db, row.step)).transpose()
}

/// The edit or the crawl that the last undo took back. A later edit may keep it from being redone.
pub fn last_undone(view: &View, db: Db<'_>) -> Result<Option<Step>> {
    let last = last_undo(&history::edits(db)?, &view.jobs(db)?);
    last.map(|(_, step)| history::step(db, step)).transpose()
}

/// The last undo that can be redone, and the step that it took back.
fn last_undo(edits: &[StepRow], jobs: &Jobs) -> Option<(StepId, StepId)> {
    let of_edits = edits.iter().filter_map(|row| Some((row.undone_by?, row.step)));
    let of_jobs = jobs.all().iter().filter_map(|job| Some((job.undone_by?, job.run_by)));
    of_edits.chain(of_jobs).filter(|&(undo, _)| undo != FOR_GOOD).max()
}

pub fn undo_last_edit(edit: &mut Edit<'_>) -> Result<Change> {
    let row = last_edit(edit.db)?.ok_or(Error::NothingToUndo)?;
    edits::undo_edit(edit, row.step)
}

/// Undoes any crawl, or the last edit.
pub fn undo_step(edit: &mut Edit<'_>, id: StepId) -> Result<Change> {
    let step = history::step(edit.db, id)?;
    let jobs = edit.view.jobs(edit.db)?;
    let own_jobs: Vec<_> = jobs
        .in_force()
        .filter(|job| job.belongs_to(id))
        .map(|job| job.id)
        .collect();
    if !own_jobs.is_empty() {
        return undo_jobs(edit, &own_jobs);
    }

    let last = last_edit(edit.db)?.map(|row| row.step);
    if last == Some(id) {
        return edits::undo_edit(edit, id);
    }

    let cause = if step.is_undone {
        UndoFault::AlreadyUndone
    } else {
        match step.action {
            Action::Undo => UndoFault::IsAnUndo,
            Action::Redo | Action::Cancel | Action::Retry | Action::Crawl => UndoFault::NothingInForce,
            _ => UndoFault::NotTheLastEdit {
                last: last.unwrap_or_default(),
            },
        }
    };
    Err(Error::CannotUndo { step: id, cause })
}

/// Brings back a step that was undone. With no step, brings back whatever the last undo took back.
pub fn redo(edit: &mut Edit<'_>, step: Option<StepId>) -> Result<Change> {
    let edit_rows = history::edits(edit.db)?;
    let all_jobs = edit.view.jobs(edit.db)?;
    let last_undo = last_undo(&edit_rows, &all_jobs).map(|(undo, _)| undo);

    // The user may name a step by its own number, or by that of its undo.
    let is_meant = |own: StepId, undone_by: Option<StepId>| match (undone_by, step) {
        (None | Some(FOR_GOOD), _) => false,
        (Some(undo), Some(step)) => step == own || step == undo,
        (Some(undo), None) => last_undo == Some(undo),
    };
    if let Some(row) = edit_rows.iter().find(|row| is_meant(row.step, row.undone_by)) {
        return edits::redo_edit(edit, row.step);
    }
    let undone: Vec<_> = all_jobs
        .all()
        .iter()
        .filter(|job| is_meant(job.step, job.undone_by) || is_meant(job.run_by, job.undone_by))
        .collect();
    if !undone.is_empty() {
        return jobs::redo_jobs(edit, &undone);
    }

    let step = step.ok_or(Error::NothingToRedo)?;
    let cause = if history::step(edit.db, step)?.is_undone {
        RedoFault::UndoneForGood
    } else {
        RedoFault::NotUndone
    };
    Err(Error::CannotRedo { step, cause })
}

/// An entity as it is now. But if the rules have removed it and its prefix is still free, as it was before that.
fn revived(edit: &Edit<'_>, slot: Slot) -> Record {
    let mut record = edit.entity(slot).clone();
    if let Some(text) = &record.retired_prefix
        && let Some(prefix) = stored_prefix(text)
        && edit.entities().boundaries().holder(&prefix).is_none()
    {
        record.gone = false;
        record.prefixes = vec![HeldPrefix {
            text: text.clone(),
            by_rule: true,
        }];
    }
    record
}

/// Lets the pages follow an undo or a redo, and logs it.
fn finish(edit: &mut Edit<'_>, action: Action, summary: String) -> Result<Change> {
    let moved_pages = edit.settle()?;
    edit.log(action, summary, moved_pages, Details::None)
}
