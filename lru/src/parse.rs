//! From text as people type it to a parsed web URL.

use url::{Host, Url};

use crate::Error;

/// The longest text that is read as a URL. Servers refuse far shorter ones.
pub const MAX_URL_BYTES: usize = 65_536;

/// Parses a web URL. Text with no scheme is taken as `http` if its host is dotted or `localhost`.
///
/// ```
/// assert_eq!(linkweave_lru::parse(" Example.org/a ").unwrap().as_str(), "http://example.org/a");
/// assert!(linkweave_lru::parse("desk@example.org").is_err());
/// ```
pub fn parse(text: &str) -> Result<Url, Error> {
    parse_written(text).map(|written| written.url)
}

pub(crate) struct Written {
    pub url: Url,
    pub has_scheme: bool,
}

pub(crate) fn parse_written(text: &str) -> Result<Written, Error> {
    let text = trim(text);
    if text.is_empty() {
        return Err(Error::Empty);
    }
    if text.len() > MAX_URL_BYTES {
        return Err(Error::TooLong);
    }
    let has_scheme = scheme_of(text).is_some();
    let url = if has_scheme {
        Url::parse(text)?
    } else {
        parse_schemeless(text)?
    };
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Error::NotWeb(url.scheme().to_owned()));
    }
    Ok(Written { url, has_scheme })
}

/// The host, less the dot that may end it.
pub(crate) fn bare_host(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.strip_suffix('.')
        .filter(|bare| !bare.is_empty() && !bare.ends_with('.'))
        .unwrap_or(host)
}

pub(crate) fn is_address(url: &Url) -> bool {
    !matches!(url.host(), Some(Host::Domain(_)))
}

pub(crate) fn is_address_text(host: &str) -> bool {
    host.starts_with('[')
        || host == "localhost"
        || (host.ends_with(|c: char| c.is_ascii_digit()) && host.parse::<std::net::Ipv4Addr>().is_ok())
}

/// Drops white space, control characters and the invisible marks that copying leaves around a URL.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|c: char| c <= ' ' || c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')),
    }
}

/// The scheme, unless what looks like one is a host before its port (`example.org:8080/a`).
fn scheme_of(text: &str) -> Option<&str> {
    let (scheme, rest) = text.split_once(':')?;
    let well_formed = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"+-.\t\n\r".contains(&b));
    let names_host = scheme.contains('.') || scheme.eq_ignore_ascii_case("localhost");
    (well_formed && !(names_host && rest.starts_with(|c: char| c.is_ascii_digit()))).then_some(scheme)
}

fn parse_schemeless(text: &str) -> Result<Url, Error> {
    let text = text.strip_prefix("//").unwrap_or(text);
    let authority = text.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    if authority.is_empty() || authority.contains('@') {
        return Err(Error::NoHost);
    }
    let mut url = Url::parse(&format!("http://{text}")).map_err(|_| Error::NoHost)?;
    let host = bare_host(&url);
    let plausible = match url.host() {
        // The standard reads `42` and `3.14` as addresses; in a table they are numbers.
        Some(Host::Ipv4(_)) => authority.starts_with(host),
        Some(Host::Ipv6(_)) => true,
        _ => host == "localhost" || (host.contains('.') && !host.split('.').any(str::is_empty)),
    };
    if !plausible {
        return Err(Error::NoHost);
    }
    if url.port() == Some(443) {
        // Cannot fail on an http URL. The port, now the default one, goes.
        let _ = url.set_scheme("https");
    }
    Ok(url)
}
