//! The connection to a corpus, which no reader can harm or hold up.
//!
//! SQLite cannot write to a file while another program is reading it, and a SELECT that was never finished reads for
//! ever. A write-ahead log would let it, but does not work on network disks, and makes a copy of the file alone lack the
//! last edits. So when readers stay too long, we go on in a copy of the corpus beside it, `NAME.unsaved`. Every linkweave
//! uses that copy for as long as it is there, and the first to find the readers gone moves it into the file.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use linkweave_linkgraph::Progress;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use super::db::Db;
use super::file::{self, PATIENCE};
use super::file_lock::{FileLock, Guard, Level, REPLACES_SQLITES};
use crate::error::{Error, FileFault, Result};

/// How long readers may keep a writer waiting.
const READERS_PATIENCE: Duration = Duration::from_secs(2);

/// Where a corpus is kept.
pub enum Database {
    File(Box<CorpusFile>),
    /// It is deleted when it is closed.
    Temporary(Connection),
}

impl Database {
    /// Opens a corpus, or creates one. The path is absolute, so it is none of SQLite's special names.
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
        self.with_connection(Level::Read, PATIENCE, |connection| back_up(connection, &mut copy))?;
        Ok(Self::Temporary(copy))
    }

    pub fn read<T>(&mut self, progress: &Progress, work: impl FnOnce(Db<'_>) -> Result<T>) -> Result<T> {
        self.with_connection(Level::Read, PATIENCE, |connection| {
            let transaction = connection.transaction()?;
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
            // Exclusive from the start, so that a reader is met before the memory is changed.
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Exclusive)?;
            let outcome = work(Db {
                connection: &transaction,
                progress,
            })?;
            transaction.commit()?;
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
    /// With the `data_version` that the main file had when it was opened. If that changes, another has moved it in.
    unsaved: Option<(Connection, i64)>,
    /// Since when each write has found the file locked.
    blocked_since: Option<Instant>,
}

impl CorpusFile {
    fn open(path: &Path) -> Result<Self> {
        if path.exists() && !path.is_file() {
            return Err(FileFault::NotACorpus.into());
        }
        let lock = FileLock::open(path)?;
        leave_wal_mode(path, lock.file())?;
        let is_empty = || lock.file().metadata().is_ok_and(|about| about.len() == 0);
        let level = if is_empty() || has_hot_journal(path) {
            Level::Write
        } else {
            Level::Read
        };
        let guard = lock.take(level, PATIENCE)?.ok_or(FileFault::Busy)?;
        let mut main = file::connect(path, !REPLACES_SQLITES)?;
        // Reading plays back the journal of a killed writer, which may leave the file empty.
        file::data_version(&main)?;
        if is_empty() {
            // Any copy was left by an earlier corpus of this name.
            set_aside(path)?;
            let transaction = main.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if is_empty() {
                file::create_tables(&transaction)?;
            }
            transaction.commit()?;
        }
        file::format(&main)?;
        main.prepare("SELECT id FROM pages")?;
        drop(guard);
        Ok(Self {
            path: path.to_owned(),
            lock,
            main,
            unsaved: None,
            blocked_since: None,
        })
    }

    /// Moves in what readers kept out, if they are gone by now; else the next program does it.
    fn close(mut self) {
        let _ = self.with_connection(Level::Read, Duration::ZERO, |_| Ok(()));
        // Closing the file would end that reader's lock, and let a later write change what it is reading.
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
        let Self {
            path,
            lock,
            main,
            unsaved,
            blocked_since,
        } = self;
        let copy_path = unsaved_path(path);
        let started = Instant::now();
        loop {
            let left = patience.saturating_sub(started.elapsed());
            if copy_path.is_file() {
                // A file that cannot be written is read through its copy.
                if let Ok(Some(guard)) = lock.take(Level::Write, Duration::ZERO) {
                    *unsaved = None;
                    move_in(path, main, &guard)?;
                    continue;
                }
                // While this is held, nobody moves the copy in.
                let _guard = lock.take(Level::Read, left)?.ok_or(FileFault::Busy)?;
                if !copy_path.is_file() {
                    continue;
                }
                let version = file::data_version(main)?;
                unsaved.take_if(|(_, known)| *known != version);
                let (copy, _) = match unsaved {
                    Some(open) => open,
                    None => unsaved.insert((open_copy(path, main)?, version)),
                };
                copy.busy_timeout(left)?;
                return work(copy);
            }

            let needed = if has_hot_journal(path) { Level::Write } else { level };
            if let Some(_guard) = lock.take(needed, left.min(READERS_PATIENCE))? {
                // Another program may have made a copy, or been killed, while this one waited.
                if copy_path.is_file() || (needed == Level::Read && has_hot_journal(path)) {
                    continue;
                }
                *unsaved = None;
                if level == Level::Write {
                    *blocked_since = None;
                }
                main.busy_timeout(left)?;
                return work(main);
            }

            if level == Level::Write
                && blocked_since.get_or_insert(started).elapsed() >= READERS_PATIENCE
                && let Some(guard) = lock.take(Level::Copy, Duration::ZERO)?
                && !has_hot_journal(path)
            {
                *blocked_since = None;
                // With no room for a copy, all that is left is to wait for the readers.
                make_copy(path, lock.file(), &guard).map_err(|_| FileFault::Busy)?;
            } else if started.elapsed() >= patience {
                return Err(FileFault::Busy.into());
            }
        }
    }
}

/// Where a corpus goes on while readers hold its file.
pub fn unsaved_path(corpus: &Path) -> PathBuf {
    corpus.with_added_extension("unsaved")
}

/// Whether a writer was killed halfway. SQLite then plays its journal back at the next read, which is a write.
fn has_hot_journal(corpus: &Path) -> bool {
    let mut name = corpus.as_os_str().to_owned();
    name.push("-journal");
    let mut first = [0];
    File::open(name)
        .and_then(|mut journal| journal.read_exact(&mut first))
        .is_ok()
        && first != [0]
}

fn make_copy(corpus: &Path, mut file: &File, _no_writer: &Guard<'_>) -> io::Result<()> {
    let path = unsaved_path(corpus);
    let mut copy = tempfile::NamedTempFile::new_in(corpus.with_file_name(""))?;
    copy.as_file().set_permissions(file.metadata()?.permissions())?;
    file.rewind()?;
    io::copy(&mut file, copy.as_file_mut())?;
    copy.as_file().sync_all()?;
    match copy.persist_noclobber(&path) {
        Ok(_) => Ok(()),
        // Another program was quicker, and may have written to its copy already.
        Err(_) if path.is_file() => Ok(()),
        Err(error) => Err(error.error),
    }
}

/// In one transaction. If this is killed before the copy is removed, the next program does it again.
fn move_in(corpus: &Path, main: &mut Connection, _no_reader: &Guard<'_>) -> Result<()> {
    let path = unsaved_path(corpus);
    if !path.is_file() {
        return Ok(());
    }
    back_up(&open_copy(corpus, main)?, main)?;
    Ok(fs::remove_file(&path)?)
}

fn back_up(from: &Connection, to: &mut Connection) -> Result<()> {
    match Backup::new(from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(FileFault::Busy.into()),
    }
}

/// Connects to the corpus's copy. One that belongs to another corpus is set aside, with an error that comes once.
fn open_copy(corpus: &Path, main: &Connection) -> Result<Connection> {
    let copy = file::connect(&unsaved_path(corpus), true)?;
    if follows(&copy, main)? {
        return Ok(copy);
    }
    // Windows cannot rename a file that is open.
    drop(copy);
    Err(Error::from(FileFault::CopySetAside(set_aside(corpus)?)))
}

/// Whether a copy goes on from this corpus, and not from another that had its name.
fn follows(copy: &Connection, main: &Connection) -> Result<bool> {
    if file::format(copy).is_err() {
        return Ok(false);
    }
    let query = "SELECT id, time FROM history ORDER BY id DESC LIMIT 1";
    let Some(last) = main
        .query_row(query, [], |row| <(i64, i64)>::try_from(row))
        .optional()?
    else {
        return Ok(true);
    };
    Ok(copy
        .prepare("SELECT 1 FROM history WHERE id = ? AND time = ?")?
        .exists(last)?)
}

/// Keeps any copy as a corpus of its own, and gives its new name: `NAME.recovered.linkweave`.
fn set_aside(corpus: &Path) -> io::Result<PathBuf> {
    let named = |label: &str| {
        corpus
            .with_extension(label)
            .with_added_extension(corpus.extension().unwrap_or_default())
    };
    let mut other = named("recovered");
    let mut number = 1;
    while fs::symlink_metadata(&other).is_ok() {
        number += 1;
        other = named(&format!("recovered-{number}"));
    }
    match fs::rename(unsaved_path(corpus), &other) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(other),
    }
}

/// A SQLite tool may have switched the file to a write-ahead log, which cannot be used without SQLite's own locks.
fn leave_wal_mode(corpus: &Path, mut file: &File) -> Result<()> {
    const WRITE_VERSION: usize = 18;
    let mut header = [0; 100];
    if file.read_exact(&mut header).is_err() || header[WRITE_VERSION] != 2 {
        return Ok(());
    }
    if header[68..72] != file::APPLICATION_ID.to_be_bytes() {
        return Err(FileFault::NotACorpus.into());
    }
    Ok(file::connect(corpus, true)?.pragma_update(None, "journal_mode", "DELETE")?)
}
