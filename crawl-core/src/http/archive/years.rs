//! The years in which an archive captured some sites.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::pin::pin;

use chrono::Datelike;
use linkweave_pages::{Failure, Outcome, Persistence};
use url::Url;

use super::ArchiveReader;
use super::client::NOTICE_BYTES;
use crate::archive::dialect::Dialect;
use crate::archive::index::{Index, Match, Query};
use crate::archive::pace::Lane;
use crate::archive::{key, time};
use crate::crawl::Tally;
use crate::error::{Error, OptionError};
use crate::http::TICK;
use crate::options::Options;

/// One of Common Crawl's crawls lasts only weeks, so this many of its rows are enough to tell the year.
const SAMPLE_ROWS: usize = 100;

/// A site, or a part of one, to look for in an archive.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArchivedSite {
    /// What the site's URLs begin with. A prefix with no path stands for a host and its subdomains.
    pub prefixes: Vec<Url>,
    /// The site's main pages. They are looked up one by one if the archive cannot list all that is under a prefix.
    pub pages: Vec<Url>,
}

impl ArchivedSite {
    /// Describes a site by its prefixes and its main pages.
    pub fn new(prefixes: Vec<Url>, pages: Vec<Url>) -> Self {
        Self { prefixes, pages }
    }
}

/// The years in which a site has a capture, or why they are not known.
pub type Years = Result<BTreeSet<i32>, Failure>;

/// Finds the years in which the archive of the options captured each site. With a date, only its window is searched.
///
/// `is_own` says whether a URL belongs to the site at a position in `sites`. `watch` is called many times a second. It
/// can stop the work by returning a break, and the result then lacks the last sites.
///
/// This blocks, as [`Crawler::run`](crate::Crawler::run) does.
///
/// # Errors
///
/// [`Error::BadOption`] if the options name no archive or cannot be used, and [`Error::Io`] if the runtime cannot
/// start. A failure of the archive is no error: it is in the [`Years`] of each site.
pub fn archived_years(
    options: &Options,
    sites: &[ArchivedSite],
    is_own: impl Fn(usize, &Url) -> bool,
    mut watch: impl FnMut(Tally) -> ControlFlow<()>,
) -> Result<Vec<Years>, Error> {
    let settings = options.settings()?;
    let target = settings.archive.clone().ok_or(OptionError::NoArchive)?;
    let reader = ArchiveReader::new(options, &settings, target)?;

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut results = Vec::new();
    for (position, site) in sites.iter().enumerate() {
        let search = YearSearch {
            reader: &reader,
            site,
            is_own: &|url| is_own(position, url),
        };
        let tally = Tally {
            done: position,
            waiting: sites.len() - position,
            over_budget: 0,
        };
        match runtime.block_on(unless_stopped(search.run(), || watch(tally))) {
            Some(years) => results.push(years),
            None => break,
        }
    }
    runtime.shutdown_background();

    // If no dialect was ever confirmed, "no years" may only mean that the URL is not an archive's.
    if !reader.is_dialect_known() {
        let failure = reader.client.failure(
            Outcome::HttpError,
            "has no index at that URL, nor a TimeMap of the site",
        );
        for years in results.iter_mut().filter(|years| years.is_ok()) {
            *years = Err(failure.clone());
        }
    }
    Ok(results)
}

/// Runs some work, and calls `watch` at each tick. Returns `None` if `watch` stops the work.
async fn unless_stopped<T>(work: impl Future<Output = T>, mut watch: impl FnMut() -> ControlFlow<()>) -> Option<T> {
    let mut work = pin!(work);
    while watch().is_continue() {
        if let Ok(result) = tokio::time::timeout(TICK, &mut work).await {
            return Some(result);
        }
    }
    None
}

/// The search for one site's years.
struct YearSearch<'a> {
    reader: &'a ArchiveReader,
    site: &'a ArchivedSite,
    is_own: &'a dyn Fn(&Url) -> bool,
}

