//! Crawling from start pages into tables, and resolving a column of short links.

mod cache;
mod gaps;
mod links;
mod pace;
mod pages;
mod resolve;
pub(crate) mod rows;
mod run;
mod spool;
mod start_pages;

pub use links::Links;
#[cfg(feature = "scraper")]
pub(crate) use pace::Pace;
pub use pages::Pages;
pub use resolve::{Resolved, resolve};
pub use run::{Crawl, crawl, crawl_with_text};
pub use start_pages::start_pages;

/// For a job whose results have no place for an archive's dates.
pub(crate) fn refuse_archive(
    options: &linkweave_crawl_core::Options,
    job: &str,
) -> Result<(), linkweave_crawl_core::Error> {
    if !options.is_for_an_archive() {
        return Ok(());
    }
    let message = format!("{job} reads only the live web, and takes no archive, at or window: crawl takes them");
    Err(linkweave_crawl_core::Error::BadOption(message))
}
