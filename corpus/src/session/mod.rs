//! One program's use of a corpus. Every read and write goes through a [`Session`].

mod open;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::curate::edit::Edit;
use crate::error::{Error, FileFault, Result};
use crate::period::Period;
use crate::step::{Action, Change};
use crate::store::crawl_lock;
use crate::store::unsaved::unsaved_path;
use crate::store::{Db, PATIENCE};
use crate::view::View;
use crate::view::past::Past;
use crate::warning::{Monitor, Warning};
use open::OpenCorpus;

/// A handle on an open corpus. Clones share the connection and the view.
#[derive(Clone)]
pub(crate) struct Session {
    shared: Arc<Shared>,
    pub monitor: Monitor,
    /// If this is set, reads see only the captures of the period, and nothing can be written.
    past: Option<(Period, Arc<Mutex<Past>>)>,
}

struct Shared {
    path: PathBuf,
    /// The process that opened the corpus. A forked process inherits the locks, but not the threads that hold them.
    process: u32,
    /// `None` once it is closed.
    open: Mutex<Option<OpenCorpus>>,
}

impl Session {
    /// Opens a corpus, and creates no file.
    pub fn open(path: &Path, monitor: Monitor) -> Result<Self> {
        let absolute = absolute(path).map_err(|error| Error::from(error).in_file(path))?;
        let open = OpenCorpus::new(&absolute).map_err(|error| error.in_file(path))?;
        crawl_lock::remove_abandoned(&absolute);

        let shared = Shared {
            path: absolute,
            process: std::process::id(),
            open: Mutex::new(Some(open)),
        };
        Ok(Self {
            shared: Arc::new(shared),
            monitor,
            past: None,
        })
    }

    pub fn with_monitor(&self, monitor: Monitor) -> Self {
        Self {
            monitor,
            ..self.clone()
        }
    }

    pub fn in_period(&self, period: Period) -> Self {
        Self {
            past: Some((period, Arc::default())),
            ..self.clone()
        }
    }

    /// The same corpus with all its captures.
    pub fn present(&self) -> Self {
        Self {
            past: None,
            ..self.clone()
        }
    }

    pub fn period(&self) -> Period {
        self.past.as_ref().map_or(Period::ALWAYS, |(period, _)| *period)
    }

    pub fn check_is_present(&self) -> Result<()> {
        if self.past.is_some() {
            Err(Error::InThePast)
        } else {
            Ok(())
        }
    }

    pub fn path(&self) -> &Path {
        &self.shared.path
    }

    pub fn is_forked(&self) -> bool {
        self.shared.process != std::process::id()
    }

    pub fn close(&self) {
        self.shared.close();
    }

