//! Finding a page on a replay server: the Wayback Machine, pywb, or any Memento server.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;
use hyper::header::HeaderName;
use linkweave_pages::{Failure, Outcome, Persistence, Response, redirect_target};
use url::Url;

use super::line::{MAX_HOPS, NOTICE_BYTES, says};
use super::{Found, Reader};
use crate::archive::index::{Entry, Index, keep_best, read_timemap};
use crate::archive::key::{key, spelling_key};
use crate::archive::memento::{self, ReplayUrl, is_capture};
use crate::archive::pace::Lane;
use crate::archive::time::{self, DAY};
use crate::crawl::Request;

/// A host is listed from this many pages on, or from as many as can be asked for in the time of one listing.
const LEAST_WORTH_LISTING: usize = 10;

/// The search for one page on one server.
pub(super) struct Search<'a> {
    reader: &'a Reader,
    request: &'a Request,
    /// What a page's URL, or else a timestamp, is added to.
    start: &'a str,
    /// A TimeGate has none.
    index: Option<&'a Index>,
    /// Each address is asked once for each date.
    asked: HashSet<(Url, Option<i64>)>,
    /// The site's own redirect from the page to another of its spellings.
    respelling: Option<Found>,
    /// Whether the server led back to where it had been, or to another spelling, so that its index may know better.
    has_gone_round: bool,
    /// The time of a capture that was offered outside the window.
    nearest: Option<i64>,
    /// The index's row that is being asked for, if that is a revisit in pywb.
    revisit: Option<Entry>,
    /// Whether the server has shown that it speaks this dialect.
    pub is_understood: bool,
}

impl<'a> Search<'a> {
    pub fn new(reader: &'a Reader, request: &'a Request, start: &'a str, index: Option<&'a Index>) -> Self {
        Self {
            reader,
            request,
            start,
            index,
            asked: HashSet::new(),
            respelling: None,
            has_gone_round: false,
            nearest: None,
            revisit: None,
            is_understood: false,
        }
    }

    pub async fn run(&mut self) -> Result<Found, Failure> {
        let (url, target) = (&self.request.url, &self.reader.line.target);
        let listed = self.listed().await;
        let is_listed = listed.is_some();
        let mut found = match listed {
            Some(entries) => self.first_of(entries, target.not_archived(None)).await,
            None => self.follow(url, target.at).await,
        };
        // The window around a whole day reaches further back from the day's end than forward.
        let (first, last) = target.span().into_inner();
        if found.is_err() && self.nearest.is_some_and(|time| (last..last + DAY).contains(&time)) {
            found = self.follow(url, first.midpoint(last)).await;
        }
        // pywb gives some revisits the date of their original, so only its index shows that they are in the window.
        let may_be_a_revisit = self.is_pywb() && !is_listed && self.nearest.is_some_and(|time| time < first);
        if (self.has_gone_round || may_be_a_revisit)
            && let Err(failure) = &found
            && matches!(failure.outcome, Outcome::NotArchived | Outcome::Loop)
        {
            let entries = match self.captures().await {
                // With no index, the captures at the ends of the window are the only others that can be asked for.
                Err(no_index) if no_index.persistence == Persistence::Lasting => {
                    [first, last].map(|time| Entry::at(url, time)).into()
                }
                listed => listed?,
            };
            found = self.first_of(entries, failure.clone()).await;
        }
        if let Some(index) = self.index
            && found
                .as_ref()
                .is_err_and(|failure| failure.outcome == Outcome::NotArchived)
        {
            self.reader.listings.note_missing(index, url);
        }
        let mut found = found?;
        if !is_listed && self.respelling.is_none() && spelling_key(&found.capture.url) != spelling_key(url) {
            found = self.own_capture().await.unwrap_or(found);
        }
        if let Some(index) = self.index {
            self.reader.listings.note_found(index, url);
        }
        let leads_here = |redirect: &Found| redirect.capture.redirect().as_ref() == Some(&found.capture.url);
        found.redirect = self.respelling.take().filter(leads_here).map(Box::new);
        Ok(found)
    }

    /// The server gave a page that it takes for the same, as if letter case did not matter. The index may have this one.
    async fn own_capture(&mut self) -> Option<Found> {
        let mut entries = self.captures().await.ok()?;
        entries.retain(|entry| self.index.is_some() && spelling_key(&entry.url) == spelling_key(&self.request.url));
        self.first_of(entries, self.reader.line.target.not_archived(None))
            .await
            .ok()
    }

