//! One answer that an archive holds.

use std::io::Read;
use std::time::SystemTime;

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use url::Url;

use super::dates::read_date;
use super::error::RecordError;
use super::header::{Header, Kind};
use super::message::{MAX_HEAD_BYTES, header_map, read_head, unchunk};
use crate::body::{BodyDecoder, BodyEnd};
use crate::capture::{Capture, Content, Source, is_in_the_future};
use crate::failure::{Cause, Failure, Persistence};
use crate::outcome::Outcome;
use crate::response::Response;
use crate::strings::starts_with_ignoring_case;

/// How much of an answer a record's block holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// The record's length was wrong, so its end is a guess.
    Doubtful,
    /// The block stops before the end of the answer.
    Cut,
    /// The block is over the size limit, so only its start was kept.
    TooLarge,
    /// It is a revisit, whose payload is in another record.
    Elsewhere,
}

/// One answer for a URL of the web, in an archive. Its body is decoded only when it is asked for.
#[derive(Debug, Clone)]
pub struct Record {
    pub(crate) url: Url,
    pub(crate) time: SystemTime,
    pub(crate) source: Source,
    pub(crate) head: Response,
    /// Whether the status in `head` was recorded. A `resource` record has none, nor has an answer in HTTP 0.9.
    pub(crate) has_status: bool,
    pub(crate) payload: Bytes,
    pub(crate) extent: Extent,
    pub(crate) max_bytes: usize,
    pub(crate) answers_a_get: bool,
    pub(crate) own_crawl: Option<u32>,
    pub(crate) is_wall: bool,
}

impl Record {
    /// Reads one WARC or ARC record, which may be gzipped. A request for a range of an archive file gives such bytes.
    ///
    /// A page of over `max_bytes` is not an error here. Its [capture](Self::capture) is a failure.
    ///
    /// # Errors
    ///
    /// Fails if the bytes cannot be unpacked, if the header lacks a usable length, type, URL or date, or if the record
    /// is not a response from the web. The [`RecordError`] says which.
    pub fn from_bytes(bytes: &[u8], max_bytes: usize) -> Result<Self, RecordError> {
        let unpacked = unpack(bytes, max_bytes)?;
        let header = Header::read(&unpacked).ok_or(RecordError::NotARecord)?;
        let length = header
            .length
            .and_then(|length| usize::try_from(length).ok())
            .ok_or(RecordError::NoLength)?;

        let mut block = Bytes::from(unpacked).slice(header.bytes..);
        let extent = if block.len() >= length {
            Extent::Whole
        } else if block.len() > max_bytes {
            Extent::TooLarge
        } else {
            Extent::Cut
        };
        block.truncate(length);
        Self::new(&header, block, extent, max_bytes)?.ok_or(RecordError::NotAnAnswer)
    }

    /// The answer in a record. It is `None` for a record of another kind, or for another scheme such as `dns:`.
    pub(crate) fn new(
        header: &Header,
        block: Bytes,
        extent: Extent,
        max_bytes: usize,
    ) -> Result<Option<Self>, RecordError> {
        match header.kind {
            Kind::Response | Kind::Resource | Kind::Revisit => {}
            Kind::Unreadable => return Err(RecordError::BadType),
            _ => return Ok(None),
        }
        let Some(url) = target_url(&header.target)? else {
            return Ok(None);
        };

        let is_message = starts_with_ignoring_case(header.content_type.as_bytes(), b"application/http");
        let may_have_head = is_message || header.kind != Kind::Resource;
        let stored_head = if may_have_head { read_head(&block) } else { None };
        let has_status = stored_head.is_some();
        let (head, head_length) = stored_head.unwrap_or_else(|| {
            // Unless the block claims to be an HTTP message, the record's type is that of the payload.
            let content_type = (!is_message).then_some((&b"content-type"[..], header.content_type.as_bytes()));
            (Response::from_head(200, header_map(content_type)), 0)
        });

        let extent = if header.kind == Kind::Revisit {
            Extent::Elsewhere
        } else if header.is_truncated && extent != Extent::TooLarge {
            Extent::Cut
        } else {
            extent
        };
        let time = capture_time(&header.date, &head)?;
        Ok(Some(Self {
            has_status,
            payload: block.slice(head_length..),
            extent,
            is_wall: header.is_wall,
            ..Self::without_payload(url, time, head, max_bytes)
        }))
    }

    /// A WARC record of which only this much is known.
    pub(crate) fn without_payload(url: Url, time: SystemTime, head: Response, max_bytes: usize) -> Self {
        Self {
            url,
            time,
            source: Source::Warc,
            head,
            has_status: false,
            payload: Bytes::new(),
            extent: Extent::Elsewhere,
            max_bytes,
            answers_a_get: true,
            own_crawl: None,
            is_wall: false,
        }
    }

    /// The URL that was asked for.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// When the site answered.
    pub fn time(&self) -> SystemTime {
        self.time
    }

    /// Whether its date [is in the future](is_in_the_future).
    pub fn is_in_the_future(&self) -> bool {
        is_in_the_future(self.time, SystemTime::now())
    }

    /// Whether its status is that of a redirect. This costs less than its [capture](Self::capture).
    pub fn is_redirect(&self) -> bool {
        (300..400).contains(&self.head.status)
    }

