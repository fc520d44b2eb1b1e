//! Undoes and redoes crawl jobs, by hiding and showing their captures.

use hashbrown::{HashMap, HashSet};
use linkweave_lru::words::counted;

use super::{finish, revived};
use crate::curate::edit::Edit;
use crate::error::{ArgumentFault, Result};
use crate::ids::JobId;
use crate::job::JobStatus;
use crate::record::Status;
use crate::step::{Action, Change};
use crate::store::jobs::JobRow;
use crate::store::{self, history};
use crate::view::jobs::Jobs;
use crate::warning::Warning;

pub fn undo_jobs(edit: &mut Edit<'_>, ids: &[JobId]) -> Result<Change> {
    let jobs = edit.view.jobs(edit.db)?;
    let undone = jobs_to_undo(&jobs, ids)?;
    for job in &undone {
        store::jobs::set_undone(edit.db, job.id, Some(edit.step))?;
    }

    let remaining = edit.view.jobs(edit.db)?;
    reopen_later_jobs(edit, &undone, &remaining)?;
    let still_crawled: HashSet<_> = remaining.in_force().map(|job| job.entity).collect();
    for job in &undone {
        if job.promoted && !still_crawled.contains(&job.entity) {
            demote(edit, job);
        }
    }

    edit.rebuild_index()?;
    let pronoun = if undone.len() == 1 { "it" } else { "them" };
    let summary = format!("undid {}; a redo brings {pronoun} back", describe(&undone));
    finish(edit, Action::Undo, summary)
}

/// The jobs with these numbers, each once. It fails if any of them cannot be undone.
fn jobs_to_undo<'j>(jobs: &'j Jobs, ids: &[JobId]) -> Result<Vec<&'j JobRow>> {
    if ids.is_empty() {
        return Err(ArgumentFault::NoJobGiven.into());
    }
    let mut chosen = Vec::new();
    let mut seen = HashSet::new();
    for &id in ids {
        let job = jobs.get(id)?;
        if job.status == JobStatus::Undone {
            return Err(ArgumentFault::JobAlreadyUndone(id).into());
        }
        if job.status.is_active() {
            return Err(ArgumentFault::JobStillRunning(id).into());
        }
        if seen.insert(id) {
            chosen.push(job);
        }
    }
    Ok(chosen)
}

pub(super) fn redo_jobs(edit: &mut Edit<'_>, jobs: &[&JobRow]) -> Result<Change> {
    for job in jobs {
        store::jobs::set_undone(edit.db, job.id, None)?;
        if job.promoted {
            promote(edit, job);
        }
    }

    let crawls: HashSet<_> = jobs.iter().map(|job| job.run_by).collect();
    for step in crawls {
        history::mark_redone(edit.db, step, edit.step, None)?;
    }
    let undos: HashSet<_> = jobs.iter().filter_map(|job| job.undone_by).collect();
    for undo in undos {
        store::jobs::close_reopened(edit.db, undo)?;
    }

    edit.rebuild_index()?;
    finish(edit, Action::Redo, format!("redid {}", describe(jobs)))
}

/// Names jobs for a summary, as in `job 3, with 120 pages`.
fn describe(jobs: &[&JobRow]) -> String {
    let pages: u64 = jobs.iter().map(|job| u64::from(job.counts.pages)).sum();
    let subject = match jobs {
        [only] => format!("job {}", only.id),
        _ => counted(jobs.len(), "job"),
    };
    format!("{subject}, with {}", counted(pages, "page"))
}

/// Marks as interrupted the later jobs of the same entities, if they counted pages that they did not fetch themselves.
fn reopen_later_jobs(edit: &Edit<'_>, undone: &[&JobRow], remaining: &Jobs) -> Result<()> {
    let mut first_undone = HashMap::new();
    for job in undone {
        let first = first_undone.entry(job.entity).or_insert(job.id);
        *first = job.id.min(*first);
    }
    let later: Vec<_> = remaining
        .in_force()
        .filter(|job| first_undone.get(&job.entity).is_some_and(|&first| first < job.id))
        .filter(|job| matches!(job.status, JobStatus::Finished | JobStatus::Incomplete))
        .collect();
    if later.is_empty() {
        return Ok(());
    }

    let own_pages: HashMap<_, _> = store::jobs::own_pages(edit.db)?.into_iter().collect();
    let mut reopened = Vec::new();
    for job in later {
        if job.counts.pages > own_pages.get(&job.id).copied().unwrap_or(0) {
            store::jobs::reopen(edit.db, job.id, edit.step)?;
            reopened.push(job.id);
        }
    }
    if !reopened.is_empty() {
        edit.monitor.warn(Warning::JobsReopened(reopened));
    }
    Ok(())
}

/// Makes the entity that a job set IN a DISCOVERED one again, unless it has been edited since.
fn demote(edit: &mut Edit<'_>, job: &JobRow) {
    let Some(slot) = edit.entities().own_slot(job.entity) else {
        return;
    };
    let record = edit.entity(slot);
    if !record.gone && record.status == Status::In && record.modified <= job.created {
        edit.update(slot, |record| record.status = Status::Discovered);
    }
}

/// Sets the entity that a job had set IN to IN again, unless the user has given it another status.
fn promote(edit: &mut Edit<'_>, job: &JobRow) {
    let Some(slot) = edit.entities().own_slot(job.entity) else {
        return;
    };
    let mut record = revived(edit, slot);
    if !record.gone && record.status == Status::Discovered {
        record.status = Status::In;
        edit.replace(slot, record);
    }
}
