//! From seed links and a list of terms to the passages that hold those terms.
//!
//! Each step reads and writes a data folder: [`scrape`] fills `all_htmls/`, [`extract`] `all_text/` and [`refine`]
//! `passages/`. What those files have no place for is in `records/`.
//!
//! The files have the layout of the research scraper that this one replaces. It is called "the original scraper" here,
//! and its folders can be read too.
//!
//! A scrape is one crawl, in which each site in each area is a task. `policy` gives the crawl its scope and its rule
//! for what to follow, `journal` keeps the answers, and `selection` and `filing` turn those of a task into files.

mod access;
mod corrections;
mod criteria;
mod driver;
mod empties;
mod extract;
mod filing;
mod fill;
mod folder;
mod graph;
mod journal;

mod names;
mod note;
mod options;
mod passages;
mod policy;
mod records;
mod refine;
mod report;
mod runs;
mod saved;
mod scope;
mod scope_lists;
mod scrape;
mod seeds;
mod selection;
mod site_table;

mod study;
mod summary;
#[cfg(test)]
mod tests;
mod text;
mod unfinished;
mod update;
mod url_list;
mod wanted;

pub use empties::survey;
pub use extract::extract;
pub use fill::fill;
pub use graph::graph;
pub use options::{FillOptions, PageKey, ScrapeOptions};
pub use refine::{RefineOptions, TermSource, refine};
pub use saved::Saved;
pub use scrape::{dry_run, scrape};
pub use summary::{DryRunSummary, ExtractSummary, FillSummary, RefineSummary, ScrapeSummary, Step};
pub use text::TextKind;
