//! Why a column could not be found.

use std::fmt;

use super::{Error, list_first};
use crate::job::quoted;

/// A message lists at most this many columns.
const MAX_LISTED: usize = 100;

/// Why a column could not be found, in an [`Error::ColumnNotFound`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColumnFault {
    /// No column has this name.
    Missing {
        /// The name that was asked for.
        name: String,
    },
    /// One of several files lacks a column that the other files have.
    MissingFromFile {
        /// The column's name in the other files.
        name: String,
    },
    /// Several columns have this name.
    Repeated {
        /// The name that was asked for.
        name: String,
    },
    /// No name was given, and no column seems to be the right one.
    NoCandidate {
        /// What the column should hold.
        role: ColumnRole,
    },
    /// No name was given, and several columns could be the right one.
    SeveralCandidates {
        /// What the column should hold.
        role: ColumnRole,
    },
    /// A table of tags has no column beside the one that says which entity a row is about.
    NoTags {
        /// The name of that one column.
        key: String,
    },
    /// A table of terms has no column for an area, and none that serves all areas.
    NoTerms {
        /// The area.
        area: String,
    },
    /// A table of sites to scrape does not begin with their ids, names and home pages.
    NoSites,
    /// The attribute `stability` was asked for, but only the communities of several runs have it.
    NoStability,
}

/// What a column that a job needs should hold. It displays as some words, such as `the URLs`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColumnRole {
    /// The URLs that are joined to entities.
    UrlsToJoin,
    /// The text in which a join looks for URLs.
    TextToJoin,
    /// The entities' prefixes.
    Prefixes,
    /// The sources of links.
    Sources,
    /// The targets of links.
    Targets,
    /// The weights of links.
    Weights,
    /// The relations that links stand for.
    Relations,
    /// The ids in a table of nodes.
    NodeIds,
    /// The start pages of a crawl.
    StartPages,
    /// The URLs to add to a corpus.
    Seeds,
    /// The ids, names or URLs of the entities to tag.
    EntityIds,
    /// The prefixes in an export from Hyphe.
    ImportedPrefixes,
    /// The terms of an area.
    Terms,
    /// The ids of the sites to scrape.
    SiteIds,
    /// The names of the sites to scrape.
    SiteNames,
    /// The home pages of the sites to scrape.
    SiteAddresses,
}

impl fmt::Display for ColumnRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UrlsToJoin | Self::Seeds => "the URLs",
            Self::TextToJoin => "the text",
            Self::Prefixes | Self::ImportedPrefixes => "the prefixes",
            Self::Sources => "the links' sources",
            Self::Targets => "the links' targets",
            Self::Weights => "the weights",
            Self::Relations => "the links' relations",
            Self::NodeIds => "the nodes' ids",
            Self::StartPages => "the start pages",
            Self::EntityIds => "the entities' ids",
            Self::Terms => "an area's terms",
            Self::SiteIds => "the sites' ids",
            Self::SiteNames => "the sites' names",
            Self::SiteAddresses => "the sites' addresses",
        })
    }
}

impl ColumnFault {
    /// The error for this fault in a table. `columns` are those from which the user can choose.
    pub(crate) fn in_table(self, table: &str, columns: &[String]) -> Error {
        Error::ColumnNotFound {
            table: table.to_owned(),
            fault: self,
            columns: columns.to_vec(),
            advice: None,
        }
    }

    pub(super) fn describe(&self, columns: &[String]) -> String {
        let list = list_first(columns.iter().map(|column| quoted(column)), MAX_LISTED);
        match self {
            Self::Missing { name } => format!("there is no column {}; the columns are: {list}", quoted(name)),
            Self::MissingFromFile { name } => format!("there is no column {}, which other files have", quoted(name)),
            Self::Repeated { name } => format!("several columns are called {}: {list}", quoted(name)),
            Self::NoCandidate { role } => format!("no column seems to hold {role}; name one of: {list}"),
            Self::SeveralCandidates { role } => format!("several columns could hold {role}; name one of: {list}"),
            Self::NoTags { key } => format!("there is no column of tags beside {}", quoted(key)),
            Self::NoTerms { area } => format!(
                "there is no column for the area {}, only {list}. Each list or sheet of seeds is one area, and takes \
                 its terms from the column that has its name. Add that column, or add a column search_terms, which \
                 serves all areas",
                quoted(area)
            ),
            Self::NoSites => "it needs the columns site_id, site_name and site_url, and then the links".to_owned(),
            Self::NoStability => "there is no stability yet. First attach the communities of several runs".to_owned(),
        }
    }
}
