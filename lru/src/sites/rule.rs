//! From a URL that has a known form to the URL that it stands for.

use std::borrow::Cow;
use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode, utf8_percent_encode};
use url::Url;

use super::pattern::{Captures, Kind, Pattern, Piece, Place, next_segment};
use super::target::Encoding;
use crate::domain::could_exist;
use crate::mirrors::strip_mirror_labels;
use crate::syntax::parse::parse;
use crate::syntax::query::parameters;
use crate::syntax::scan;

/// Room for the host and the fixed words of a new URL, beyond the length of the old tail.
const SPARE_CAPACITY: usize = 48;

/// The bytes that are escaped when a placeholder's text is written into a URL.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'@')
    .remove(b':');
const ESCAPED_IN_TITLE: &AsciiSet = &ESCAPED.remove(b'/');

/// A form of URL, and how to find the URL that it stands for.
#[derive(Debug)]
pub(crate) struct Rule {
    pub(super) action: Action,
    pub(super) pattern: Pattern,
    pub(super) outcome: Outcome,
}

/// How a URL is related to the one that it stands for. Each caller follows only some of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    /// It redirects to the URL that it holds.
    Wrapper,
    /// It redirects to a URL that can be made from it.
    ShortForm,
    /// It is another spelling.
    Same,
    /// It asks for a login or for consent, and only then leads on.
    Login,
    /// It shows an account that lives at another address.
    View,
    /// It is somebody else's copy.
    Copy,
    /// It is a page that this account made.
    Owner,
}

/// How a rule makes the URL that it leads to.
#[derive(Debug)]
pub(super) enum Outcome {
    /// A URL made of what the placeholders took. An empty host is the URL's own.
    Written {
        host: &'static [Piece],
        path: &'static [Piece],
        query: &'static [Piece],
    },
    /// The URL in the placeholder of this number.
    InPlaceholder(Encoding, usize),
    /// The URL that follows the pattern's segments.
    InRest(Encoding),
}

/// Where a rule leads.
pub(crate) enum Next {
    Parsed(Url),
    /// A URL with its scheme, which parsing would not change.
    Whole(String),
    /// A URL with no scheme, whose host is plain.
    Plain(String),
}

impl Rule {
    /// Where the rule leads, if it applies. `host` is the host that the place is on.
    pub fn apply(&self, place: &Place<'_>, host: &str) -> Option<Next> {
        let captures = self.pattern.captures(place)?;
        let rest = place.after(self.pattern.segments.len());
        match self.outcome {
            Outcome::Written {
                host: new_host,
                path,
                query,
            } => {
                let mut url = String::with_capacity(place.tail.len() + SPARE_CAPACITY);
                if !write_host(&mut url, new_host, &captures, host) {
                    return None;
                }
                write_pieces(&mut url, path, &captures);
                self.write_rest(&mut url, query, &captures, rest);
                Some(Next::Plain(url))
            }
            Outcome::InPlaceholder(encoding, number) => {
                let held = captures.get(number);
                if matches!(encoding, Encoding::Escaped) && is_whole(held) {
                    return Some(Next::Whole(held.to_owned()));
                }
                let mut target = encoding.target(held, rest);
                if target.is_none() && self.action == Action::Login {
                    target = own_page(host, held);
                }
                target.map(Next::Parsed)
            }
            Outcome::InRest(encoding) => encoding.target(rest, "").map(Next::Parsed),
        }
    }

    /// Writes the new query, and all that the pattern did not name. Nothing is dropped, so that no prefix widens.
    fn write_rest(&self, url: &mut String, query: &[Piece], captures: &Captures, rest: &str) {
        let fragment_start = rest.bytes().position(|byte| byte == b'#').unwrap_or(rest.len());
        let (rest, fragment) = rest.split_at(fragment_start);
        let (mut path, old_query) = rest.split_once('?').unwrap_or((rest, ""));

        let mut sign = '?';
        if query.is_empty() {
            url.push_str(path);
        } else {
            url.push(sign);
            sign = '&';
            write_pieces(url, query, captures);
            // No segment can follow a query, so each becomes a parameter.
            let mut position = 0;
            while let Some((segment, after)) = next_segment(path) {
                position += 1;
                let segment = Cow::from(percent_decode_str(segment));
                let _ = write!(url, "&path{position}={}", percent_encode(&segment, ESCAPED));
                path = after;
            }
        }

        for parameter in parameters(old_query).filter(|parameter| !self.pattern.names(*parameter)) {
            url.push(sign);
            sign = '&';
            url.push_str(parameter.0);
        }
        url.push_str(fragment);
    }
}

/// Whether a URL has its scheme, and parsing would not change it.
fn is_whole(url: &str) -> bool {
    scan::plain(url).is_some_and(|plain| plain.scheme.is_some() && scan::unchanged_tail(plain.tail).is_some())
}

/// Writes a host into an empty `url`, and tells whether what the placeholders took makes a valid one.
fn write_host(url: &mut String, pieces: &[Piece], captures: &Captures, own_host: &str) -> bool {
    if pieces.is_empty() {
        url.push_str(own_host);
    }
    for piece in pieces {
        match piece {
            Piece::Text(text) => url.push_str(text),
            // `ada.l` would become a subdomain of somebody else's `l`.
            Piece::Slot(_, number) if pieces.len() > 1 && captures.get(*number).contains('.') => return false,
            Piece::Slot(_, number) => url.push_str(captures.get(*number)),
        }
    }
    url.make_ascii_lowercase();

    let is_sound = match pieces {
        [Piece::Slot(..)] => could_exist(url),
        // A blog called `mobile` would become its host's own site.
        [Piece::Slot(..), ..] => strip_mirror_labels(url, |_| false).len() == url.len(),
        _ => true,
    };
    is_sound && scan::plain(url).is_some_and(|plain| plain.host.len() == url.len())
}

fn write_pieces(url: &mut String, pieces: &[Piece], captures: &Captures) {
    for piece in pieces {
        match piece {
            Piece::Text(text) => url.push_str(text),
            Piece::Slot(Kind::Title, number) => {
                url.extend(utf8_percent_encode(
                    &captures.get(*number).replace(' ', "_"),
                    ESCAPED_IN_TITLE,
                ));
            }
            Piece::Slot(Kind::Hash | Kind::Id | Kind::Number | Kind::Video, number) => {
                url.push_str(captures.get(*number));
            }
            Piece::Slot(_, number) => url.extend(utf8_percent_encode(captures.get(*number), ESCAPED)),
        }
    }
}

/// The page at a bare path on the same host, which is how many logins give their target.
fn own_page(host: &str, path: &str) -> Option<Url> {
    if !path.starts_with('/') || path.starts_with("//") {
        return None;
    }
    parse(&format!("https://{host}{path}")).ok()
}
