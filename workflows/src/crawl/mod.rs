//! Crawling from start pages into tables, and resolving a column of short links.

mod cache;
mod resolve;
mod settings;
mod tables;
#[cfg(any(feature = "corpus", feature = "scraper"))]
mod trust;
mod warc;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use linkweave_crawl_core::{self as core, Cookies, Crawled, Crawler, Options, Policy, Response, Tally, Url};
use linkweave_linkgraph::Progress;
use linkweave_prefix_trie::UrlMatcher;

use crate::job::{Cases, counted, grouped};
use crate::join::{Entities, for_each_url};
use crate::table::{Input, Items, Role, Table};
use crate::{Error, Job, Result};
pub use resolve::{Resolved, resolve};
pub use settings::{CrawlRequest, Overrides, Settings};
#[cfg(any(feature = "corpus", feature = "scraper"))]
pub(crate) use trust::Key;
pub(crate) use warc::WarcFile;

/// Most sites have a page or two behind a login. With more, it is the crawler that is being kept out.
pub(crate) const MANY_WALLS: usize = 3;

/// Cookies that the user brings.
#[derive(Clone, Default)]
pub enum UserCookies {
    /// None.
    #[default]
    None,
    /// A cookies.txt.
    File(PathBuf),
    /// Names and values, for the start pages' hosts.
    Pairs(Vec<(String, String)>),
}

/// How to crawl.
#[derive(Clone, Default)]
pub struct CrawlOptions {
    /// Depth, pace, limits and rendering.
    pub crawler: Options,
    /// What may be fetched; else the start pages' hosts, with their subdomains.
    pub scope: Option<Arc<Entities>>,
    /// Replaces the crawler's own.
    pub cookies: UserCookies,
    /// A WARC file to add every response to, gzipped if its name ends in `.gz`.
    pub warc: Option<PathBuf>,
}

/// What a crawl found.
#[derive(Debug, Clone)]
pub struct Crawl {
    /// A row for each URL tried: `url`, `status`, `depth`, `error`, `outcome`, `redirect`, `content_type`, `title`,
    /// `rendered`, `fetched_at`.
    pub pages: Table,
    /// `source`, `target`, `text`. A target is where the link's recorded redirects end.
    pub links: Table,
    /// The sites that a budget cut short, each with how many known pages were left.
    pub over_budget: Vec<(String, usize)>,
    /// Whether the job was cancelled before the crawl was done.
    pub interrupted: bool,
    /// The counts, in one line.
    pub summary: String,
}

/// The start pages in a table's column of URLs.
pub fn start_pages(input: Input, column: Option<&str>, job: &Job) -> Result<Vec<Url>> {
    let role = Role::new(
        "the start pages",
        column,
        &[&["url", "urls", "link", "startpage", "seed"], &["homepage", "website", "site"]],
    )
    .of_urls();
    let reader = input.open(&[role], job)?;
    let column = reader.layout.find(role)?;
    let loaded = reader.load(job)?;
    let batch = loaded.table.to_batch()?;
    let cells = Items::of(batch.column(column))?;
    let mut pages = Vec::new();
    for row in 0..batch.num_rows() {
        let mut urls = Vec::new();
        for cell in cells.of_row(row) {
            for_each_url(cell, false, |url| urls.push(url));
        }
        for url in urls {
            // The cell is not shown, since it may hold a password.
            let unreadable =
                |cause| loaded.layout.fault(loaded.row_number(row), format!("cannot read the start page: {cause}"));
            pages.push(linkweave_lru::parse(&url).map(linkweave_lru::unwrapped).map_err(unreadable)?);
        }
    }
    Ok(pages)
}