impl YearSearch<'_> {
    /// Tries each dialect, until the server shows which one it speaks.
    async fn run(&self) -> Years {
        let mut answers = Vec::new();
        for dialect in self.reader.dialects_to_try() {
            let answer = match dialect {
                Dialect::Replay { replay, index } => self.on_replay_server(replay, index).await,
                Dialect::Memento { gate } => self.in_timemaps(gate).await,
                Dialect::CommonCrawl { index, .. } => self.in_common_crawl(index).await,
            };
            // A TimeGate's 404 for a page looks like any server's 404 for a wrong path.
            let is_timegate = matches!(dialect, Dialect::Memento { .. });
            if answer.as_ref().is_ok_and(|years| !years.is_empty() || !is_timegate) {
                self.reader.confirm_dialect(dialect);
                return answer;
            }
            answers.push(answer);
        }
        answers.sort_by_key(rank);
        answers.swap_remove(0)
    }

    async fn on_replay_server(&self, replay: &str, index: &Index) -> Years {
        let client = &self.reader.client;
        let years = self.in_index(index).await?;

        // pywb gives an empty index for a collection that it does not have. Only a request for a page shows that.
        let is_named_by_url = !client.target.service.urls().is_empty();
        if years.is_empty()
            && index.is_like_pywb()
            && is_named_by_url
            && let Some(page) = self.site.pages.first()
            && let Ok(address) = Url::parse(&format!("{replay}id_/{page}"))
        {
            let response = client.get(&address, Lane::Captures, None, |_| NOTICE_BYTES).await?;
            client.check_collection(&response)?;
        }
        Ok(years)
    }

    async fn in_timemaps(&self, gate: &str) -> Years {
        let mut years = BTreeSet::new();
        for page in &self.site.pages {
            let entries = self.reader.client.timemap(gate, page).await?;
            years.extend(entries.iter().map(|entry| year(entry.time)));
        }
        Ok(years)
    }

    async fn in_common_crawl(&self, base: &str) -> Years {
        let crawls = self
            .reader
            .collections(base)
            .await?
            .ok_or_else(|| self.reader.no_collections())?;
        let mut years = BTreeSet::new();
        for crawl in crawls {
            let mut years_of_crawl = year(*crawl.span.start())..=year(*crawl.span.end());
            if years_of_crawl.any(|year| !years.contains(&year)) {
                years.extend(self.in_index(&crawl.index).await?);
            }
        }
        Ok(years)
    }

    /// Lists the site's prefixes. If that may have missed a year, it also looks the site's main pages up.
    async fn in_index(&self, index: &Index) -> Years {
        let mut years = BTreeSet::new();
        let mut is_complete = !self.site.prefixes.is_empty();
        for prefix in &self.site.prefixes {
            is_complete &= self.add_years_under(prefix, index, &mut years).await?;
        }

        let is_enough = is_complete || (is_sampled(index) && !years.is_empty());
        if !is_enough {
            for page in &self.site.pages {
                let result = self
                    .reader
                    .client
                    .list(index, self.query(index, page.as_str(), Match::Exact))
                    .await?;
                years.extend(result.entries.iter().map(|entry| year(entry.time)));
            }
        }
        Ok(years)
    }

    /// Adds the years of the site's captures under a prefix. Returns whether those are certainly all of them.
    async fn add_years_under(&self, prefix: &Url, index: &Index, years: &mut BTreeSet<i32>) -> Result<bool, Failure> {
        let path = prefix.path().trim_end_matches('/');
        let url = format!("{}{path}", key::host(prefix));
        let query = self.query(index, &url, if path.is_empty() { Match::Domain } else { Match::Prefix });

        let client = &self.reader.client;
        let answer = if is_sampled(index) {
            client.sample(index, query).await
        } else {
            client.list(index, query).await
        };
        let result = match answer {
            Ok(result) => result,
            // The query was too wide, or the archive refuses queries for the whole of a large site.
            Err(failure) if matches!(failure.outcome, Outcome::Timeout | Outcome::TooLarge | Outcome::Blocked) => {
                return Ok(false);
            }
            Err(failure) => return Err(failure),
        };

        let mut is_complete = result.is_complete;
        for entry in &result.entries {
            if (self.is_own)(&entry.url) {
                years.insert(year(entry.time));
            } else if collapses_years(index) {
                // This row of another site may have hidden one of ours.
                is_complete = false;
            }
        }
        Ok(is_complete)
    }

    fn query<'u>(&self, index: &Index, url: &'u str, matching: Match) -> Query<'u> {
        let mut query = Query::new(url, matching, self.reader.client.target.span());
        if is_sampled(index) {
            query.limit = SAMPLE_ROWS;
        }
        if collapses_years(index) {
            query = query.with("collapse", format!("timestamp:{}", time::YEAR_DIGITS));
        }
        query
    }
}

/// Whether a few rows of this index are enough, if one of them is the site's.
fn is_sampled(index: &Index) -> bool {
    matches!(index, Index::CommonCrawl(_))
}

/// Whether this index can give one row in place of several neighbouring rows of the same year.
fn collapses_years(index: &Index) -> bool {
    matches!(index, Index::Wayback(_))
}

/// Ranks the answers of dialects that were not confirmed. The lowest rank is likeliest to be from the right dialect.
///
/// A dialect that the server does not speak gets an HTTP error, or finds nothing.
/// Only the right one refuses or times out.
fn rank(answer: &Years) -> u8 {
    match answer {
        Err(failure) if failure.outcome != Outcome::HttpError => 0,
        Err(failure) if failure.persistence != Persistence::Lasting => 1,
        Ok(_) => 2,
        Err(_) => 3,
    }
}

fn year(time: i64) -> i32 {
    time::date(time).year()
}
