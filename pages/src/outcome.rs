//! What became of a URL.

use std::fmt;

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
    /// robots.txt forbids it or could not be fetched, so it was not requested.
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

/// Each outcome with the name that stored files hold. `Outcome::name` needs them in the order of the variants.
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

    /// The outcome that has this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        NAMES
            .iter()
            .find(|(_, known)| *known == name)
            .map(|(outcome, _)| *outcome)
    }

    /// Whether a page was read, so that its links are known.
    pub fn is_read(self) -> bool {
        matches!(self, Self::Page | Self::NotRendered)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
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
