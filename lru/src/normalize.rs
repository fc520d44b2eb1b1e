//! One spelling for each page.

use std::borrow::Cow;
use std::fmt::Write;

use url::{Position, Url};

use crate::parse::{bare_host, parse};
use crate::parts::Parts;
use crate::query::parameters;
use crate::session::{query_without_session_id, without_session_id};
use crate::signed::is_signed;
use crate::sites::{Action, Known, MAX_STEPS, Place, Site, is_tracking, opened, ruling_site};
use crate::tail::hashbang_route;
use crate::{Error, MAX_URL_BYTES};

/// The rules that change what is made of a URL here.
const LEADING_ON: &[Action] = &[Action::Wrapper, Action::ShortForm, Action::Login, Action::Copy];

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
    let mut clean = String::with_capacity(text.len().min(MAX_URL_BYTES) + "http:///".len());
    write_normalized(text, &mut clean)?;
    Ok(clean)
}

/// Appends what [`normalize`] gives. For most URLs it allocates nothing.
pub fn write_normalized(text: &str, out: &mut String) -> Result<(), Error> {
    if let Some((parts, tail)) = Parts::plain(text)
        && memchr::memchr3(b'%', b';', b'(', parts.path.as_bytes()).is_none()
    {
        let known = Known::of(parts.host);
        let site = known.and_then(|(site, subdomain)| site.ruling(subdomain));
        let leads_on = |(site, subdomain)| Place::new(site, subdomain, tail).may_step(LEADING_ON);
        if !known.is_some_and(leads_on) && route_of(tail, site).is_none() {
            return write_clean(&parts, site, is_signed(parts.path, parts.query), out);
        }
    }
    write_parsed(parse(text)?, out)
}

#[inline(never)]
fn write_parsed(mut url: Url, out: &mut String) -> Result<(), Error> {
    // A round opens wrappers or turns a fragment into the path, and either may reveal the other.
    let mut rounds = 0..MAX_STEPS;
    let (url, site, is_fixed) = loop {
        // An archive finds a copy by the whole address of its original.
        let is_fixed = is_signed(url.path(), url.query()) || opened(&url, &[Action::Copy]).is_some();
        if !is_fixed {
            url = respell(url);
        }
        let site = ruling_site(bare_host(&url));
        let next = match route_of(&url[Position::BeforePath..], site) {
            Some(route) => Url::parse(&[&url[..Position::BeforePath], route].concat()).ok(),
            None => opened(&url, &[Action::Wrapper, Action::ShortForm, Action::Login]),
        };
        match next {
            Some(next) if rounds.next().is_some() => url = next,
            Some(_) => return Err(Error::TooDeep),
            None => break (url, site, is_fixed),
        }
    };
    write_clean(&Parts::of(&url), site, is_fixed, out)
}

/// The path in `/#!/path`, on a site where it is one.
fn route_of<'a>(tail: &'a str, site: Option<&Site>) -> Option<&'a str> {
    site.filter(|site| site.hashbang_paths)
        .and_then(|_| hashbang_route(tail))
}

/// With `is_fixed`, the query stays whole.
#[inline(always)]
fn write_clean(url: &Parts<'_>, site: Option<&Site>, is_fixed: bool, out: &mut String) -> Result<(), Error> {
    let start = out.len();
    out.push_str(url.scheme);
    out.push_str("://");
    out.push_str(url.host);
    if let Some(port) = url.port {
        let _ = write!(out, ":{port}");
    }
    out.push_str(url.path);
    match url.query {
        Some(query) if is_fixed => out.extend(["?", query]),
        Some(query) => write_query(query, site, out),
        None => {}
    }
    if let Some(route) = url
        .fragment
        .filter(|fragment| fragment.len() > 1 && fragment.starts_with(['!', '/']))
    {
        out.extend(["#", route]);
    }
    if out.len() - start > MAX_URL_BYTES {
        out.truncate(start);
        return Err(Error::TooLong);
    }
    Ok(())
}

fn write_query(query: &str, site: Option<&Site>, out: &mut String) {
    let mut is_first = true;
    for parameter in parameters(&query_without_session_id(query)) {
        if parameter.unescaped().is_empty() || is_tracking(&parameter.name(), site) {
            continue;
        }
        out.push(if is_first { '?' } else { '&' });
        out.push_str(if is_first { parameter.unescaped() } else { parameter.0 });
        is_first = false;
    }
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
    let Some((start, escaped)) = path.split_once('%') else {
        return Cow::Borrowed(path);
    };
    let mut canonical = start.to_owned();
    for piece in escaped.split('%') {
        let digits = piece
            .get(..2)
            .filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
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
