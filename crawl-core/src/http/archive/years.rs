//! The years in which an archive captured some sites.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::pin::pin;
use std::time::Duration;

use chrono::Datelike;
use linkweave_pages::{Failure, Outcome, Persistence};
use url::Url;

use super::Reader;
use super::line::NOTICE_BYTES;
use super::listings::ROWS_ASKED;
use crate::archive::index::{Entry, Index, Match, Query};
use crate::archive::key::host;
use crate::archive::pace::Lane;
use crate::archive::service::Dialect;
use crate::archive::time;
use crate::crawl::Tally;
use crate::error::Error;
use crate::options::Options;

const TICK: Duration = Duration::from_millis(50);
/// A few rows of one of Common Crawl's crawls tell its year.
const ROWS_OF_A_CRAWL: usize = 100;

/// A site, or a part of one, to look for in an archive.
#[derive(Debug, Clone)]
pub struct ArchivedSite {
    /// What its URLs begin with. One with no path stands for a host and its subdomains.
    pub prefixes: Vec<Url>,
    /// Its main pages. They are looked for one by one where an archive cannot list all that is under a prefix.
    pub pages: Vec<Url>,
}

/// The years in which a site has a capture, or why they are not known.
pub type Years = Result<BTreeSet<i32>, Failure>;

/// Asks the index of the archive that the options name. With a date among them, only its window is looked at.
///
/// `is_own` tells whether a URL belongs to the site at a position. `watch` is called many times a second, and may stop
/// the work with a break, which leaves the last sites out. This blocks, as [`Crawler::run`](crate::Crawler::run) does.
pub fn archived_years(
    options: &Options,
    sites: &[ArchivedSite],
    is_own: impl Fn(usize, &Url) -> bool,
    mut watch: impl FnMut(Tally) -> ControlFlow<()>,
) -> Result<Vec<Years>, Error> {
    let settings = options.settings()?;
    let target = settings
        .archive
        .clone()
        .ok_or_else(|| Error::BadOption("no archive is given".into()))?;
    let reader = Reader::new(options, &settings, target)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut all = Vec::new();
    runtime.block_on(async {
        for (position, site) in sites.iter().enumerate() {
            let is_own = |url: &Url| is_own(position, url);
            let mut asking = pin!(reader.years(site, &is_own));
            while all.len() == position {
                if watch(Tally {
                    done: position,
                    waiting: sites.len() - position,
                    over_budget: 0,
                })
                .is_break()
                {
                    return;
                }
                all.extend(tokio::time::timeout(TICK, &mut asking).await);
            }
        }
    });
    runtime.shutdown_background();
    if reader.dialect.get().is_none() {
        for years in all.iter_mut().filter(|years| years.is_ok()) {
            *years = Err(reader.line.fault(
                Outcome::HttpError,
                "has no index at that URL, nor a TimeMap of the site",
            ));
        }
    }
    Ok(all)
}

type IsOwn<'a> = &'a dyn Fn(&Url) -> bool;

impl Reader {
    /// Tries each dialect, until the server shows which it speaks.
    async fn years(&self, site: &ArchivedSite, is_own: IsOwn<'_>) -> Years {
        let mut answers = Vec::new();
        for dialect in self.dialects_to_try() {
            match self.years_by(dialect, site, is_own).await {
                // A TimeGate's 404 for a page looks like any server's for a wrong path.
                Ok(years) if !years.is_empty() || !matches!(dialect, Dialect::Memento { .. }) => {
                    self.dialect.get_or_init(|| dialect.clone());
                    return Ok(years);
                }
                answer => answers.push(answer),
            }
        }
        // A dialect that the server does not speak fails, or finds nothing. Only the right one refuses or times out.
        answers.sort_by_key(|answer| match answer {
            Err(failure) if failure.outcome != Outcome::HttpError => 0,
            Err(failure) if failure.persistence != Persistence::Lasting => 1,
            Ok(_) => 2,
            Err(_) => 3,
        });
        answers.swap_remove(0)
    }

