//! The numbers by which a program tells what others have changed.

use super::db::Db;
use super::{file, words};
use crate::error::{Error, Result};
use crate::ids::CaptureId;

/// Raise this with any change to what the index holds, or to how a URL's entity is found.
const INDEX_FORMAT: u32 = 2;
/// A program that is further behind than this reads the corpus afresh.
const REVISIONS_KEPT: i64 = 4096;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct State {
    /// It goes up with each transaction.
    pub revision: i64,
    /// A random number for this revision. It shows when a backup has replaced the file.
    pub token: i64,
    /// The revision that last wrote the index.
    pub index_revision: i64,
    /// The last capture in the saved index.
    pub indexed_capture: CaptureId,
    /// It changes with each commit by another connection, whether that is linkweave's or another tool's.
    pub data_version: i64,
}

impl State {
    pub fn next(self) -> Self {
        Self {
            revision: self.revision + 1,
            token: fastrand::i64(..),
            ..self
        }
    }
}

fn index_version() -> String {
    format!(
        "{INDEX_FORMAT} {} {} {:x}",
        words::VERSION,
        env!("CARGO_PKG_VERSION"),
        linkweave_lru::SITES_DIGEST
    )
}

/// Whether the file is of our format, with an index that this release made.
pub fn is_current(db: Db<'_>) -> Result<bool> {
    if file::format(db.connection)? != file::FORMAT {
        return Ok(false);
    }
    Ok(db.value("SELECT index_version FROM state", [])? == Some(index_version()))
}

pub fn read(db: Db<'_>) -> Result<State> {
    let data_version = file::data_version(db.connection)?;
    let query = "SELECT revision, token, index_revision, indexed_capture FROM state JOIN revisions USING (revision)";
    let rows = db.rows(query, [], |row| {
        Ok(State {
            revision: row.get(0)?,
            token: row.get(1)?,
            index_revision: row.get(2)?,
            indexed_capture: row.get(3)?,
            data_version,
        })
    })?;
    rows.first()
        .copied()
        .ok_or_else(|| Error::damaged("its state is missing"))
}

pub fn write(db: Db<'_>, state: &State) -> Result<()> {
    let statement = "UPDATE state SET revision = ?, index_revision = ?, indexed_capture = ?, index_version = ?";
    db.execute(
        statement,
        (
            state.revision,
            state.index_revision,
            state.indexed_capture,
            index_version(),
        ),
    )?;
    db.execute("INSERT INTO revisions VALUES (?, ?)", (state.revision, state.token))?;
    db.execute(
        "DELETE FROM revisions WHERE revision < ?",
        [state.revision - REVISIONS_KEPT],
    )
}

/// Whether the file's history includes this earlier state.
pub fn descends_from(db: Db<'_>, earlier: &State) -> Result<bool> {
    Ok(db.value("SELECT token FROM revisions WHERE revision = ?", [earlier.revision])? == Some(earlier.token))
}

/// Deletes the earlier revisions, so that every other program reads the whole corpus again.
pub fn forget_earlier(db: Db<'_>) -> Result<()> {
    db.execute(
        "DELETE FROM revisions WHERE revision < (SELECT revision FROM state)",
        [],
    )
}
