//! Turns SQLite's errors into ours.
//!
//! [`Error`] has no `From<rusqlite::Error>`, since that would make the version of rusqlite a part of the public API.

use rusqlite::ErrorCode;

use crate::error::{Error, FileFault};

/// Lets code that reads rows use `?` on both SQLite's errors and ours.
pub(super) type SqlResult<T> = Result<T, SqlError>;

pub(super) struct SqlError(Error);

pub(super) fn from_sqlite(error: rusqlite::Error) -> Error {
    let fault = match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => FileFault::NotACorpus,
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => FileFault::Busy,
        Some(ErrorCode::DiskFull) => FileFault::DiskFull,
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => FileFault::ReadOnly,
        Some(ErrorCode::SystemIoFailure) => FileFault::Unusable,
        _ => FileFault::Damaged(error.to_string()),
    };
    fault.into()
}

impl From<rusqlite::Error> for SqlError {
    fn from(error: rusqlite::Error) -> Self {
        Self(from_sqlite(error))
    }
}

impl From<Error> for SqlError {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<SqlError> for Error {
    fn from(error: SqlError) -> Self {
        error.0
    }
}
