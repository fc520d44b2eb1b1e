//! A web corpus as tables.
//!
//! The corpus itself is the crate [`linkweave_corpus`], whose names are all here too. This module reads users' tables
//! into it, gives its entities, pages and links as tables, and exchanges files with Hyphe.
//!
//! ```
//! use linkweave::Job;
//! use linkweave::corpus::{Corpus, LinkFilter, SavedPage, Status, tables};
//!
//! let folder = tempfile::tempdir()?;
//! let corpus = Corpus::open(folder.path().join("a.linkweave"))?;
//! corpus.add_pages([SavedPage::html("https://a.example/", "<a href='https://b.example/x'>B</a>")])?;
//! assert_eq!(tables::links(corpus.links(&LinkFilter::new())?).collect_table()?.len(), 1);
//! linkweave::corpus::export(&corpus, &folder.path().join("a.gexf"), &Status::ALL, &Job::new())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batches;
pub mod changes;
mod codes;
mod columns;
mod directory;
mod export;
mod hyphe;
mod import;
mod import_json;
mod networks;
mod seeds;
pub mod tables;
mod tag_columns;
mod warc;
mod watch;
pub mod words;

pub use codes::{CodeOptions, set_tags};
pub use export::{Exported, export};
pub use import::import_hyphe;
pub use linkweave_corpus::*;
pub use networks::{entity_network, page_network};
pub use seeds::{AddOptions, TagColumns, Urls, add, propose};
pub use tag_columns::category;
pub use warc::add_warc;
pub use watch::watch;