    /// Runs `work` on the corpus as the file now has it. If there is no file, it warns.
    pub fn read<T>(&self, work: impl FnOnce(&mut View, Db<'_>) -> Result<T>) -> Result<T> {
        self.warn_if_absent();
        self.read_quietly(work)
    }

    /// Like [`read`](Self::read), but gives no warning if there is no file.
    pub fn read_quietly<T>(&self, work: impl FnOnce(&mut View, Db<'_>) -> Result<T>) -> Result<T> {
        self.with_open(|open| {
            open.read(&self.monitor, |view, db| match &self.past {
                Some((period, past)) => lock(past).read(view, db, *period, work),
                None => work(view, db),
            })
        })
    }

    /// Runs `work` on what is in memory, which may be behind the file.
    pub fn peek<T>(&self, work: impl FnOnce(&View) -> T) -> Result<T> {
        self.with_open(|open| Ok(work(&open.view)))
    }

    /// Makes an edit that the history logs and can undo. `work` returns a summary of what it did.
    pub fn edit(&self, action: Action, work: impl FnOnce(&mut Edit<'_>) -> Result<String>) -> Result<Change> {
        let ((), change) = self.edit_returning(action, |edit| Ok(((), work(edit)?)))?;
        Ok(change)
    }

    /// Like [`edit`](Self::edit), for `work` that returns a value as well as its summary.
    pub fn edit_returning<T>(
        &self,
        action: Action,
        work: impl FnOnce(&mut Edit<'_>) -> Result<(T, String)>,
    ) -> Result<(T, Change)> {
        if can_begin_a_corpus(action) {
            self.create_file()?;
        }
        self.write(|edit| {
            if may_move_pages(action) {
                edit.view.catch_up(edit.db)?;
            }
            let (value, summary) = work(edit)?;
            Ok((value, edit.conclude(action, summary)?))
        })
    }

    /// Runs `work` in one transaction. If it fails, the file and the view stay as they were.
    ///
    /// If there is no file, this warns, and `work` sees an empty corpus.
    pub fn write<T>(&self, work: impl FnOnce(&mut Edit<'_>) -> Result<T>) -> Result<T> {
        self.warn_if_absent();
        let outcome = self.write_within(PATIENCE, work)?;
        self.warn_if_unsaved();
        Ok(outcome)
    }

    /// Like [`write`](Self::write), but gives no warning, and waits no longer than `patience` for another program.
    pub fn write_within<T>(&self, patience: Duration, work: impl FnOnce(&mut Edit<'_>) -> Result<T>) -> Result<T> {
        self.check_is_present()?;
        self.with_open(|open| open.write(&self.monitor, patience, work))
    }

    pub fn create_file(&self) -> Result<()> {
        self.check_is_present()?;
        self.with_open(OpenCorpus::create_file)
    }

    fn warn_if_absent(&self) {
        if !self.path().exists() {
            self.monitor.warn(Warning::NoFile(self.path().to_owned()));
        }
    }

    /// Warns if the file alone lacks the latest changes, because another program is reading it.
    pub fn warn_if_unsaved(&self) {
        let copy = unsaved_path(self.path());
        if copy.is_file() {
            self.monitor.warn(Warning::Unsaved(copy));
        }
    }

    fn with_open<T>(&self, work: impl FnOnce(&mut OpenCorpus) -> Result<T>) -> Result<T> {
        if self.is_forked() {
            return Err(Error::from(FileFault::Forked).in_file(self.path()));
        }
        let outcome = match self.shared.lock().as_mut() {
            Some(open) => work(open),
            None => Err(FileFault::Closed.into()),
        };
        outcome.map_err(|error| error.in_file(self.path()))
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Option<OpenCorpus>> {
        self.open.lock().unwrap_or_else(|poisoned| {
            // A call that panicked may have left the view half changed.
            let mut open = poisoned.into_inner();
            if let Some(open) = open.as_mut() {
                open.reset_view();
            }
            self.open.clear_poison();
            open
        })
    }

    fn close(&self) {
        if self.process != std::process::id() {
            return;
        }
        if let Some(open) = self.lock().take() {
            open.close();
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.close();
    }
}

/// Whether an edit creates the file. The other edits change what is there, so a missing file means a mistyped path.
fn can_begin_a_corpus(action: Action) -> bool {
    use Action::{Add, AddCaptures, AddPage, AddRule, AddWarc, ImportHyphe};
    matches!(action, Add | AddPage | AddCaptures | AddWarc | ImportHyphe | AddRule)
}

/// Whether an edit needs the index of pages. The other edits stay quick, however many pages there are.
fn may_move_pages(action: Action) -> bool {
    use Action::{AddStartPage, Recode, RemoveStartPage, Rename, SetStatus, SetTags, Tag, TagByTld, Untag};
    !matches!(
        action,
        SetStatus | Rename | AddStartPage | RemoveStartPage | Tag | Untag | TagByTld | Recode | SetTags
    )
}

/// Makes a path absolute and follows its links. The file need not exist, but its folder must.
fn absolute(path: &Path) -> std::io::Result<PathBuf> {
    path.canonicalize().or_else(|error| {
        let path = std::path::absolute(path)?;
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if error.kind() == std::io::ErrorKind::NotFound => {
                Ok(folder.canonicalize()?.join(name))
            }
            _ => Err(error),
        }
    })
}

/// Locks a mutex, even if a thread panicked while holding it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
