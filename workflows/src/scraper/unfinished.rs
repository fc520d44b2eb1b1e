//! The head of an unfinished scrape's journal, which says whose answers follow.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::SystemTime;

use linkweave_pages::milliseconds;
use serde_json::json;

use super::folder::{Folder, JOURNAL, RECORDS};
use crate::warning::Message;
use crate::{Error, Job, Result, WarningKind};

/// The head has a fixed length, so that it can be rewritten while the answers after it stay.
pub(super) const HEAD_BYTES: u64 = 80;
/// In milliseconds. The times in files' names are whole minutes.
const MINUTE: i64 = 60_000;

/// Digests of what a scrape's result depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Fingerprint {
    /// What decides which pages are kept.
    pub keeping: u64,
    /// What decides a URL's answer.
    pub fetching: u64,
}

/// The first line of the journal.
struct Head {
    study: Fingerprint,
    /// The time in the names of the run's files.
    time: i64,
}

impl Head {
    /// It gives `None` for a new file, or for a head that was only half written.
    fn read(file: &File) -> io::Result<Option<Self>> {
        let mut line = Vec::new();
        file.take(HEAD_BYTES).read_to_end(&mut line)?;
        if !line.ends_with(b"\n") {
            return Ok(None);
        }
        let Ok((keeping, fetching, time)) = serde_json::from_slice(&line) else {
            return Ok(None);
        };
        Ok(Some(Self {
            study: Fingerprint { keeping, fetching },
            time,
        }))
    }

    fn write(&self, mut file: &File) -> io::Result<()> {
        let text = json!([self.study.keeping, self.study.fetching, self.time]).to_string();
        let width = HEAD_BYTES as usize - 1;
        file.rewind()?;
        file.write_all(format!("{text:width$}\n").as_bytes())
    }
}

/// Opens and locks the journal, and gives the time for the names of the run's files.
///
/// If the same study was interrupted, it is the time of that run. Otherwise it is the first minute that is not taken.
pub(super) fn open(
    folder: &Folder,
    study: Fingerprint,
    is_taken: impl Fn(i64) -> bool,
    job: &Job,
) -> Result<(File, i64)> {
    let name = folder.path.display();
    let path = folder.path.join(RECORDS).join(JOURNAL);
    let failed = |error| Error::io(path.display(), error);
    let file = open_locked(folder, &path)?;

    match Head::read(&file).map_err(failed)? {
        Some(earlier) if earlier.study == study => return Ok((file, earlier.time)),
        Some(earlier) if earlier.study.fetching == study.fetching => {
            let cause = "an interrupted scrape had other seeds, terms or options";
            let message = Message::about(
                &name,
                format!("{cause}; its pages are judged again, and not fetched again"),
            );
            job.warn(WarningKind::EarlierRun, message);
        }
        Some(_) => {
            let cause = "an interrupted scrape had another browser or robots option";
            job.warn(
                WarningKind::EarlierRun,
                Message::about(&name, format!("{cause}, so this one starts afresh")),
            );
            file.set_len(0).map_err(failed)?;
        }
        None => file.set_len(0).map_err(failed)?,
    }

    let mut time = milliseconds(SystemTime::now());
    while is_taken(time) {
        time += MINUTE;
    }
    Head { study, time }.write(&file).map_err(failed)?;
    Ok((file, time))
}

fn open_locked(folder: &Folder, path: &Path) -> Result<File> {
    let name = folder.path.display();
    let failed = |error| Error::io(path.display(), error);
    fs::create_dir_all(folder.path.join(RECORDS)).map_err(|error| Error::io(&name, error))?;
    if path.is_symlink() {
        let cause = "this is a link to another file, which must not be overwritten. Remove the link";
        return Err(Error::input(path.display(), cause));
    }

    let file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
        .map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::FolderInUse(folder.path.clone())),
        Err(TryLockError::Error(error)) => Err(failed(error)),
    }
}
