//! Why one record cannot be read.

/// Why a record of an archive gives no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The record is gzipped, and the compressed data is cut or damaged.
    #[error("the record cannot be unpacked ({detail})")]
    BadCompression {
        /// What the decompressor reported.
        detail: String,
    },
    /// The bytes do not begin with the header of a WARC or an ARC record.
    #[error("it is no WARC record")]
    NotARecord,
    /// The header has no length that can be read.
    #[error("the record has no length")]
    NoLength,
    /// The record is sound, but is not a response for an HTTP or HTTPS URL. It may be a request, or a DNS lookup.
    #[error("the record is not a response from the web")]
    NotAnAnswer,
    /// The record's type is missing or unknown.
    #[error("the record's type cannot be read")]
    BadType,
    /// The header has no target URL.
    #[error("the record names no URL")]
    NoUrl,
    /// The target URL is too long.
    #[error("the record's URL is over {max_bytes} bytes")]
    UrlTooLong {
        /// The limit.
        max_bytes: usize,
    },
    /// The target URL is not valid.
    #[error("the record's URL cannot be read ({0})")]
    BadUrl(url::ParseError),
    /// Neither the record nor the response in it has a date that can be read.
    #[error("the record's date cannot be read")]
    BadDate,
    /// The record is from a WAT file, and its JSON is not valid.
    #[error("the record's JSON cannot be read ({detail})")]
    BadJson {
        /// What the parser reported.
        detail: String,
    },
}
