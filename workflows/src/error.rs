use std::{fmt, io};

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed, in words for the person who ran it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not open, read or write a file.
    #[error("{name}: {source}")]
    Io {
        /// The file.
        name: String,
        /// What the system said.
        source: io::Error,
    },
    /// A table or file holds something that cannot be used.
    #[error("{place}: {cause}")]
    Input {
        /// The file, and the line or row if one is to blame.
        place: String,
        /// What is wrong.
        cause: String,
    },
    /// A column is missing, or cannot be told from another. The message lists those that there are.
    #[error("{0}")]
    Column(String),
    /// Entities claim the same prefix, and the caller asked for that to be an error.
    #[error("{0}")]
    Conflict(String),
    /// An argument cannot be used.
    #[error("{0}")]
    Argument(String),
    /// A graph algorithm failed.
    #[error(transparent)]
    Graph(linkweave_linkgraph::Error),
    /// A crawl could not start or go on.
    #[cfg(feature = "crawl")]
    #[error(transparent)]
    Crawl(linkweave_crawl_core::Error),
    /// Another program is writing to the corpus.
    #[error("{0}")]
    Busy(String),
    /// A corpus refused a call.
    #[cfg(feature = "corpus")]
    #[error(transparent)]
    Corpus(linkweave_corpus::Error),
    /// An operation on Arrow columns failed.
    #[error(transparent)]
    Arrow(#[from] arrow_schema::ArrowError),
    /// The job was cancelled.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn input(place: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::Input {
            place: place.to_string(),
            cause: cause.to_string(),
        }
    }

    pub(crate) fn io(name: impl fmt::Display, source: io::Error) -> Self {
        match source.kind() {
            // Decompressors report through the same type as the system.
            io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData
                if source.raw_os_error().is_none() =>
            {
                Self::input(name, format!("the file is truncated or damaged ({source})"))
            }
            _ => Self::Io {
                name: name.to_string(),
                source,
            },
        }
    }

    /// Puts a file's name on an error that arose inside it.
    #[cfg(any(feature = "dwca", feature = "formats"))]
    pub(crate) fn in_file(self, path: &std::path::Path) -> Self {
        match self {
            Self::Graph(linkweave_linkgraph::Error::Io(source)) => Self::io(path.display(), source),
            Self::Graph(error) => Self::input(path.display(), error),
            other => other,
        }
    }
}

impl From<linkweave_linkgraph::Error> for Error {
    fn from(error: linkweave_linkgraph::Error) -> Self {
        match error {
            linkweave_linkgraph::Error::Cancelled => Self::Interrupted,
            other => Self::Graph(other),
        }
    }
}

#[cfg(feature = "crawl")]
impl From<linkweave_pages::Error> for Error {
    fn from(error: linkweave_pages::Error) -> Self {
        match error {
            linkweave_pages::Error::BadFile { path, cause } => Self::input(path.display(), cause),
            linkweave_pages::Error::Io { path, source } => Self::io(path.display(), source),
            linkweave_pages::Error::Interrupted => Self::Interrupted,
            other => Self::Argument(other.to_string()),
        }
    }
}

#[cfg(feature = "crawl")]
impl From<linkweave_crawl_core::Error> for Error {
    fn from(error: linkweave_crawl_core::Error) -> Self {
        match error {
            linkweave_crawl_core::Error::BadOption(message) => Self::Argument(message),
            linkweave_crawl_core::Error::File(error) => error.into(),
            other => Self::Crawl(other),
        }
    }
}