    async fn listed(&self) -> Option<Vec<Entry>> {
        let Reader { line, listings, .. } = self.reader;
        let index = self.index.filter(|_| self.reader.dialect.get().is_some())?;
        let published = line.target.service.rates();
        let worth = LEAST_WORTH_LISTING.max(published.index_gap.div_duration_f64(published.capture_gap) as usize);
        let entries = listings
            .find(line, index, &self.request.url, self.request.queued, worth)
            .await?;
        // An empty listing may only mean that the server has no index there.
        (!entries.is_empty() || listings.has_any(index, &self.request.url)).then_some(entries)
    }

    /// The page's captures by the index or the TimeMap.
    async fn captures(&self) -> Result<Vec<Entry>, Failure> {
        let (line, url) = (&self.reader.line, &self.request.url);
        if let Some(index) = self.index {
            return line.captures_of(index, url).await;
        }
        let mut entries = self.reader.timemap(self.start, url).await?;
        entries.retain(|entry| line.target.span().contains(&entry.time));
        keep_best(&mut entries, line.target.at);
        Ok(entries)
    }

    async fn first_of(&mut self, entries: Vec<Entry>, otherwise: Failure) -> Result<Found, Failure> {
        for entry in entries {
            self.revisit =
                Some(entry.clone()).filter(|entry| self.is_pywb() && entry.status.is_none() && entry.digest.is_some());
            if self.revisit.is_some() {
                // Its address may have been asked already, and its original left unread.
                self.asked.clear();
            }
            let found = self.follow(&entry.url, entry.time).await;
            self.revisit = None;
            match found {
                Err(failure) if matches!(failure.outcome, Outcome::NotArchived | Outcome::Loop) => {}
                found => return found,
            }
        }
        Err(otherwise)
    }

    fn is_pywb(&self) -> bool {
        self.index.is_some_and(Index::speaks_as_pywb)
    }

    /// The time of the revisit that was asked for, if this is its original, from before the window.
    async fn time_of_revisit(&self, response: &Response) -> Result<Option<i64>, Failure> {
        let line = &self.reader.line;
        let (Some(index), Some(revisit)) = (self.index, &self.revisit) else {
            return Ok(None);
        };
        let Some(time) = memento::capture_time(response).filter(|time| time < line.target.span().start()) else {
            return Ok(None);
        };
        Ok(line.has_original(index, revisit, time).await?.then_some(revisit.time))
    }

    fn address(&self, url: &Url, time: i64) -> Result<Url, Failure> {
        let date = if self.index.is_some() {
            format!("{}id_/", time::timestamp(time))
        } else {
            String::new()
        };
        Url::parse(&format!("{}{date}{url}", self.start)).map_err(|_| self.reader.line.unusable_address())
    }

    /// Asks for a page near a time, and follows the archive's redirects, and the site's to other spellings of the page.
    async fn follow(&mut self, url: &Url, mut time: i64) -> Result<Found, Failure> {
        let line = &self.reader.line;
        let mut address = self.address(url, time)?;
        let mut gone_round = line.in_a_loop();
        for _ in 0..MAX_HOPS {
            let is_dated = ReplayUrl::read(&address).is_some();
            if !self.asked.insert((address.clone(), (!is_dated).then_some(time))) {
                break;
            }
            let response = self.get(&mut address, time).await?;
            if !is_capture(&response) {
                address = self.onward(&address, &response)?;
                continue;
            }
            let revisited = self.time_of_revisit(&response).await?;
            let found = self.read(response, &address, revisited)?;
            let Some(spelling) = found.other_spelling() else {
                return Ok(found);
            };
            time = found.capture.summary().time;
            address = self.address(&spelling, time)?;
            gone_round = line.target.not_archived(None);
            self.has_gone_round = true;
            if found.capture.url == self.request.url {
                self.respelling.get_or_insert(found);
            }
        }
        self.has_gone_round = true;
        Err(gone_round)
    }

