//! A transaction on the file.

use linkweave_linkgraph::Progress;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row};

use crate::error::{Error, Result};

/// A transaction, and the progress of the call that it serves. Only the store can run SQL on it.
#[derive(Clone, Copy)]
pub struct Db<'a> {
    pub(super) connection: &'a Connection,
    pub progress: &'a Progress,
}

impl Db<'_> {
    pub(super) fn execute(&self, statement: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(statement)?.execute(parameters)?)
    }

    /// Gives the new row's id.
    pub(super) fn insert(&self, statement: &str, parameters: impl Params) -> Result<i64> {
        Ok(self.connection.prepare_cached(statement)?.insert(parameters)?)
    }

    /// Runs `visit` on each row of a query. It stops if the call is cancelled.
    pub(super) fn each_row(
        &self,
        query: &str,
        parameters: impl Params,
        mut visit: impl FnMut(&Row<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.connection.prepare_cached(query)?;
        let mut rows = statement.query(parameters)?;
        while let Some(row) = rows.next()? {
            self.progress.check()?;
            visit(row)?;
        }
        Ok(())
    }

    pub(super) fn rows<T>(
        &self,
        query: &str,
        parameters: impl Params,
        read: impl Fn(&Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each_row(query, parameters, |row| {
            rows.push(read(row)?);
            Ok(())
        })?;
        Ok(rows)
    }

    /// The first column of each row.
    pub(super) fn values<T: FromSql>(&self, query: &str, parameters: impl Params) -> Result<Vec<T>> {
        self.rows(query, parameters, |row| Ok(row.get(0)?))
    }

    /// The first column of the first row.
    pub(super) fn value<T: FromSql>(&self, query: &str, parameters: impl Params) -> Result<Option<T>> {
        Ok(self
            .connection
            .prepare_cached(query)?
            .query_row(parameters, |row| row.get(0))
            .optional()?)
    }
}

/// A cell's text, with no copy.
pub(super) fn text<'r>(row: &'r Row<'_>, column: usize) -> Result<&'r str> {
    row.get_ref(column)?
        .as_str()
        .map_err(|_| Error::damaged("a text is missing"))
}

/// A cell's bytes, with no copy.
pub(super) fn blob<'r>(row: &'r Row<'_>, column: usize) -> Result<Option<&'r [u8]>> {
    row.get_ref(column)?
        .as_blob_or_null()
        .map_err(|_| Error::damaged("a cell is of the wrong type"))
}

/// The numbers in a blob that has four bytes for each, least significant first.
pub(super) fn numbers(bytes: &[u8]) -> impl ExactSizeIterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes))
}

pub(super) fn bytes_of(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub(super) fn from_json<T: serde::de::DeserializeOwned>(text: &str, what: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|_| Error::damaged(&format!("{what} cannot be read")))
}

pub(super) fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::Argument(cause.to_string()))
}
