//! Reading an archive's index: for one page, or for a whole host once that saves requests.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;
use linkweave_pages::{Failure, Outcome};
use tokio::sync::OnceCell;
use url::Url;

use super::line::Line;
use crate::archive::index::{Entry, Index, Match, Query, Rows, keep_best, keep_best_for, page_count};
use crate::archive::key::{host, key, spelling_key};
use crate::archive::time;
use crate::http::client::lock;

pub(super) const ROWS_ASKED: usize = 20_000;
/// The most answers of the index that one query is followed through.
const MAX_PARTS: u64 = 5;
/// Once a crawl holds this many entries, no more hosts are listed.
const MAX_ENTRIES: usize = 500_000;
/// How many pages past the end of a listing are asked for, to see that it really ends there.
const CHECKS: usize = 2;

/// The captures that a query found.
#[derive(Default)]
pub(super) struct Listed {
    pub entries: Vec<Entry>,
    pub is_whole: bool,
}

impl Line {
    async fn rows(&self, index: &Index, query: &Query<'_>) -> Result<Rows, Failure> {
        let text = self
            .text(index.address(query).ok_or_else(|| self.unusable_address())?)
            .await?;
        let rows = match (text, index) {
            (Some(text), _) => Rows::read(&text),
            (None, Index::Crawl(_)) => Some(Rows::default()),
            (None, _) => return Err(self.fault(Outcome::HttpError, "has no index")),
        };
        rows.ok_or_else(|| {
            self.fault(Outcome::HttpError, "gave no index that can be read; try later")
                .transient()
        })
    }

    /// The first answer to a query, in one request.
    pub async fn sample(&self, index: &Index, query: Query<'_>) -> Result<Listed, Failure> {
        let Rows { mut entries, count, .. } = self.rows(index, &query).await?;
        entries.retain(|entry| query.span.contains(&entry.time));
        Ok(Listed {
            entries,
            is_whole: count < query.limit,
        })
    }

    /// Follows a query through its resume keys or its pages, unless it has too many.
    pub async fn list(&self, index: &Index, query: Query<'_>) -> Result<Listed, Failure> {
        let with = |name, value: String| {
            let mut query = query.clone();
            query.extra.push((name, value));
            query
        };
        // An index that has pages gives the first alone, and does not say that there are more.
        let mut pages = None;
        if index.speaks_as_pywb() && query.matching != Match::Exact {
            let counting = Query {
                limit: 1,
                ..with("showNumPages", "true".to_owned())
            };
            let text = self
                .text(index.address(&counting).ok_or_else(|| self.unusable_address())?)
                .await?;
            pages = text.as_deref().and_then(page_count);
        }
        let mut listed = Listed {
            entries: Vec::new(),
            is_whole: pages == Some(0),
        };
        let mut part = query.clone();
        let parts = if pages.is_some_and(|pages| pages > MAX_PARTS) {
            1
        } else {
            MAX_PARTS
        };
        for number in 1..=parts.min(pages.unwrap_or(MAX_PARTS)) {
            let rows = self.rows(index, &part).await?;
            listed.entries.extend(
                rows.entries
                    .into_iter()
                    .filter(|entry| query.span.contains(&entry.time)),
            );
            part = match rows.resume_key {
                Some(key) => with("resumeKey", key),
                None if rows.count >= query.limit => break,
                None if pages.is_some_and(|pages| number < pages) => with("page", number.to_string()),
                None => {
                    listed.is_whole = true;
                    break;
                }
            };
        }
        Ok(listed)
    }

    /// Whether the index has a capture of a revisit's page at an earlier time, with the same body.
    pub async fn has_original(&self, index: &Index, revisit: &Entry, time: i64) -> Result<bool, Failure> {
        let url = revisit.url.as_str();
        let query = Query {
            url,
            matching: Match::Exact,
            span: time..=time,
            limit: ROWS_ASKED,
            extra: Vec::new(),
        };
        let entries = self.sample(index, query).await?.entries;
        Ok(revisit.digest.is_some() && entries.iter().any(|entry| entry.digest == revisit.digest))
    }

    /// The captures of one page that are worth trying.
    pub async fn captures_of(&self, index: &Index, url: &Url) -> Result<Vec<Entry>, Failure> {
        let mut extra = Vec::new();
        if index.speaks_as_pywb() {
            extra = vec![
                ("closest", time::timestamp(self.target.at)),
                ("sort", "closest".to_owned()),
            ];
        }
        let query = Query {
            url: url.as_str(),
            matching: Match::Exact,
            span: self.target.span(),
            limit: ROWS_ASKED,
            extra,
        };
        let mut entries = self.list(index, query).await?.entries;
        let wanted = key(url);
        entries.retain(|entry| key(&entry.url) == wanted);
        keep_best_for(&mut entries, url, self.target.at);
        Ok(entries)
    }
}

