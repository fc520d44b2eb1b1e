//! One spelling for each page.

use std::borrow::Cow;

use url::{Position, Url};

use crate::parse::{bare_host, parse};
use crate::query::parameters;
use crate::session::{query_without_session_id, without_session_id};
use crate::signed::is_signed;
use crate::sites::{Action, MAX_STEPS, is_tracking, opened, ruling_site};
use crate::tail::hashbang_route;
use crate::{Error, MAX_URL_BYTES};

/// A working URL for the same page, in one spelling. Normalising it again changes nothing.
///
/// Known wrappers, login links and short forms such as `youtu.be/ID` are opened, with no request. Tracking parameters,
/// session ids, user and password go, and so does the fragment unless it is an application's route (`#!…`, `#/…`).
/// What a server may care about stays: the scheme, `www.`, a trailing slash, the path's case, the order of parameters.
/// A signed link keeps its whole path and query, and so does a copy, such as the Wayback Machine's.
///
/// ```
/// let url = linkweave_lru::normalize("HTTPS://Example.org:443/a/../%7Eada?utm_source=feed&p=2#top");
/// assert_eq!(url.as_deref(), Ok("https://example.org/~ada?p=2"));
/// ```
pub fn normalize(text: &str) -> Result<String, Error> {
    let mut url = parse(text)?;
    // A round opens wrappers or turns a fragment into the path, and either may reveal the other.
    let mut rounds = 0..MAX_STEPS;
    let (url, site, is_fixed) = loop {
        // An archive finds a copy by the whole address of its original.
        let is_fixed = is_signed(&url) || opened(&url, &[Action::Copy]).is_some();
        if !is_fixed {
            url = respell(url);
        }
        let site = ruling_site(bare_host(&url));
        let route = hashbang_route(&url[Position::BeforePath..]).filter(|_| site.is_some_and(|s| s.hashbang_paths));
        let next = match route {
            Some(route) => Url::parse(&[&url[..Position::BeforePath], route].concat()).ok(),
            None => opened(&url, &[Action::Wrapper, Action::ShortForm, Action::Login]),
        };
        match next {
            Some(next) if rounds.next().is_some() => url = next,
            Some(_) => return Err(Error::TooDeep),
            None => break (url, site, is_fixed),
        }
    };

    let mut clean = [url.scheme(), "://", bare_host(&url), &url[Position::AfterHost..Position::AfterPath]].concat();
    if is_fixed {
        clean.push_str(&url[Position::AfterPath..Position::AfterQuery]);
    } else {
        let query = query_without_session_id(url.query().unwrap_or_default());
        let kept = parameters(&query).filter(|parameter| !is_tracking(&parameter.name(), site));
        for (index, parameter) in kept.filter(|parameter| !parameter.unescaped().is_empty()).enumerate() {
            clean.extend(if index == 0 { ["?", parameter.unescaped()] } else { ["&", parameter.0] });
        }
    }
    if let Some(route) = url.fragment().filter(|fragment| fragment.len() > 1 && fragment.starts_with(['!', '/'])) {
        clean.extend(["#", route]);
    }
    if clean.len() > MAX_URL_BYTES { Err(Error::TooLong) } else { Ok(clean) }
}

fn respell(mut url: Url) -> Url {
    if let Cow::Owned(path) = canonical_escapes(url.path()) {
        url.set_path(&path);
    }
    if let Cow::Owned(path) = without_session_id(url.path()) {
        url.set_path(&path);
    }
    url
}

/// Decodes the escapes that need not be (RFC 3986, 6.2.2) and writes the others in upper case.
fn canonical_escapes(path: &str) -> Cow<'_, str> {
    let Some((start, escaped)) = path.split_once('%') else { return Cow::Borrowed(path) };
    let mut canonical = start.to_owned();
    for piece in escaped.split('%') {
        let digits = piece.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        // After a stray `%`, decoding could spell a new escape.
        let Some(byte) = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) else {
            return Cow::Borrowed(path);
        };
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            canonical.push(char::from(byte));
        } else {
            canonical.extend(["%", &piece[..2].to_ascii_uppercase()]);
        }
        canonical.push_str(&piece[2..]);
    }
    Cow::Owned(canonical)
}
