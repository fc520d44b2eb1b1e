//! From a URL that has a known form to the URL that it stands for.

use std::borrow::Cow;
use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode, utf8_percent_encode};
use url::{Position, Url};

use super::pattern::{Captures, next_segment};
use super::{Encoding, Kind, Known, Pattern, Piece, Place};
use crate::domain::could_exist;
use crate::host::strip_mirror_labels;
use crate::parse::bare_host;
use crate::query::parameters;
use crate::scan;

/// Real links are wrapped two or three times; a deeper nest would only cost time.
pub(crate) const MAX_STEPS: usize = 12;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'@')
    .remove(b':');
const ESCAPED_IN_TITLE: &AsciiSet = &ESCAPED.remove(b'/');

#[derive(Debug)]
pub(crate) struct Rule {
    pub(super) action: Action,
    pub(super) pattern: Pattern,
    pub(super) outcome: Outcome,
}

/// What a URL is to the one that it stands for. Each caller follows only some of these.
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

impl Place<'_> {
    /// False only if no rule of these kinds applies.
    pub fn may_step(&self, actions: &[Action]) -> bool {
        self.site
            .rules
            .iter()
            .any(|rule| rule.pattern.may_fit(self) && actions.contains(&rule.action) && rule.pattern.fits(self))
    }

    /// The first rule of these kinds that applies, and where it leads. `host` is the one that this place is on.
    pub fn step(&self, host: &str, actions: &[Action]) -> Option<(Action, Next)> {
        for rule in self.site.rules {
            if rule.pattern.may_fit(self)
                && actions.contains(&rule.action)
                && let Some(next) = rule.apply(self, host)
            {
                return Some((rule.action, next));
            }
        }
        None
    }
}

impl Rule {
    pub fn apply(&self, place: &Place<'_>, host: &str) -> Option<Next> {
        let captures = self.pattern.captures(place)?;
        let rest = place.after(self.pattern.segments.len());
        let held = match self.outcome {
            Outcome::Written {
                host: new_host,
                path,
                query,
            } => {
                let mut url = String::with_capacity(place.tail.len() + 48);
                write_host(&mut url, new_host, &captures, host)?;
                write_pieces(&mut url, path, &captures);
                self.write_rest(&mut url, query, &captures, rest);
                return Some(Next::Plain(url));
            }
            Outcome::InPlaceholder(Encoding::Escaped, number) if is_whole(captures.get(number)) => {
                return Some(Next::Whole(captures.get(number).to_owned()));
            }
            Outcome::InPlaceholder(encoding, number) => encoding.target(captures.get(number), rest),
            Outcome::InRest(encoding) => encoding.target(rest, ""),
        };
        let on_own_host = || match self.outcome {
            Outcome::InPlaceholder(_, number) if self.action == Action::Login => own_page(host, captures.get(number)),
            _ => None,
        };
        held.or_else(on_own_host).map(Next::Parsed)
    }

    /// Writes the new query, and all that the pattern did not name. Nothing is dropped, so that no prefix widens.
    fn write_rest(&self, url: &mut String, query: &[Piece], captures: &Captures, rest: &str) {
        let (rest, fragment) = rest.split_at(rest.bytes().position(|byte| byte == b'#').unwrap_or(rest.len()));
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

fn is_whole(url: &str) -> bool {
    scan::plain(url).is_some_and(|plain| plain.scheme.is_some() && scan::unchanged_tail(plain.tail).is_some())
}

/// Fails if what the placeholders took makes no host.
fn write_host(url: &mut String, pieces: &[Piece], captures: &Captures, own: &str) -> Option<()> {
    if pieces.is_empty() {
        url.push_str(own);
    }
    for piece in pieces {
        match piece {
            Piece::Text(text) => url.push_str(text),
            // `ada.l` would become a subdomain of somebody else's `l`.
            Piece::Slot(_, number) if pieces.len() > 1 && captures.get(*number).contains('.') => return None,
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
    scan::plain(url)
        .filter(|plain| is_sound && plain.host.len() == url.len())
        .map(drop)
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
                url.push_str(captures.get(*number))
            }
            Piece::Slot(_, number) => url.extend(utf8_percent_encode(captures.get(*number), ESCAPED)),
        }
    }
}

/// A login's target is often a bare path.
fn own_page(host: &str, path: &str) -> Option<Url> {
    if !path.starts_with('/') || path.starts_with("//") {
        return None;
    }
    crate::parse(&format!("https://{host}{path}")).ok()
}

/// Where rules of these kinds lead from a URL, if any applies. A nest past the limit is left whole.
pub(crate) fn opened(url: &Url, actions: &[Action]) -> Option<Url> {
    let mut target = opened_once(url, actions)?;
    for _ in 0..MAX_STEPS {
        match opened_once(&target, actions) {
            Some(inner) => target = inner,
            None => return Some(target),
        }
    }
    None
}

fn opened_once(url: &Url, actions: &[Action]) -> Option<Url> {
    let host = bare_host(url);
    let (site, subdomain) = Known::of(host)?;
    match Place::new(site, subdomain, &url[Position::BeforePath..]).step(host, actions)? {
        (_, Next::Parsed(target)) => Some(target),
        (_, Next::Whole(target)) => crate::parse(&target).ok(),
        (_, Next::Plain(address)) => crate::parse(&format!("https://{address}")).ok(),
    }
}
