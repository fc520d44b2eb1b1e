//! What became of a URL, and why it gave no page.

/// What became of a URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Outcome {
    /// An HTML page, read.
    Page,
    /// Something other than HTML, not downloaded.
    File,
    /// It leads to another URL.
    Redirect,
    /// Its redirects go round in a circle, or on and on.
    Loop,
    /// The server answered with an error.
    HttpError,
    /// The site refuses crawlers, or asks for a login or a CAPTCHA.
    Blocked,
    /// A login, a consent form, a browser check or a captive portal came in its place.
    Wall,
    /// The server answered with no content.
    Empty,
    /// robots.txt forbids it or could not be had, so it was not requested.
    Robots,
    /// The host is overloaded, or asks for longer waits than a crawl can afford, so it was not requested.
    TooSlow,
    /// It is at a loopback, private or link-local address, so it was not requested.
    PrivateAddress,
    /// The host could not be found or reached, or broke off.
    Unreachable,
    /// The secure connection failed.
    Tls,
    /// The response did not end in time.
    Timeout,
    /// The response is past the size limit.
    TooLarge,
    /// It needed the browser, which is missing or failed. Its links are those that it came with.
    NotRendered,
    /// A web archive has no capture of it near the date asked for. That says nothing of the page.
    NotArchived,
}

/// In the order of the variants. Stored files hold these names.
const NAMES: [(Outcome, &str); 17] = [
    (Outcome::Page, "page"),
    (Outcome::File, "file"),
    (Outcome::Redirect, "redirect"),
    (Outcome::Loop, "loop"),
    (Outcome::HttpError, "http-error"),
    (Outcome::Blocked, "blocked"),
    (Outcome::Wall, "wall"),
    (Outcome::Empty, "empty"),
    (Outcome::Robots, "robots"),
    (Outcome::TooSlow, "too-slow"),
    (Outcome::PrivateAddress, "private-address"),
    (Outcome::Unreachable, "unreachable"),
    (Outcome::Tls, "tls"),
    (Outcome::Timeout, "timeout"),
    (Outcome::TooLarge, "too-large"),
    (Outcome::NotRendered, "not-rendered"),
    (Outcome::NotArchived, "not-archived"),
];

impl Outcome {
    /// A short name for tables and files, such as `too-large`.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    /// The outcome that a file gives by its name.
    pub fn from_name(name: &str) -> Option<Self> {
        NAMES
            .iter()
            .find(|(_, known)| *known == name)
            .map(|(outcome, _)| *outcome)
    }

    /// Whether there is a page with links.
    pub fn is_read(self) -> bool {
        matches!(self, Self::Page | Self::NotRendered)
    }
}

/// How long a failure is likely to last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Persistence {
    /// Asking again in a moment might go better.
    Momentary,
    /// A later crawl might go better.
    Transient,
    /// Asking again would change nothing.
    Lasting,
}

/// Why a URL gave no page.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The kind of failure.
    pub outcome: Outcome,
    /// What went wrong, in words that a user can act on.
    pub message: String,
    /// Whether asking again might help.
    pub persistence: Persistence,
}

impl Failure {
    /// A lasting failure.
    pub fn new(outcome: Outcome, message: impl Into<String>) -> Self {
        Self {
            outcome,
            message: message.into(),
            persistence: Persistence::Lasting,
        }
    }

    /// A wall came in the page's place, or the page was sent to one `at` another URL.
    pub fn wall(at: Option<&str>) -> Self {
        let place = at.map(|url| format!(", at {url}")).unwrap_or_default();
        let advice = "try later, or pass your browser's cookies";
        Self::new(
            Outcome::Wall,
            format!("a login, a consent form or a check came in its place{place}; {advice}"),
        )
    }

    /// A short link that gives a page of the shortener's own, such as "no such link".
    pub fn not_a_redirect() -> Self {
        Self::new(Outcome::HttpError, "it does not redirect")
    }

    /// The same failure, which may be over in a moment.
    pub fn momentary(self) -> Self {
        Self {
            persistence: Persistence::Momentary,
            ..self
        }
    }

    /// The same failure, which may be over by a later crawl.
    pub fn transient(self) -> Self {
        Self {
            persistence: Persistence::Transient,
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_reads_back() {
        for (outcome, name) in NAMES {
            assert_eq!((outcome.name(), Outcome::from_name(name)), (name, Some(outcome)));
        }
    }
}
