//! The errors of this crate.

use std::io;
use std::path::PathBuf;

/// Why a file or an argument cannot be used.
///
/// A response that gives no page is not an error. Its capture holds a [`Failure`](crate::Failure) instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The list of archive files is empty.
    #[error("no archive file was given")]
    NoFiles,
    /// A text is neither the code nor the English name of a language that can be detected.
    #[error("{name:?} is not a language that can be detected; try a code such as en")]
    UnknownLanguage {
        /// The text, as it was given.
        name: String,
    },
    /// An exception to some terms is not a valid regular expression.
    #[error("cannot read the exception {pattern:?}: {cause}")]
    BadException {
        /// The exception, as it was given.
        pattern: String,
        /// What is wrong with it.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// There are too many terms to search for at once.
    #[error("too many terms: {cause}")]
    TooManyTerms {
        /// The limit that they passed.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A file does not hold what it should.
    #[error("{}: {cause}", path.display())]
    BadFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: FileFault,
    },
    /// The system could not open, read or write a file.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// The caller asked to stop.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    pub(crate) fn bad_file(path: impl Into<PathBuf>, cause: FileFault) -> Self {
        Self::BadFile {
            path: path.into(),
            cause,
        }
    }

    pub(crate) fn io(path: impl Into<PathBuf>, cause: io::Error) -> Self {
        Self::Io {
            path: path.into(),
            cause,
        }
    }
}

/// What is wrong with a whole file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileFault {
    /// A saved page is over the size limit.
    #[error("the page is past the limit of {} MiB", max_bytes >> 20)]
    PageTooLarge {
        /// The limit.
        max_bytes: u64,
    },
    /// A saved page's links would take far more memory than the page.
    #[error("{}", crate::Cause::OversizedLinks)]
    OversizedLinks,
    /// A page was saved in another format than HTML, such as PDF or MHTML.
    #[error("this is not HTML: in the browser, save the page as \"HTML only\"")]
    NotHtml,
    /// A saved page is binary data, such as a compressed file or a picture.
    #[error("this is not HTML: if the file is compressed, unpack it first")]
    NotText,
    /// An archive file has no bytes.
    #[error("the file is empty")]
    Empty,
    /// The file has no archive record.
    #[error("this is no WARC, ARC, WAT or WACZ file")]
    NotAnArchive,
    /// The file is a zip, but none of its members is named as an archive file.
    #[error("the zip has no WARC or ARC file in it")]
    NoArchiveInZip,
    /// The file is a zip that cannot be read.
    #[error("the zip is truncated or damaged ({detail})")]
    DamagedZip {
        /// What the zip reader reported.
        detail: String,
    },
    /// The file is compressed with Zstandard, and the dictionary at its start cannot be read.
    #[error("its Zstandard dictionary cannot be read ({detail})")]
    DamagedDictionary {
        /// What the decompressor reported.
        detail: String,
    },
    /// Responses cannot be added to the file, because it holds something other than whole WARC records.
    #[error("it is damaged or is no WARC file ({detail}), and is left as it is; name another file")]
    NotAppendable {
        /// What was found in the place of a record.
        detail: String,
    },
}
