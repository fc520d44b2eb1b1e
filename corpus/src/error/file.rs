//! What can go wrong with a corpus's own file.

use std::io;
use std::path::PathBuf;

/// What is wrong with a corpus's file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileFault {
    /// The file is not a corpus.
    #[error("this is not a linkweave corpus, and is left as it is")]
    NotACorpus,
    /// The corpus is of this format, which only a later release can read.
    #[error("this corpus is of format {0}, from a newer linkweave: upgrade linkweave to open it")]
    Newer(i32),
    /// The file holds something that no release writes. The text says what, for a bug report.
    #[error("the corpus is damaged ({0})")]
    Damaged(String),
    /// Another program kept the file locked for too long.
    #[error("another program is using this corpus and keeps it locked, so nothing was changed. Try again later")]
    Busy,
    /// Only one program crawls into a corpus at a time.
    #[error(
        "another program, or another open copy of this corpus, is crawling into it; wait for its jobs, or cancel them"
    )]
    BeingCrawled,
    /// The file cannot be written.
    #[error("the file or its folder cannot be opened for writing")]
    ReadOnly,
    /// The disk is full.
    #[error("the disk is full; nothing was changed")]
    DiskFull,
    /// A read or a write failed, as happens when a disk quota is reached.
    #[error("the file cannot be read or written, or the disk is full; nothing was changed")]
    Unusable,
    /// The file was replaced or edited while changes were waiting to go into it. Those changes are now in this file.
    #[error(
        "the file was replaced or edited while some changes were waiting to go into it. Those changes are now in a \
         separate corpus, {}. Try again to go on without them",
        .0.display()
    )]
    CopySetAside(PathBuf),
    /// The corpus has been closed.
    #[error("the corpus is closed")]
    Closed,
    /// The corpus was opened by the parent of this process.
    #[error("the corpus was opened before this process was forked; open it again")]
    Forked,
    /// The operating system gave another error.
    #[error(transparent)]
    Io(io::Error),
}
