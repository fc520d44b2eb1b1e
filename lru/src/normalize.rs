//! One spelling for each page.

use std::borrow::Cow;

use url::{Position, Url};

use crate::key::main_host;
use crate::parse::{bare_host, parse};
use crate::query::parameters;
use crate::session::{query_without_session_id, without_session_id};
use crate::sites::{Known, Site, is_tracking};
use crate::tail::hashbang_route;
use crate::{Error, Labels, MAX_URL_BYTES, wrapper};

/// A working URL for the same page, in one spelling. Normalising it again changes nothing.
///
/// Known wrappers are opened, with no request. Tracking parameters, session ids, user and password go,
/// and so does the fragment unless it is an application's route (`#!…`, `#/…`). What a server may care about
/// stays: the scheme, `www.`, a trailing slash, the path's case, the order of parameters.
///
/// ```
/// let url = linkweave_lru::normalize("HTTPS://Example.org:443/a/../%7Eada?utm_source=feed&p=2#top");
/// assert_eq!(url.as_deref(), Ok("https://example.org/~ada?p=2"));
/// ```
pub fn normalize(text: &str) -> Result<String, Error> {
    let mut url = parse(text)?;
    // A round opens wrappers or turns a fragment into the path, and either may reveal the other.
    let mut rounds = 0..wrapper::MAX_NESTING;
    let (url, site) = loop {
        url = respell(url);
        let site = site_of(&url);
        let route = hashbang_route(&url[Position::BeforePath..]).filter(|_| site.is_some_and(|s| s.hashbang_paths));
        let next = match route {
            Some(route) => Url::parse(&[&url[..Position::BeforePath], route].concat()).ok(),
            None => wrapper::unwrap(&url),
        };
        match next {
            Some(next) if rounds.next().is_some() => url = next,
            Some(_) => return Err(Error::TooDeep),
            None => break (url, site),
        }
    };

    let mut clean = [url.scheme(), "://", bare_host(&url), &url[Position::AfterHost..Position::AfterPath]].concat();
    let query = query_without_session_id(url.query().unwrap_or_default());
    let kept = parameters(&query).filter(|parameter| !is_tracking(&parameter.name(), site));
    for (index, parameter) in kept.filter(|parameter| !parameter.unescaped().is_empty()).enumerate() {
        clean.extend(if index == 0 { ["?", parameter.unescaped()] } else { ["&", parameter.0] });
    }
    if let Some(route) = url.fragment().filter(|fragment| fragment.len() > 1 && fragment.starts_with(['!', '/'])) {
        clean.extend(["#", route]);
    }
    if clean.len() > MAX_URL_BYTES { Err(Error::TooLong) } else { Ok(clean) }
}

/// The site whose main host this URL is on.
pub(crate) fn site_of(url: &Url) -> Option<&'static Site> {
    let host = bare_host(url);
    let known = Known::find(host, Labels::of(host))?;
    known.subdomain(main_host(host, Some(known))).is_empty().then_some(known.site)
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
