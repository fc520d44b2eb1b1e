//! Opening a corpus's file, and saying what SQLite's errors mean for it.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use rusqlite::{Connection, ErrorCode, OpenFlags, Row, TransactionBehavior};

use crate::{Error, Result};

pub(super) const APPLICATION_ID: i32 = i32::from_be_bytes(*b"LkWv");
const FORMAT: i32 = 1;
/// How long a writer waits for another.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

/// The file must exist. With `takes_locks` off, the caller holds a lock during each use.
pub(super) fn connect(path: &Path, takes_locks: bool) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = match takes_locks {
        true => Connection::open_with_flags(path, flags)?,
        false => Connection::open_with_flags_and_vfs(path, flags, "unix-none")?,
    };
    db.busy_timeout(PATIENCE)?;
    db.set_prepared_statement_cache_capacity(64);
    db.pragma_update(None, "trusted_schema", false)?;
    Ok(db)
}

/// Gives an empty file its tables. Any other file than a corpus of our format is refused.
pub(super) fn check_or_create(db: &mut Connection, path: &Path) -> Result<()> {
    let failed = |error| Error::io(path.display(), error);
    let is_new = |db: &Connection| {
        let number = |name| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        match (number("application_id")?, number("user_version")?) {
            (APPLICATION_ID, FORMAT) => Ok(false),
            (APPLICATION_ID, format) if format > FORMAT => Err(Error::input(
                path.display(),
                format!(
                    "this corpus is of format {format}, from a newer linkweave, and this one reads format {FORMAT}: upgrade linkweave to open it"
                ),
            )),
            _ if fs::metadata(path).map_err(failed)?.len() == 0 => Ok(true),
            _ => Err(not_a_corpus(path)),
        }
    };
    if is_new(&*db.transaction()?)? {
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if is_new(&transaction)? {
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
            transaction.commit()?;
        }
    }
    db.prepare("SELECT id FROM pages")?;
    Ok(())
}

pub(super) fn is_corpus(db: &Connection) -> bool {
    let number = |name| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0)).ok();
    number("application_id") == Some(APPLICATION_ID) && number("user_version") == Some(FORMAT)
}

/// A number that changes with each commit by another connection.
pub(super) fn data_version(db: &Connection) -> Result<i64> {
    Ok(db.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?)
}

pub(super) fn busy(path: &Path) -> Error {
    Error::Busy(format!(
        "{}: another program is using this corpus and keeps it locked; nothing was changed, so try again when it is done",
        path.display()
    ))
}

pub(super) fn not_a_corpus(path: &Path) -> Error {
    Error::input(path.display(), "this is not a linkweave corpus, and is left as it is")
}

/// For what the file holds but no release writes.
pub(super) fn damaged(what: &str) -> Error {
    rusqlite::Error::InvalidParameterName(what.to_owned()).into()
}

pub(super) fn explain(error: Error, path: &Path) -> Error {
    let Error::Database(cause) = error else { return error };
    let io = |kind, text: &str| Error::io(path.display(), io::Error::new(kind, text));
    match cause.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => not_a_corpus(path),
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => busy(path),
        Some(ErrorCode::DiskFull) => io(io::ErrorKind::StorageFull, "the disk is full; nothing was changed"),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            io(io::ErrorKind::PermissionDenied, "the file or its folder cannot be opened for writing")
        }
        Some(ErrorCode::SystemIoFailure) => {
            io(io::ErrorKind::Other, "the file cannot be read or written, or the disk is full; nothing was changed")
        }
        _ => match cause {
            rusqlite::Error::InvalidParameterName(what) => {
                Error::input(path.display(), format!("the corpus is damaged ({what})"))
            }
            _ => Error::input(path.display(), format!("the corpus is damaged ({cause})")),
        },
    }
}

/// Runs `visit` on each row of a query that takes no parameter.
pub(super) fn each_row(db: &Connection, query: &str, mut visit: impl FnMut(&Row<'_>) -> Result<()>) -> Result<()> {
    let mut statement = db.prepare_cached(query)?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        visit(row)?;
    }
    Ok(())
}

/// A cell's text, with no copy.
pub(super) fn text<'r>(row: &'r Row<'_>, column: usize) -> Result<&'r str> {
    row.get_ref(column)?.as_str().map_err(|_| damaged("a text is missing"))
}
