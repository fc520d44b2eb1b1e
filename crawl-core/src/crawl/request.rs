//! The requests that a crawl hands to its driver, and the replies that it takes back.

use linkweave_pages::{Capture, Failure, Outcome, Response};
use url::{Host, Position, Url};

use super::robots::FetchId;
use crate::frontier::{HostId, Work};

/// RFC 9309 says that at least this much of a robots.txt must be read.
const ROBOTS_BYTES: usize = 500 * 1024;
/// This much of an error page is enough to tell a challenge from a plain error.
const ERROR_PAGE_BYTES: usize = 64 * 1024;

/// A GET request for the driver to make. The driver must follow no redirect.
#[derive(Debug, Clone)]
pub struct Request {
    /// The URL to request.
    pub url: Url,
    /// Whether only the page's redirect matters, so that the page need not be rendered.
    pub is_pointer: bool,
    /// Whether the host is unlikely to get more requests, so that the connection need not stay open.
    pub is_last: bool,
    /// About how many more pages of the host are waiting. It is counted only in a crawl of an archive.
    pub queued: usize,
    pub(super) work: Work,
}

impl Request {
    pub(super) fn for_robots(url: Url, host: HostId, fetch: FetchId) -> Self {
        Self {
            url,
            is_pointer: true,
            is_last: false,
            queued: 0,
            work: Work::Prerequisite(host, fetch),
        }
    }

    /// Whether the request is for a robots.txt.
    pub fn is_for_robots(&self) -> bool {
        matches!(self.work, Work::Prerequisite(..))
    }

    /// How many bytes of the body are worth reading, given the status and the headers. `max_bytes` is the largest page.
    pub fn bytes_wanted(&self, head: &Response, max_bytes: usize) -> usize {
        match head.status {
            200..300 if self.is_for_robots() => ROBOTS_BYTES,
            200..300 if head.may_be_html() => max_bytes,
            200..300 => 0,
            _ => ERROR_PAGE_BYTES,
        }
    }
}

/// What came of a request.
#[derive(Debug)]
pub struct Reply {
    pub(super) request: Request,
    pub(crate) received: Received,
}

#[derive(Debug)]
pub(crate) enum Received {
    /// The crawl has yet to work out what it means.
    Unread(Result<Response, Failure>),
    /// The driver has made the capture. An archive may give a capture with no response.
    Read(Box<Capture>, Option<Response>),
}

impl Received {
    pub fn into_capture(self, url: &Url) -> (Capture, Option<Response>) {
        match self {
            Self::Read(capture, response) => (*capture, response),
            Self::Unread(Ok(response)) => (Capture::from_response(url, &response), Some(response)),
            Self::Unread(Err(failure)) => (Capture::failed(url.clone(), failure), None),
        }
    }

    pub fn into_response(self) -> Result<Response, Failure> {
        match self {
            Self::Unread(response) => response,
            Self::Read(_, response) => response.ok_or_else(|| Failure::new(Outcome::Empty, "there was no response")),
        }
    }
}

impl Reply {
    /// Makes a reply from a response, or from the reason why there was none. The crawl works out what it means.
    pub fn new(request: Request, response: Result<Response, Failure>) -> Self {
        Self {
            request,
            received: Received::Unread(response),
        }
    }

    /// Makes a reply for a page that the driver has already read, for example on another thread or in a browser.
    pub fn captured(request: Request, response: Response, capture: Capture) -> Self {
        Self {
            request,
            received: Received::Read(Box::new(capture), Some(response)),
        }
    }

    /// Makes a reply from an archive's capture, with the site's response.
    ///
    /// If the archive has the page under another spelling of its URL, the capture is a redirect to that spelling, and
    /// there is no response.
    pub fn archived(request: Request, response: Option<Response>, capture: Capture) -> Self {
        Self {
            request,
            received: Received::Read(Box::new(capture), response),
        }
    }
}

/// The name under which a host is paced. On an address or `localhost`, each port is a server of its own.
pub(super) fn host_key(url: &Url) -> &str {
    match url.host() {
        Some(Host::Domain(name)) if name != "localhost" => name.trim_end_matches('.'),
        _ => &url[Position::BeforeHost..Position::AfterPort],
    }
}
