//! The copy in which a corpus goes on while readers keep its file locked.
//!
//! SQLite cannot write to a file while another program is reading it, and a SELECT that was never finished reads for
//! ever. A write-ahead log would allow the write. But such a log does not work on network disks, and a copy of the file
//! alone would lack the last edits.
//!
//! So when readers stay too long, the corpus is copied to `NAME.unsaved`, and writes go there. Every linkweave uses
//! that copy for as long as it exists. The first to find that the readers are gone moves it into the file.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OptionalExtension};

use super::error::SqlResult;
use super::file::{self, Locking};
use super::file_lock::Guard;
use crate::error::{FileFault, Result};

/// The path of a corpus's copy.
pub fn unsaved_path(corpus: &Path) -> PathBuf {
    corpus.with_added_extension("unsaved")
}

/// Copies the corpus's file. The guard shows that no program is writing to it.
pub(super) fn make_copy(corpus: &Path, mut file: &File, _no_writer: &Guard<'_>) -> io::Result<()> {
    let mut copy = tempfile::NamedTempFile::new_in(corpus.with_file_name(""))?;
    copy.as_file().set_permissions(file.metadata()?.permissions())?;
    file.rewind()?;
    io::copy(&mut file, copy.as_file_mut())?;
    copy.as_file().sync_all()?;

    let path = unsaved_path(corpus);
    match copy.persist_noclobber(&path) {
        Ok(_) => Ok(()),
        // Another program was quicker, and may have written to its copy already.
        Err(_) if path.is_file() => Ok(()),
        Err(error) => Err(error.error),
    }
}

/// Moves the copy into the file, in one transaction. The guard shows that no program is reading the file.
///
/// If this program is killed before the copy is removed, the next program does it again.
pub(super) fn move_in(corpus: &Path, main: &mut Connection, _no_reader: &Guard<'_>) -> Result<()> {
    let path = unsaved_path(corpus);
    if path.is_file() {
        file::back_up(&open_copy(corpus, main)?, main)?;
        fs::remove_file(&path)?;
    }
    Ok(())
}

/// Connects to the corpus's copy. A copy of some other corpus is set aside, so its error comes only once.
pub(super) fn open_copy(corpus: &Path, main: &Connection) -> Result<Connection> {
    let copy = file::connect(&unsaved_path(corpus), Locking::BySqlite)?;
    if continues_from(&copy, main)? {
        return Ok(copy);
    }
    // Windows cannot rename a file that is open.
    drop(copy);
    Err(FileFault::CopySetAside(set_aside(corpus)?).into())
}

/// Whether a copy continues this corpus's history, and not that of another corpus that had the same name.
fn continues_from(copy: &Connection, main: &Connection) -> SqlResult<bool> {
    if file::format(copy).is_err() {
        return Ok(false);
    }
    let query = "SELECT id, time FROM history ORDER BY id DESC LIMIT 1";
    let last_step: Option<(i64, i64)> = main.query_row(query, [], |row| row.try_into()).optional()?;
    let Some(last_step) = last_step else { return Ok(true) };

    let mut same_step = copy.prepare("SELECT 1 FROM history WHERE id = ? AND time = ?")?;
    Ok(same_step.exists(last_step)?)
}

/// Keeps any copy as a corpus of its own, and returns its new path: `NAME.recovered.linkweave`.
pub(super) fn set_aside(corpus: &Path) -> io::Result<PathBuf> {
    let extension = corpus.extension().unwrap_or_default();
    let labelled = |label: &str| corpus.with_extension(label).with_added_extension(extension);
    let mut path = labelled("recovered");
    let mut number = 1;
    while fs::symlink_metadata(&path).is_ok() {
        number += 1;
        path = labelled(&format!("recovered-{number}"));
    }

    match fs::rename(unsaved_path(corpus), &path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(path),
    }
}
