//! Locks on a corpus's file that every copy of SQLite sees.
//!
//! On Unix, SQLite's own locks belong to the process. Another copy of SQLite in the same process, such as Python's,
//! does not see them. It would mistake a journal that is being written for one left by a crash, and play it back.
//!
//! So on Unix our copy takes no lock, and each transaction holds one of the locks here. They belong to the open file,
//! and exclude SQLite's locks in any process. On Windows, SQLite's own locks belong to the open file already.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

/// Whether SQLite must be told to take no locks.
pub(super) const REPLACES_SQLITE_LOCKS: bool = cfg!(unix);

const POLL: Duration = Duration::from_millis(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    /// No program can change the file, though one may be preparing to.
    Read,
    /// No program is changing the file, or preparing to.
    Copy,
    /// No program is reading or writing.
    Write,
}

/// The file stays open, since closing it would end the locks that another copy of SQLite in this process has on it.
pub(super) struct FileLock {
    file: File,
}

/// Unlocks when dropped.
pub(super) struct Guard<'a>(&'a File);

impl FileLock {
    /// Opens the file, and creates it if there is none. A file that cannot be written is opened for reading.
    pub fn open(path: &Path) -> io::Result<Self> {
        let for_writing = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path);
        let file = match for_writing {
            Ok(file) => file,
            Err(error) => File::open(path).map_err(|_| error)?,
        };
        Ok(Self { file })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Whether another copy of SQLite in this process has a lock on the file, where the system can tell.
    pub fn is_also_held_in_this_process(&self) -> bool {
        system::holder(&self.file) == Some(std::process::id())
    }

    /// Takes a lock. Returns `None` if others keep the file locked for longer than `patience`.
    pub fn take(&self, level: Level, patience: Duration) -> io::Result<Option<Guard<'_>>> {
        let guard = Guard(&self.file);
        let started = Instant::now();
        while !system::try_lock(&self.file, level)? {
            if started.elapsed() >= patience {
                return Ok(None);
            }
            std::thread::sleep(POLL);
        }
        Ok(Some(guard))
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        system::unlock(self.0);
    }
}

/// Open-file-description locks, on the bytes that SQLite's file format sets aside for locking.
#[cfg(any(target_os = "linux", target_os = "android"))]
mod system {
    use std::fs::File;
    use std::io;
    use std::ops::Range;

    use nix::errno::Errno;
    use nix::fcntl::{FcntlArg, fcntl};
    use nix::libc::{F_RDLCK, F_UNLCK, F_WRLCK, SEEK_SET, flock};

    use super::Level;

    /// SQLite locks the 512 bytes from this offset. The ranges below count from it.
    const FIRST_BYTE: i32 = 0x4000_0000;
    const PENDING: Range<i32> = 0..1;
    const PENDING_AND_RESERVED: Range<i32> = 0..2;
    const READERS: Range<i32> = 2..512;
    const ALL: Range<i32> = 0..512;

    pub fn try_lock(file: &File, level: Level) -> io::Result<bool> {
        match level {
            Level::Read => Ok(set(file, F_RDLCK, PENDING)? && set(file, F_RDLCK, READERS)?),
            Level::Copy => set(file, F_RDLCK, ALL),
            // The first lock keeps new readers out while the present ones finish.
            Level::Write => Ok(set(file, F_WRLCK, PENDING_AND_RESERVED)? && set(file, F_WRLCK, ALL)?),
        }
    }

    pub fn unlock(file: &File) {
        let _ = set(file, F_UNLCK, ALL);
    }

    pub fn holder(file: &File) -> Option<u32> {
        let mut range = range(F_WRLCK, ALL);
        fcntl(file, FcntlArg::F_OFD_GETLK(&mut range)).ok()?;
        u32::try_from(range.l_pid).ok()
    }

    fn range(kind: i32, bytes: Range<i32>) -> flock {
        flock {
            l_type: kind as _,
            l_whence: SEEK_SET as _,
            l_start: (FIRST_BYTE + bytes.start).into(),
            l_len: (bytes.end - bytes.start).into(),
            l_pid: 0,
        }
    }

    /// Returns whether the lock was granted.
    fn set(file: &File, kind: i32, bytes: Range<i32>) -> io::Result<bool> {
        match fcntl(file, FcntlArg::F_OFD_SETLK(&range(kind, bytes))) {
            Ok(_) => Ok(true),
            Err(Errno::EAGAIN | Errno::EACCES | Errno::EINTR) => Ok(false),
            Err(Errno::EBADF) => Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "the file cannot be written",
            )),
            Err(errno) => Err(errno.into()),
        }
    }
}

/// On macOS and the BSDs, `flock` and SQLite's `fcntl` locks exclude each other.
#[cfg(all(unix, not(any(target_os = "linux", target_os = "android"))))]
mod system {
    use std::fs::{File, TryLockError};
    use std::io;

    use super::Level;

    pub fn try_lock(file: &File, level: Level) -> io::Result<bool> {
        let outcome = if level == Level::Write {
            file.try_lock()
        } else {
            file.try_lock_shared()
        };
        match outcome {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    pub fn unlock(file: &File) {
        let _ = file.unlock();
    }

    pub fn holder(_: &File) -> Option<u32> {
        None
    }
}

#[cfg(not(unix))]
mod system {
    pub fn try_lock(_: &std::fs::File, _: super::Level) -> std::io::Result<bool> {
        Ok(true)
    }

    pub fn unlock(_: &std::fs::File) {}

    pub fn holder(_: &std::fs::File) -> Option<u32> {
        None
    }
}
