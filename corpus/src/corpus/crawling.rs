//! Starting, following and stopping crawls.

use super::Corpus;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::ids::{EntityId, JobId};
use crate::job::{CrawlJob, CrawlReport};
use crate::sources::live::{self, ArchiveCheck, CrawlOptions, Runs, StartPageCheck};
use crate::view::jobs::JobChoice;

/// Starting, following and stopping crawls.
impl Corpus {
    /// Requests the start pages of these entities, or of the IN ones, and tells what each one answered.
    ///
    /// No page is kept. If a start page redirects to an unknown site, that site becomes a DISCOVERED entity.
    ///
    /// # Errors
    ///
    /// [`Error::Crawl`] if an option cannot be used. A start page that fails is a result, and not an error.
    pub fn check(&self, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Result<Vec<StartPageCheck>> {
        self.session.check_is_present()?;
        live::check(&self.session, &self.crawls, ids, options)
    }

    /// Asks a web archive in which years it captured these entities, or the IN ones. The options name the archive.
    ///
    /// # Errors
    ///
    /// [`Error::Crawl`] if an option cannot be used.
    pub fn check_archive(&self, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Result<Vec<ArchiveCheck>> {
        self.session.check_is_present()?;
        live::check_archive(&self.session, ids, options)
    }

    /// Starts a job for each of these entities, or for each IN one, and returns at once. See [`wait`](Self::wait).
    ///
    /// DISCOVERED entities are set IN. OUT entities, and those that are being crawled, are skipped with a warning.
    ///
    /// # Errors
    ///
    /// [`Error::Crawl`] or [`Error::Argument`] if an option cannot be used, and [`Error::Page`] if the WARC file
    /// cannot. [`FileFault::BeingCrawled`](crate::FileFault::BeingCrawled) if another program is crawling into the
    /// corpus.
    pub fn crawl(&self, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Result<Runs> {
        self.crawls.crawl(&self.session, ids, options)
    }

    /// Starts jobs again with their own settings, and keeps what they fetched. With no choice, it starts the jobs that
    /// failed or were incomplete, cancelled or interrupted.
    ///
    /// A file never grants a permission. So stored settings that this user did not give on this machine are made as
    /// careful as the defaults.
    ///
    /// # Errors
    ///
    /// [`Error::NoJob`] if a chosen job does not exist, and the errors of [`crawl`](Self::crawl).
    pub fn retry(&self, choice: Option<&JobChoice>, options: &CrawlOptions) -> Result<Runs> {
        self.crawls.retry(&self.session, choice, options)
    }

    /// Waits for these runs, or for all that this corpus started, and tells how their jobs went.
    ///
    /// If the call is cancelled, the given runs are interrupted, and keep what they have fetched.
    ///
    /// # Errors
    ///
    /// The error that stopped a run, such as a full disk. [`Error::Interrupted`] if the call is cancelled and no runs
    /// were given. A job that fails is in the report, and is not an error.
    pub fn wait(&self, runs: Option<&Runs>) -> Result<CrawlReport> {
        self.crawls.wait(&self.session, runs)
    }

    /// Stops the chosen jobs, or all jobs, and returns those that were running. What they fetched stays.
    ///
    /// # Errors
    ///
    /// [`Error::NoJob`] if a chosen job does not exist.
    pub fn cancel(&self, choice: Option<&JobChoice>) -> Result<Vec<JobId>> {
        self.crawls.cancel(&self.session, choice)
    }

    /// Lists the chosen jobs, or all jobs, oldest first.
    ///
    /// # Errors
    ///
    /// [`Error::NoJob`] if a chosen job does not exist.
    pub fn jobs(&self, choice: Option<&JobChoice>) -> Result<Vec<CrawlJob>> {
        self.session
            .read(|view, db| view.jobs(db)?.list(db, choice, &view.entities))
    }
}
