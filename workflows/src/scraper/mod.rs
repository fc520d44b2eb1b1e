//! From a workbook of seed links and a list of terms to the passages that hold those terms.
//!
//! Each step reads and writes a data folder: [`scrape`] fills `all_htmls/`, [`extract`] `all_text/` and [`refine`]
//! `passages/`. What those files have no place for is in `records/`.

mod answers;
mod corrections;
mod empties;
mod explore;
mod extract;
mod fill;
mod folder;
mod gather;
mod graph;
mod journal;
mod mending;
mod names;
mod records;
mod refine;
mod runs;
mod saved;
mod scope;
mod scrape;
mod seeds;
mod terms;

pub use empties::survey;
pub use extract::extract;
pub use fill::{FillOptions, PageKey, fill};
pub use graph::graph;
pub use refine::{RefineOptions, TermSource, refine};
pub use saved::Saved;
pub use scrape::{ScrapeOptions, dry_run, scrape};

use crate::table::Table;

/// What a step did.
#[derive(Debug, Clone)]
pub struct Step {
    /// A row for each page or passage.
    pub table: Table,
    /// The counts, in one line.
    pub summary: String,
}
