//! Finding a page on a replay server: the Wayback Machine, pywb, or any Memento server.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;
use linkweave_pages::{Failure, Outcome, Persistence, Response, redirect_target};
use url::Url;

use super::client::{ArchiveClient, MAX_HOPS, NOTICE_BYTES, body_contains};
use super::queries::accept_datetime;
use super::{ArchiveReader, Found};
use crate::archive::entry::{Entry, keep_best};
use crate::archive::index::Index;
use crate::archive::key::{key, spelling_key};
use crate::archive::memento::{self, ReplayUrl, is_capture};
use crate::archive::pace::Lane;
use crate::archive::time::{self, DAY};
use crate::crawl::Request;

/// A host with fewer pages is not listed.
const MIN_PAGES_TO_LIST: usize = 10;

/// The search for one page on one server.
pub(super) struct Search<'a> {
    reader: &'a ArchiveReader,
    client: &'a ArchiveClient,
    request: &'a Request,
    /// The start of the server's addresses. A timestamp follows it, or for a TimeGate the page's URL.
    start: &'a str,
    /// A TimeGate has no index.
    index: Option<&'a Index>,
    /// The addresses that were requested. One that holds no date comes with the date that was asked for.
    requested: HashSet<(Url, Option<i64>)>,
    /// The site's own redirect from the page to another of its spellings.
    redirect_to_spelling: Option<Found>,
    /// Whether the server led back to an earlier address or to another spelling, so that its index may know better.
    was_led_astray: bool,
    /// The time of a capture that was offered outside the window.
    nearest_outside: Option<i64>,
    /// The index's entry that is being requested, if that is a revisit in pywb.
    revisit: Option<Entry>,
    /// Whether the server has shown that it speaks this dialect.
    pub is_understood: bool,
}

/// Choosing which captures to ask for.
impl<'a> Search<'a> {
    pub fn new(reader: &'a ArchiveReader, request: &'a Request, start: &'a str, index: Option<&'a Index>) -> Self {
        Self {
            reader,
            client: &reader.client,
            request,
            start,
            index,
            requested: HashSet::new(),
            redirect_to_spelling: None,
            was_led_astray: false,
            nearest_outside: None,
            revisit: None,
            is_understood: false,
        }
    }

    pub async fn run(&mut self) -> Result<Found, Failure> {
        let url = &self.request.url;
        let listed = self.captures_from_listing().await;
        let is_listed = listed.is_some();
        let mut result = match listed {
            Some(entries) => self.try_each(entries, self.not_archived()).await,
            None => self.follow(url, self.client.target.at).await,
        };

        // The window around a whole day reaches further back from the day's end than forward. So a capture just past
        // the window may have hidden one inside it.
        let (first, last) = self.client.target.span().into_inner();
        if result.is_err()
            && self
                .nearest_outside
                .is_some_and(|time| (last..last + DAY).contains(&time))
        {
            result = self.follow(url, first.midpoint(last)).await;
        }

        // pywb gives some revisits the date of their original, so only its index shows that they are in the window.
        let may_be_a_revisit = self.is_pywb() && !is_listed && self.nearest_outside.is_some_and(|time| time < first);
        if (self.was_led_astray || may_be_a_revisit)
            && let Err(failure) = &result
            && is_not_found(failure)
        {
            let entries = self.other_captures().await?;
            result = self.try_each(entries, failure.clone()).await;
        }

        let mut found = result.inspect_err(|failure| self.record_failure(failure))?;
        let is_other_spelling = spelling_key(&found.capture.url) != spelling_key(url);
        if is_other_spelling && !is_listed && self.redirect_to_spelling.is_none() {
            found = self.capture_of_own_spelling().await.unwrap_or(found);
        }
        Ok(self.conclude(found))
    }

    fn record_failure(&self, failure: &Failure) {
        if let Some(index) = self.index
            && failure.outcome == Outcome::NotArchived
        {
            self.reader.listings.record_missing(index, &self.request.url);
        }
    }

    /// Records that the page was found, and adds the site's own redirect to the capture, if there was one.
    fn conclude(&mut self, mut found: Found) -> Found {
        if let Some(index) = self.index {
            self.reader.listings.record_found(index, &self.request.url);
        }
        if let Some(redirect) = self.redirect_to_spelling.take()
            && redirect.capture.redirect().as_ref() == Some(&found.capture.url)
        {
            found.redirect = Some(Box::new(redirect));
        }
        found
    }

    /// For when the server gave a page that it takes for the same one, as if letter case did not matter. The index may
    /// have a capture of the very page that was requested.
    async fn capture_of_own_spelling(&mut self) -> Option<Found> {
        let mut entries = self.captures().await.ok()?;
        let wanted = spelling_key(&self.request.url);
        // A TimeMap does not say which spelling each capture has.
        entries.retain(|entry| self.index.is_some() && spelling_key(&entry.url) == wanted);
        self.try_each(entries, self.not_archived()).await.ok()
    }

