use crate::MAX_URL_BYTES;

/// Why a text is not a web URL, or not an LRU.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is nothing but white space.
    #[error("it is empty")]
    Empty,
    /// The text is longer than [`MAX_URL_BYTES`].
    #[error("it is longer than the limit of {MAX_URL_BYTES} bytes")]
    TooLong,
    /// Wrappers and `#!` routes hold one another beyond any real use.
    #[error("it is wrapped too many times over")]
    TooDeep,
    /// The scheme is neither `http` nor `https`.
    #[error("it is not a web address (its scheme is `{0}:`)")]
    NotWeb(String),
    /// There is no scheme, and the text does not begin with a dotted host or `localhost`.
    #[error("it does not begin with http://, https:// or a host such as example.org")]
    NoHost,
    /// The `url` crate refuses it.
    #[error("it is not a valid URL ({0})")]
    Invalid(#[from] url::ParseError),
    /// The text names no [`Boundary`](crate::Boundary).
    #[error("it is none of auto, domain, subdomain, path-N and page")]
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
