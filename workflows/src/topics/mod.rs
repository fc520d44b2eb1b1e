//! What the scraper and a corpus share in collecting passages: the table of terms, and the passages' ids.

#[cfg(feature = "corpus")]
pub(crate) mod areas;
pub(crate) mod ids;
pub(crate) mod terms;
