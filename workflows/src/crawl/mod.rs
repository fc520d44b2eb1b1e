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

/// Fails if the options name a web archive. It is for the jobs whose results have no place for an archive's dates.
pub(crate) fn refuse_archive(options: &linkweave_crawl_core::Options) -> crate::Result<()> {
    if options.is_for_an_archive() {
        return Err(crate::ArgumentFault::NotForWebArchives.into());
    }
    Ok(())
}
