//! The requests that a crawl hands to its driver, and the replies that it takes back.

use linkweave_pages::{Capture, Failure, Outcome, Response};
use url::{Host, Position, Url};

use crate::frontier::Work;

/// A GET to make. No redirect is to be followed.
#[derive(Debug, Clone)]
pub struct Request {
    /// What to ask for.
    pub url: Url,
    /// Whether only its redirect matters, so that it need not be rendered.
    pub is_pointer: bool,
    /// Whether its host is unlikely to be asked for more, so that the connection need not stay open.
    pub is_last: bool,
    /// About how many more pages of its host are waiting. It is counted only for an archive.
    pub queued: usize,
    pub(super) work: Work,
}

impl Request {
    /// Whether it is for a robots.txt.
    pub fn is_for_robots(&self) -> bool {
        matches!(self.work, Work::Errand(..))
    }

    /// How many bytes of the body are worth reading, given the status and the headers. `max_bytes` is the largest page.
    pub fn bytes_wanted(&self, head: &Response, max_bytes: usize) -> usize {
        /// What RFC 9309 says must be read, at least.
        const ROBOTS_BYTES: usize = 500 << 10;
        /// Enough to tell a challenge from a plain error.
        const ERROR_PAGE_BYTES: usize = 1 << 16;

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
    Unread(Result<Response, Failure>),
    /// An archive may give a capture with no response.
    Read(Box<Capture>, Option<Response>),
}

impl Received {
    pub fn into_response(self) -> Result<Response, Failure> {
        match self {
            Self::Unread(response) => response,
            Self::Read(_, response) => response.ok_or_else(|| Failure::new(Outcome::Empty, "there was no response")),
        }
    }
}

impl Reply {
    /// A response, or why there was none. The crawl works out what it means.
    pub fn new(request: Request, response: Result<Response, Failure>) -> Self {
        Self {
            request,
            received: Received::Unread(response),
        }
    }

    /// A response to a page's request, which the driver has read already, as on another thread or in a browser.
    pub fn captured(request: Request, response: Response, capture: Capture) -> Self {
        Self {
            request,
            received: Received::Read(Box::new(capture), Some(response)),
        }
    }

    /// A capture from an archive, with the site's response. There is none where the archive has the page under another
    /// spelling, and the capture is a redirect to that.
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