/// Crawls from these pages. If the job is cancelled, it gives what it has.
pub fn crawl(start_pages: &[Url], options: CrawlOptions, job: &Job) -> Result<Crawl> {
    let CrawlOptions { mut crawler, scope, cookies, warc } = options;
    crawler.cookies = cookies.read(start_pages)?;
    let own_sites = UrlMatcher::new(start_pages.iter().map(|url| url.origin().ascii_serialization()));
    let own_sites = own_sites.map_err(|error| Error::Argument(error.to_string()))?;
    let is_scope_given = scope.is_some();
    let scope = scope.as_deref().map_or(&own_sites, Entities::matcher);

    let crawler = Crawler::new(crawler);
    crawler.check()?;
    let warc = WarcFile::open(warc.as_deref(), job)?;
    let mut policy = InScope { scope, is_scope_given, warc, pace: Pace::new("crawling", job) };
    let crawled = crawler.run(start_pages, &mut policy)?;
    if let Err(error) = policy.warc.finish() {
        // The pages that were fetched are still worth having.
        job.warn(format!("the crawl stopped, as its WARC file could not be written: {error}"));
    }

    let over_budget: Vec<_> = crawled.over_budget().into_iter().map(|(site, count)| (site.to_owned(), count)).collect();
    warn_of_gaps(&crawled, start_pages, &over_budget, job);
    let (pages, links) = (tables::pages(&crawled)?, tables::links(&crawled)?);
    Ok(Crawl { summary: summary(&crawled, links.len()), pages, links, over_budget, interrupted: crawled.stopped })
}

impl UserCookies {
    pub(crate) fn read(&self, start_pages: &[Url]) -> Result<Cookies> {
        let mut cookies = Cookies::default();
        match self {
            Self::None => {}
            Self::File(path) => {
                let bytes = std::fs::read(path).map_err(|error| Error::io(path.display(), error))?;
                cookies = Cookies::from_netscape(&encoding_rs::UTF_8.decode(&bytes).0)
                    .map_err(|error| Error::input(path.display(), error))?;
            }
            Self::Pairs(pairs) => {
                let mut sites = start_pages.iter().map(linkweave_lru::site);
                if sites.next().is_some_and(|first| sites.any(|site| site != first)) {
                    let message =
                        "with start pages on several sites, give cookies as a cookies.txt, which says whose each is";
                    return Err(Error::Argument(message.into()));
                }
                start_pages
                    .iter()
                    .try_for_each(|url| pairs.iter().try_for_each(|(name, value)| cookies.add(url, name, value)))?;
            }
        }
        Ok(cookies)
    }
}

/// A URL as a crawl knows its page, with no user or password.
#[cfg(any(feature = "corpus", feature = "scraper"))]
pub(crate) fn page_address(text: &str) -> Result<String, linkweave_lru::Error> {
    let url = linkweave_lru::unwrapped(linkweave_lru::parse(text)?);
    Ok(linkweave_lru::page_url(core::without_credentials(url)).into())
}

/// Reads a page that the user saved from a browser.
#[cfg(any(feature = "corpus", feature = "scraper"))]
pub(crate) fn read_saved_page(path: &std::path::Path, url: &Url) -> Result<core::Document> {
    /// Browsers write pictures into the file, so this is far more than a crawl takes.
    const MAX_BYTES: u64 = 200 << 20;
    let failed = |error| Error::io(path.display(), error);
    if std::fs::metadata(path).map_err(failed)?.len() > MAX_BYTES {
        return Err(Error::input(path.display(), "the page is past the limit of 200 MiB"));
    }
    let bytes = std::fs::read(path).map_err(failed)?;
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1000)]);
    if ["%PDF", "bplist", "From:", "MIME-Version:", "PK\x03\x04"].iter().any(|mark| start.starts_with(mark)) {
        return Err(Error::input(path.display(), "this is not HTML: in the browser, save the page as \"HTML only\""));
    }
    Ok(core::Document::from_bytes(&bytes, url))
}

/// Shows a crawl's progress on a job, and stops it when that is cancelled.
pub(crate) struct Pace<'a> {
    progress: &'a Progress,
}

impl<'a> Pace<'a> {
    pub fn new(step: &str, job: &'a Job) -> Self {
        // If it is cancelled already, the first tick will tell.
        let _ = job.progress().begin(step, "URLs", None);
        Self { progress: job.progress() }
    }

