//! Connecting to a file, and telling whether it is a corpus.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::error::{FileFault, Result};

pub(super) const APPLICATION_ID: i32 = i32::from_be_bytes(*b"LkWv");
pub(super) const FORMAT: i32 = 3;
/// How long a program waits for another that is writing.
pub const PATIENCE: Duration = Duration::from_secs(10);

/// The file must exist. With `takes_locks` off, the caller holds a lock during each use.
pub(super) fn connect(path: &Path, takes_locks: bool) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    configured(match takes_locks {
        true => Connection::open_with_flags(path, flags)?,
        false => Connection::open_with_flags_and_vfs(path, flags, "unix-none")?,
    })
}

/// A database that SQLite deletes when it is closed. It stays in memory while it is small.
pub(super) fn temporary() -> Result<Connection> {
    configured(Connection::open("")?)
}

fn configured(connection: Connection) -> Result<Connection> {
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(128);
    connection.pragma_update(None, "trusted_schema", false)?;
    super::occurrences::register(&connection)?;
    Ok(connection)
}

/// Gives a database the tables of a corpus. Those that format 1 has in the same shape may be there already.
pub(super) fn create_tables(connection: &Connection) -> Result<()> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.execute("INSERT INTO state VALUES (0, 0, '', 0)", [])?;
    connection.execute("INSERT INTO revisions VALUES (0, ?)", [fastrand::i64(..)])?;
    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok(connection.pragma_update(None, "user_version", FORMAT)?)
}

/// The format of a corpus. Any other file, and a corpus of a later format, is refused.
pub(super) fn format(connection: &Connection) -> Result<i32> {
    let number = |query| {
        connection
            .prepare_cached(query)?
            .query_row([], |row| row.get::<_, i32>(0))
    };
    match (number("PRAGMA application_id")?, number("PRAGMA user_version")?) {
        (APPLICATION_ID, format @ 1..=FORMAT) => Ok(format),
        (APPLICATION_ID, format) if format > FORMAT => Err(FileFault::Newer(format).into()),
        _ => Err(FileFault::NotACorpus.into()),
    }
}

/// A number that changes with each commit by another connection.
pub(super) fn data_version(connection: &Connection) -> Result<i64> {
    Ok(connection
        .prepare_cached("PRAGMA data_version")?
        .query_row([], |row| row.get(0))?)
}
