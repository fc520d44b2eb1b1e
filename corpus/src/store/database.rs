//! The connection to a corpus. No reader can harm it or hold it up: see [`unsaved`](super::unsaved).

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use linkweave_linkgraph::Progress;
use rusqlite::{Connection, TransactionBehavior};

use super::db::Db;
use super::error::{SqlResult, from_sqlite};
use super::file::{self, Locking, PATIENCE};
use super::file_lock::{FileLock, Level, REPLACES_SQLITE_LOCKS};
use super::unsaved::{make_copy, move_in, open_copy, set_aside, unsaved_path};
use crate::error::{FileFault, Result};

/// How long readers may keep a writer waiting.
const READERS_PATIENCE: Duration = Duration::from_secs(2);

/// Where a corpus is kept.
pub enum Database {
    File(Box<CorpusFile>),
    /// A database that SQLite deletes when it is closed.
    Temporary(Connection),
}

impl Database {
    /// Opens a corpus, or creates one. The path must be absolute, so that it cannot be one of SQLite's special names.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::File(Box::new(CorpusFile::open(path)?)))
    }

    /// A corpus with nothing in it.
    pub fn empty() -> Result<Self> {
        let connection = file::temporary()?;
        file::create_tables(&connection)?;
        Ok(Self::Temporary(connection))
    }

    pub fn temporary_copy(&mut self) -> Result<Self> {
        let mut copy = file::temporary()?;
        self.with_connection(Level::Read, PATIENCE, |connection| file::back_up(connection, &mut copy))?;
        Ok(Self::Temporary(copy))
    }

    pub fn read<T>(&mut self, progress: &Progress, work: impl FnOnce(Db<'_>) -> Result<T>) -> Result<T> {
        self.with_connection(Level::Read, PATIENCE, |connection| {
            let transaction = connection.transaction().map_err(from_sqlite)?;
            work(Db {
                connection: &transaction,
                progress,
            })
        })
    }

    /// Commits if `work` succeeds. It waits no longer than `patience` for other programs.
    pub fn write<T>(
        &mut self,
        progress: &Progress,
        patience: Duration,
        work: impl FnOnce(Db<'_>) -> Result<T>,
    ) -> Result<T> {
        self.with_connection(Level::Write, patience, |connection| {
            // The lock is exclusive from the start, so that any reader is found before the view is changed.
            let transaction = connection
                .transaction_with_behavior(TransactionBehavior::Exclusive)
                .map_err(from_sqlite)?;
            let outcome = work(Db {
                connection: &transaction,
                progress,
            })?;
            transaction.commit().map_err(from_sqlite)?;
            Ok(outcome)
        })
    }

    pub fn close(self) {
        if let Self::File(file) = self {
            file.close();
        }
    }

    fn with_connection<T>(
        &mut self,
        level: Level,
        patience: Duration,
        work: impl FnOnce(&mut Connection) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::File(file) => file.with_connection(level, patience, work),
            Self::Temporary(connection) => work(connection),
        }
    }
}

pub struct CorpusFile {
    path: PathBuf,
    lock: FileLock,
    main: Connection,
    unsaved: Option<OpenCopy>,
    /// When writes began to find the file locked, if none has succeeded since.
    blocked_since: Option<Instant>,
}