/// What one index has of one host, in the window.
struct Listing {
    by_key: HashMap<String, Vec<Entry>>,
    /// Whether a page that it lacks was not archived then.
    is_whole: bool,
    /// The key that an index would sort last, less any empty query.
    last_key: String,
}

impl Listing {
    fn ends_before(&self, url: &Url) -> bool {
        self.last_key.as_str() < key(url).trim_end_matches('?')
    }
}

#[derive(Default)]
struct Host {
    asked: AtomicUsize,
    /// The key of a page that the archive is known to have. One that the listing lacks stays.
    witness: Mutex<Option<String>>,
    /// How many of the pages that sort after the listing's last were asked for all the same, and were not there.
    checked: AtomicUsize,
    listing: OnceCell<Option<Listing>>,
}

#[derive(Default)]
pub(super) struct Listings {
    hosts: Mutex<HashMap<(Index, String), Arc<Host>>>,
    entries: AtomicUsize,
}

impl Listings {
    fn host(&self, index: &Index, url: &Url) -> Arc<Host> {
        lock(&self.hosts).entry((index.clone(), host(url))).or_default().clone()
    }

    /// Notes a page that was found with no listing. An index that leaves it out cannot prove another page missing.
    pub fn note_found(&self, index: &Index, url: &Url) {
        let host = self.host(index, url);
        let is_listed = matches!(host.listing.get(), Some(Some(listing)) if listing.by_key.contains_key(&key(url)));
        if !is_listed {
            *lock(&host.witness) = Some(key(url));
        }
    }

    /// Notes a page that was asked for, and is not archived.
    pub fn note_missing(&self, index: &Index, url: &Url) {
        let host = self.host(index, url);
        if matches!(host.listing.get(), Some(Some(listing)) if listing.ends_before(url)) {
            host.checked.fetch_add(1, Relaxed);
        }
    }

    /// Whether the listing of a page's host has any capture.
    pub fn has_any(&self, index: &Index, url: &Url) -> bool {
        matches!(self.host(index, url).listing.get(), Some(Some(listing)) if !listing.by_key.is_empty())
    }

    /// The captures of a page that are worth trying, or `None` if its host's listing does not tell.
    ///
    /// A host is listed once `worth` of its pages have been asked for or are `queued`.
    pub async fn find(&self, line: &Line, index: &Index, url: &Url, queued: usize, worth: usize) -> Option<Vec<Entry>> {
        let host = self.host(index, url);
        let is_due = host.asked.fetch_add(1, Relaxed) + 1 + queued >= worth && self.entries.load(Relaxed) < MAX_ENTRIES;
        let listing = match is_due {
            true => host
                .listing
                .get_or_init(|| self.read(line, index, url))
                .await
                .as_ref()?,
            false => host.listing.get()?.as_ref()?,
        };
        let is_trusted = lock(&host.witness)
            .as_ref()
            .is_none_or(|key| listing.by_key.contains_key(key));
        if let Some(entries) = listing.by_key.get(&key(url)) {
            let mut entries = entries.clone();
            keep_best_for(&mut entries, url, line.target.at);
            return Some(entries);
        }
        // Some indexes stop at a limit of their own, and do not say so.
        let is_to_be_checked =
            !matches!(index, Index::Crawl(_)) && listing.ends_before(url) && host.checked.load(Relaxed) < CHECKS;
        (listing.is_whole && is_trusted && !is_to_be_checked).then(Vec::new)
    }

    /// `None` after any failure, so that the pages are asked for one by one.
    async fn read(&self, line: &Line, index: &Index, url: &Url) -> Option<Listing> {
        let prefix = format!("{}/", host(url));
        let query = Query {
            url: &prefix,
            matching: Match::Prefix,
            span: line.target.span(),
            limit: ROWS_ASKED,
            extra: Vec::new(),
        };
        let Listed { entries, is_whole } = line.list(index, query).await.ok()?;
        // The nearest capture of the last page may be in the part that was not read.
        let unfinished = entries.last().filter(|_| !is_whole).map(|entry| key(&entry.url));
        let mut by_spelling = HashMap::<String, Vec<Entry>>::new();
        for entry in entries {
            by_spelling.entry(spelling_key(&entry.url)).or_default().push(entry);
        }
        let mut by_key = HashMap::<String, Vec<Entry>>::new();
        for mut entries in by_spelling.into_values() {
            keep_best(&mut entries, line.target.at);
            self.entries.fetch_add(entries.len(), Relaxed);
            by_key.entry(key(&entries[0].url)).or_default().extend(entries);
        }
        if let Some(key) = unfinished {
            by_key.remove(&key);
        }
        let last_key = by_key
            .keys()
            .map(|key| key.trim_end_matches('?'))
            .max()
            .unwrap_or_default()
            .to_owned();
        Some(Listing {
            by_key,
            is_whole,
            last_key,
        })
    }
}
