//! Crawling from start pages into tables, and resolving a column of short links.

mod cache;
mod gaps;
mod links;

mod pages;
mod progress;
mod resolve;
pub(crate) mod rows;
mod run;
mod spool;
mod start_pages;
mod summary;

pub use links::Links;
pub use pages::Pages;
#[cfg(feature = "scraper")]
pub(crate) use progress::CrawlProgress;
pub use resolve::{ResolveSummary, Resolved, resolve};
pub use run::{Crawl, crawl, crawl_with_text};
pub use start_pages::start_pages;
pub use summary::CrawlSummary;

/// Fails if the options name a web archive. The results of `caller` have no place for an archive's dates.
pub(crate) fn refuse_archive(options: &linkweave_crawl_core::Options, caller: &str) -> crate::Result<()> {
    if !options.is_for_an_archive() {
        return Ok(());
    }
    let message = format!("{caller} reads only the live web. Leave out the options `archive`, `at` and `window`");
    Err(crate::Error::Argument(message))
}
