//! The names in Hyphe's exports.

/// Hyphe's, spelling included.
#[rustfmt::skip]
pub(super) const COLUMNS: [&str; 19] = [
    "ID", "NAME", "STATUS", "PREFIXES AS URL", "PREFIXES AS LRU", "HOME PAGE", "START PAGES", "CRAWLED",
    "CRAWLING STATUS", "INDEXING STATUS", "INDEGREE", "OUTDEGREE", "NEIGHBOORS COUNT", "TOTAL KNOWN PAGES",
    "CRAWLED PAGES", "CREATION TIMESTAMP", "CREATION DATE", "LAST MODIFICATION TIMESTAMP", "LAST MODIFICATION DATE",
];

/// The category of free tags.
pub(super) const FREE_TAGS: &str = "FREETAGS";
/// How the name of a column of tags ends.
pub(super) const TAG_ENDING: &str = " (TAGS)";