    /// The page's captures, if the listing of its host tells them.
    async fn captures_from_listing(&self) -> Option<Vec<Entry>> {
        let index = self.index?;
        if !self.reader.is_dialect_known() {
            return None;
        }
        // A listing must also save time, and one query takes as long as several captures.
        let rates = self.client.target.service.rates();
        let captures_per_query = rates.index_gap.div_duration_f64(rates.capture_gap) as usize;
        let min_pages = MIN_PAGES_TO_LIST.max(captures_per_query);

        let listings = &self.reader.listings;
        let entries = listings.find(self.client, index, self.request, min_pages).await?;
        // An empty listing may only mean that the server has no index at that address.
        (!entries.is_empty() || listings.has_any(index, &self.request.url)).then_some(entries)
    }

    /// The page's captures that are worth trying, from the index or the TimeMap.
    async fn captures(&self) -> Result<Vec<Entry>, Failure> {
        if let Some(index) = self.index {
            return self.client.captures_of(index, &self.request.url).await;
        }
        let mut entries = self.client.timemap(self.start, &self.request.url).await?;
        keep_best(&mut entries, self.client.target.at);
        Ok(entries)
    }

    /// The captures to try when the nearest one was of no use.
    async fn other_captures(&self) -> Result<Vec<Entry>, Failure> {
        match self.captures().await {
            // With no index, the captures at the ends of the window are the only others that can be asked for.
            Err(failure) if failure.persistence == Persistence::Lasting => {
                let (first, last) = self.client.target.span().into_inner();
                Ok(vec![
                    Entry::at(&self.request.url, first),
                    Entry::at(&self.request.url, last),
                ])
            }
            result => result,
        }
    }

    /// Gives the first of these captures that the server has, or else the failure `if_none`.
    async fn try_each(&mut self, entries: Vec<Entry>, if_none: Failure) -> Result<Found, Failure> {
        for entry in entries {
            if self.is_pywb() && entry.status.is_none() && entry.digest.is_some() {
                self.revisit = Some(entry.clone());
                // The revisit's address may have been requested already, and its original left unread.
                self.requested.clear();
            }
            let result = self.follow(&entry.url, entry.time).await;
            self.revisit = None;
            if !result.as_ref().is_err_and(is_not_found) {
                return result;
            }
        }
        Err(if_none)
    }

    fn is_pywb(&self) -> bool {
        self.index.is_some_and(Index::is_like_pywb)
    }

    fn not_archived(&self) -> Failure {
        self.client.target.not_archived(None)
    }
}

