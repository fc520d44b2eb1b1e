//! Places in archive files that could not be read as they should.

use std::fmt;

use super::stream::Location;
use crate::warc::RecordError;

/// A place in a file that could not be read as it should.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// The file's path. For a WACZ, a comma and the name of the member follow.
    pub file: String,
    /// Where the damage begins, in bytes of the file. In a compressed file, it is the start of the gzip member or the
    /// Zstandard frame.
    pub offset: u64,
    /// How many unpacked bytes come between that offset and the damage. It is 0 unless records share a member.
    pub unpacked_offset: u64,
    /// What is wrong.
    pub cause: DamageCause,
}

impl Damage {
    pub(super) fn new(file: &str, location: Location, cause: DamageCause) -> Self {
        Self {
            file: file.to_owned(),
            offset: location.offset,
            unpacked_offset: location.within,
            cause,
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, at offset {}", self.file, self.offset)?;
        if self.unpacked_offset > 0 {
            write!(f, " and then {} bytes unpacked", self.unpacked_offset)?;
        }
        write!(f, ": {}", self.cause)
    }
}

/// What is wrong at one place in an archive file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DamageCause {
    /// The file stops in the middle of its compressed data.
    #[error("the file ends too soon")]
    Truncated,
    /// The compressed data of this record is damaged.
    #[error("the compressed data is damaged")]
    Corrupt,
    /// Many records were compressed together, and the damage may be in any of them up to this one.
    ///
    /// Only the checksum at the end shows some damage. By then, the earlier records have been given out.
    #[error(
        "the compressed data is damaged here or earlier, so any record before it with the same offset may be wrong"
    )]
    CorruptHereOrEarlier,
    /// There are bytes that belong to no record.
    #[error("no record begins here")]
    NoRecord,
    /// The record is not as long as its header says. It was read as far as the next record.
    #[error("the record has {found} bytes, but its header says {stated}")]
    WrongLength {
        /// The length up to the next record.
        found: u64,
        /// The length in the header.
        stated: u64,
    },
    /// The header has no length that can be read. The record was read as far as the next one.
    #[error("the record's length cannot be read")]
    NoLength,
    /// The record is whole, but cannot be used.
    #[error(transparent)]
    Record(RecordError),
    /// A WACZ's list of members cannot be read. Its records were searched for without the list.
    #[error("the zip is truncated or damaged ({detail})")]
    Zip {
        /// What the zip reader reported.
        detail: String,
    },
    /// A compressed member of a WACZ could not be unpacked to its end.
    #[error("the zip is truncated or damaged ({detail}), so any record in it may be wrong")]
    ZipMember {
        /// What the zip reader reported.
        detail: String,
    },
    /// The page is over the size limit.
    #[error("it is over {max_bytes} bytes")]
    TooLarge {
        /// The limit.
        max_bytes: usize,
    },
    /// The record is a revisit, and the record that has its body is in none of the files.
    #[error("the original of {url} is missing")]
    MissingOriginal {
        /// The revisit's URL.
        url: String,
    },
}
