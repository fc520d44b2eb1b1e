//! Listing all of a host's captures at once, when that takes fewer requests than looking its pages up one by one.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;
use tokio::sync::OnceCell;
use url::Url;

use super::client::ArchiveClient;
use super::queries::QueryResult;
use crate::archive::entry::{Entry, keep_best, keep_best_for};
use crate::archive::index::{Index, Match, Query};
use crate::archive::key::{self, key, spelling_key};
use crate::crawl::Request;
use crate::http::lock;

/// Once a crawl holds this many entries, no more hosts are listed.
const MAX_ENTRIES: usize = 500_000;
/// Some indexes stop at a limit of their own, and do not say so. This many pages past the end of a listing are
/// therefore looked up anyway, to check that it really ends there.
const CHECKS_PAST_THE_END: usize = 2;

/// What one index has of one host, in the window.
struct Listing {
    by_key: HashMap<String, Vec<Entry>>,
    /// Whether the index gave all its rows, so that a page which is missing here was not archived then.
    is_complete: bool,
    /// The key that an index would sort last, without the `?` of an empty query.
    last_key: String,
}

impl Listing {
    /// Keeps the captures that are worth trying for each spelling of each page.
    fn new(result: QueryResult, time: i64) -> Self {
        // The nearest capture of the last page may be in the part that was not read.
        let unfinished_key = match result.entries.last() {
            Some(last) if !result.is_complete => Some(key(&last.url)),
            _ => None,
        };

        let mut by_spelling = HashMap::<String, Vec<Entry>>::new();
        for entry in result.entries {
            by_spelling.entry(spelling_key(&entry.url)).or_default().push(entry);
        }
        let mut by_key = HashMap::<String, Vec<Entry>>::new();
        for mut entries in by_spelling.into_values() {
            keep_best(&mut entries, time);
            by_key.entry(key(&entries[0].url)).or_default().extend(entries);
        }
        if let Some(key) = unfinished_key {
            by_key.remove(&key);
        }

        let last_key = by_key
            .keys()
            .map(|key| key.trim_end_matches('?'))
            .max()
            .unwrap_or_default()
            .to_owned();
        Self {
            by_key,
            is_complete: result.is_complete,
            last_key,
        }
    }

    fn ends_before(&self, url: &Url) -> bool {
        self.last_key.as_str() < key(url).trim_end_matches('?')
    }
}

/// What is known of one host in one index.
#[derive(Default)]
struct Host {
    pages_requested: AtomicUsize,
    /// The key of a page that the archive is known to have. A listing that lacks it cannot be trusted.
    known_key: Mutex<Option<String>>,
    /// How many pages past the end of the listing were looked up, and were indeed missing.
    checks_passed: AtomicUsize,
    /// It holds `None` if the listing failed.
    listing: OnceCell<Option<Listing>>,
}

impl Host {
    fn listing(&self) -> Option<&Listing> {
        self.listing.get()?.as_ref()
    }
}

#[derive(Default)]
pub(super) struct Listings {
    hosts: Mutex<HashMap<(Index, String), Arc<Host>>>,
    entry_count: AtomicUsize,
}

impl Listings {
    /// The captures of a page that are worth trying, or `None` if the listing of its host does not tell.
    ///
    /// A host is listed once `min_pages` of its pages have been requested or are queued.
    pub async fn find(
        &self,
        client: &ArchiveClient,
        index: &Index,
        request: &Request,
        min_pages: usize,
    ) -> Option<Vec<Entry>> {
        let url = &request.url;
        let host = self.host(index, url);
        let pages_requested = host.pages_requested.fetch_add(1, Relaxed) + 1;
        if pages_requested + request.queued >= min_pages && self.entry_count.load(Relaxed) < MAX_ENTRIES {
            host.listing.get_or_init(|| self.read(client, index, url)).await;
        }
        let listing = host.listing()?;

        if let Some(entries) = listing.by_key.get(&key(url)) {
            let mut entries = entries.clone();
            keep_best_for(&mut entries, url, client.target.at);
            return Some(entries);
        }

        let is_trusted = lock(&host.known_key)
            .as_ref()
            .is_none_or(|key| listing.by_key.contains_key(key));
        let needs_check = !matches!(index, Index::CommonCrawl(_))
            && listing.ends_before(url)
            && host.checks_passed.load(Relaxed) < CHECKS_PAST_THE_END;
        let is_surely_missing = listing.is_complete && is_trusted && !needs_check;
        is_surely_missing.then(Vec::new)
    }

    /// Records that the archive has a page. A listing that leaves it out cannot prove that another page is missing.
    pub fn record_found(&self, index: &Index, url: &Url) {
        let host = self.host(index, url);
        let key = key(url);
        let is_listed = host.listing().is_some_and(|listing| listing.by_key.contains_key(&key));
        if !is_listed {
            *lock(&host.known_key) = Some(key);
        }
    }

    /// Records that a page was looked up, and is not archived.
    pub fn record_missing(&self, index: &Index, url: &Url) {
        let host = self.host(index, url);
        if host.listing().is_some_and(|listing| listing.ends_before(url)) {
            host.checks_passed.fetch_add(1, Relaxed);
        }
    }

    /// Whether the listing of a page's host has any capture.
    pub fn has_any(&self, index: &Index, url: &Url) -> bool {
        self.host(index, url)
            .listing()
            .is_some_and(|listing| !listing.by_key.is_empty())
    }

    fn host(&self, index: &Index, url: &Url) -> Arc<Host> {
        lock(&self.hosts)
            .entry((index.clone(), key::host(url)))
            .or_default()
            .clone()
    }

    /// Lists the host of a URL. Returns `None` after any failure, so that the pages are looked up one by one.
    async fn read(&self, client: &ArchiveClient, index: &Index, url: &Url) -> Option<Listing> {
        let prefix = format!("{}/", key::host(url));
        let query = Query::new(&prefix, Match::Prefix, client.target.span());
        let listing = Listing::new(client.list(index, query).await.ok()?, client.target.at);
        self.entry_count
            .fetch_add(listing.by_key.values().map(Vec::len).sum(), Relaxed);
        Some(listing)
    }
}