    pub fn tick(&self, tally: Tally) -> ControlFlow<()> {
        let going = self.progress.set(tally.done as u64, (tally.done + tally.waiting) as u64);
        going.map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }
}

struct InScope<'a> {
    scope: &'a UrlMatcher,
    is_scope_given: bool,
    warc: WarcFile,
    pace: Pace<'a>,
}

impl Policy for InScope<'_> {
    fn in_scope(&self, url: &Url) -> bool {
        self.scope.find_live(url.as_str()).is_some()
    }

    fn may_inspect(&self, url: &Url) -> bool {
        !self.is_scope_given || self.in_scope(url)
    }

    fn received(&mut self, url: &Url, response: &Response) {
        self.warc.add(url, response);
    }

    fn tick(&mut self, tally: Tally) -> ControlFlow<()> {
        if self.warc.has_failed() { ControlFlow::Break(()) } else { self.pace.tick(tally) }
    }
}

/// Says what would make a crawl look smaller than its sites are.
fn warn_of_gaps(crawled: &Crawled, start_pages: &[Url], over_budget: &[(String, usize)], job: &Job) {
    let mut cut = Cases::default();
    over_budget
        .iter()
        .for_each(|(site, count)| cut.add(|| format!("{site}, with {} left", counted(*count as u64, "known page"))));
    cut.report(job, "the crawl", "site", "cut short by the page budget");

    let (frontier, mut fruitless) = (&crawled.frontier, Cases::default());
    let visits: hashbrown::HashMap<_, _> = crawled.visits.iter().map(|visit| (visit.page, visit)).collect();
    for page in start_pages
        .iter()
        .filter_map(|url| frontier.find(linkweave_lru::page_url(core::without_credentials(url.clone())).as_str()))
    {
        let (url, end) = (frontier.url(page), crawled.destination(page));
        match frontier.redirect_chain(page).find_map(|hop| visits.get(&hop)?.error.as_ref()) {
            Some(error) => fruitless.add(|| format!("{url} ({error})")),
            None if frontier.reach(end) == core::Reach::Outside => {
                fruitless
                    .add(|| format!("{url} (it redirects to {}, which is out of scope or a file)", frontier.url(end)));
            }
            _ => {}
        }
    }
    fruitless.report(job, "the crawl", "start page", "gave no page");

    let mut missed = Cases::default();
    for visit in crawled.visits.iter().filter(|visit| visit.is_transient && frontier.depth(visit.page) != Some(0)) {
        missed.add(|| format!("{} ({})", frontier.url(visit.page), visit.outcome.name()));
    }
    missed.report(job, "the crawl is incomplete", "page", "failed for a reason that may pass");

    let mut walled = Cases::default();
    for visit in crawled.visits.iter().filter(|visit| visit.outcome == core::Outcome::Wall) {
        let url = frontier.url(visit.page);
        if frontier.depth(visit.page) > Some(0) && !core::asks_for_a_login(url) {
            walled.add(|| url.to_owned());
        }
    }
    if walled.count >= MANY_WALLS as u64 {
        walled.report(job, "the crawl is incomplete", "page", "behind a login, a consent form or a check");
    }
}

fn summary(crawled: &Crawled, links: usize) -> String {
    let mut outcomes = std::collections::BTreeMap::<_, u64>::new();
    crawled.visits.iter().for_each(|visit| *outcomes.entry(visit.outcome.name()).or_default() += 1);
    let pages = outcomes.remove("page").unwrap_or(0);
    let others: Vec<_> = outcomes.into_iter().map(|(outcome, count)| format!("{} {outcome}", grouped(count))).collect();
    let mut summary = format!("{} and {}", counted(pages, "page"), counted(links as u64, "link"));
    summary.extend((!others.is_empty()).then(|| format!("; other URLs tried: {}", others.join(", "))));
    summary.extend(
        crawled
            .stopped
            .then(|| format!("; interrupted with {} to go", counted(crawled.frontier.unfinished() as u64, "URL"))),
    );
    summary
}