impl CorpusFile {
    fn open(path: &Path) -> Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(FileFault::NotACorpus.into());
        }
        let lock = FileLock::open(path)?;
        leave_wal_mode(path, lock.file())?;

        let level = if is_empty(lock.file()) || has_hot_journal(path) {
            Level::Write
        } else {
            Level::Read
        };
        let guard = lock.take(level, PATIENCE)?.ok_or(FileFault::Busy)?;
        let locking = if REPLACES_SQLITE_LOCKS {
            Locking::ByCaller
        } else {
            Locking::BySqlite
        };
        let mut main = file::connect(path, locking)?;

        // Reading plays back the journal of a killed writer, which may leave the file empty.
        file::data_version(&main)?;
        if is_empty(lock.file()) {
            // Any copy was left by an earlier corpus of this name.
            set_aside(path)?;
            create_if_empty(&mut main, lock.file())?;
        }
        file::format(&main)?;
        // This fails if the tables are missing or damaged.
        main.prepare("SELECT id FROM pages").map_err(from_sqlite)?;
        drop(guard);
        Ok(Self {
            path: path.to_owned(),
            lock,
            main,
            unsaved: None,
            blocked_since: None,
        })
    }

    /// Moves any unsaved copy in, if the readers are gone by now. Otherwise the next program does it.
    fn close(mut self) {
        let _ = self.with_connection(Level::Read, Duration::ZERO, |_| Ok(()));
        // Closing the file would end the lock of a reader in this process, and let a write change what it reads.
        if self.lock.is_also_held_in_this_process() {
            std::mem::forget(self);
        }
    }

    /// Runs `work` on the connection that has the corpus's latest state.
    fn with_connection<T>(
        &mut self,
        level: Level,
        patience: Duration,
        work: impl FnOnce(&mut Connection) -> Result<T>,
    ) -> Result<T> {
        let copy_path = unsaved_path(&self.path);
        let started = Instant::now();
        loop {
            let time_left = patience.saturating_sub(started.elapsed());
            if copy_path.is_file() {
                // If this lock is refused, as it is for a read-only file, the copy stays in use.
                if let Ok(Some(guard)) = self.lock.take(Level::Write, Duration::ZERO) {
                    self.unsaved = None;
                    move_in(&self.path, &mut self.main, &guard)?;
                    continue;
                }

                // While this is held, no program can move the copy in.
                let _guard = self.lock.take(Level::Read, time_left)?.ok_or(FileFault::Busy)?;
                if !copy_path.is_file() {
                    continue;
                }
                let copy = connect_to_copy(&mut self.unsaved, &self.path, &self.main)?;
                copy.busy_timeout(time_left).map_err(from_sqlite)?;
                return work(copy);
            }

            let needed = if has_hot_journal(&self.path) {
                Level::Write
            } else {
                level
            };
            if let Some(_guard) = self.lock.take(needed, time_left.min(READERS_PATIENCE))? {
                // Another program may have made a copy, or been killed, while this one waited.
                if copy_path.is_file() || (needed == Level::Read && has_hot_journal(&self.path)) {
                    continue;
                }
                self.unsaved = None;
                if level == Level::Write {
                    self.blocked_since = None;
                }
                self.main.busy_timeout(time_left).map_err(from_sqlite)?;
                return work(&mut self.main);
            }

            let has_copied = level == Level::Write && self.copy_if_long_blocked(started)?;
            if !has_copied && started.elapsed() >= patience {
                return Err(FileFault::Busy.into());
            }
        }
    }

    /// Makes the copy if readers have kept writes waiting for too long. Returns whether it did.
    fn copy_if_long_blocked(&mut self, write_started: Instant) -> Result<bool> {
        let blocked_since = *self.blocked_since.get_or_insert(write_started);
        if blocked_since.elapsed() < READERS_PATIENCE {
            return Ok(false);
        }
        let Some(guard) = self.lock.take(Level::Copy, Duration::ZERO)? else {
            return Ok(false);
        };
        if has_hot_journal(&self.path) {
            return Ok(false);
        }

        self.blocked_since = None;
        // If there is no room for a copy, the user can only wait for the readers.
        make_copy(&self.path, self.lock.file(), &guard).map_err(|_| FileFault::Busy)?;
        Ok(true)
    }
}

/// A connection to the unsaved copy.
struct OpenCopy {
    connection: Connection,
    /// The main file's `data_version` when the copy was opened. If that changes, another program has moved the copy in.
    main_version: i64,
}

/// The connection to the copy that is there now. It is kept in `cached` for the next transaction.
fn connect_to_copy<'c>(
    cached: &'c mut Option<OpenCopy>,
    corpus: &Path,
    main: &Connection,
) -> Result<&'c mut Connection> {
    let main_version = file::data_version(main)?;
    if cached.as_ref().is_some_and(|copy| copy.main_version != main_version) {
        *cached = None;
    }
    let copy = match cached {
        Some(copy) => copy,
        None => cached.insert(OpenCopy {
            connection: open_copy(corpus, main)?,
            main_version,
        }),
    };
    Ok(&mut copy.connection)
}

/// Whether a writer was killed halfway. SQLite then plays its journal back at the next read, which is a write.
fn has_hot_journal(corpus: &Path) -> bool {
    let mut name = corpus.as_os_str().to_owned();
    name.push("-journal");
    let Ok(mut journal) = File::open(name) else {
        return false;
    };

    let mut first_byte = [0];
    journal.read_exact(&mut first_byte).is_ok() && first_byte != [0]
}

/// Turns the write-ahead log off, if a SQLite tool has turned it on. It cannot be used without SQLite's own locks.
fn leave_wal_mode(corpus: &Path, mut file: &File) -> Result<()> {
    // These come from the header of SQLite's file format.
    const HEADER_BYTES: usize = 100;
    const WRITE_VERSION_AT: usize = 18;
    const WAL_VERSION: u8 = 2;
    const APPLICATION_ID_AT: Range<usize> = 68..72;

    let mut header = [0; HEADER_BYTES];
    if file.read_exact(&mut header).is_err() || header[WRITE_VERSION_AT] != WAL_VERSION {
        return Ok(());
    }
    if header[APPLICATION_ID_AT] != file::APPLICATION_ID.to_be_bytes() {
        return Err(FileFault::NotACorpus.into());
    }
    let connection = file::connect(corpus, Locking::BySqlite)?;
    connection
        .pragma_update(None, "journal_mode", "DELETE")
        .map_err(from_sqlite)
}

fn is_empty(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.len() == 0)
}

/// Creates the tables, unless another program has just done so.
fn create_if_empty(connection: &mut Connection, file: &File) -> SqlResult<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    if is_empty(file) {
        file::create_tables(&transaction)?;
    }
    Ok(transaction.commit()?)
}
