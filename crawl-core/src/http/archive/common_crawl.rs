//! Finding a page in Common Crawl. Each crawl has its own index, which says where in a file each record is.

use std::ops::RangeInclusive;

use hyper::header;
use linkweave_pages::{Failure, Outcome, Record, Response};
use serde_json::Value;
use url::Url;

use super::client::NOTICE_BYTES;
use super::{ArchiveReader, Found};
use crate::archive::entry::{Entry, RecordLocation};
use crate::archive::index::Index;
use crate::archive::key::key;
use crate::archive::pace::Lane;
use crate::archive::time::{self, DAY};
use crate::crawl::Request;

/// A host with fewer pages is not listed.
/// Listing a host takes two requests to an index, and looking a page up takes one.
const MIN_PAGES_TO_LIST: usize = 4;
/// A record may be this much larger than its page, because of its headers.
const HEADER_BYTES: usize = 64 * 1024;

/// One of Common Crawl's crawls.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Collection {
    pub index: Index,
    /// When the crawl ran.
    pub span: RangeInclusive<i64>,
}

impl Collection {
    /// Reads one item of `collinfo.json`.
    ///
    /// A mirror's copy of that list puts each index on another server. The index is then looked for under `base`.
    fn read(item: &Value, base: &str) -> Option<Self> {
        let origin = |url: &str| Url::parse(url).map(|url| url.origin());
        let index = match item["cdx-api"].as_str() {
            Some(listed) if origin(listed) == origin(base) => listed.to_owned(),
            _ => format!("{base}{}-index", item["id"].as_str()?),
        };

        // A few captures fall just outside the dates that are given.
        let start = read_time(&item["from"]).map_or(0, |from| from - DAY);
        let end = read_time(&item["to"]).map_or(time::LATEST, |to| to + DAY);
        Some(Self {
            index: Index::CommonCrawl(index),
            span: start..=end,
        })
    }

    /// How far a time is from the crawl. It is 0 for a time during the crawl.
    fn distance(&self, time: i64) -> u64 {
        let nearest = time.max(*self.span.start()).min(*self.span.end());
        nearest.abs_diff(time)
    }
}

/// Reads a time such as `2012-01-27T17:41:51`.
fn read_time(value: &Value) -> Option<i64> {
    let digits: String = value
        .as_str()?
        .chars()
        .filter(char::is_ascii_digit)
        .take(time::TIMESTAMP_DIGITS)
        .collect();
    linkweave_pages::parse_timestamp(&digits)
}

impl ArchiveReader {
    /// The crawls that ran in the window, the nearest first. The list is read once. `None` if the server has no list.
    pub(super) async fn collections(&self, base: &str) -> Result<Option<&[Collection]>, Failure> {
        match self.collections.get_or_init(|| self.read_collections(base)).await {
            Ok(collections) => Ok(collections.as_deref()),
            Err(failure) => Err(failure.clone()),
        }
    }

    pub(super) fn no_collections(&self) -> Failure {
        self.client
            .failure(Outcome::HttpError, "lists no crawl in collinfo.json; try later")
    }

    /// Finds the nearest usable capture of a page. `data` is the URL under which the files are.
    pub(super) async fn find_record(
        &self,
        collections: &[Collection],
        data: &str,
        request: &Request,
    ) -> Result<Found, Failure> {
        let target = &self.client.target;
        let distance = |entry: &Entry| entry.time.abs_diff(target.at);
        let mut candidates = Vec::new();
        let mut unsearched = collections.iter().peekable();
        loop {
            // A crawl is searched only if it may have a nearer capture than the best candidate.
            let best_distance = candidates.first().map_or(u64::MAX, distance);
            if let Some(crawl) = unsearched.next_if(|crawl| crawl.distance(target.at) < best_distance) {
                candidates.extend(self.captures_in(crawl, request).await?);
                candidates.sort_by_key(distance);
                continue;
            }
            if candidates.is_empty() {
                return Err(target.not_archived(None));
            }

            let best = candidates.remove(0);
            if let Some(location) = best.record
                && let Some(found) = self.read_record(data, &location, &request.url).await?
            {
                return Ok(found);
            }
        }
    }