    async fn years_by(&self, dialect: &Dialect, site: &ArchivedSite, is_own: IsOwn<'_>) -> Years {
        let mut years = BTreeSet::new();
        match dialect {
            Dialect::Replay { replay, index } => {
                years = self.years_in(index, site, is_own, None).await?;
                // pywb gives an empty index for a collection that it does not have.
                if years.is_empty()
                    && index.speaks_as_pywb()
                    && !self.line.target.service.urls().is_empty()
                    && let Some(Ok(address)) = site
                        .pages
                        .first()
                        .map(|page| Url::parse(&format!("{replay}id_/{page}")))
                {
                    self.line
                        .check_collection(&self.line.get(&address, Lane::Captures, None, |_| NOTICE_BYTES).await?)?;
                }
            }
            Dialect::Memento { gate } => {
                for page in &site.pages {
                    let entries = self.timemap(gate, page).await?;
                    years.extend(
                        entries
                            .iter()
                            .filter(|entry| self.line.target.span().contains(&entry.time))
                            .map(year),
                    );
                }
            }
            Dialect::CommonCrawl { index, .. } => {
                for crawl in self.collections(index).await?.ok_or_else(|| self.no_collections())? {
                    let mut its_years = time::date(*crawl.span.start()).year()..=time::date(*crawl.span.end()).year();
                    if !its_years.all(|year| years.contains(&year)) {
                        years.extend(self.years_in(&crawl.index, site, is_own, Some(ROWS_OF_A_CRAWL)).await?);
                    }
                }
            }
        }
        Ok(years)
    }

    /// With a `sample`, so many rows are enough if one of them is the site's.
    async fn years_in(&self, index: &Index, site: &ArchivedSite, is_own: IsOwn<'_>, sample: Option<usize>) -> Years {
        let mut extra = Vec::new();
        if matches!(index, Index::Wayback(_)) {
            extra.push(("collapse", "timestamp:4".to_owned()));
        }
        let limit = sample.unwrap_or(ROWS_ASKED);
        let any = Query {
            url: "",
            matching: Match::Exact,
            span: self.line.target.span(),
            limit,
            extra,
        };
        let mut years = BTreeSet::new();
        let mut is_whole = !site.prefixes.is_empty();
        for prefix in &site.prefixes {
            let (url, matching) = match prefix.path().trim_end_matches('/') {
                "" => (host(prefix), Match::Domain),
                path => (format!("{}{path}", host(prefix)), Match::Prefix),
            };
            let query = Query {
                url: &url,
                matching,
                ..any.clone()
            };
            let listed = match sample {
                Some(_) => self.line.sample(index, query).await,
                None => self.line.list(index, query).await,
            };
            match listed {
                Ok(listed) => {
                    let count = listed.entries.len();
                    let own: Vec<_> = listed
                        .entries
                        .iter()
                        .filter(|entry| is_own(&entry.url))
                        .map(year)
                        .collect();
                    // A row of another site may have hidden one of ours, as rows of one year are collapsed.
                    is_whole &= listed.is_whole && (own.len() == count || any.extra.is_empty());
                    years.extend(own);
                }
                // The query was too wide, or the archive refuses those for a whole large site.
                Err(failure) if matches!(failure.outcome, Outcome::Timeout | Outcome::TooLarge | Outcome::Blocked) => {
                    is_whole = false;
                }
                Err(failure) => return Err(failure),
            }
        }
        if !is_whole && (sample.is_none() || years.is_empty()) {
            for page in &site.pages {
                let listed = self
                    .line
                    .list(
                        index,
                        Query {
                            url: page.as_str(),
                            ..any.clone()
                        },
                    )
                    .await?;
                years.extend(listed.entries.iter().map(year));
            }
        }
        Ok(years)
    }
}

fn year(entry: &Entry) -> i32 {
    time::date(entry.time).year()
}
