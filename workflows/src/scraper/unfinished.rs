//! The head of an unfinished scrape's journal, which says whose answers follow.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::time::SystemTime;

use linkweave_pages::milliseconds;
use serde_json::json;

use super::folder::{Folder, JOURNAL, RECORDS};
use crate::WarningKind;
use crate::{Error, Job, Result};

/// Of fixed length, so that it can change while the answers stay.
pub(super) const HEAD_BYTES: u64 = 80;
const MINUTE: i64 = 60_000;

/// Digests of what a scrape's result depends on.
pub(super) struct Fingerprint {
    /// What decides which pages are kept.
    pub keeping: u64,
    /// What decides a URL's answer.
    pub fetching: u64,
}

/// The journal, locked, and the time in the names of the run's files: that of the interrupted run if this is the same
/// study, and else the first that is not taken.
pub(super) fn open(
    folder: &Folder,
    study: Fingerprint,
    is_taken: impl Fn(i64) -> bool,
    job: &Job,
) -> Result<(File, i64)> {
    let (name, path) = (folder.0.display(), folder.0.join(RECORDS).join(JOURNAL));
    let failed = |error| Error::io(path.display(), error);
    fs::create_dir_all(folder.0.join(RECORDS)).map_err(|error| Error::io(&name, error))?;
    if path.is_symlink() {
        return Err(Error::input(
            path.display(),
            "this is a link to another file, which is not to be written over",
        ));
    }
    let mut file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(&path)
        .map_err(failed)?;
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Error::Busy(format!("{name}: another scrape is writing to this folder")),
        TryLockError::Error(error) => failed(error),
    })?;
    let mut head = Vec::new();
    (&file).take(HEAD_BYTES).read_to_end(&mut head).map_err(failed)?;
    match serde_json::from_slice::<(u64, u64, i64)>(&head).ok().filter(|_| head.ends_with(b"\n")) {
        Some((keeping, fetching, time)) if (keeping, fetching) == (study.keeping, study.fetching) => {
            return Ok((file, time));
        }
        Some((_, fetching, _)) if fetching == study.fetching => job.warn(WarningKind::EarlierRun, format!(
            "{name}: an interrupted scrape had other seeds, terms or options; its pages are judged again, and not fetched again"
        )),
        earlier => {
            if earlier.is_some() {
                job.warn(WarningKind::EarlierRun, format!("{name}: an interrupted scrape had another browser or robots option, so this one starts afresh"));
            }
            file.set_len(0).map_err(failed)?;
        }
    }
    let now = milliseconds(SystemTime::now());
    let time = (0..)
        .map(|minutes| now + minutes * MINUTE)
        .find(|&time| !is_taken(time))
        .unwrap_or(now);
    let (head, width) = (
        json!([study.keeping, study.fetching, time]).to_string(),
        HEAD_BYTES as usize - 1,
    );
    file.rewind()
        .and_then(|()| file.write_all(format!("{head:width$}\n").as_bytes()))
        .map_err(failed)?;
    Ok((file, time))
}
