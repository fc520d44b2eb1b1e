//! Why a URL gave no page.

use std::fmt;

use http::StatusCode;

use crate::outcome::Outcome;

/// How long a failure is likely to last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_enums, reason = "a caller asks again now, later or never")]
pub enum Persistence {
    /// Asking again in a moment might go better.
    Momentary,
    /// A later crawl might go better.
    Transient,
    /// Asking again would change nothing.
    Lasting,
}

/// Why a URL gave no page.
///
/// The [`outcome`](Self::outcome) is the broad kind of failure, and the [`cause`](Self::cause) is the exact one.
///
/// ```
/// use linkweave_pages::{Cause, HeaderMap, Outcome, Persistence, Response, http_failure};
///
/// let failure = http_failure(&Response::from_head(503, HeaderMap::new()));
/// assert_eq!(failure.outcome, Outcome::HttpError);
/// assert_eq!(failure.cause, Cause::Status(503));
/// assert_eq!(failure.persistence, Persistence::Momentary);
/// assert_eq!(failure.to_string(), "503 Service Unavailable: the server failed; try later");
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Failure {
    /// The broad kind of failure, as tables and stored files name it.
    pub outcome: Outcome,
    /// The exact cause, if it was found by reading a response.
    pub cause: Cause,
    /// What went wrong, in words that a user can act on.
    pub message: String,
    /// Whether asking again might help.
    pub persistence: Persistence,
}

impl Failure {
    /// A lasting failure with a message of the caller's own, or one that was read back from a stored file.
    ///
    /// Its cause is [`Cause::Other`]. To make a failure from any other cause, use [`Failure::from`].
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        Self {
            outcome,
            cause: Cause::Other,
            message: message.into(),
            persistence: Persistence::Lasting,
        }
    }

    /// A wall came instead of the page. `at` is the wall's URL, if the page redirected to it.
    pub fn wall(at: Option<&str>) -> Self {
        Cause::Wall {
            at: at.map(String::from),
        }
        .into()
    }

    /// A short link gave a page of the shortener's own, such as "no such link".
    pub fn not_a_redirect() -> Self {
        Cause::NotARedirect.into()
    }

    /// Marks the failure as one that may be over in a moment.
    #[must_use]
    pub fn momentary(mut self) -> Self {
        self.persistence = Persistence::Momentary;
        self
    }

    /// Marks the failure as one that may be over by a later crawl.
    #[must_use]
    pub fn transient(mut self) -> Self {
        self.persistence = Persistence::Transient;
        self
    }
}

impl From<Cause> for Failure {
    /// A failure with the outcome, the message and the persistence that are usual for this cause.
    fn from(cause: Cause) -> Self {
        let message = match cause.advice() {
            Some(advice) => format!("{cause}; {advice}"),
            None => cause.to_string(),
        };
        Self {
            outcome: cause.outcome(),
            persistence: cause.persistence(),
            message,
            cause,
        }
    }
}

/// The exact cause of a [`Failure`]. It displays as the failure's message, without the advice.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The server answered with this HTTP status, which is neither a success nor a redirect.
    Status(u16),
    /// The site asked for a CAPTCHA, or ran a check for bots.
    BotCheck,
    /// A login, a consent form or a browser check came instead of the page.
    Wall {
        /// The wall's URL, if the page redirected to it.
        at: Option<String>,
    },
    /// Plain text or JSON came from a URL that used to give a page.
    MessageInsteadOfPage {
        /// The media type of what came.
        media_type: String,
    },
    /// The response has no body.
    EmptyBody,
    /// A page that used to have links now has next to no text and no link.
    BlankPage,
    /// The page is over the size limit.
    TooLarge {
        /// The limit.
        max_bytes: usize,
    },
    /// The page's links, once resolved, are many times the size of the page.
    OversizedLinks,
    /// A redirect has no target that can be read.
    UnreadableRedirect,
    /// A redirect leads to something other than an HTTP or HTTPS address.
    RedirectOffTheWeb,
    /// The redirects go round in a circle, or there are more than [`MAX_REDIRECTS`](crate::MAX_REDIRECTS).
    RedirectLoop,
    /// A short link gave a page of the shortener's own.
    NotARedirect,
    /// The compressed body is damaged.
    DamagedCompression,
    /// The compressed body stops before its last block.
    UnfinishedCompression,
    /// An archive's copy of the response stops before it has any content.
    UnfinishedArchiveCopy,
    /// The record is a revisit, and the record that has its body is in none of the archive files.
    MissingOriginal,
    /// Only the failure's outcome and message are known.
    ///
    /// That is so when no response came, as after a timeout. It is also so when the failure was read back from a corpus
    /// or from a scraper's records, which store no cause.
    Other,
}

