//! A file that is written under a hidden name, and takes its own only when it is whole and on the disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use tempfile::TempPath;

const PREFIX: &str = ".linkweave-";
const SUFFIX: &str = ".part";

/// What becomes of a file that already has the name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "scraper"), allow(dead_code))]
pub(super) enum Rival {
    /// If it is locked, the draft is kept under another name, which the error gives.
    IsReplaced,
    /// If it is locked, the draft is dropped.
    IsReplacedOrFails,
}

/// Dropped before it is published, it leaves nothing. Its file is locked for as long as it is open, which is how a later
/// run tells it from one whose writer was killed.
pub(super) struct Draft {
    hidden: TempPath,
    path: PathBuf,
}

impl Draft {
    pub fn create(path: &Path, permissions: Option<fs::Permissions>) -> io::Result<(File, Self)> {
        let path = std::path::absolute(path)?;
        let folder = path.with_file_name("");
        loop {
            let mut builder = tempfile::Builder::new();
            let created = builder
                .prefix(PREFIX)
                .suffix(SUFFIX)
                .make_in(&folder, |path| File::create_new(path))?;
            let (file, hidden) = created.into_parts();
            // Where files cannot be locked, none is taken for abandoned either.
            let _ = file.lock();
            // Another program may have removed it in the instant before the lock.
            if hidden.exists() {
                permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
                return Ok((file, Self { hidden, path }));
            }
        }
    }

    /// Gives the file its name. If that cannot be taken, `rival` says what happens.
    pub fn publish(self, file: File, rival: Rival) -> io::Result<()> {
        // Without this, a power cut could leave the name on an empty file. It also reports a network disk that is full.
        sync(&file)?;
        if let Err(refused) = self.hidden.persist(&self.path) {
            let other = unused_name(&self.path, "new");
            if rival != Rival::IsReplaced || refused.path.persist_noclobber(&other).is_err() {
                return Err(refused.error);
            }
            let message = format!(
                "it cannot be replaced, as when another program has it open ({}); the result is kept as {}",
                refused.error,
                other.display()
            );
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
        }
        // A data folder has thousands of files, each of which is whole under one name or the other.
        if rival != Rival::IsReplacedOrFails {
            // Not every system can open a folder.
            let _ = File::open(self.path.with_file_name("")).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

/// Sends a large file to the disk while it is being written, so that little is left to wait for at the end.
pub(super) struct Syncing {
    file: File,
    unsynced: usize,
    running: Option<JoinHandle<io::Result<()>>>,
}

impl Syncing {
    const EVERY_BYTES: usize = 4 << 20;

    pub fn new(file: File) -> Self {
        Self {
            file,
            unsynced: 0,
            running: None,
        }
    }

    pub fn into_file(mut self) -> io::Result<File> {
        self.wait().map(|()| self.file)
    }

    /// The system tells of a failed write only once, so each sync's error must be passed on.
    fn wait(&mut self) -> io::Result<()> {
        self.running
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or(Ok(()))
    }
}

impl Write for Syncing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced >= Self::EVERY_BYTES && self.running.as_ref().is_none_or(JoinHandle::is_finished) {
            self.wait()?;
            let file = self.file.try_clone()?;
            // With no thread to be had, all is synced at the end.
            self.running = std::thread::Builder::new().spawn(move || sync(&file)).ok();
            self.unsynced = 0;
        }
        let written = self.file.write(bytes)?;
        self.unsynced += written;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Waits until a file is on the disk, where its file system can tell.
fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput) => Ok(()),
        outcome => outcome,
    }
}

/// A name beside a file's that no file has: `pages.LABEL.csv.gz` for `pages.csv.gz`, then `pages.LABEL-2.csv.gz`.
pub fn unused_name(path: &Path, label: &str) -> PathBuf {
    let is_gzipped = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    let unzipped = if is_gzipped {
        path.with_extension("")
    } else {
        path.to_owned()
    };
    let mut number = 1;
    loop {
        let label = if number == 1 {
            label.to_owned()
        } else {
            format!("{label}-{number}")
        };
        let mut name = unzipped.with_extension(label);
        for ending in unzipped
            .extension()
            .into_iter()
            .chain(path.extension().filter(|_| is_gzipped))
        {
            name.add_extension(ending);
        }
        if fs::symlink_metadata(&name).is_err() {
            return name;
        }
        number += 1;
    }
}

/// Removes the drafts that killed runs left in a folder. One that cannot be removed does no harm.
pub(crate) fn remove_abandoned(folder: &Path) {
    let Ok(entries) = fs::read_dir(folder) else { return };
    for entry in entries.flatten() {
        let is_draft = entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        if is_draft
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock_shared().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(folder: &Path) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    #[test]
    fn abandoned_drafts_go_and_open_ones_stay() {
        let folder = tempfile::tempdir().unwrap();
        let (open_file, open) = Draft::create(&folder.path().join("a.csv"), None).unwrap();
        fs::write(folder.path().join(".linkweave-killed.part"), "half").unwrap();
        remove_abandoned(folder.path());
        let (file, later) = Draft::create(&folder.path().join("b.csv"), None).unwrap();
        later.publish(file, Rival::IsReplaced).unwrap();
        open.publish(open_file, Rival::IsReplaced).unwrap();
        assert_eq!(names(folder.path()), ["a.csv", "b.csv"]);
    }

    #[test]
    fn a_name_that_cannot_be_taken_loses_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ranks.v1.csv.gz");
        let (mut file, draft) = Draft::create(&path, None).unwrap();
        file.write_all(b"result").unwrap();
        fs::create_dir(&path).unwrap();
        fs::write(folder.path().join("ranks.v1.new.csv.gz"), "older").unwrap();

        let error = draft.publish(file, Rival::IsReplaced).unwrap_err().to_string();
        assert!(error.ends_with("ranks.v1.new-2.csv.gz"), "{error}");
        assert_eq!(
            fs::read(folder.path().join("ranks.v1.new-2.csv.gz")).unwrap(),
            b"result"
        );
        assert_eq!(names(folder.path()).len(), 3);
    }
}
