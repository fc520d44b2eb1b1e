//! The crate's error, and its limit on the length of a URL.

/// The longest text that is read as a URL. Servers refuse far shorter ones.
pub const MAX_URL_BYTES: usize = 65_536;

/// Why a text is not a web URL, an LRU or the name of a boundary.
///
/// The message is a clause about "it", to follow the text in a message of yours: `cannot read "N/A": {error}`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is empty, or has only white space.
    #[error("it is empty")]
    Empty,
    /// The text is longer than [`MAX_URL_BYTES`].
    #[error("it is longer than the limit of {MAX_URL_BYTES} bytes")]
    TooLong,
    /// Wrappers and `#!` routes are nested more deeply than in any real link.
    #[error("it has too many redirect links inside one another")]
    TooDeep,
    /// The scheme, which this variant holds, is neither `http` nor `https`.
    #[error("it is not a web address (its scheme is `{0}:`)")]
    NotWeb(String),
    /// There is no scheme, and the text does not begin with a dotted host or `localhost`.
    #[error("it does not begin with http://, https:// or a host such as example.org")]
    NoHost,
    /// The `url` crate refuses the text.
    #[error("it is not a valid URL ({0})")]
    Invalid(url::ParseError),
    /// The text names no [`Boundary`](crate::Boundary).
    #[error("it must be auto, domain, subdomain, path-N or page")]
    NoBoundary,
    /// A stem of an LRU has no known `x:` tag, is out of order, or holds what its kind cannot.
    #[error("stem {position} of the LRU, `{stem}`, is malformed or out of place")]
    BadStem {
        /// The stem's position, from 1.
        position: usize,
        /// The stem as written.
        stem: String,
    },
}

// `#[from]` would also make the cause the error's source, and a report would then print it twice.
impl From<url::ParseError> for Error {
    fn from(cause: url::ParseError) -> Self {
        Self::Invalid(cause)
    }
}
