//! One spelling for each page.

use std::borrow::Cow;
use std::fmt::Write;

use url::{Position, Url};

use crate::error::{Error, MAX_URL_BYTES};
use crate::signed::is_signed;
use crate::sites::{Action, Known, MAX_STEPS, Site, hashbang_of, is_tracking, opened, ruling_site};
use crate::syntax::clean_tail::with_tail;
use crate::syntax::parse::{bare_host, parse};
use crate::syntax::parts::Parts;
use crate::syntax::query::parameters;
use crate::syntax::session::{query_without_session_id, without_session_id};

/// The kinds of rule that the fast path cannot apply.
const SLOW_ACTIONS: &[Action] = &[Action::Wrapper, Action::ShortForm, Action::Login, Action::Copy];

/// A working URL for the same page, in one spelling. Normalising it again changes nothing.
///
/// Known wrappers, login links and short forms such as `youtu.be/ID` are opened, with no request. Tracking parameters,
/// session ids, user and password are dropped. So is the fragment, unless it is an application's route
/// (`#!…`, `#/…`).
///
/// What a server may care about stays: the scheme, `www.`, a trailing slash, the path's case, the order of parameters.
/// A signed link keeps its whole path and query, and so does a copy, such as the Wayback Machine's.
///
/// ```
/// let url = linkweave_lru::normalize("HTTPS://Example.org:443/a/../%7Eada?utm_source=feed&p=2#top");
/// assert_eq!(url.as_deref(), Ok("https://example.org/~ada?p=2"));
/// ```
///
/// # Errors
///
/// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()). It also fails with
/// [`Error::TooDeep`] if wrappers and routes are nested too deeply, and with [`Error::TooLong`] if the result is too
/// long.
pub fn normalize(text: &str) -> Result<String, Error> {
    let mut clean = String::with_capacity(text.len().min(MAX_URL_BYTES) + "http:///".len());
    write_normalized(text, &mut clean)?;
    Ok(clean)
}

/// Appends what [`normalize`] gives. For most URLs it allocates nothing.
///
/// # Errors
///
/// Fails as [`normalize`] does. Nothing is appended then.
pub fn write_normalized(text: &str, out: &mut String) -> Result<(), Error> {
    // Escapes and the signs of a session id need the slow path.
    if let Some((parts, tail)) = Parts::plain(text)
        && memchr::memchr3(b'%', b';', b'(', parts.path.as_bytes()).is_none()
    {
        let known = Known::of(parts.host);
        let site = known.and_then(|(site, subdomain)| site.ruling(subdomain));
        let may_be_rewritten =
            known.is_some_and(|(site, subdomain)| site.may_rewrite(&site.place(subdomain, tail), SLOW_ACTIONS));
        if !may_be_rewritten && hashbang_of(site).route(tail).is_none() {
            return write_clean(&parts, site, is_signed(parts.path, parts.query), out);
        }
    }
    write_parsed(parse(text)?, out)
}

#[inline(never)]
fn write_parsed(mut url: Url, out: &mut String) -> Result<(), Error> {
    // A round opens wrappers or turns a fragment into the path, and either may reveal the other.
    for _ in 0..=MAX_STEPS {
        // A copy stays whole, because an archive finds it by the whole address of its original.
        let is_fixed = is_signed(url.path(), url.query()) || opened(&url, &[Action::Copy]).is_some();
        if !is_fixed {
            clean_path(&mut url);
        }

        let site = ruling_site(bare_host(&url));
        let next = match hashbang_of(site).route(&url[Position::BeforePath..]) {
            Some(route) => with_tail(&url, route),
            None => opened(&url, &[Action::Wrapper, Action::ShortForm, Action::Login]),
        };
        match next {
            Some(next) => url = next,
            None => return write_clean(&Parts::of(&url), site, is_fixed, out),
        }
    }
    Err(Error::TooDeep)
}

/// Appends a URL without its user, its trackers and a fragment that is no route. With `is_fixed`, the query stays
/// whole.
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
    if let Some(route) = url.fragment
        && route.len() > 1
        && route.starts_with(['!', '/'])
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

fn clean_path(url: &mut Url) {
    if let Cow::Owned(path) = canonical_escapes(url.path()) {
        url.set_path(&path);
    }
    if let Cow::Owned(path) = without_session_id(url.path()) {
        url.set_path(&path);
    }
}

/// Decodes the escapes that are not needed (RFC 3986, 6.2.2), and writes the others in upper case.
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
