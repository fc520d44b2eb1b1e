//! A crawl from start pages into tables.

use std::cell::{OnceCell, RefCell};
use std::io;
use std::ops::ControlFlow;
use std::time::Instant;

use linkweave_crawl_core::{Fetched, Forecast, Options, ScopedCrawl, Tally};
use linkweave_pages::Url;
use linkweave_prefix_trie::UrlMatcher;

use super::gaps;
use super::links::Links;
use super::pages::Pages;
use super::progress::CrawlProgress;
use super::rows::{self, Row};
use super::spool::{Span, Spool};
use super::summary::CrawlSummary;
use crate::join::Entities;
use crate::{ArgumentFault, Job, Result, WarningKind};

/// What a crawl found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Crawl {
    /// A row for each URL tried.
    pub pages: Pages,
    /// The links of those pages.
    pub links: Links,
    /// The sites that a budget cut short, each with how many known pages were left.
    pub over_budget: Vec<(String, usize)>,
    /// Whether the crawl was stopped before it was done.
    pub interrupted: bool,
    /// The counts, which display as one line.
    pub summary: CrawlSummary,
}

/// Crawls from these pages. With no `scope`, it keeps to their hosts and the subdomains of those.
///
/// If the job is cancelled, the result has the pages so far.
///
/// # Errors
///
/// Fails if an option cannot be used, if the crawl cannot start, or if a temporary file cannot be read. A page
/// that fails is only a row of the result.
pub fn crawl(start_pages: &[Url], scope: Option<&Entities>, options: Options, job: &Job) -> Result<Crawl> {
    run(start_pages, scope, options, None, job)
}

/// As [`crawl`], with each page's visible text as the column `text` of its [`Pages`].
///
/// # Errors
///
/// As [`crawl`].
pub fn crawl_with_text(start_pages: &[Url], scope: Option<&Entities>, options: Options, job: &Job) -> Result<Crawl> {
    run(start_pages, scope, options, Some(Spool::new()), job)
}

fn run(
    start_pages: &[Url],
    scope: Option<&Entities>,
    options: Options,
    mut texts: Option<Spool>,
    job: &Job,
) -> Result<Crawl> {
    let own_sites = UrlMatcher::new(start_pages.iter().map(|url| url.origin().ascii_serialization()));
    let own_sites = own_sites.map_err(ArgumentFault::UnreadablePrefix)?;
    let matcher = scope.map_or(&own_sites, Entities::matcher);
    let in_scope = |url: &Url| matcher.find_live(url.as_str()).is_some();
    let scoped = ScopedCrawl::new(start_pages.to_vec(), in_scope)
        .strict(scope.is_some())
        .reading_text(texts.is_some());

    let mut rows = Vec::new();
    let mut spool = Spool::new();
    let spool_error = OnceCell::new();
    let keep = |fetched: Fetched<'_>| match spooled_row(fetched, &mut spool, texts.as_mut()) {
        Ok(row) => rows.push(row),
        Err(error) => {
            spool_error.get_or_init(|| error);
        }
    };
    let monitor = Monitor::new(&options, job)?;
    let watch = |tally: Tally| {
        if spool_error.get().is_some() {
            ControlFlow::Break(())
        } else {
            monitor.update(tally)
        }
    };
    let ending = scoped.run(options, keep, watch)?;

    // These are no errors, because the pages that were fetched are still worth having.
    if let Some(error) = ending.warc_error {
        let message = format!("the crawl stopped, as its WARC file could not be written: {error}");
        job.warn(WarningKind::IncompleteCrawl, message);
    }
    if let Some(error) = spool_error.get() {
        let spooled = if texts.is_some() { "links and texts" } else { "links" };
        warn_of_spool_error(spooled, error, job);
    }

    let crawl = ending.crawl;
    let rows = rows::complete(rows, &crawl);
    let over_budget = sites_over_budget(&crawl);
    gaps::warn_of_budgets(&over_budget, job);
    gaps::warn_of_start_pages(start_pages, in_scope, &rows, &crawl, job);
    gaps::warn_of_linked_pages(&rows, job);

    let links = Links::new(spool, &rows, &crawl)?;
    let left = ending.is_stopped.then(|| crawl.tally().waiting);
    Ok(Crawl {
        summary: CrawlSummary::new(&rows, links.len(), left),
        pages: Pages::new(&rows, texts)?,
        links,
        over_budget,
        interrupted: ending.is_stopped,
    })
}

fn sites_over_budget(crawl: &linkweave_crawl_core::Crawl) -> Vec<(String, usize)> {
    let sites = crawl.over_budget().into_iter();
    sites.map(|(site, count)| (site.to_owned(), count)).collect()
}

/// Shows a crawl's progress on a job, and warns if it will take long.
struct Monitor<'a> {
    job: &'a Job,
    progress: CrawlProgress<'a>,
    forecast: Option<RefCell<Forecast>>,
    started: Instant,
}

impl<'a> Monitor<'a> {
    fn new(options: &Options, job: &'a Job) -> Result<Self> {
        Ok(Self {
            job,
            progress: CrawlProgress::new("crawling", job),
            forecast: Forecast::new(&options.settings()?).map(RefCell::new),
            started: Instant::now(),
        })
    }

    fn update(&self, tally: Tally) -> ControlFlow<()> {
        if let Some(forecast) = &self.forecast {
            let elapsed = self.started.elapsed();
            let estimate = forecast
                .borrow_mut()
                .update(tally.done as u64, tally.waiting as u64, elapsed);
            if let Some(estimate) = estimate {
                self.job.warn(WarningKind::LongCrawl, estimate);
            }
        }
        self.progress.update(tally)
    }
}

fn warn_of_spool_error(spooled: &str, error: &io::Error, job: &Job) {
    let folder = std::env::temp_dir();
    let cause = format!("its {spooled} could not be kept in {}: {error}", folder.display());
    let advice = "set TMPDIR to a folder with more room";
    job.warn(
        WarningKind::IncompleteCrawl,
        format!("the crawl stopped, as {cause}; {advice}"),
    );
}

fn spooled_row(fetched: Fetched<'_>, links: &mut Spool, texts: Option<&mut Spool>) -> io::Result<Row> {
    if !fetched.is_discarded
        && let Some(document) = fetched.capture.document()
    {
        let mut text = None;
        if let Some(spool) = texts {
            text = Some(spool.add_text(document.text())?);
        }
        return Ok(Row::new(fetched, links.add_links(&document.links)?, text));
    }
    Ok(Row::new(fetched, Span::default(), None))
}
