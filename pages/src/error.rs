use std::io;
use std::path::PathBuf;

/// Why a file or an argument cannot be used. What is wrong with one answer is in its capture instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A term, a pattern or a language cannot be used.
    #[error("{0}")]
    BadOption(String),
    /// A file does not hold what it should.
    #[error("{}: {cause}", path.display())]
    BadFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The system could not open, read or write a file.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
}
