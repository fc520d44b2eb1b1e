//! Chromium's throwaway profile, and the removal of those that killed crawls have left.
//!
//! A crawl holds a lock on a file in its profile. The system releases that however the crawl ends, so a profile whose
//! lock can be taken is stale.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

const PREFIX: &str = "linkweave-chromium-";
const LOCK: &str = "linkweave.lock";
const MAX_ATTEMPTS: usize = 5;

/// A profile's folder, which is removed when this is dropped.
pub(super) struct Profile {
    path: PathBuf,
    _lock: File,
}

impl Profile {
    pub fn create(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(PREFIX);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // Until it is locked, another crawl may take a new folder for a stale one.
        for _ in 0..MAX_ATTEMPTS {
            let folder = builder.tempdir_in(parent)?;
            let lock = match open_lock(folder.path()) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                other => other?,
            };
            // On a file system without locks, no other crawl can take the lock either.
            let is_taken = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
            if !is_taken && folder.path().join(LOCK).exists() {
                return Ok(Self {
                    path: folder.keep(),
                    _lock: lock,
                });
            }
        }
        Err(io::Error::other(format!(
            "its profile in {} keeps being removed",
            parent.display()
        )))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        // What cannot be removed now is stale for the next crawl.
        let _ = remove(&self.path);
    }
}

/// Removes the stale profiles in a folder. Errors are ignored, since they are no reason to stop a crawl.
pub(super) fn remove_stale(parent: &Path) {
    let Ok(entries) = fs::read_dir(parent) else { return };
    for entry in entries.flatten() {
        if !entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()) {
            continue;
        }
        let path = entry.path();
        if is_own_folder(&path)
            && (path.join(LOCK).exists() || is_abandoned_without_lock(&path))
            && let Ok(lock) = open_lock(&path)
            && lock.try_lock().is_ok()
        {
            let _ = remove(&path);
        }
    }
}

fn open_lock(profile: &Path) -> io::Result<File> {
    File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(profile.join(LOCK))
}

/// The lock is removed last, so that a removal that is cut short can be finished.
fn remove(profile: &Path) -> io::Result<()> {
    remove_socket_folder(profile);
    for entry in fs::read_dir(profile)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if entry.file_name() != LOCK {
            fs::remove_file(entry.path())?;
        }
    }
    fs::remove_file(profile.join(LOCK))?;
    fs::remove_dir(profile)
}

/// On macOS, Chromium keeps a socket outside the profile, and a link to it inside.
fn remove_socket_folder(profile: &Path) {
    let Ok(target) = fs::read_link(profile.join("SingletonSocket")) else {
        return;
    };
    if let Some(folder) = profile.join(target).parent()
        && is_own_folder(folder)
    {
        let _ = fs::remove_file(folder.join("SingletonSocket"));
        let _ = fs::remove_file(folder.join("SingletonCookie"));
        let _ = fs::remove_dir(folder);
    }
}

/// A profile has no lock if an older version made it, if its crawl was killed at once, or if Chromium wrote it again
/// as it quit.
fn is_abandoned_without_lock(path: &Path) -> bool {
    let is_empty = fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
    let is_profile = ["Default", "Local State", "Variations"]
        .iter()
        .any(|name| path.join(name).exists());
    (is_empty || is_profile) && !has_running_browser(path)
}

/// Chromium keeps a link to `host-pid` in the profile that it uses.
#[cfg(unix)]
fn has_running_browser(profile: &Path) -> bool {
    use rustix::process::{Pid, test_kill_process};

    let Ok(target) = fs::read_link(profile.join("SingletonLock")) else {
        return false;
    };
    let target = target.to_string_lossy();
    let number = target.rsplit('-').next().and_then(|number| number.parse().ok());
    // This sends no signal. It only tells whether the process exists.
    number
        .and_then(Pid::from_raw)
        .is_some_and(|pid| test_kill_process(pid).is_ok())
}

/// Chromium keeps this file, which Windows deletes when Chromium ends.
#[cfg(windows)]
fn has_running_browser(profile: &Path) -> bool {
    profile.join("lockfile").exists()
}

/// Whether a path is a real folder, not a link, that belongs to this user. On Windows the owner is not checked, because
/// each user has a temporary folder of their own.
fn is_own_folder(path: &Path) -> bool {
    let Ok(metadata) = path.symlink_metadata() else {
        return false;
    };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&metadata) != rustix::process::geteuid().as_raw() {
        return false;
    }
    metadata.is_dir()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(parent: &Path, name: &str, files: &[&str]) -> PathBuf {
        let path = parent.join(name);
        fs::create_dir(&path).unwrap();
        for file in files {
            fs::write(path.join(file), "").unwrap();
        }
        path
    }

    #[test]
    fn only_stale_profiles_are_removed() {
        let parent = tempfile::tempdir().unwrap();
        let running = Profile::create(parent.path()).unwrap();
        let cases: [(&str, &[&str], bool); 5] = [
            ("linkweave-chromium-killed", &[LOCK, "Local State"], false),
            ("linkweave-chromium-empty", &[], false),
            ("linkweave-chromium-older", &["Local State"], false),
            ("linkweave-chromium-notes", &["notes.txt"], true),
            ("other-program", &[LOCK, "Local State"], true),
        ];
        for (name, files, _) in cases {
            folder(parent.path(), name, files);
        }
        remove_stale(parent.path());
        for (name, _, stays) in cases {
            assert_eq!(parent.path().join(name).exists(), stays, "{name}");
        }
        let path = running.path().to_owned();
        assert!(path.join(LOCK).exists());
        drop(running);
        assert!(!path.exists());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_leads_to_nothing_but_chromiums_socket() {
        use std::os::unix::fs::symlink;

        let parent = tempfile::tempdir().unwrap();
        let precious = folder(parent.path(), "precious", &[LOCK, "Local State"]);
        symlink(&precious, parent.path().join("linkweave-chromium-link")).unwrap();
        let sockets = folder(
            parent.path(),
            "org.chromium.Chromium.abc",
            &["SingletonSocket", "SingletonCookie"],
        );
        let killed = folder(parent.path(), "linkweave-chromium-killed", &[LOCK]);
        symlink(&precious, killed.join("Default")).unwrap();
        symlink(sockets.join("SingletonSocket"), killed.join("SingletonSocket")).unwrap();
        remove_stale(parent.path());
        assert!(!killed.exists() && !sockets.exists());
        assert!(precious.join("Local State").exists());
    }

    #[cfg(unix)]
    #[test]
    fn a_profile_without_a_lock_stays_while_its_browser_runs() {
        let parent = tempfile::tempdir().unwrap();
        let older = folder(parent.path(), "linkweave-chromium-older", &["Local State"]);
        std::os::unix::fs::symlink(format!("my-host-{}", std::process::id()), older.join("SingletonLock")).unwrap();
        remove_stale(parent.path());
        assert!(older.join("Local State").exists());
    }

    #[cfg(unix)]
    #[test]
    fn another_users_profile_stays() {
        let parent = tempfile::tempdir().unwrap();
        let theirs = folder(parent.path(), "linkweave-chromium-theirs", &[LOCK]);
        if std::os::unix::fs::chown(&theirs, Some(54321), None).is_err() {
            eprintln!("skipped: only root can give a folder away");
            return;
        }
        remove_stale(parent.path());
        assert!(theirs.join(LOCK).exists());
    }
}
