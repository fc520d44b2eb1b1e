#![doc = include_str!("../README.md")]

mod advice;
#[cfg(feature = "corpus")]
pub mod corpus;
#[cfg(feature = "crawl")]
pub mod crawl;
mod error;
mod job;
pub mod join;
pub mod network;
mod pipeline;
#[cfg(feature = "scraper")]
pub mod scraper;
pub mod table;
#[cfg(any(feature = "corpus", feature = "scraper"))]
mod topics;
mod url_cells;
pub mod urls;
#[cfg(feature = "warc")]
pub mod warc;
mod warning;

pub use advice::Advice;
pub use error::{ArgumentFault, Candidate, ColumnFault, ColumnRole, Error, InputFault, Position, Result};
pub use job::Job;
pub use warning::{Case, Warning, WarningKind};

// The crates whose types are in the API.
pub use {arrow_array, arrow_schema};
#[cfg(feature = "crawl")]
pub use {linkweave_crawl_core as crawl_core, linkweave_pages as pages};
pub use {linkweave_linkgraph as linkgraph, linkweave_lru as lru, linkweave_prefix_trie as prefix_trie};
