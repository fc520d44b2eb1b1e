use std::io::{self, Write};
use std::time::SystemTime;

use flate2::Compression;
use flate2::write::GzEncoder;
use http::header::{CONTENT_LENGTH, TRANSFER_ENCODING};
use url::Url;

use crate::capture::Capture;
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
    gzip: bool,
}

impl<W: Write> Warc<W> {
    /// Begins a file with its `warcinfo` record. With `gzip`, each record is a gzip member, as readers expect.
    pub fn new(writer: W, gzip: bool) -> io::Result<Self> {
        let mut warc = Self { writer, gzip };
        let about = concat!(
            "software: linkweave/",
            env!("CARGO_PKG_VERSION"),
            "\r\nformat: WARC File Format 1.1\r\n"
        );
        warc.record(
            "WARC-Type: warcinfo\r\nContent-Type: application/warc-fields\r\n",
            about.as_bytes(),
            &[],
            SystemTime::now(),
        )?;
        Ok(warc)
    }

    /// The writer, which holds whole records between calls.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.writer
    }

    /// Gives the writer back.
    pub fn into_inner(self) -> W {
        self.writer
    }

    /// Adds a response that has just come.
    pub fn add(&mut self, url: &Url, response: &Response) -> io::Result<()> {
        self.add_response(url, response, SystemTime::now(), "")
    }

    /// Adds the response to `url` that a capture was made of, with the capture's time.
    ///
    /// A wall is marked as one, since a crawl can tell it by more than its own record shows.
    pub fn add_capture(&mut self, url: &Url, capture: &Capture, response: &Response) -> io::Result<()> {
        let mark = if capture.outcome() == Outcome::Wall {
            "Linkweave-Outcome: wall\r\n"
        } else {
            ""
        };
        self.add_response(url, response, capture.time, mark)
    }

    fn add_response(&mut self, url: &Url, response: &Response, time: SystemTime, mark: &str) -> io::Result<()> {
        let reason = http::StatusCode::from_u16(response.status)
            .ok()
            .and_then(|status| status.canonical_reason());
        let mut head = format!("HTTP/1.1 {} {}\r\n", response.status, reason.unwrap_or_default()).into_bytes();
        // A length of 0 would say that a file which was not downloaded is empty.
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
        let truncated = truncation(response)
            .map(|reason| format!("WARC-Truncated: {reason}\r\n"))
            .unwrap_or_default();
        let fields = format!(
            "WARC-Type: response\r\nWARC-Target-URI: {url}\r\n{truncated}{mark}Content-Type: application/http; msgtype=response\r\n"
        );
        self.record(&fields, &head, &response.body, time)
    }

    fn record(&mut self, fields: &str, head: &[u8], body: &[u8], time: SystemTime) -> io::Result<()> {
        let id = uuid::Builder::from_random_bytes(fastrand::u128(..).to_le_bytes())
            .into_uuid()
            .urn();
        let (date, length) = (humantime::format_rfc3339_seconds(time), head.len() + body.len());
        let header = format!(
            "WARC/1.1\r\n{fields}WARC-Record-ID: <{id}>\r\nWARC-Date: {date}\r\nContent-Length: {length}\r\n\r\n"
        );
        let record = [header.as_bytes(), head, body, b"\r\n\r\n"].concat();
        if !self.gzip {
            return self.writer.write_all(&record);
        }
        let mut member = GzEncoder::new(&mut self.writer, Compression::fast());
        member.write_all(&record)?;
        member.finish().map(drop)
    }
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
