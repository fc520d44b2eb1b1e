//! The one model of a fetched page.

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use linkweave_lru::page_url;
use url::Url;

use crate::document::Document;
use crate::failure::{Failure, Persistence};
use crate::outcome::Outcome;
use crate::urls::without_credentials;

/// How far a date may be ahead of our clock, and still be today in some time zone.
const MAX_TIME_AHEAD: Duration = Duration::from_secs(48 * 3600);

/// Where a capture came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Source {
    /// A request to the live web.
    Live,
    /// The user saved the page by hand.
    Saved,
    /// A request to a web archive, such as the Wayback Machine.
    Archive,
    /// A record of an archive file: WARC, ARC or WACZ.
    Warc,
    /// A record of a WAT file, which has a page's links and its title, but no text.
    Wat,
}

impl Source {
    /// A short name for tables and files: `live`, `saved`, `archive`, `warc` or `wat`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Saved => "saved",
            Self::Archive => "archive",
            Self::Warc => "warc",
            Self::Wat => "wat",
        }
    }

    /// The source that has this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Live, Self::Saved, Self::Archive, Self::Warc, Self::Wat]
            .into_iter()
            .find(|source| source.name() == name)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What a URL answered.
#[derive(Debug, Clone)]
#[expect(clippy::exhaustive_enums, reason = "any other answer is a file or a failure")]
pub enum Content {
    /// An HTML page.
    Page(Box<Document>),
    /// Something other than HTML.
    File,
    /// A redirect, with its target as the site wrote it.
    Redirect(Url),
    /// Nothing that can be used.
    Failure(Failure),
}

/// One answer for one URL at one time.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Capture {
    /// The page's URL, without any fragment, tracking parameter or session id.
    pub url: Url,
    /// When the site gave this answer.
    pub time: SystemTime,
    /// Where it came from.
    pub source: Source,
    /// The HTTP status, if there was a response.
    pub status: Option<u16>,
    /// The media type, such as `text/html`.
    pub media_type: Option<String>,
    /// The answer.
    pub content: Content,
    /// Whether the page may be cut short, so that it may lack some of its text and links.
    pub is_partial: bool,
}

/// The few facts of a capture by which [the copy that counts](crate::counting_copy) is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(
    clippy::exhaustive_structs,
    reason = "stores keep exactly these facts, and must give them all back"
)]
pub struct Summary {
    /// Milliseconds since 1970, in UTC.
    pub time: i64,
    /// Where the capture came from.
    pub source: Source,
    /// What became of the URL.
    pub outcome: Outcome,
    /// The HTTP status.
    pub status: Option<u16>,
    /// Whether the page may be cut short.
    pub is_partial: bool,
    /// Whether it is a page with any link.
    pub has_links: bool,
}

impl Summary {
    /// Whether the server said that there is no such page.
    pub fn is_missing(&self) -> bool {
        self.outcome == Outcome::HttpError && matches!(self.status, Some(404 | 410))
    }

    /// Whether it is a page that was read to its end, and rendered if it needed to be.
    pub fn is_whole_page(&self) -> bool {
        self.outcome == Outcome::Page && !self.is_partial
    }
}

impl Capture {
    /// A capture from the live web, dated now, with no HTTP status.
    pub fn new(url: Url, content: Content) -> Self {
        Self {
            url: page_url(without_credentials(url)),
            time: SystemTime::now(),
            source: Source::Live,
            status: None,
            media_type: None,
            content,
            is_partial: false,
        }
    }

    /// The capture of a request that gave no response.
    pub fn failed(url: Url, failure: Failure) -> Self {
        Self::new(url, Content::Failure(failure))
    }

    /// A page that the user has saved by hand. It is taken as it is, even if it looks like a wall.
    pub fn saved(url: Url, html: String) -> Self {
        let document = Document::from_html(html, &url);
        Self::new(url, Content::Page(Box::new(document))).with_source(Source::Saved)
    }

    /// Sets the time at which the site gave the answer.
    #[must_use]
    pub fn at(self, time: SystemTime) -> Self {
        Self { time, ..self }
    }

    /// Sets where the capture came from.
    #[must_use]
    pub fn with_source(self, source: Source) -> Self {
        Self { source, ..self }
    }

    /// Sets the HTTP status.
    #[must_use]
    pub fn with_status(self, status: u16) -> Self {
        Self {
            status: Some(status),
            ..self
        }
    }

    /// What became of the URL. To learn where a redirect ends, follow a [`Route`](crate::Route).
    pub fn outcome(&self) -> Outcome {
        match &self.content {
            Content::Page(document) if document.render_fault.is_some() => Outcome::NotRendered,
            Content::Page(_) => Outcome::Page,
            Content::File => Outcome::File,
            Content::Redirect(_) => Outcome::Redirect,
            Content::Failure(failure) => failure.outcome,
        }
    }

    /// The page, if there is one.
    pub fn document(&self) -> Option<&Document> {
        match &self.content {
            Content::Page(document) => Some(document),
            _ => None,
        }
    }

    /// Why the URL gave no page, if it failed.
    pub fn failure(&self) -> Option<&Failure> {
        match &self.content {
            Content::Failure(failure) => Some(failure),
            _ => None,
        }
    }

    /// The page that the URL redirects to, without any fragment, tracking parameter or session id.
    pub fn redirect(&self) -> Option<Url> {
        match &self.content {
            Content::Redirect(target) => Some(page_url(target.clone())),
            _ => None,
        }
    }

    /// What went wrong, in words to show to a user.
    /// A page that may be cut short, or was not rendered, has a message too.
    ///
    /// A program should look at [`failure`](Self::failure), [`is_partial`](Self::is_partial) and
    /// [`outcome`](Self::outcome) instead.
    pub fn error(&self) -> Option<&str> {
        match &self.content {
            Content::Failure(failure) => Some(&failure.message),
            Content::Page(_) if self.is_partial && self.source != Source::Live => {
                Some("the archive's copy broke off, so the page may be cut short")
            }
            Content::Page(_) if self.is_partial => {
                Some("the answer broke off, so the page may be cut short; try later")
            }
            Content::Page(document) => document.render_fault.as_deref(),
            Content::File | Content::Redirect(_) => None,
        }
    }

    /// Whether a later crawl might get more.
    pub fn is_transient(&self) -> bool {
        match &self.content {
            Content::Failure(failure) => failure.persistence != Persistence::Lasting,
            _ => self.error().is_some(),
        }
    }

    /// The facts by which the copy that counts is chosen.
    pub fn summary(&self) -> Summary {
        Summary {
            time: milliseconds(self.time),
            source: self.source,
            outcome: self.outcome(),
            status: self.status,
            is_partial: self.is_partial,
            has_links: self.document().is_some_and(|document| !document.links.is_empty()),
        }
    }
}

/// Whether a time is later than today in every time zone.
///
/// A capture with such a date should be refused. It would remain the copy that counts, whatever was fetched after it.
pub fn is_in_the_future(time: SystemTime, now: SystemTime) -> bool {
    time > now + MAX_TIME_AHEAD
}

/// A time as stored files keep it: in milliseconds since 1970, in UTC.
pub fn milliseconds(time: SystemTime) -> i64 {
    match time.duration_since(UNIX_EPOCH) {
        Ok(since) => since.as_millis() as i64,
        Err(before) => -(before.duration().as_millis() as i64),
    }
}