    /// Whether it is a revisit whose body is in another record, which has not been read.
    pub fn is_revisit(&self) -> bool {
        self.extent == Extent::Elsewhere
    }

    /// Whether it answers a GET request, as far as the archive shows.
    /// The answer to a POST is not what a link to the URL leads to.
    pub fn answers_a_get(&self) -> bool {
        self.answers_a_get
    }

    /// If linkweave's crawler wrote the record, a number that tells that crawl from the others in the files.
    ///
    /// Unlike most crawlers, linkweave's asks only for pages, and never for what they embed.
    pub fn own_crawl(&self) -> Option<u32> {
        self.own_crawl
    }

    /// The response, out of its chunks and decompressed.
    pub fn response(&self) -> Response {
        let mut response = self.head.clone();
        if self.extent == Extent::TooLarge {
            return response;
        }

        let is_chunked = response
            .header("transfer-encoding")
            .is_some_and(|how| how.to_lowercase().contains("chunked"));
        let unchunked = unchunk(&self.payload, is_chunked);
        let stated_length = response
            .header("content-length")
            .and_then(|length| length.trim().parse::<usize>().ok());
        let may_lack_its_end = match &unchunked {
            Some(chunks) => !chunks.has_last_chunk,
            None => stated_length.is_some_and(|length| length > self.payload.len()),
        };

        let cut = Failure::from(Cause::UnfinishedArchiveCopy);
        let is_partial_content = response.status == 206;
        let end = if self.extent == Extent::Cut {
            BodyEnd::Broken(cut)
        } else if may_lack_its_end || self.extent == Extent::Doubtful || is_partial_content {
            BodyEnd::Unconfirmed(cut)
        } else {
            BodyEnd::Clean
        };

        let mut decoder = BodyDecoder::new(&response, self.max_bytes);
        decoder.push(unchunked.as_ref().map_or(&self.payload, |chunks| &chunks.body));
        decoder.finish(end, &mut response);
        response.headers.remove("transfer-encoding");
        response
    }

    /// Reads the answer, as [`Capture::from_response`] does. The capture has the record's date.
    pub fn capture(&self) -> Capture {
        // The body of a file is not needed, so it is not decoded.
        let is_file = self.is_success() && !self.head.may_be_html();
        let response = if is_file { self.head.clone() } else { self.response() };
        let mut capture = Capture::from_response(&self.url, &response)
            .at(self.time)
            .with_source(self.source);
        if !self.has_status {
            capture.status = None;
        }
        if self.is_wall {
            capture.content = Content::Failure(Failure::wall(None));
        }
        if let Content::Failure(failure) = &mut capture.content {
            self.adapt_failure(failure, &response);
        }
        capture
    }

    /// Makes a failure fit an archive, where it is lasting and where advice such as "try later" is of no use.
    fn adapt_failure(&self, failure: &mut Failure, response: &Response) {
        if self.is_revisit() && self.needs_original() {
            *failure = Cause::MissingOriginal.into();
        } else if failure.outcome == Outcome::TooLarge && !response.complete {
            *failure = Cause::TooLarge {
                max_bytes: self.max_bytes,
            }
            .into();
        } else {
            failure.message = failure.cause.to_string();
            failure.persistence = Persistence::Lasting;
        }
    }

    /// For a revisit, whether its own status and headers are too little to tell what the answer was.
    pub(crate) fn needs_original(&self) -> bool {
        !self.has_status || self.head.status == 304 || self.may_be_a_page()
    }

    pub(crate) fn may_be_a_page(&self) -> bool {
        self.is_success() && self.head.may_be_html()
    }

    pub(crate) fn is_success(&self) -> bool {
        (200..300).contains(&self.head.status)
    }
}

/// A record's bytes, unpacked if they are gzipped.
fn unpack(bytes: &[u8], max_bytes: usize) -> Result<Vec<u8>, RecordError> {
    if !bytes.starts_with(b"\x1f\x8b") {
        return Ok(bytes.to_vec());
    }
    // The record's header and the response's head come before the page.
    let limit = max_bytes.saturating_add(2 * MAX_HEAD_BYTES) as u64;
    let mut unpacked = Vec::new();
    match MultiGzDecoder::new(bytes).take(limit).read_to_end(&mut unpacked) {
        Ok(_) => Ok(unpacked),
        Err(error) => Err(RecordError::BadCompression {
            detail: error.to_string(),
        }),
    }
}

/// A record's URL. It is `None` if the scheme is not HTTP or HTTPS.
pub(crate) fn target_url(target: &str) -> Result<Option<Url>, RecordError> {
    if target.is_empty() {
        return Err(RecordError::NoUrl);
    }
    let scheme = target.split_once(':').map_or("", |(scheme, _)| scheme);
    if !scheme.eq_ignore_ascii_case("http") && !scheme.eq_ignore_ascii_case("https") {
        return Ok(None);
    }
    let max_bytes = linkweave_lru::MAX_URL_BYTES;
    if target.len() > max_bytes {
        return Err(RecordError::UrlTooLong { max_bytes });
    }
    Url::parse(target).map(Some).map_err(RecordError::BadUrl)
}

/// The record's date or, if that cannot be read, the server's.
pub(crate) fn capture_time(date: &str, head: &Response) -> Result<SystemTime, RecordError> {
    read_date(date).or_else(|| head.date()).ok_or(RecordError::BadDate)
}
