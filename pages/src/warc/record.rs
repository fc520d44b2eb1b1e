//! One answer that an archive holds.

use std::io::Read;
use std::time::SystemTime;

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use url::Url;

use super::dates::read_date;
use super::header::{Header, Kind};
use super::message::{MAX_HEAD_BYTES, header_map, read_head, unchunk};
use crate::body::{BodyDecoder, BodyEnd};
use crate::capture::{Capture, Content, Source, is_in_the_future};
use crate::outcome::{Failure, Outcome};
use crate::response::Response;

/// How much of an answer a record's block holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// The record's length was wrong, so its end is a guess.
    Doubtful,
    Cut,
    /// Only the start was kept.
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
    /// A `resource` record has none, nor has an answer in HTTP 0.9.
    pub(crate) has_status: bool,
    pub(crate) payload: Bytes,
    pub(crate) extent: Extent,
    pub(crate) max_bytes: usize,
    pub(crate) answers_a_get: bool,
    pub(crate) own_crawl: Option<u32>,
    pub(crate) is_wall: bool,
}

impl Record {
    /// Reads one WARC or ARC record, which may be gzipped, as a request for a range of a file gives it. A page of over
    /// `max_bytes` is too large. The error is the cause, in words.
    pub fn from_bytes(bytes: &[u8], max_bytes: usize) -> Result<Self, String> {
        let mut unpacked = Vec::new();
        if bytes.starts_with(b"\x1f\x8b") {
            let most = max_bytes.saturating_add(2 * MAX_HEAD_BYTES) as u64;
            let read = MultiGzDecoder::new(bytes).take(most).read_to_end(&mut unpacked);
            read.map_err(|error| format!("the record cannot be unpacked ({error})"))?;
        } else {
            unpacked.extend_from_slice(bytes);
        }
        let header = Header::read(&unpacked).ok_or("it is no WARC record")?;
        let length = header
            .length
            .and_then(|length| usize::try_from(length).ok())
            .ok_or("the record has no length")?;
        let mut block = Bytes::from(unpacked).slice(header.bytes..);
        let extent = match block.len() {
            found if found >= length => Extent::Whole,
            found if found > max_bytes => Extent::TooLarge,
            _ => Extent::Cut,
        };
        block.truncate(length);
        Self::new(&header, block, extent, max_bytes)?.ok_or_else(|| "the record is no answer from the web".into())
    }

    /// `None` is a record of another kind, or one for another scheme, such as `dns:`.
    pub(crate) fn new(header: &Header, block: Bytes, extent: Extent, max_bytes: usize) -> Result<Option<Self>, String> {
        if header.kind == Kind::Unreadable {
            return Err("the record's type cannot be read".into());
        }
        if !matches!(header.kind, Kind::Response | Kind::Resource | Kind::Revisit) {
            return Ok(None);
        }
        let Some(url) = target_url(&header.target)? else {
            return Ok(None);
        };
        let is_message = header.content_type.to_ascii_lowercase().starts_with("application/http");
        let stored_head = if header.kind == Kind::Resource && !is_message {
            None
        } else {
            read_head(&block)
        };
        let has_status = stored_head.is_some();
        let (head, head_length) = stored_head.unwrap_or_else(|| {
            let content_type = (!is_message).then_some((&b"content-type"[..], header.content_type.as_bytes()));
            (Response::from_head(200, header_map(content_type)), 0)
        });
        let extent = match extent {
            _ if header.kind == Kind::Revisit => Extent::Elsewhere,
            Extent::Whole | Extent::Doubtful if header.is_truncated => Extent::Cut,
            other => other,
        };
        Ok(Some(Self {
            url,
            time: capture_time(&header.date, &head)?,
            source: Source::Warc,
            head,
            has_status,
            payload: block.slice(head_length..),
            extent,
            max_bytes,
            answers_a_get: true,
            own_crawl: None,
            is_wall: header.is_wall,
        }))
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

    /// Whether it is a revisit whose body is in a record that is not at hand.
    pub fn is_revisit(&self) -> bool {
        self.extent == Extent::Elsewhere
    }

    /// False if the archive shows that the request was of another method, such as POST. The answer is then not what a
    /// link to the URL leads to.
    pub fn answers_a_get(&self) -> bool {
        self.answers_a_get
    }

    /// If linkweave's crawler wrote it, a number that tells that crawl from the others in the files. That crawler asks
    /// only for pages, and never for what they embed.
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
        let cut = Failure::new(Outcome::Empty, "the archive's copy broke off before it had any content");
        let end = match self.extent {
            Extent::Cut => BodyEnd::Broken(cut),
            _ if may_lack_its_end || self.extent == Extent::Doubtful || response.status == 206 => {
                BodyEnd::Unconfirmed(cut)
            }
            _ => BodyEnd::Clean,
        };
        let mut decoder = BodyDecoder::new(&response, self.max_bytes);
        decoder.push(unchunked.as_ref().map_or(&self.payload, |chunks| &chunks.body));
        decoder.finish(end, &mut response);
        response.headers.remove("transfer-encoding");
        response
    }

    /// What the answer means, with its own date.
    pub fn capture(&self) -> Capture {
        let is_file = (200..300).contains(&self.head.status) && !self.head.may_be_html();
        let response = if is_file { self.head.clone() } else { self.response() };
        let mut capture = Capture::from_response(&self.url, &response)
            .at(self.time)
            .with_source(self.source);
        capture.status = capture.status.filter(|_| self.has_status);
        if self.is_wall {
            capture.content = Content::Failure(Failure::wall(None));
        }
        let Content::Failure(failure) = &mut capture.content else {
            return capture;
        };
        let message = if self.is_revisit() && self.needs_original() {
            failure.outcome = Outcome::Empty;
            "it is a revisit of a record that is in none of the files".to_owned()
        } else if failure.outcome == Outcome::TooLarge && !response.complete {
            format!(
                "the page is over {} bytes; raise the size limit to read it",
                self.max_bytes
            )
        } else {
            // What follows is advice for the live web.
            failure.message.split("; ").next().unwrap_or_default().to_owned()
        };
        *failure = Failure::new(failure.outcome, message);
        capture
    }

    /// For a revisit, whether its own status and headers leave it open what the answer was.
    pub(crate) fn needs_original(&self) -> bool {
        !self.has_status || self.head.status == 304 || self.may_be_a_page()
    }

    pub(crate) fn may_be_a_page(&self) -> bool {
        (200..300).contains(&self.head.status) && self.head.may_be_html()
    }
}

/// `None` is an address of another scheme than the web's.
pub(crate) fn target_url(target: &str) -> Result<Option<Url>, String> {
    if target.is_empty() {
        return Err("the record names no URL".into());
    }
    let scheme = target.split_once(':').map_or("", |(scheme, _)| scheme);
    if !scheme.eq_ignore_ascii_case("http") && !scheme.eq_ignore_ascii_case("https") {
        return Ok(None);
    }
    if target.len() > linkweave_lru::MAX_URL_BYTES {
        return Err(format!(
            "the record's URL is over {} bytes",
            linkweave_lru::MAX_URL_BYTES
        ));
    }
    Url::parse(target)
        .map(Some)
        .map_err(|error| format!("the record's URL cannot be read ({error})"))
}

/// The record's date or, if that cannot be read, the server's.
pub(crate) fn capture_time(date: &str, head: &Response) -> Result<SystemTime, String> {
    let by_the_server = || httpdate::parse_http_date(&head.header("date")?).ok();
    read_date(date)
        .or_else(by_the_server)
        .ok_or_else(|| "the record's date cannot be read".into())
}
