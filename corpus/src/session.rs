//! One program's use of a corpus: its connection, its view, and the transactions that keep the two alike.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use crate::curate::edit::Edit;
use crate::error::{Error, FileFault, Result};
use crate::period::Period;
use crate::step::{Action, Change};
use crate::store::crawl_lock::{self, CrawlLock};
use crate::store::database::{Database, unsaved_path};
use crate::store::{self, Db, PATIENCE};
use crate::view::View;
use crate::view::past::Past;
use crate::warning::{Monitor, Warning};

/// Clones share the connection and the view.
#[derive(Clone)]
pub(crate) struct Session {
    shared: Arc<Shared>,
    pub monitor: Monitor,
    /// With one, reads see only the captures of that period, and nothing can be written.
    past: Option<(Period, Arc<Mutex<Past>>)>,
}

struct Shared {
    path: PathBuf,
    /// The process that opened it. A forked one has its mutexes and its locks, but not the threads that hold them.
    process: u32,
    /// `None` once it is closed.
    open: Mutex<Option<Open>>,
}

struct Open {
    database: Database,
    backing: Backing,
    view: View,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Backing {
    File,
    /// There is no file yet, and reads see an empty corpus.
    Absent,
    /// The file needs an upgrade that cannot be written to it, so reads see an upgraded copy of it as it was at this time.
    Copy(SystemTime),
}

impl Session {
    /// It creates no file.
    pub fn open(path: &Path, monitor: Monitor) -> Result<Self> {
        let absolute = absolute(path).map_err(|error| Error::from(error).in_file(path))?;
        let (database, backing) = match absolute.exists() {
            true => (
                Database::open(&absolute).map_err(|error| error.in_file(path))?,
                Backing::File,
            ),
            false => (Database::empty()?, Backing::Absent),
        };
        crawl_lock::remove_abandoned(&absolute);
        let open = Mutex::new(Some(Open {
            database,
            backing,
            view: View::new(&absolute),
        }));
        Ok(Self {
            shared: Arc::new(Shared {
                path: absolute,
                process: std::process::id(),
                open,
            }),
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
        self.consult(work)
    }

    /// As [`read`](Self::read), for a call that is at home in a new corpus.
    pub fn consult<T>(&self, work: impl FnOnce(&mut View, Db<'_>) -> Result<T>) -> Result<T> {
        self.with_open(|open| {
            let is_out_of_date = match open.backing {
                Backing::File => false,
                Backing::Absent => self.path().exists(),
                Backing::Copy(copied) => modified(self.path())? != copied,
            };
            if is_out_of_date {
                open.use_file()?;
            }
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

    /// Makes an edit that the history logs and can take back. `work` says what it did.
    pub fn edit(&self, action: Action, work: impl FnOnce(&mut Edit<'_>) -> Result<String>) -> Result<Change> {
        if can_begin_a_corpus(action) {
            self.create_file()?;
        }
        self.write(|edit| {
            if may_move_pages(action) {
                edit.view.catch_up(edit.db)?;
            }
            let done = work(edit)?;
            edit.conclude(action, done)
        })
    }

    /// Runs `work` in one transaction. If it fails, the file and the view are as before.
    ///
    /// If there is no file, it warns, and `work` meets an empty corpus.
    pub fn write<T>(&self, work: impl FnOnce(&mut Edit<'_>) -> Result<T>) -> Result<T> {
        self.warn_if_absent();
        let outcome = self.write_within(PATIENCE, work)?;
        self.warn_if_unsaved();
        Ok(outcome)
    }

    /// As [`write`](Self::write), waiting no longer than this for another program.
    pub fn write_within<T>(&self, patience: Duration, work: impl FnOnce(&mut Edit<'_>) -> Result<T>) -> Result<T> {
        self.check_is_present()?;
        self.with_open(|open| {
            if self.path().exists() {
                open.use_file()?;
            }
            open.write(&self.monitor, patience, work)
        })
    }

    pub fn create_file(&self) -> Result<()> {
        self.check_is_present()?;
        self.with_open(|open| match open.backing {
            Backing::Absent => open.use_file(),
            Backing::File | Backing::Copy(_) => Ok(()),
        })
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

    fn with_open<T>(&self, work: impl FnOnce(&mut Open) -> Result<T>) -> Result<T> {
        let outcome = if self.is_forked() {
            Err(FileFault::Forked.into())
        } else {
            self.shared.lock().as_mut().map_or(Err(FileFault::Closed.into()), work)
        };
        outcome.map_err(|error| error.in_file(self.path()))
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Option<Open>> {
        self.open.lock().unwrap_or_else(|poisoned| {
            // A call that panicked may have left the view half changed.
            let mut open = poisoned.into_inner();
            if let Some(open) = open.as_mut() {
                open.forget();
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
            open.database.close();
        }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.close();
    }
}

impl Open {
    /// Goes over to the file, which is created if need be.
    fn use_file(&mut self) -> Result<()> {
        if self.backing != Backing::File {
            self.database = Database::open(self.view.path())?;
            self.backing = Backing::File;
            self.forget();
        }
        Ok(())
    }

    fn forget(&mut self) {
        self.view = View::new(self.view.path());
    }

    fn read<T>(&mut self, monitor: &Monitor, work: impl FnOnce(&mut View, Db<'_>) -> Result<T>) -> Result<T> {
        let mut work = Some(work);
        loop {
            let mut has_begun = false;
            let outcome = self.database.read(&monitor.progress, |db| {
                if !store::state::is_current(db)? {
                    return Ok(None);
                }
                has_begun = true;
                self.view.follow(db)?;
                work.take().map(|work| work(&mut self.view, db)).transpose()
            });
            match outcome {
                Ok(Some(found)) => return Ok(found),
                Ok(None) => self.upgrade(monitor)?,
                Err(error) => {
                    // The view may have been halfway through taking something in.
                    if has_begun && matches!(error, Error::File { .. } | Error::Interrupted) {
                        self.forget();
                    }
                    return Err(error);
                }
            }
        }
    }

    /// Brings a file of an older release up to date, or else a temporary copy of it.
    fn upgrade(&mut self, monitor: &Monitor) -> Result<()> {
        let Err(error) = self.write(monitor, PATIENCE, |_| Ok(())) else {
            return Ok(());
        };
        let cannot_write = match error.file_fault() {
            Some(FileFault::ReadOnly | FileFault::DiskFull | FileFault::Unusable) => true,
            Some(FileFault::Io(cause)) => cause.kind() == std::io::ErrorKind::PermissionDenied,
            _ => false,
        };
        if !cannot_write || self.backing != Backing::File {
            return Err(error);
        }
        let mut copy = Self {
            backing: Backing::Copy(modified(self.view.path())?),
            database: self.database.temporary_copy()?,
            view: View::new(self.view.path()),
        };
        copy.write(monitor, PATIENCE, |_| Ok(()))?;
        std::mem::replace(self, copy).database.close();
        Ok(())
    }

    fn write<T>(
        &mut self,
        monitor: &Monitor,
        patience: Duration,
        work: impl FnOnce(&mut Edit<'_>) -> Result<T>,
    ) -> Result<T> {
        // Whether the view may hold something that the file will not, if this fails.
        let mut is_ahead = false;
        let outcome = self.database.write(&monitor.progress, patience, |db| {
            is_ahead = true;
            let is_current = store::state::is_current(db)?;
            if store::migration::is_needed(db)? {
                if CrawlLock::is_held(self.view.path()) {
                    return Err(FileFault::BeingCrawled.into());
                }
                store::migration::run(db)?;
            }
            if !is_current {
                store::words::bring_up_to_date(db)?;
                let mut upgrade = Edit::begin(&mut self.view, db, monitor)?;
                upgrade.follow_the_table_of_sites()?;
                upgrade.save()?;
                store::state::forget_earlier(db)?;
            }
            let mut edit = Edit::begin(&mut self.view, db, monitor)?;
            let outcome = work(&mut edit).inspect_err(|error| {
                is_ahead = !is_current
                    || edit.has_changed_the_view()
                    || matches!(error, Error::File { .. } | Error::Interrupted);
            })?;
            edit.save()?;
            db.progress.check()?;
            Ok(outcome)
        });
        if outcome.is_err() && is_ahead {
            self.forget();
        }
        outcome
    }
}

/// Other edits change what is there, so with no file their path must be mistyped.
fn can_begin_a_corpus(action: Action) -> bool {
    use Action::{Add, AddCaptures, AddPage, AddRule, AddWarc, ImportHyphe};
    matches!(action, Add | AddPage | AddCaptures | AddWarc | ImportHyphe | AddRule)
}

/// Other edits need nothing of the pages, however many there are.
fn may_move_pages(action: Action) -> bool {
    use Action::{AddStartPage, Recode, RemoveStartPage, Rename, SetStatus, SetTags, Tag, TagByTld, Untag};
    !matches!(
        action,
        SetStatus | Rename | AddStartPage | RemoveStartPage | Tag | Untag | TagByTld | Recode | SetTags
    )
}

fn modified(path: &Path) -> std::io::Result<SystemTime> {
    path.metadata()?.modified()
}

/// The file need not exist, but its folder must.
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

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
