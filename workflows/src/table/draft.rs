//! A file that is written under a hidden name, and takes its own only when it is whole and on the disk.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use tempfile::TempPath;

const PREFIX: &str = ".linkweave-";
const SUFFIX: &str = ".part";

/// What a draft is for. This decides how it is published.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The result of a job. If its name cannot be taken, it is kept under another, which the error gives.
    JobResult,
    /// One file of a data folder, where a file under another name would be read as data. If its name cannot be taken,
    /// it is dropped.
    #[cfg_attr(
        not(feature = "scraper"),
        allow(dead_code, reason = "only the scraper has a data folder")
    )]
    DataFile,
}

/// A file that is being written under a hidden name. If it is dropped before it is published, it leaves nothing.
///
/// The file is locked for as long as it is open. That is how a later run tells it from one whose writer was killed.
pub(super) struct Draft {
    hidden: TempPath,
    path: PathBuf,
    purpose: Purpose,
}

impl Draft {
    pub fn create(path: &Path, purpose: Purpose, permissions: Option<fs::Permissions>) -> io::Result<(File, Self)> {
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
                if let Some(permissions) = permissions {
                    file.set_permissions(permissions)?;
                }
                return Ok((file, Self { hidden, path, purpose }));
            }
        }
    }

    /// Gives the file its name, in place of any older file.
    pub fn publish(self, file: File) -> io::Result<()> {
        // Without this, a power cut could leave the name on an empty file. It also reports a network disk that is full.
        sync(&file)?;
        if let Err(refused) = self.hidden.persist(&self.path) {
            let other = unused_name(&self.path, "new");
            if self.purpose == Purpose::DataFile || refused.path.persist_noclobber(&other).is_err() {
                return Err(refused.error);
            }
            let message = format!(
                "the file cannot be replaced ({}). Another program may have it open. The result is kept as {}",
                refused.error,
                other.display()
            );
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
        }

        // Syncing the folder makes the new name last. A data folder has too many files for that, and each of them is
        // whole under one name or the other.
        if self.purpose == Purpose::JobResult {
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
        self.wait()?;
        Ok(self.file)
    }

    /// The system tells of a failed write only once, so each sync's error must be passed on.
    fn wait(&mut self) -> io::Result<()> {
        match self.running.take() {
            Some(thread) => thread.join().unwrap_or(Ok(())),
            None => Ok(()),
        }
    }
}

impl Write for Syncing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced >= Self::EVERY_BYTES && self.running.as_ref().is_none_or(JoinHandle::is_finished) {
            self.wait()?;
            let file = self.file.try_clone()?;
            // If no thread can be started, everything is synced at the end.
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

/// A path that no file has yet, made by adding a label to a file's name.
///
/// For `pages.csv.gz` and the label `new`, it is `pages.new.csv.gz`. If that exists, it is `pages.new-2.csv.gz`.
pub fn unused_name(path: &Path, label: &str) -> PathBuf {
    let mut name = labelled(path, label);
    let mut number = 1;
    while fs::symlink_metadata(&name).is_ok() {
        number += 1;
        name = labelled(path, &format!("{label}-{number}"));
    }
    name
}

/// Puts a label before a path's extension, or before its two extensions if it is gzipped.
fn labelled(path: &Path, label: &str) -> PathBuf {
    let gzip_ending = path.extension().filter(|ending| ending.eq_ignore_ascii_case("gz"));
    let unzipped = if gzip_ending.is_some() {
        path.with_extension("")
    } else {
        path.to_owned()
    };
    let mut name = unzipped.with_extension(label);
    for ending in [unzipped.extension(), gzip_ending].into_iter().flatten() {
        name.add_extension(ending);
    }
    name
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
        let (open_file, open) = Draft::create(&folder.path().join("a.csv"), Purpose::JobResult, None).unwrap();
        fs::write(folder.path().join(".linkweave-killed.part"), "half").unwrap();
        remove_abandoned(folder.path());
        let (file, later) = Draft::create(&folder.path().join("b.csv"), Purpose::JobResult, None).unwrap();
        later.publish(file).unwrap();
        open.publish(open_file).unwrap();
        assert_eq!(names(folder.path()), ["a.csv", "b.csv"]);
    }

    #[test]
    fn a_name_that_cannot_be_taken_loses_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ranks.v1.csv.gz");
        let (mut file, draft) = Draft::create(&path, Purpose::JobResult, None).unwrap();
        file.write_all(b"result").unwrap();
        fs::create_dir(&path).unwrap();
        fs::write(folder.path().join("ranks.v1.new.csv.gz"), "older").unwrap();

        let error = draft.publish(file).unwrap_err().to_string();
        assert!(error.ends_with("ranks.v1.new-2.csv.gz"), "{error}");
        assert_eq!(
            fs::read(folder.path().join("ranks.v1.new-2.csv.gz")).unwrap(),
            b"result"
        );
        assert_eq!(names(folder.path()).len(), 3);
    }
}
