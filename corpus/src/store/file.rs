//! Connecting to a file, and telling whether it is a corpus.

use std::path::Path;
use std::time::Duration;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};

use super::error::{SqlResult, from_sqlite};
use crate::error::{FileFault, Result};

pub(super) const APPLICATION_ID: i32 = i32::from_be_bytes(*b"LkWv");
pub(super) const FORMAT: i32 = 3;
/// How long a program waits for another that is writing.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// This is more than the store has, so no statement is prepared twice.
const CACHED_STATEMENTS: usize = 128;

/// Who locks the file during a transaction.
#[derive(Clone, Copy)]
pub(super) enum Locking {
    BySqlite,
    /// The caller holds a [`FileLock`](super::file_lock::FileLock) during each use.
    ByCaller,
}

/// Connects to a file that exists.
pub(super) fn connect(path: &Path, locking: Locking) -> SqlResult<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = match locking {
        Locking::BySqlite => Connection::open_with_flags(path, flags)?,
        Locking::ByCaller => Connection::open_with_flags_and_vfs(path, flags, "unix-none")?,
    };
    configured(connection)
}

/// A database that SQLite deletes when it is closed. It stays in memory while it is small.
pub(super) fn temporary() -> SqlResult<Connection> {
    configured(Connection::open("")?)
}

fn configured(connection: Connection) -> SqlResult<Connection> {
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    connection.pragma_update(None, "trusted_schema", false)?;
    super::occurrences::register(&connection)?;
    Ok(connection)
}

/// Creates the tables of a corpus. Tables that have not changed since format 1 may exist already.
pub(super) fn create_tables(connection: &Connection) -> SqlResult<()> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.execute("INSERT INTO state VALUES (0, 0, '', 0)", [])?;
    connection.execute("INSERT INTO revisions VALUES (0, ?)", [fastrand::i64(..)])?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(connection.pragma_update(None, "user_version", FORMAT)?)
}

/// The format of a corpus. Any other file, and a corpus of a later format, is refused.
pub(super) fn format(connection: &Connection) -> Result<i32> {
    let application_id = pragma(connection, "PRAGMA application_id")?;
    let format = pragma(connection, "PRAGMA user_version")?;
    if application_id != i64::from(APPLICATION_ID) || format < 1 {
        return Err(FileFault::NotACorpus.into());
    }
    // SQLite keeps this number in 32 bits.
    let format = format as i32;
    if format > FORMAT {
        return Err(FileFault::Newer(format).into());
    }
    Ok(format)
}

/// A number that changes with each commit by another connection.
pub(super) fn data_version(connection: &Connection) -> Result<i64> {
    Ok(pragma(connection, "PRAGMA data_version")?)
}

fn pragma(connection: &Connection, query: &str) -> SqlResult<i64> {
    Ok(connection.prepare_cached(query)?.query_row([], |row| row.get(0))?)
}

/// Replaces all of one database by another, in one transaction.
pub(super) fn back_up(from: &Connection, to: &mut Connection) -> Result<()> {
    const ALL_PAGES: i32 = -1;

    let backup = Backup::new(from, to).map_err(from_sqlite)?;
    match backup.step(ALL_PAGES).map_err(from_sqlite)? {
        StepResult::Done => Ok(()),
        _ => Err(FileFault::Busy.into()),
    }
}
