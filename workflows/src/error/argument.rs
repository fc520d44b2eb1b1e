//! The ways in which an argument can be wrong.

use std::path::PathBuf;

use crate::job::{counted, grouped, quoted};

/// Why an argument cannot be used, in an [`Error::Argument`](super::Error::Argument).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ArgumentFault {
    /// No encoding has this label.
    #[error("unknown encoding {0:?}")]
    UnknownEncoding(String),
    /// The output of this name was marked as for Excel, but is not delimited text.
    #[error("{0}: a file for Excel must be a .csv or a .tsv")]
    NotForExcel(String),
    /// Parquet cannot hold the table.
    #[error("cannot write Parquet: {detail}")]
    NotForParquet {
        /// What the Parquet writer reported.
        detail: String,
    },
    /// A file's name does not tell which format to write.
    #[error("{}: the name must end in {}", path.display(), alternatives(endings))]
    UnknownEnding {
        /// The file.
        path: PathBuf,
        /// The endings that can be written, such as `.csv`.
        endings: &'static [&'static str],
    },
    /// The list of columns to count by is empty.
    #[error("name a column to count by")]
    NothingToCountBy,
    /// This word follows the name of a column of dates, and is not a period.
    #[error("dates can be counted by :day, :month or :year, but not by :{0}")]
    UnknownPeriod(String),
    /// A short link's host or a start page cannot be used as a prefix.
    #[error(transparent)]
    UnreadablePrefix(linkweave_prefix_trie::Error),

    /// A builder was to build a network, though it failed while some of its links were added.
    #[error("adding links has failed, so the builder may hold a part of a table. Start again with a new builder")]
    IncompleteLinks,
    /// No node has this number.
    #[error("the graph has no node with the number {0}")]
    NodeOutOfRange(linkweave_linkgraph::Node),
    /// The list that says which links to keep does not have one value for each link.
    #[error("there are {links} links, and a condition for {conditions}")]
    NotOneConditionPerLink {
        /// The number of links.
        links: usize,
        /// The length of the list.
        conditions: usize,
    },
    /// A measure that uses the weights met a negative one.
    #[error(
        "this uses the weights, and the link from {} to {} has the negative weight {weight}: \
         first filter the links by their weight",
        quoted(from),
        quoted(to)
    )]
    NegativeWeight {
        /// The id of the link's source.
        from: String,
        /// The id of the link's target.
        to: String,
        /// The weight.
        weight: f64,
    },
    /// A measure was named as an attribute, and the graph is too large to compute it in passing.
    #[error(
        "{} would take very long for {} and {}: work it out yourself{} and attach it to the nodes",
        quoted(measure),
        counted(*nodes, "node"),
        counted(*links, "link"),
        if measure == "betweenness" { ", with samples," } else { "" }
    )]
    TooCostly {
        /// The measure, such as `betweenness`.
        measure: String,
        /// The graph's number of nodes.
        nodes: usize,
        /// The graph's number of links.
        links: usize,
    },
    /// The links' own attributes take every spelling of the name that Gephi needs for their direction.
    #[error("rename one of the links' attributes called Type")]
    TypeColumnTaken,
    /// Only one end of the links was to be grouped, but the links have no direction.
    #[error("an undirected link has no source or target: group both its ends")]
    SideOfUndirectedLinks,
    /// A node must get this id to stay apart from an entity, but another entity has the id.
    #[error("{} is the id of an entity: rename one", quoted(.0))]
    IdTaken(String),
    /// A projection would have too many links.
    #[error(
        "the projection is past the limit of {}. The node {} alone joins {} others. Raise min_shared, leave out such \
         nodes with max_degree, or raise max_links",
        counted(*limit, "link"),
        quoted(hub),
        grouped(*degree as u64)
    )]
    ProjectionTooLarge {
        /// The most links that it may have.
        limit: usize,
        /// The id of the node that joins the most others.
        hub: String,
        /// How many others that node joins.
        degree: usize,
    },
    /// The list of Common Crawl's files of vertices is empty.
    #[error("the list of files of vertices is empty")]
    NoVertexFiles,
    /// The list of Common Crawl's files of edges is empty.
    #[error("the list of files of edges is empty")]
    NoEdgeFiles,

    /// This text is not a colour.
    #[error("{} is not a colour such as #cc6677", quoted(.0))]
    UnreadableColor(String),
    /// A palette is empty.
    #[error("the palette has no colour")]
    EmptyPalette,
    /// A scale has a center, but its palette gives a colour to each value.
    #[error("a scale with a center needs a list of colours, not one for each value")]
    CenterWithColorsByValue,
    /// The center of a scale is not a finite number.
    #[error("the center must be a number, not {0}")]
    CenterNotFinite(f64),
    /// This factor for the nodes' sizes is not from 0.01 to 100.
    #[error("node_scale must be from 0.01 to 100, not {0}")]
    NodeScaleOutOfRange(f64),

    /// The options name a web archive, but the results of this job have no place for an archive's dates.
    #[error("this reads only the live web. Leave out the options `archive`, `at` and `window`")]
    NotForWebArchives,
    /// Only the links in one place on the page were asked for, and a WAT file does not keep that place.
    #[error("a WAT file does not tell content from navigation. Ask for all the links")]
    PlaceInWatFile,
    /// A corpus was to be exported over its own file, which is at this path.
    #[error("{}: this is the corpus itself", .0.display())]
    ExportOverCorpus(PathBuf),
    /// A topic has no term.
    #[error("there is no term{}", for_the_area(area.as_deref()))]
    NoTerm {
        /// The topic's area, if it has one.
        area: Option<String>,
    },
    /// This term has question marks where a program could not save its letters.
    #[error("cannot use the term {}: its letters were lost when its file was saved, so save that as UTF-8", quoted(.0))]
    DamagedTerm(String),
    /// A scrape has no area of this name.
    #[error("{}: it has no area {}", folder.display(), quoted(area))]
    UnknownArea {
        /// The scrape's folder.
        folder: PathBuf,
        /// The name that was given.
        area: String,
    },
}

/// Lists some words as in `a, b or c`.
fn alternatives(words: &[&str]) -> String {
    match words {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        _ => words.concat(),
    }
}

fn for_the_area(area: Option<&str>) -> String {
    match area {
        Some(area) => format!(" for the area {}", quoted(area)),
        None => String::new(),
    }
}
