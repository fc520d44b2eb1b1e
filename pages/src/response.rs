//! An HTTP response, before it is read.

use std::borrow::Cow;
use std::fmt;
use std::time::{Duration, SystemTime};

use http::header::{self, HeaderMap, HeaderValue};
use percent_encoding::{CONTROLS, percent_encode};

use crate::content_type;
use crate::outcome::Failure;

/// A response, with its body decompressed, and with no cookie or password in its headers.
#[derive(Clone)]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// The headers.
    pub headers: HeaderMap,
    /// The body, or as much of it as was wanted.
    pub body: Vec<u8>,
    /// Whether the body is whole. If it is not, it has a fault, or else no more of it was wanted.
    pub complete: bool,
    /// Why the body may be cut short, if it broke off or could not be decompressed to its end.
    pub fault: Option<Failure>,
    /// Whether it set a cookie.
    pub set_cookie: bool,
}

impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response")
            .field("status", &self.status)
            .field("bytes", &self.body.len())
            .finish_non_exhaustive()
    }
}

impl Response {
    /// A response whose body is still to come.
    pub fn from_head(status: u16, mut headers: HeaderMap) -> Self {
        let set_cookie = headers.remove(header::SET_COOKIE).is_some();
        headers.values_mut().for_each(drop_credentials);
        Self {
            status,
            headers,
            body: Vec::new(),
            complete: false,
            fault: None,
            set_cookie,
        }
    }

    /// A header's value. Bytes that are not UTF-8 are percent-encoded, as a browser does in a `Location`.
    pub fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        let bytes = self.headers.get(name)?.as_bytes();
        Some(str::from_utf8(bytes).map_or_else(|_| percent_encode(bytes, CONTROLS).into(), Cow::Borrowed))
    }

    /// The media type in lower case, such as `text/html`, as a browser finds it. `None` leaves it to the body to tell.
    pub fn media_type(&self) -> Option<String> {
        content_type::media_type(&self.headers)
    }

    /// Whether the body is worth reading for a page, as far as the headers tell.
    pub fn may_be_html(&self) -> bool {
        self.media_type()
            .is_none_or(|kind| matches!(kind.as_str(), "text/html" | "application/xhtml+xml"))
    }

    /// How long the server asks to be left alone.
    pub fn retry_after(&self) -> Option<Duration> {
        let value = self.header("retry-after").filter(|_| self.status >= 300)?;
        let until = || {
            // By the server's own clock, which may not be ours.
            let now = self
                .header("date")
                .and_then(|date| httpdate::parse_http_date(&date).ok())
                .unwrap_or_else(SystemTime::now);
            httpdate::parse_http_date(&value).ok()?.duration_since(now).ok()
        };
        value
            .trim()
            .parse()
            .ok()
            .and_then(|seconds: f64| Duration::try_from_secs_f64(seconds.min(1e9)).ok())
            .or_else(until)
    }
}

/// Takes `user:password@` out of a URL in a header, where a server may have echoed the user's own.
fn drop_credentials(value: &mut HeaderValue) {
    let Some((before, address)) = value.to_str().ok().and_then(|text| text.split_once("//")) else {
        return;
    };
    let authority = address.split(['/', '?', '#', ' ']).next().unwrap_or_default();
    if let Some(Ok(bare)) = authority
        .rfind('@')
        .map(|at| HeaderValue::try_from([before, "//", &address[at + 1..]].concat()))
    {
        *value = bare;
    }
}