impl Cause {
    fn outcome(&self) -> Outcome {
        match self {
            // 999 is LinkedIn's refusal.
            Self::Status(401 | 403 | 429 | 451 | 999) | Self::BotCheck => Outcome::Blocked,
            Self::Wall { .. } | Self::MessageInsteadOfPage { .. } => Outcome::Wall,
            Self::EmptyBody | Self::BlankPage | Self::UnfinishedArchiveCopy | Self::MissingOriginal => Outcome::Empty,
            Self::TooLarge { .. } | Self::OversizedLinks => Outcome::TooLarge,
            Self::RedirectLoop => Outcome::Loop,
            Self::UnfinishedCompression => Outcome::Unreachable,
            Self::Status(_)
            | Self::UnreadableRedirect
            | Self::RedirectOffTheWeb
            | Self::NotARedirect
            | Self::DamagedCompression
            | Self::Other => Outcome::HttpError,
        }
    }

    fn persistence(&self) -> Persistence {
        match self {
            Self::Status(408 | 429 | 500..600) | Self::DamagedCompression | Self::UnfinishedCompression => {
                Persistence::Momentary
            }
            Self::Status(407)
            | Self::BotCheck
            | Self::MessageInsteadOfPage { .. }
            | Self::EmptyBody
            | Self::BlankPage => Persistence::Transient,
            _ => Persistence::Lasting,
        }
    }

    /// What the user can do about it, on the live web.
    fn advice(&self) -> Option<&'static str> {
        match self {
            Self::Status(401) => Some("pass your cookies"),
            Self::Status(429) => Some("try later, with a longer delay"),
            Self::BotCheck => Some("open it in your own browser, or pass that browser's cookies"),
            Self::Wall { .. } => Some("try later, or pass your browser's cookies"),
            Self::TooLarge { .. } => Some("raise the size limit to read it"),
            Self::Status(408 | 500..600)
            | Self::MessageInsteadOfPage { .. }
            | Self::EmptyBody
            | Self::BlankPage
            | Self::DamagedCompression
            | Self::UnfinishedCompression => Some("try later"),
            _ => None,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const WALL: &str = "a login, a consent form or a check came in its place";
        match self {
            Self::Status(status) => match reason_phrase(*status) {
                Some(reason) => write!(f, "{status} {reason}: {}", meaning_of_status(*status)),
                None => write!(f, "{status}: {}", meaning_of_status(*status)),
            },
            Self::BotCheck => f.write_str("blocked by a CAPTCHA or a bot check"),
            Self::Wall { at: None } => f.write_str(WALL),
            Self::Wall { at: Some(url) } => write!(f, "{WALL}, at {url}"),
            Self::MessageInsteadOfPage { media_type } => write!(f, "a message ({media_type}) came in the page's place"),
            Self::EmptyBody => f.write_str("the server sent an empty answer"),
            Self::BlankPage => f.write_str("the page came back with next to no text and no link"),
            Self::TooLarge { max_bytes } => write!(f, "the page is over {max_bytes} bytes"),
            Self::OversizedLinks => f.write_str("its links, once resolved, are many times the size of the page"),
            Self::UnreadableRedirect => f.write_str("it redirects, but the new address is missing or cannot be read"),
            Self::RedirectOffTheWeb => f.write_str("it redirects to something that is not a web address"),
            Self::RedirectLoop => f.write_str("its redirects go round in a loop"),
            Self::NotARedirect => f.write_str("it does not redirect"),
            Self::DamagedCompression => f.write_str("its compression cannot be read"),
            Self::UnfinishedCompression => f.write_str("its compressed answer broke off"),
            Self::UnfinishedArchiveCopy => f.write_str("the archive's copy broke off before it had any content"),
            Self::MissingOriginal => f.write_str("it is a revisit of a record that is in none of the files"),
            Self::Other => f.write_str("it gave no page"),
        }
    }
}

/// The standard words for an HTTP status, such as `Not Found`.
pub(crate) fn reason_phrase(status: u16) -> Option<&'static str> {
    StatusCode::from_u16(status).ok()?.canonical_reason()
}

fn meaning_of_status(status: u16) -> &'static str {
    match status {
        401 => "it needs a login",
        403 | 451 | 999 => "the site blocks this crawler, or this page",
        404 | 410 => "the page does not exist",
        407 => "the proxy needs a user and a password",
        429 => "the site finds the crawl too fast",
        408 | 500..600 => "the server failed",
        _ => "the server refused the request",
    }
}