    async fn read_collections(&self, base: &str) -> Result<Option<Vec<Collection>>, Failure> {
        let client = &self.client;
        let address = Url::parse(&format!("{base}collinfo.json")).map_err(|_| client.unusable_address())?;
        let text = client.get_text(address).await?.unwrap_or_default();
        let Ok(items) = serde_json::from_str::<Vec<Value>>(&text) else {
            return Ok(None);
        };

        let mut collections: Vec<_> = items.iter().filter_map(|item| Collection::read(item, base)).collect();
        // The list has been empty during outages, which must not be reported as "not archived then".
        if collections.is_empty() {
            return Err(self.no_collections().transient());
        }

        let window = client.target.span();
        collections.retain(|crawl| crawl.span.start() <= window.end() && crawl.span.end() >= window.start());
        collections.sort_by_key(|crawl| crawl.distance(client.target.at));
        Ok(Some(collections))
    }

    async fn captures_in(&self, crawl: &Collection, request: &Request) -> Result<Vec<Entry>, Failure> {
        let entries = match self
            .listings
            .find(&self.client, &crawl.index, request, MIN_PAGES_TO_LIST)
            .await
        {
            Some(listed) => listed,
            None => self.client.captures_of(&crawl.index, &request.url).await?,
        };
        if !entries.is_empty() {
            self.listings.record_found(&crawl.index, &request.url);
        }
        Ok(entries)
    }

    /// Returns `None` for a record that is of no use: a revisit, a redirect to another spelling, or one outside the
    /// window.
    async fn read_record(&self, data: &str, location: &RecordLocation, url: &Url) -> Result<Option<Found>, Failure> {
        let bytes = self.download(data, location).await?;
        let record = Record::from_bytes(&bytes, self.client.max_bytes)
            .map_err(|cause| self.bad_download(&format!("gave a record that cannot be read: {cause}")))?;
        if key(record.url()) != key(url) {
            return Err(self.bad_download("gave the record of another page"));
        }
        if record.is_revisit() {
            return Ok(None);
        }

        let mut response = record.response();
        // No cookie is ever sent back, so requesting the page again would change nothing.
        response.set_cookie = false;
        let found = Found::new(record.url().clone(), record.time(), response);
        let is_in_window = self.client.target.span().contains(&found.capture.summary().time);
        Ok((is_in_window && found.other_spelling().is_none()).then_some(found))
    }

    /// The bytes of one record.
    async fn download(&self, data: &str, location: &RecordLocation) -> Result<Vec<u8>, Failure> {
        let client = &self.client;
        let max_length = client.max_bytes + HEADER_BYTES;
        if location.length > max_length as u64 {
            let message = format!(
                "the capture is over {} bytes; raise the size limit to read it",
                client.max_bytes
            );
            return Err(Failure::new(Outcome::TooLarge, message));
        }
        // A file's name comes from the index, and must not lead out of the archive's data.
        let address = match Url::parse(&format!("{data}{}", location.file)) {
            Ok(address) if address.as_str().starts_with(data) => address,
            _ => return Err(client.unusable_address()),
        };

        let last_byte = location.offset.saturating_add(location.length).saturating_sub(1);
        let range = (header::RANGE, format!("bytes={}-{last_byte}", location.offset));
        let bytes_wanted = |head: &Response| match head.status {
            206 => max_length,
            // A server that ignores the range would send a gigabyte.
            200 => 0,
            _ => NOTICE_BYTES,
        };
        let response = client.get(&address, Lane::Captures, Some(range), bytes_wanted).await?;
        match response.status {
            206 => Ok(response.body),
            status => Err(self.bad_download(&format!("gave the status {status} for a part of {address}"))),
        }
    }

    fn bad_download(&self, predicate: &str) -> Failure {
        self.client.failure(Outcome::HttpError, predicate).transient()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_list_of_crawls_cannot_name_another_server() {
        let item = json!({"id": "CC-1", "cdx-api": "https://other.example/x", "from": "2012-01-27T17:41:51"});
        let crawl = Collection::read(&item, "http://mirror.example/cc/").unwrap();
        assert_eq!(
            crawl.index,
            Index::CommonCrawl("http://mirror.example/cc/CC-1-index".into())
        );
        assert_eq!(
            (time::day(*crawl.span.start()).as_str(), *crawl.span.end()),
            ("2012-01-26", time::LATEST)
        );
    }
}
