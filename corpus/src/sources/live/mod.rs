//! Crawling the live web into a corpus, with one job for each entity.

mod check;
mod crawls;
mod driver;
mod gaps;
mod launch;
mod options;
mod recorder;
mod revisits;
mod run;
mod sealing;
mod start_pages;
mod starts;
mod stored;
mod task;

pub use check::{StartPageCheck, check};
pub use crawls::{Crawls, Runs};
pub use options::CrawlOptions;
pub use starts::CheckResult;
