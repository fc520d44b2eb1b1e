//! Prefixes that cannot be added.

use super::owner::Owner;

/// Why a prefix was not added.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not a prefix.
    #[error("cannot read the prefix {prefix:?}: {cause}")]
    Unreadable {
        /// The start of the text.
        prefix: String,
        /// What is wrong with it.
        cause: linkweave_lru::Error,
    },
    /// The entity's number is 2³¹ − 1 or more.
    #[error("entity number {0} is past the limit of {max}", max = Owner::MAX_ENTITY)]
    TooManyEntities(usize),
}

/// A prefix that [`add_each`](super::UrlMatcherBuilder::add_each) did not add.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refused<P> {
    /// The prefix, as it was given.
    pub prefix: P,
    /// The entity that it was meant for.
    pub entity: usize,
    /// Why it was not added.
    pub error: Error,
}
