//! Writes a run's captures and the states of its jobs to the file.

use hashbrown::HashSet;
use linkweave_crawl_core::{Crawl, TaskId};

use super::recorder::Recorder;
use super::task::{Evidence, JobState, JobTask};
use crate::curate::edit::Edit;
use crate::error::Result;
use crate::job::JobStatus;
use crate::store::{self, Db};

/// How far the crawl has come when it is saved.
#[derive(Clone, Copy)]
pub(super) enum Stage<'a> {
    /// It is waiting for its turn.
    Waiting,
    Running(&'a Crawl),
    /// There is no crawl if it never began or broke down. The text says why it was stopped.
    Ended(Option<&'a Crawl>, Option<&'a str>),
}

/// The tasks whose jobs the user has cancelled, in this program or another.
pub(super) fn cancelled(db: Db<'_>, tasks: &[JobTask]) -> Result<Vec<TaskId>> {
    let active: HashSet<_> = store::jobs::active(db)?.into_iter().collect();
    Ok((0..tasks.len())
        .filter(|&id| !tasks[id].has_ended && !active.contains(&tasks[id].job))
        .collect())
}

/// Writes the unsaved captures and each job's state. Returns the tasks that have now ended.
pub(super) fn write(edit: &mut Edit<'_>, recorder: &Recorder, stage: Stage<'_>) -> Result<Vec<TaskId>> {
    edit.prepare_pages()?;
    for capture in &recorder.unsaved {
        edit.view.pages.add_capture(edit.db, capture)?;
    }
    edit.index_new_captures()?;
    let cancelled = cancelled(edit.db, &recorder.tasks)?;
    let mut ended = Vec::new();
    for (id, task) in recorder.tasks.iter().enumerate().filter(|(_, task)| !task.has_ended) {
        if cancelled.binary_search(&id).is_ok() {
            store::jobs::set_counts(edit.db, task.job, task.counts)?;
            ended.push(id);
            continue;
        }
        let Some(state) = job_state(edit, recorder, id, stage) else {
            continue;
        };
        let has_ended = !state.status.is_active();
        store::jobs::set_counts(edit.db, task.job, state.counts)?;
        if has_ended || task.saved.is_none() {
            store::jobs::set_status(
                edit.db,
                task.job,
                state.status,
                state.reason.as_deref(),
                has_ended.then_some(edit.time),
            )?;
        }
        if has_ended {
            ended.push(id);
        }
    }
    Ok(ended)
}

/// The state to write for a job, unless the file has it already.
fn job_state(edit: &Edit<'_>, recorder: &Recorder, id: TaskId, stage: Stage<'_>) -> Option<JobState> {
    let task = &recorder.tasks[id];
    let outcome = |crawl| {
        let evidence = Evidence {
            crawl,
            starts: &recorder.starts,
            boundaries: &recorder.config.boundaries,
            entities: edit.entities(),
        };
        task.outcome(id, &evidence)
    };
    let is_done = task.counts.waiting == 0 && task.to_revisit.is_empty();
    // Another job's redirects may yet show that the place where this one's start page was sent is a wall.
    let awaits_others = task.counts.pages == 0 && task.gaps.has_doubts();
    match stage {
        Stage::Waiting => None,
        Stage::Running(crawl) if is_done && !awaits_others => Some(outcome(crawl)),
        Stage::Running(_) if task.saved == Some(task.counts) => None,
        Stage::Running(_) => Some(task.with_status(JobStatus::Running, None)),
        Stage::Ended(Some(crawl), _) if is_done => Some(outcome(crawl)),
        Stage::Ended(_, cause) => Some(task.with_status(JobStatus::Interrupted, cause.map(String::from))),
    }
}
