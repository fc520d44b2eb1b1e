//! Finding a page in Common Crawl: an index for each crawl, and records that are read by their place in a file.

use std::ops::RangeInclusive;

use hyper::header;
use linkweave_pages::{Failure, Outcome, Record, Response};
use serde_json::Value;
use url::Url;

use super::line::NOTICE_BYTES;
use super::{Found, Reader};
use crate::archive::index::{Entry, Index, RecordPlace};
use crate::archive::key::key;
use crate::archive::pace::Lane;
use crate::archive::time::{self, DAY};
use crate::crawl::Request;

/// Listing a host takes two requests to a crawl's index, and looking a page up takes one.
const WORTH_LISTING: usize = 4;
/// Room for a record's headers.
const HEADER_BYTES: u64 = 1 << 16;

/// One of Common Crawl's crawls.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Collection {
    pub index: Index,
    /// When it ran.
    pub span: RangeInclusive<i64>,
}

impl Collection {
    /// Its index is looked for under `base` if the list puts it on another server, as a mirror's copy does.
    fn read(about: &Value, base: &str) -> Option<Self> {
        let text = |name: &str| about.get(name)?.as_str();
        let origin = |url: &str| Url::parse(url).map(|url| url.origin());
        let index = match text("cdx-api") {
            Some(own) if origin(own) == origin(base) => own.to_owned(),
            _ => format!("{base}{}-index", text("id")?),
        };
        let time = |name| {
            time::from_timestamp(
                &text(name)?
                    .chars()
                    .filter(char::is_ascii_digit)
                    .take(14)
                    .collect::<String>(),
            )
        };
        // A few captures fall just outside the dates given.
        let span = time("from").map_or(0, |from| from - DAY)..=time("to").map_or(time::LATEST, |to| to + DAY);
        Some(Self {
            index: Index::Crawl(index),
            span,
        })
    }

    fn distance(&self, time: i64) -> u64 {
        time.max(*self.span.start()).min(*self.span.end()).abs_diff(time)
    }
}

impl Reader {
    /// The crawls that ran in the window, the nearest first. The list is read once. `None` if the server has none.
    pub(super) async fn collections(&self, base: &str) -> Result<Option<&[Collection]>, Failure> {
        let collections = self.collections.get_or_init(|| self.read_collections(base)).await;
        collections.as_ref().map(Option::as_deref).map_err(Failure::clone)
    }

    async fn read_collections(&self, base: &str) -> Result<Option<Vec<Collection>>, Failure> {
        let line = &self.line;
        let address = Url::parse(&format!("{base}collinfo.json")).map_err(|_| line.unusable_address())?;
        let text = line.text(address).await?.unwrap_or_default();
        let Ok(list) = serde_json::from_str::<Vec<Value>>(&text) else {
            return Ok(None);
        };
        let mut collections: Vec<_> = list.iter().filter_map(|about| Collection::read(about, base)).collect();
        // Outages have emptied it, which must not pass for "not archived then".
        if collections.is_empty() {
            return Err(self.no_collections().transient());
        }
        let window = line.target.span();
        collections.retain(|crawl| crawl.span.start() <= window.end() && crawl.span.end() >= window.start());
        collections.sort_by_key(|crawl| crawl.distance(line.target.at));
        Ok(Some(collections))
    }

    pub(super) fn no_collections(&self) -> Failure {
        self.line
            .fault(Outcome::HttpError, "lists no crawl in collinfo.json; try later")
    }

    pub(super) async fn find_record(
        &self,
        collections: &[Collection],
        data: &str,
        request: &Request,
    ) -> Result<Found, Failure> {
        let (line, url) = (&self.line, &request.url);
        let distance = |entry: &Entry| entry.time.abs_diff(line.target.at);
        let mut entries = Vec::<Entry>::new();
        let mut unread = collections.iter().peekable();
        loop {
            // A crawl is looked into only if it may have a nearer capture than those at hand.
            let nearest = entries.first().map_or(u64::MAX, distance);
            if let Some(crawl) = unread.next_if(|crawl| crawl.distance(line.target.at) < nearest) {
                let listed = self
                    .listings
                    .find(line, &crawl.index, url, request.queued, WORTH_LISTING)
                    .await;
                let found = match listed {
                    Some(listed) => listed,
                    None => line.captures_of(&crawl.index, url).await?,
                };
                if !found.is_empty() {
                    self.listings.note_found(&crawl.index, url);
                }
                entries.extend(found);
                entries.sort_by_key(distance);
            } else if entries.is_empty() {
                return Err(line.target.not_archived(None));
            } else if let Some(place) = entries.remove(0).record
                && let Some(found) = self.read_record(data, &place, url).await?
            {
                return Ok(found);
            }
        }
    }

    /// `None` for a record that has nothing of the page: a revisit, or a redirect to another of its spellings.
    async fn read_record(&self, data: &str, place: &RecordPlace, url: &Url) -> Result<Option<Found>, Failure> {
        let line = &self.line;
        if place.length > line.max_bytes as u64 + HEADER_BYTES {
            let message = format!(
                "the capture is over {} bytes; raise the size limit to read it",
                line.max_bytes
            );
            return Err(Failure::new(Outcome::TooLarge, message));
        }
        let address = Url::parse(&format!("{data}{}", place.file)).ok();
        let address = address
            .filter(|url| url.as_str().starts_with(data))
            .ok_or_else(|| line.unusable_address())?;
        let range = format!(
            "bytes={}-{}",
            place.offset,
            place.offset.saturating_add(place.length).saturating_sub(1)
        );
        // A server that ignores the range would send a gigabyte.
        let wanted = |head: &Response| match head.status {
            206 => line.max_bytes + HEADER_BYTES as usize,
            200 => 0,
            _ => NOTICE_BYTES,
        };
        let response = line
            .get(&address, Lane::Captures, Some((header::RANGE, range)), wanted)
            .await?;
        let fault = |what: String| line.fault(Outcome::HttpError, &what).transient();
        if response.status != 206 {
            return Err(fault(format!(
                "gave the status {} for a part of {address}",
                response.status
            )));
        }
        let record = Record::from_bytes(&response.body, line.max_bytes)
            .map_err(|cause| fault(format!("gave a record that cannot be read: {cause}")))?;
        if key(record.url()) != key(url) {
            return Err(fault("gave the record of another page".to_owned()));
        }
        if record.is_revisit() {
            return Ok(None);
        }
        let found = Found::new(
            record.url().clone(),
            record.time(),
            Response {
                set_cookie: false,
                ..record.response()
            },
        );
        let is_in_window = line.target.span().contains(&found.capture.summary().time);
        Ok((is_in_window && found.other_spelling().is_none()).then_some(found))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_of_crawls_cannot_name_another_server() {
        let about = json!({"id": "CC-1", "cdx-api": "https://other.example/x", "from": "2012-01-27T17:41:51"});
        let crawl = Collection::read(&about, "http://mirror.example/cc/").unwrap();
        assert_eq!(crawl.index, Index::Crawl("http://mirror.example/cc/CC-1-index".into()));
        assert_eq!(
            (time::day(*crawl.span.start()).as_str(), *crawl.span.end()),
            ("2012-01-26", time::LATEST)
        );
    }
}
