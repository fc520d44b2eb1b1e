//! The history, undo and redo.

use super::Corpus;
use crate::curate::undo;
#[cfg(doc)]
use crate::error::ArgumentFault;
use crate::error::{Error, Result};
use crate::ids::{JobId, StepId};
use crate::step::{Change, Step};
use crate::store;

/// The history, undo and redo.
impl Corpus {
    /// Lists every decision and crawl, oldest first.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn history(&self) -> Result<Vec<Step>> {
        self.session.read(|_, db| store::history::steps(db))
    }

    /// The latest edit or crawl that has not been undone.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn last_step(&self) -> Result<Option<Step>> {
        self.session.read(|_, db| undo::last_step(db))
    }

    /// The edit or the crawl that [`redo`](Self::redo) would bring back.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn last_undone(&self) -> Result<Option<Step>> {
        self.session.read(|view, db| undo::last_undone(view, db))
    }

    /// Takes back the latest edit that has not been undone. What was crawled since then stays.
    ///
    /// # Errors
    ///
    /// [`Error::NothingToUndo`] if there is no such edit.
    pub fn undo(&self) -> Result<Change> {
        self.session.write(undo::undo_last_edit)
    }

    /// Takes back the [last step](Self::last_step), which may be an edit or a crawl.
    ///
    /// # Errors
    ///
    /// [`Error::NothingToUndo`] if there is no such step. [`ArgumentFault::JobStillRunning`] if it is a crawl that has
    /// not ended.
    pub fn undo_last_step(&self) -> Result<Change> {
        self.session.write(|edit| {
            let step = undo::last_step(edit.db)?.ok_or(Error::NothingToUndo)?;
            undo::undo_step(edit, step.id)
        })
    }

    /// Takes back a step of the history: any crawl, or the last edit.
    ///
    /// # Errors
    ///
    /// [`Error::NoStep`] if there is no such step, and [`Error::CannotUndo`] if it is neither of those.
    /// [`ArgumentFault::JobStillRunning`] if it is a crawl that has not ended.
    pub fn undo_step(&self, step: StepId) -> Result<Change> {
        self.session.write(|edit| undo::undo_step(edit, step))
    }

    /// Hides what some jobs found: their pages and links, and the entities that only they discovered. Where a job
    /// refreshed a page, the earlier copy counts again.
    ///
    /// # Errors
    ///
    /// [`Error::NoJob`] if a job does not exist. [`Error::Argument`] if the list is empty, or if a job is running or is
    /// undone already.
    pub fn undo_jobs(&self, jobs: &[JobId]) -> Result<Change> {
        self.session.write(|edit| undo::undo_jobs(edit, jobs))
    }

    /// Brings back what the last undo took back.
    ///
    /// # Errors
    ///
    /// [`Error::NothingToRedo`] if nothing is undone. [`Error::CannotRedo`] if the redo would overwrite a later edit.
    pub fn redo(&self) -> Result<Change> {
        self.session.write(|edit| undo::redo(edit, None))
    }

    /// Brings back any step that was undone.
    ///
    /// # Errors
    ///
    /// [`Error::NoStep`] if there is no such step. [`Error::CannotRedo`] if the step is not undone, or if the redo
    /// would overwrite a later edit.
    pub fn redo_step(&self, step: StepId) -> Result<Change> {
        self.session.write(|edit| undo::redo(edit, Some(step)))
    }
}
