//! Writing responses as WARC records.

use std::io::{self, Write};
use std::time::SystemTime;

use flate2::Compression;
use flate2::write::GzEncoder;
use http::header::{CONTENT_LENGTH, TRANSFER_ENCODING};
use url::Url;

use crate::capture::Capture;
use crate::failure::reason_phrase;
use crate::outcome::Outcome;
use crate::response::Response;

/// Writes responses as WARC 1.1.
///
/// Bodies are stored decompressed, with headers to match. No request is stored and no `Set-Cookie`, so the
/// file holds nobody's cookies or credentials. A body that was not read to its end is marked as truncated,
/// with the reason.
#[derive(Debug)]
pub struct Warc<W> {
    writer: W,
    is_gzipped: bool,
}

impl<W: Write> Warc<W> {
    /// Begins a plain WARC file, by writing its `warcinfo` record.
    ///
    /// # Errors
    ///
    /// Fails if the writer does.
    pub fn new(writer: W) -> io::Result<Self> {
        Self {
            writer,
            is_gzipped: false,
        }
        .with_info()
    }

    /// Begins a gzipped WARC file. Each record is a gzip member of its own, as readers expect.
    ///
    /// # Errors
    ///
    /// Fails if the writer does.
    pub fn gzipped(writer: W) -> io::Result<Self> {
        Self {
            writer,
            is_gzipped: true,
        }
        .with_info()
    }

    /// The writer. Between calls, it holds only whole records.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.writer
    }

    /// Gives the writer back.
    pub fn into_inner(self) -> W {
        self.writer
    }

    /// Adds the response to `url`, dated now.
    ///
    /// # Errors
    ///
    /// Fails if the writer does. It may then hold part of the record.
    pub fn add(&mut self, url: &Url, response: &Response) -> io::Result<()> {
        self.add_response(url, response, SystemTime::now(), "")
    }

    /// Adds the response to `url`, from which `capture` was made, with the capture's time.
    ///
    /// A wall is marked as one, because a crawl may have recognised it by more than this record shows.
    ///
    /// # Errors
    ///
    /// Fails if the writer does. It may then hold part of the record.
    pub fn add_capture(&mut self, url: &Url, capture: &Capture, response: &Response) -> io::Result<()> {
        let own_fields = if capture.outcome() == Outcome::Wall {
            "Linkweave-Outcome: wall\r\n"
        } else {
            ""
        };
        self.add_response(url, response, capture.time, own_fields)
    }

    fn with_info(mut self) -> io::Result<Self> {
        let fields = "WARC-Type: warcinfo\r\nContent-Type: application/warc-fields\r\n";
        let about = concat!(
            "software: linkweave/",
            env!("CARGO_PKG_VERSION"),
            "\r\nformat: WARC File Format 1.1\r\n"
        );
        self.write_record(fields, about.as_bytes(), &[], SystemTime::now())?;
        Ok(self)
    }

    /// `own_fields` are whole lines to add to the record's header.
    fn add_response(&mut self, url: &Url, response: &Response, time: SystemTime, own_fields: &str) -> io::Result<()> {
        let mut fields = format!("WARC-Type: response\r\nWARC-Target-URI: {url}\r\n");
        if let Some(reason) = truncation(response) {
            fields += &format!("WARC-Truncated: {reason}\r\n");
        }
        fields += own_fields;
        fields += "Content-Type: application/http; msgtype=response\r\n";
        self.write_record(&fields, &http_head(response)?, &response.body, time)
    }

    /// Writes a record whose block is `head` and then `body`.
    fn write_record(&mut self, fields: &str, head: &[u8], body: &[u8], time: SystemTime) -> io::Result<()> {
        let id = uuid::Builder::from_random_bytes(fastrand::u128(..).to_le_bytes())
            .into_uuid()
            .urn();
        let date = humantime::format_rfc3339_seconds(time);
        let length = head.len() + body.len();
        let header = format!(
            "WARC/1.1\r\n{fields}WARC-Record-ID: <{id}>\r\nWARC-Date: {date}\r\nContent-Length: {length}\r\n\r\n"
        );
        let record = [header.as_bytes(), head, body, b"\r\n\r\n"].concat();

        if !self.is_gzipped {
            return self.writer.write_all(&record);
        }
        let mut member = GzEncoder::new(&mut self.writer, Compression::fast());
        member.write_all(&record)?;
        member.finish()?;
        Ok(())
    }
}

/// The status line and the headers, changed to fit the body as it is stored.
fn http_head(response: &Response) -> io::Result<Vec<u8>> {
    let reason = reason_phrase(response.status).unwrap_or_default();
    let mut head = format!("HTTP/1.1 {} {reason}\r\n", response.status).into_bytes();
    // A file that was not downloaded keeps the server's length. A length of 0 would say that it is empty.
    let is_unread = !response.complete && response.body.is_empty();
    for (name, value) in &response.headers {
        if name != TRANSFER_ENCODING && (name != CONTENT_LENGTH || is_unread) {
            head.extend([name.as_str().as_bytes(), b": ", value.as_bytes(), b"\r\n"].concat());
        }
    }
    if !is_unread {
        write!(head, "content-length: {}\r\n", response.body.len())?;
    }
    head.extend(b"\r\n");
    Ok(head)
}

/// Why the body is not whole, in the standard's words.
fn truncation(response: &Response) -> Option<&'static str> {
    match response.fault.as_ref().map(|fault| fault.outcome) {
        None if response.complete => None,
        None => Some("length"),
        Some(Outcome::Timeout) => Some("time"),
        Some(Outcome::Unreachable | Outcome::Tls) => Some("disconnect"),
        Some(_) => Some("unspecified"),
    }
}
