//! A crawl from start pages into tables.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::ops::ControlFlow;
use std::time::Instant;

use linkweave_crawl_core::{Fetched, Forecast, Options, ScopedCrawl, Tally};
use linkweave_pages::{Outcome, Url};
use linkweave_prefix_trie::UrlMatcher;

use super::gaps;
use super::links::Links;
use super::pace::Pace;
use super::pages::Pages;
use super::rows::{self, Row};
use super::spool::{Span, Spool};
use crate::WarningKind;
use crate::job::{counted, grouped};
use crate::join::Entities;
use crate::{Error, Job, Result};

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
    /// The counts, in one line.
    pub summary: String,
}

/// Crawls from these pages. With no `scope`, it keeps to their hosts and the subdomains of those.
///
/// If the job is cancelled, it gives what it has.
pub fn crawl(start_pages: &[Url], scope: Option<&Entities>, options: Options, job: &Job) -> Result<Crawl> {
    run(start_pages, scope, options, None, job)
}

/// As [`crawl`], with each page's visible text as the column `text` of its [`Pages`].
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
    let own_sites = own_sites.map_err(|error| Error::Argument(error.to_string()))?;
    let matcher = scope.map_or(&own_sites, Entities::matcher);
    let in_scope = |url: &Url| matcher.find_live(url.as_str()).is_some();

    let mut rows = Vec::new();
    let mut spool = Spool::new();
    let spool_fault = OnceCell::new();
    let scoped = ScopedCrawl::new(start_pages.to_vec(), in_scope)
        .strict(scope.is_some())
        .reading_text(texts.is_some());
    let keep = |fetched: Fetched<'_>| match spooled_row(fetched, &mut spool, texts.as_mut()) {
        Ok(row) => rows.push(row),
        Err(error) => drop(spool_fault.set(error)),
    };
    let pace = Pace::new("crawling", job);
    let forecast = Forecast::new(&options.settings()?).map(RefCell::new);
    let started = Instant::now();
    let watch = |tally: Tally| {
        if let Some(forecast) = &forecast
            && let Some(estimate) =
                forecast
                    .borrow_mut()
                    .update(tally.done as u64, tally.waiting as u64, started.elapsed())
        {
            job.warn(WarningKind::IncompleteCrawl, estimate.to_string());
        }
        if spool_fault.get().is_some() {
            ControlFlow::Break(())
        } else {
            pace.tick(tally)
        }
    };
    let ending = scoped.run(options, keep, watch)?;

    // The pages that were fetched are still worth having.
    if let Some(error) = ending.warc_fault {
        job.warn(
            WarningKind::IncompleteCrawl,
            format!("the crawl stopped, as its WARC file could not be written: {error}"),
        );
    }
    if let Some(error) = spool_fault.get() {
        let folder = std::env::temp_dir();
        let advice = "set TMPDIR to a folder with more room";
        let kept = if texts.is_some() { "links and texts" } else { "links" };
        job.warn(
            WarningKind::IncompleteCrawl,
            format!(
                "the crawl stopped, as its {kept} could not be kept in {}: {error}; {advice}",
                folder.display()
            ),
        );
    }

    let crawl = ending.crawl;
    let rows = rows::complete(rows, &crawl);
    let over_budget: Vec<_> = crawl
        .over_budget()
        .into_iter()
        .map(|(site, count)| (site.to_owned(), count))
        .collect();
    gaps::warn_of_budgets(&over_budget, job);
    gaps::warn_of_start_pages(start_pages, in_scope, &rows, &crawl, job);
    gaps::warn_of_linked_pages(&rows, job);
    let links = Links::new(spool, &rows, &crawl)?;
    let summary = summary(&rows, links.len(), ending.is_stopped.then(|| crawl.tally().waiting));
    Ok(Crawl {
        pages: Pages::new(&rows, texts)?,
        links,
        over_budget,
        interrupted: ending.is_stopped,
        summary,
    })
}

fn spooled_row(fetched: Fetched<'_>, links: &mut Spool, texts: Option<&mut Spool>) -> io::Result<Row> {
    let Some(document) = fetched.capture.document().filter(|_| !fetched.is_discarded) else {
        return Ok(Row::new(fetched, Span::default(), None));
    };
    let text = texts.map(|spool| spool.add_text(document.text())).transpose()?;
    Ok(Row::new(fetched, links.add(&document.links)?, text))
}

/// `left` is how many URLs an interrupted crawl had still to try.
fn summary(rows: &[Row], links: usize, left: Option<usize>) -> String {
    let mut outcomes = BTreeMap::<_, u64>::new();
    for row in rows {
        *outcomes.entry(row.outcome_name()).or_default() += 1;
    }
    let pages = outcomes.remove(Outcome::Page.name()).unwrap_or(0);
    let mut summary = format!("{} and {}", counted(pages, "page"), counted(links as u64, "link"));
    if !outcomes.is_empty() {
        let others: Vec<_> = outcomes
            .into_iter()
            .map(|(name, count)| format!("{} {name}", grouped(count)))
            .collect();
        let _ = write!(summary, "; other URLs tried: {}", others.join(", "));
    }
    if let Some(left) = left {
        let _ = write!(summary, "; interrupted with {} to go", counted(left as u64, "URL"));
    }
    summary
}
