//! Crawling the live web or a web archive into a corpus, with one job for each entity.

mod archive_check;
mod check;
mod crawls;
mod driver;
mod gaps;
mod launch;
mod options;
mod recorder;
mod respellings;
mod revisits;
mod run;
mod saving;
mod sealing;
mod start_pages;
mod starts;
mod stored;
mod task;

pub use archive_check::{ArchiveCheck, check_archive};
pub use check::{StartPageCheck, check};
pub use crawls::{Crawls, Runs};
pub use options::CrawlOptions;
pub use starts::CheckResult;
