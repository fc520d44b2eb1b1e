//! The connection and the view of an open corpus, and the transactions that keep the two in step.

use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::curate::edit::Edit;
use crate::error::{Error, FileFault, Result};
use crate::store::crawl_lock::CrawlLock;
use crate::store::database::Database;
use crate::store::{self, Db, PATIENCE};
use crate::view::View;
use crate::warning::Monitor;

pub(super) struct OpenCorpus {
    database: Database,
    backing: Backing,
    pub view: View,
}

/// What the database is connected to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Backing {
    File,
    /// There is no file yet, and reads see an empty corpus.
    Absent,
    /// The file needs an upgrade but cannot be written, so reads see an upgraded copy. The time is that of the file's
    /// last change before it was copied.
    Copy(SystemTime),
}

impl OpenCorpus {
    /// Connects to the file at an absolute path, or to an empty corpus if there is no file.
    pub fn new(path: &Path) -> Result<Self> {
        let (database, backing) = if path.exists() {
            (Database::open(path)?, Backing::File)
        } else {
            (Database::empty()?, Backing::Absent)
        };
        Ok(Self {
            database,
            backing,
            view: View::new(path),
        })
    }

    pub fn close(self) {
        self.database.close();
    }

    pub fn create_file(&mut self) -> Result<()> {
        match self.backing {
            Backing::Absent => self.use_file(),
            Backing::File | Backing::Copy(_) => Ok(()),
        }
    }

    /// Drops the view, so that the next transaction reads everything from the file.
    pub fn reset_view(&mut self) {
        self.view = View::new(self.view.path());
    }

    /// Connects to the file itself, and creates it if there is none.
    fn use_file(&mut self) -> Result<()> {
        if self.backing != Backing::File {
            self.database = Database::open(self.view.path())?;
            self.backing = Backing::File;
            self.reset_view();
        }
        Ok(())
    }

    /// Runs `work` in a read transaction, after any upgrade that the file needs.
    pub fn read<T>(&mut self, monitor: &Monitor, work: impl FnOnce(&mut View, Db<'_>) -> Result<T>) -> Result<T> {
        let is_out_of_date = match self.backing {
            Backing::File => false,
            Backing::Absent => self.view.path().exists(),
            Backing::Copy(copied) => modified(self.view.path())? != copied,
        };
        if is_out_of_date {
            self.use_file()?;
        }

        // `work` runs at most once, but the loop may go round first for an upgrade.
        let mut work = Some(work);
        loop {
            let mut has_begun = false;
            let outcome = self.database.read(&monitor.progress, |db| {
                if !store::state::is_current(db)? {
                    return Ok(None);
                }
                has_begun = true;
                self.view.follow(db)?;
                match work.take() {
                    Some(work) => work(&mut self.view, db).map(Some),
                    None => Ok(None),
                }
            });
            match outcome {
                Ok(Some(found)) => return Ok(found),
                Ok(None) => self.upgrade(monitor)?,
                Err(error) => {
                    if has_begun && may_break_the_view(&error) {
                        self.reset_view();
                    }
                    return Err(error);
                }
            }
        }
    }

    /// Upgrades a file of an older release. If the file cannot be written, upgrades a temporary copy.
    fn upgrade(&mut self, monitor: &Monitor) -> Result<()> {
        let Err(error) = self.write_transaction(monitor, PATIENCE, |_| Ok(())) else {
            return Ok(());
        };
        let cannot_write = match error.file_fault() {
            Some(FileFault::ReadOnly | FileFault::DiskFull | FileFault::Unusable) => true,
            Some(FileFault::Io(cause)) => cause.kind() == io::ErrorKind::PermissionDenied,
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
        copy.write_transaction(monitor, PATIENCE, |_| Ok(()))?;
        let original = std::mem::replace(self, copy);
        original.close();
        Ok(())
    }

    /// Runs `work` in a write transaction, on the file itself if there is one.
    pub fn write<T>(
        &mut self,
        monitor: &Monitor,
        patience: Duration,
        work: impl FnOnce(&mut Edit<'_>) -> Result<T>,
    ) -> Result<T> {
        if self.view.path().exists() {
            self.use_file()?;
        }
        self.write_transaction(monitor, patience, work)
    }

    fn write_transaction<T>(
        &mut self,
        monitor: &Monitor,
        patience: Duration,
        work: impl FnOnce(&mut Edit<'_>) -> Result<T>,
    ) -> Result<T> {
        // Whether the view may have changes that the file will lack if the transaction fails.
        let mut view_is_ahead = false;
        let outcome = self.database.write(&monitor.progress, patience, |db| {
            view_is_ahead = true;
            let was_upgraded = upgrade_if_needed(&mut self.view, db, monitor)?;

            let mut edit = Edit::begin(&mut self.view, db, monitor)?;
            let outcome = work(&mut edit);
            match &outcome {
                Ok(_) => {
                    edit.save()?;
                    db.progress.check()?;
                }
                Err(error) => view_is_ahead = was_upgraded || edit.has_changed_the_view() || may_break_the_view(error),
            }
            outcome
        });
        if outcome.is_err() && view_is_ahead {
            self.reset_view();
        }
        outcome
    }
}

/// Brings the format and the indexes up to date. Returns whether that was needed.
fn upgrade_if_needed(view: &mut View, db: Db<'_>, monitor: &Monitor) -> Result<bool> {
    if store::state::is_current(db)? {
        return Ok(false);
    }
    if store::migration::is_needed(db)? {
        if CrawlLock::is_held(view.path()) {
            return Err(FileFault::BeingCrawled.into());
        }
        store::migration::run(db)?;
    }
    store::words::bring_up_to_date(db)?;

    let mut edit = Edit::begin(view, db, monitor)?;
    edit.apply_table_of_sites()?;
    edit.save()?;
    store::state::forget_earlier(db)?;
    Ok(true)
}

/// Whether an error may have stopped the view halfway through an update.
fn may_break_the_view(error: &Error) -> bool {
    matches!(error, Error::File { .. } | Error::Interrupted)
}

fn modified(path: &Path) -> io::Result<SystemTime> {
    path.metadata()?.modified()
}
