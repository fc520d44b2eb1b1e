//! An HTTP response, before it is read.

use std::borrow::Cow;
use std::fmt;
use std::time::{Duration, SystemTime};

use http::header::{self, HeaderMap, HeaderValue};
use percent_encoding::{CONTROLS, percent_encode};

use crate::content_type;
use crate::failure::Failure;

/// A longer `Retry-After`, of over 30 years, is cut to this so that it can be added to any time.
const MAX_RETRY_SECONDS: f64 = 1e9;

/// An HTTP response, with its body decompressed, and with no cookie or password in its headers.
///
/// Make one with [`from_head`](Self::from_head). Then give it a body with [`with_body`](Self::with_body), or with a
/// [`BodyDecoder`](crate::BodyDecoder) if the bytes may be compressed or cut short.
#[derive(Clone)]
#[non_exhaustive]
pub struct Response {
    /// The HTTP status.
    pub status: u16,
    /// The headers.
    pub headers: HeaderMap,
    /// The body, or as much of it as was wanted.
    pub body: Vec<u8>,
    /// Whether the body is whole. If it is not, either it has a `fault` or the reader stopped at a size limit.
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
        for value in headers.values_mut() {
            drop_credentials(value);
        }
        Self {
            status,
            headers,
            body: Vec::new(),
            complete: false,
            fault: None,
            set_cookie,
        }
    }

    /// Gives the response its whole body, which is not compressed.
    #[must_use]
    pub fn with_body(mut self, body: impl Into<Vec<u8>>) -> Self {
        self.body = body.into();
        self.complete = true;
        self.fault = None;
        self
    }

    /// A header's value. Bytes that are not UTF-8 are percent-encoded, as a browser does in a `Location`.
    pub fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        Some(header_text(self.headers.get(name)?.as_bytes()))
    }

    /// The media type in lower case, such as `text/html`. With `None`, a browser would guess it from the body.
    pub fn media_type(&self) -> Option<String> {
        content_type::media_type(&self.headers)
    }

    /// Whether the body is worth reading for a page, as far as the headers tell.
    pub fn may_be_html(&self) -> bool {
        self.media_type()
            .is_none_or(|kind| matches!(kind.as_str(), "text/html" | "application/xhtml+xml"))
    }

    /// How long the server asks the client to wait, by `Retry-After`. The header is ignored on a success.
    pub fn retry_after(&self) -> Option<Duration> {
        if self.status < 300 {
            return None;
        }
        let value = self.header("retry-after")?;
        if let Ok(seconds) = value.trim().parse::<f64>() {
            return Duration::try_from_secs_f64(seconds.min(MAX_RETRY_SECONDS)).ok();
        }
        // A date is by the server's clock, which may differ from ours.
        let now = self.date().unwrap_or_else(SystemTime::now);
        httpdate::parse_http_date(&value).ok()?.duration_since(now).ok()
    }

    /// The time in the `Date` header.
    pub(crate) fn date(&self) -> Option<SystemTime> {
        httpdate::parse_http_date(&self.header("date")?).ok()
    }
}

/// A header's bytes as text. If they are not UTF-8, they are percent-encoded.
pub(crate) fn header_text(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => percent_encode(bytes, CONTROLS).into(),
    }
}

/// Takes `user:password@` out of a URL in a header, where a server may have echoed the user's own.
fn drop_credentials(value: &mut HeaderValue) {
    let Some((before, address)) = value.to_str().ok().and_then(|text| text.split_once("//")) else {
        return;
    };
    let authority = address.split(['/', '?', '#', ' ']).next().unwrap_or_default();
    if let Some(at) = authority.rfind('@')
        && let Ok(bare) = HeaderValue::try_from([before, "//", &address[at + 1..]].concat())
    {
        *value = bare;
    }
}