/// Getting one capture.
impl Search<'_> {
    /// Asks for a page near a time. It follows the archive's redirects, and the site's to other spellings of the page.
    async fn follow(&mut self, url: &Url, mut time: i64) -> Result<Found, Failure> {
        let mut address = self.address(url, time)?;
        let mut failure_at_end = self.client.redirect_loop();
        for _ in 0..MAX_HOPS {
            let separate_date = if ReplayUrl::read(&address).is_some() {
                None
            } else {
                Some(time)
            };
            let is_new = self.requested.insert((address.clone(), separate_date));
            if !is_new {
                break;
            }

            let response = self.get(&mut address, time).await?;
            if !is_capture(&response) {
                address = self.next_address(&address, &response)?;
                continue;
            }
            let revisit_time = self.time_of_revisit(&response).await?;
            let found = self.read_capture(response, &address, revisit_time)?;
            let Some(spelling) = found.other_spelling() else {
                return Ok(found);
            };

            time = found.capture.summary().time;
            address = self.address(&spelling, time)?;
            failure_at_end = self.not_archived();
            self.was_led_astray = true;
            if found.capture.url == self.request.url {
                self.redirect_to_spelling.get_or_insert(found);
            }
        }
        self.was_led_astray = true;
        Err(failure_at_end)
    }

    fn address(&self, url: &Url, time: i64) -> Result<Url, Failure> {
        let address = match self.index {
            Some(_) => format!("{}{}id_/{url}", self.start, linkweave_pages::format_timestamp(time)),
            None => format!("{}{url}", self.start),
        };
        Url::parse(&address).map_err(|_| self.client.unusable_address())
    }

    /// Asks for the original bytes if the address has room for that flag. Sets the address to the one that answered.
    async fn get(&self, address: &mut Url, time: i64) -> Result<Response, Failure> {
        let lacks_raw_flag = &self.reader.lacks_raw_flag;
        let raw_address = match ReplayUrl::read(address).and_then(|replayed| replayed.raw()) {
            Some(raw_address) if raw_address != *address && !lacks_raw_flag.load(Relaxed) => raw_address,
            _ => return self.get_as_written(address, time).await,
        };

        let response = self.get_as_written(&raw_address, time).await?;
        if self.index.is_some() || is_capture(&response) || (300..400).contains(&response.status) {
            *address = raw_address;
            return Ok(response);
        }

        // The flag is no part of the Memento protocol, so this server may not know it.
        let response = self.get_as_written(address, time).await?;
        if is_capture(&response) {
            lacks_raw_flag.store(true, Relaxed);
        }
        Ok(response)
    }

    async fn get_as_written(&self, address: &Url, time: i64) -> Result<Response, Failure> {
        self.client
            .get(address, Lane::Captures, Some(accept_datetime(time)), |head| {
                self.bytes_wanted(head)
            })
            .await
    }

    /// A capture outside the window is not read, unless it may be the original of a revisit.
    fn bytes_wanted(&self, head: &Response) -> usize {
        let Some(time) = memento::capture_time(head) else {
            return NOTICE_BYTES;
        };
        if self.client.target.span().contains(&time) || self.revisit.is_some() {
            self.request.bytes_wanted(head, self.client.max_bytes)
        } else {
            0
        }
    }

    /// Where an answer that is not a capture says to look next.
    fn next_address(&mut self, address: &Url, response: &Response) -> Result<Url, Failure> {
        self.client.check_collection(response)?;
        let next = match response.status {
            300..400 => redirect_target(address, response)?,
            200 => self
                .framed_capture(address, response)
                .ok_or_else(|| self.client.refusal(200))?,
            // pywb says this when all that it has is a redirect from the page to itself.
            400 if body_contains(response, "self redirect") => return Err(self.not_archived()),
            404 | 410 => return Err(self.not_archived()),
            status => return Err(self.client.refusal(status)),
        };

        let Some(replayed) = ReplayUrl::read(&next) else {
            return self.client.stay_on_server(address, next);
        };
        if self.revisit.is_none()
            && let Some(time) = linkweave_pages::parse_timestamp(replayed.timestamp)
        {
            self.check_time(time)?;
        }
        match self.client.stay_on_server(address, next.clone()) {
            Ok(next) => Ok(next),
            Err(failure) => self.on_this_mirror(replayed).ok_or(failure),
        }
    }

    /// A TimeGate may answer with a frame around the capture, as pywb does by default.
    fn framed_capture(&self, address: &Url, response: &Response) -> Option<Url> {
        if self.index.is_some() {
            return None;
        }
        address.join(&memento::link_target(response, "memento")?).ok()
    }

    /// A mirror may redirect to the service that it copies.
    /// If the paths match, this gives the same address on the mirror.
    fn on_this_mirror(&self, replayed: ReplayUrl<'_>) -> Option<Url> {
        let path = |start: &str| Url::parse(start).map(|url| url.path().to_owned());
        if path(replayed.start) != path(self.start) {
            return None;
        }
        ReplayUrl {
            start: self.start,
            ..replayed
        }
        .raw()
    }

    /// The time of the revisit that was requested, if this response is its original from before the window.
    async fn time_of_revisit(&self, response: &Response) -> Result<Option<i64>, Failure> {
        if let Some(index) = self.index
            && let Some(revisit) = &self.revisit
            && let Some(time) = memento::capture_time(response)
            && time < *self.client.target.span().start()
            && self.client.has_original(index, revisit, time).await?
        {
            return Ok(Some(revisit.time));
        }
        Ok(None)
    }

    /// Fails for a time outside the window, and remembers that time.
    fn check_time(&mut self, time: i64) -> Result<(), Failure> {
        if self.client.target.span().contains(&time) {
            return Ok(());
        }
        self.is_understood = true;
        self.nearest_outside = Some(time);
        Err(self.client.target.not_archived(Some(time)))
    }

    fn read_capture(&mut self, response: Response, address: &Url, revisit_time: Option<i64>) -> Result<Found, Failure> {
        self.is_understood = true;
        let Some(time) = revisit_time.or_else(|| memento::capture_time(&response)) else {
            return Err(self
                .client
                .failure(Outcome::HttpError, "gave a capture whose date cannot be read"));
        };
        self.check_time(time)?;

        let url = memento::captured_url(&response, address).unwrap_or_else(|| self.request.url.clone());
        // pywb offers a page with a similar query in place of one that it lacks.
        if key(&url) != key(&self.request.url) {
            return Err(self.not_archived());
        }
        Ok(Found::new(
            url,
            time::date(time).into(),
            memento::as_original(response, address),
        ))
    }
}

/// Whether a failure leaves hope for another capture of the same page.
fn is_not_found(failure: &Failure) -> bool {
    matches!(failure.outcome, Outcome::NotArchived | Outcome::Loop)
}