    /// Asks for the original bytes where the address has room for that flag, and sets the address to what was asked.
    async fn get(&self, address: &mut Url, time: i64) -> Result<Response, Failure> {
        let Reader {
            line, lacks_raw_flag, ..
        } = self.reader;
        let wanted = |head: &Response| match memento::capture_time(head) {
            Some(time) if line.target.span().contains(&time) || self.revisit.is_some() => {
                self.request.bytes_wanted(head, line.max_bytes)
            }
            Some(_) => 0,
            None => NOTICE_BYTES,
        };
        let date = || Some((HeaderName::from_static("accept-datetime"), time::http_date(time)));
        let raw = ReplayUrl::read(address).and_then(|replayed| replayed.raw());
        let Some(raw) = raw.filter(|raw| raw != address && !lacks_raw_flag.load(Relaxed)) else {
            return line.get(address, Lane::Captures, date(), wanted).await;
        };
        let response = line.get(&raw, Lane::Captures, date(), wanted).await?;
        if self.index.is_some() || is_capture(&response) || (300..400).contains(&response.status) {
            *address = raw;
            return Ok(response);
        }
        // The flag is no part of the Memento protocol.
        let response = line.get(address, Lane::Captures, date(), wanted).await?;
        lacks_raw_flag.fetch_or(is_capture(&response), Relaxed);
        Ok(response)
    }

    /// Where an answer of the archive's own says to look next.
    fn onward(&mut self, address: &Url, response: &Response) -> Result<Url, Failure> {
        let line = &self.reader.line;
        line.check_collection(response)?;
        // A TimeGate may answer with a frame around the capture, as pywb does by default.
        let framed = memento::linked(response, "memento").filter(|_| self.index.is_none());
        let next = match response.status {
            300..400 => redirect_target(address, response)?,
            200 => framed
                .and_then(|link| address.join(&link).ok())
                .ok_or_else(|| line.refusal(200))?,
            // This is pywb's.
            400 if says(response, "self redirect") => return Err(line.target.not_archived(None)),
            404 | 410 => return Err(line.target.not_archived(None)),
            status => return Err(line.refusal(status)),
        };
        let Some(replayed) = ReplayUrl::read(&next) else {
            return line.inside(address, next);
        };
        if let Some(time) = time::from_timestamp(replayed.timestamp).filter(|_| self.revisit.is_none()) {
            self.check_time(time)?;
        }
        // A mirror may name the service that it copies.
        let path = |start: &str| Url::parse(start).map(|url| url.path().to_owned());
        let here = ReplayUrl {
            start: self.start,
            ..replayed
        }
        .raw()
        .filter(|_| path(replayed.start) == path(self.start));
        line.inside(address, next.clone())
            .or_else(|failure| here.ok_or(failure))
    }

    fn check_time(&mut self, time: i64) -> Result<(), Failure> {
        let target = &self.reader.line.target;
        if target.span().contains(&time) {
            return Ok(());
        }
        self.is_understood = true;
        self.nearest = Some(time);
        Err(target.not_archived(Some(time)))
    }

    fn read(&mut self, response: Response, address: &Url, revisited: Option<i64>) -> Result<Found, Failure> {
        let line = &self.reader.line;
        self.is_understood = true;
        let undated = || line.fault(Outcome::HttpError, "gave a capture whose date cannot be read");
        let time = revisited
            .or_else(|| memento::capture_time(&response))
            .ok_or_else(undated)?;
        self.check_time(time)?;
        let url = memento::captured_url(&response, address).unwrap_or_else(|| self.request.url.clone());
        // pywb offers a page with a similar query in the place of one that it lacks.
        if key(&url) != key(&self.request.url) {
            return Err(line.target.not_archived(None));
        }
        Ok(Found::new(
            url,
            time::date(time).into(),
            memento::as_original(response, address),
        ))
    }
}

impl Reader {
    /// All the captures of a page, by the TimeMap that a TimeGate points to.
    pub(super) async fn timemap(&self, gate: &str, url: &Url) -> Result<Vec<Entry>, Failure> {
        let line = &self.line;
        let address = Url::parse(&format!("{gate}{url}")).map_err(|_| line.unusable_address())?;
        let date = Some((
            HeaderName::from_static("accept-datetime"),
            time::http_date(line.target.at),
        ));
        let response = line.get(&address, Lane::Captures, date, |_| 0).await?;
        let Some(timemap) = memento::linked(&response, "timemap").and_then(|link| address.join(&link).ok()) else {
            return match response.status {
                404 | 410 => Ok(Vec::new()),
                200..400 => Err(line.fault(Outcome::HttpError, "names no list of this page's captures")),
                status => Err(line.refusal(status)),
            };
        };
        let text = line.text(line.inside(&address, timemap)?).await?;
        Ok(read_timemap(&text.unwrap_or_default(), url))
    }
}
