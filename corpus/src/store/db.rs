//! A transaction on the file, and helpers for reading its cells.

use linkweave_linkgraph::Progress;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row};

use super::error::{SqlResult, from_sqlite};
use crate::error::{ArgumentFault, Error, Result};

/// A transaction, and the progress of the call that it serves. Only the store can run SQL on it.
#[derive(Clone, Copy)]
pub struct Db<'a> {
    pub(super) connection: &'a Connection,
    pub progress: &'a Progress,
}

impl Db<'_> {
    pub(super) fn execute(&self, statement: &str, parameters: impl Params) -> Result<()> {
        let mut statement = self.connection.prepare_cached(statement).map_err(from_sqlite)?;
        statement.execute(parameters).map_err(from_sqlite)?;
        Ok(())
    }

    /// Runs several statements that have no parameters.
    pub(super) fn execute_batch(&self, statements: &str) -> Result<()> {
        self.connection.execute_batch(statements).map_err(from_sqlite)
    }

    /// Inserts one row, and returns its id.
    pub(super) fn insert(&self, statement: &str, parameters: impl Params) -> Result<i64> {
        let mut statement = self.connection.prepare_cached(statement).map_err(from_sqlite)?;
        statement.insert(parameters).map_err(from_sqlite)
    }

    /// Runs `visit` on each row of a query. It stops if the call is cancelled.
    pub(super) fn each_row(
        &self,
        query: &str,
        parameters: impl Params,
        mut visit: impl FnMut(&Row<'_>) -> SqlResult<()>,
    ) -> Result<()> {
        let mut statement = self.connection.prepare_cached(query).map_err(from_sqlite)?;
        let mut rows = statement.query(parameters).map_err(from_sqlite)?;
        while let Some(row) = rows.next().map_err(from_sqlite)? {
            self.progress.check()?;
            visit(row)?;
        }
        Ok(())
    }

    /// Reads every row of a query.
    pub(super) fn rows<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl Fn(&Row<'_>) -> SqlResult<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each_row(query, parameters, |row| {
            rows.push(read(row)?);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Reads the row of a query that has at most one.
    pub(super) fn row<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl Fn(&Row<'_>) -> SqlResult<T>,
    ) -> Result<Option<T>> {
        Ok(self.rows(query, parameters, read)?.pop())
    }

    /// The first column of each row.
    pub(super) fn values<T: FromSql>(&self, query: &str, parameters: impl Params) -> Result<Vec<T>> {
        self.rows(query, parameters, |row| Ok(row.get(0)?))
    }

    /// The first column of the first row.
    pub(super) fn value<T: FromSql>(&self, query: &str, parameters: impl Params) -> Result<Option<T>> {
        let mut statement = self.connection.prepare_cached(query).map_err(from_sqlite)?;
        let value = statement.query_row(parameters, |row| row.get(0));
        value.optional().map_err(from_sqlite)
    }

    /// Whether a query has any row.
    pub(super) fn exists(&self, query: &str, parameters: impl Params) -> Result<bool> {
        let mut statement = self.connection.prepare_cached(query).map_err(from_sqlite)?;
        statement.exists(parameters).map_err(from_sqlite)
    }
}

/// Borrows a cell's text.
pub(super) fn text<'r>(row: &'r Row<'_>, column: usize) -> Result<&'r str> {
    let cell = row.get_ref(column).map_err(from_sqlite)?;
    cell.as_str().map_err(|_| Error::damaged("a text is missing"))
}

/// Borrows a cell's bytes.
pub(super) fn blob<'r>(row: &'r Row<'_>, column: usize) -> Result<Option<&'r [u8]>> {
    let cell = row.get_ref(column).map_err(from_sqlite)?;
    cell.as_blob_or_null()
        .map_err(|_| Error::damaged("a cell is of the wrong type"))
}

/// The numbers in a blob that has four bytes for each, least significant first.
pub(super) fn numbers(bytes: &[u8]) -> impl ExactSizeIterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes))
}

/// The reverse of [`numbers`].
pub(super) fn bytes_of(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// Parses a cell's JSON. `what` names the cell in the error.
pub(super) fn from_json<T: serde::de::DeserializeOwned>(text: &str, what: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|_| Error::damaged(&format!("{what} cannot be read")))
}

pub(super) fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| {
        ArgumentFault::UnstorableOptions {
            detail: cause.to_string(),
        }
        .into()
    })
}
