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

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OptionalExtension};

use super::file::{self, PATIENCE};
use super::file_lock::{FileLock, Guard, Level, REPLACES_SQLITES};
use crate::table::{Output, unused_name};
use crate::{Error, Result};

/// How long readers may keep a writer waiting.
const READERS_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Database {
    path: PathBuf,
    lock: FileLock,
    main: Connection,
    /// With the `data_version` that the main file had when it was opened. If that changes, another has moved it in.
    unsaved: Option<(Connection, i64)>,
    /// Goes up whenever the connection in use changes.
    generation: u64,
    /// Since when each write has found the file locked.
    blocked_since: Option<Instant>,
}

impl Database {
    /// Opens a corpus, or creates one.
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |error| Error::io(path.display(), error);
        if path.exists() && !path.is_file() {
            return Err(file::not_a_corpus(path));
        }
        let lock = FileLock::open(path).map_err(failed)?;
        // An absolute path is never taken for one of SQLite's special names, such as `:memory:`.
        let absolute = path.canonicalize().map_err(failed)?;
        leave_wal_mode(&absolute, lock.file())?;
        let is_empty = || lock.file().metadata().is_ok_and(|about| about.len() == 0);
        let level = if is_empty() || has_hot_journal(&absolute) { Level::Write } else { Level::Read };
        let guard = lock.take(level, PATIENCE).map_err(failed)?.ok_or_else(|| file::busy(path))?;
        if is_empty() {
            // Any copy was left by an earlier corpus of this name.
            set_aside(&absolute).map_err(failed)?;
        }
        let mut main = file::connect(&absolute, !REPLACES_SQLITES)?;
        file::check_or_create(&mut main, path)?;
        drop(guard);
        Ok(Self { path: absolute, lock, main, unsaved: None, generation: 0, blocked_since: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Moves in what readers kept out, if they are gone by now; else the next program does it.
    pub fn close(mut self) {
        let _ = self.with_connection(Level::Read, Duration::ZERO, |_, _| Ok(()));
        // Closing the file would end that reader's lock, and let a later write change what it is reading.
        if self.lock.is_also_held_in_this_process() {
            std::mem::forget(self);
        }
    }

    /// Runs `work` on the connection that has the corpus's latest state. It is also given a number that stays the same
    /// for as long as that connection does.
    pub fn with_connection<T>(
        &mut self,
        level: Level,
        patience: Duration,
        work: impl FnOnce(&mut Connection, u64) -> Result<T>,
    ) -> Result<T> {
        let Self { path, lock, main, unsaved, generation, blocked_since } = self;
        let take = |level, patience| lock.take(level, patience).map_err(|error| Error::io(path.display(), error));
        let copy_path = unsaved_path(path);
        let started = Instant::now();
        loop {
            let left = patience.saturating_sub(started.elapsed());
            if copy_path.is_file() {
                // A file that cannot be written is read through its copy.
                if let Ok(Some(guard)) = take(Level::Write, Duration::ZERO) {
                    *unsaved = None;
                    *generation += 1;
                    move_in(path, main, &guard)?;
                    continue;
                }
                // While this is held, nobody moves the copy in.
                let _guard = take(Level::Read, left)?.ok_or_else(|| file::busy(path))?;
                if !copy_path.is_file() {
                    continue;
                }
                let version = file::data_version(main)?;
                unsaved.take_if(|(_, known)| *known != version);
                if unsaved.is_none() {
                    *unsaved = Some((open_copy(path, main)?, version));
                    *generation += 1;
                }
                let Some((copy, _)) = unsaved else { continue };
                copy.busy_timeout(left)?;
                return work(copy, *generation);
            }

            let needed = if has_hot_journal(path) { Level::Write } else { level };
            if let Some(_guard) = take(needed, left.min(READERS_PATIENCE))? {
                // Another program may have made a copy, or been killed, while this one waited.
                if copy_path.is_file() || (needed == Level::Read && has_hot_journal(path)) {
                    continue;
                }
                if unsaved.take().is_some() {
                    *generation += 1;
                }
                if level == Level::Write {
                    *blocked_since = None;
                }
                main.busy_timeout(left)?;
                return work(main, *generation);
            }

            if level == Level::Write
                && blocked_since.get_or_insert(started).elapsed() >= READERS_PATIENCE
                && let Some(guard) = take(Level::Copy, Duration::ZERO)?
                && !has_hot_journal(path)
            {
                *blocked_since = None;
                // With no room for a copy, all that is left is to wait for the readers.
                make_copy(path, lock.file(), &guard).map_err(|_| file::busy(path))?;
            } else if started.elapsed() >= patience {
                return Err(file::busy(path));
            }
        }
    }
}

/// Where a corpus goes on while readers hold its file.
pub(super) fn unsaved_path(corpus: &Path) -> PathBuf {
    corpus.with_added_extension("unsaved")
}

/// Whether a writer was killed halfway. SQLite then plays its journal back at the next read, which is a write.
fn has_hot_journal(corpus: &Path) -> bool {
    let mut name = corpus.as_os_str().to_owned();
    name.push("-journal");
    let mut first = [0];
    File::open(name).and_then(|mut journal| journal.read_exact(&mut first)).is_ok() && first != [0]
}

fn make_copy(corpus: &Path, mut file: &File, _no_writer: &Guard<'_>) -> Result<()> {
    let path = unsaved_path(corpus);
    let failed = |error| Error::io(path.display(), error);
    let mut copy = Output::new_file(&path, file.metadata().map_err(failed)?.permissions())?;
    file.rewind().and_then(|()| io::copy(&mut file, &mut copy)).map_err(failed)?;
    match copy.finish() {
        // Another program was quicker, and may have written to its copy already.
        Err(_) if path.is_file() => Ok(()),
        outcome => outcome,
    }
}

/// In one transaction. If this is killed before the copy is removed, the next program does it again.
fn move_in(corpus: &Path, main: &mut Connection, _no_reader: &Guard<'_>) -> Result<()> {
    let path = unsaved_path(corpus);
    if !path.is_file() {
        return Ok(());
    }
    let copy = open_copy(corpus, main)?;
    if Backup::new(&copy, main)?.step(-1)? != StepResult::Done {
        return Err(file::busy(corpus));
    }
    drop(copy);
    fs::remove_file(&path).map_err(|error| Error::io(path.display(), error))
}

/// Connects to the corpus's copy, unless that belongs to another corpus.
fn open_copy(corpus: &Path, main: &Connection) -> Result<Connection> {
    let copy = file::connect(&unsaved_path(corpus), true)?;
    if !follows(&copy, main)? {
        // Windows cannot rename a file that is open.
        drop(copy);
        return Err(refuse_copy(corpus));
    }
    Ok(copy)
}

/// Whether a copy goes on from this corpus, and not from another that had its name.
fn follows(copy: &Connection, main: &Connection) -> Result<bool> {
    let query = "SELECT id, time FROM history ORDER BY id DESC LIMIT 1";
    let last = main.query_row(query, [], |row| <(i64, i64)>::try_from(row)).optional()?;
    let is_corpus = file::is_corpus(copy);
    let query = "SELECT 1 FROM history WHERE id = ? AND time = ?";
    Ok(is_corpus && last.map_or(Ok(true), |last| copy.prepare(query)?.exists(last))?)
}

/// Keeps any copy as a corpus of its own, and gives its new name.
fn set_aside(corpus: &Path) -> io::Result<PathBuf> {
    let other = unused_name(corpus, "recovered");
    match fs::rename(unsaved_path(corpus), &other) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(other),
    }
}

/// Sets aside a copy that is not this corpus's. The error comes once, so that the user knows of it.
fn refuse_copy(corpus: &Path) -> Error {
    match set_aside(corpus) {
        Ok(other) => Error::input(
            corpus.display(),
            format!(
                "it was replaced or edited apart from changes that were waiting to go into it. Those are now a corpus \
                 of their own, {}. Run this again to go on without them",
                other.display()
            ),
        ),
        Err(error) => Error::io(unsaved_path(corpus).display(), error),
    }
}

/// A SQLite tool may have switched the file to a write-ahead log, which cannot be used without SQLite's own locks.
fn leave_wal_mode(corpus: &Path, mut file: &File) -> Result<()> {
    const WRITE_VERSION: usize = 18;
    let mut header = [0; 100];
    let is_in_wal_mode = file.read_exact(&mut header).is_ok() && header[WRITE_VERSION] == 2;
    if is_in_wal_mode && header[68..72] == file::APPLICATION_ID.to_be_bytes() {
        file::connect(corpus, true)?.pragma_update(None, "journal_mode", "DELETE")?;
    } else if is_in_wal_mode {
        return Err(file::not_a_corpus(corpus));
    }
    Ok(())
}
