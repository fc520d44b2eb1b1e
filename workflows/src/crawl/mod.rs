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
