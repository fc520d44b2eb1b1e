//! From text as people type it to a parsed web URL.

use url::{Host, Url};

use crate::error::{Error, MAX_URL_BYTES};

/// The longest host that the domain name system allows.
pub(crate) const MAX_HOST_BYTES: usize = 253;
pub(crate) const HTTP_PORT: u16 = 80;
pub(crate) const HTTPS_PORT: u16 = 443;

/// The scheme of a web URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_enums, reason = "a web URL is by definition one of these two")]
pub enum Scheme {
    /// `http`
    Http,
    /// `https`
    Https,
}

/// Parses a web URL. Text with no scheme is taken as `http` if its host is dotted or `localhost`.
///
/// ```
/// assert_eq!(linkweave_lru::parse(" Example.org/a ").unwrap().as_str(), "http://example.org/a");
/// assert!(linkweave_lru::parse("desk@example.org").is_err());
/// ```
///
/// # Errors
///
/// - [`Error::Empty`] for a blank text, and [`Error::TooLong`] for one past [`MAX_URL_BYTES`].
/// - [`Error::NotWeb`] if the scheme is neither `http` nor `https`.
/// - [`Error::NoHost`] if the text has no scheme and does not begin with a host.
/// - [`Error::Invalid`] if it has a scheme but breaks the URL standard.
pub fn parse(text: &str) -> Result<Url, Error> {
    parse_written(text).map(|written| written.url)
}

/// A parsed URL, and whether its text had a scheme.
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

    let has_scheme = begins_with_scheme(text);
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

/// The host without its final dot, if it has one.
pub(crate) fn bare_host(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.strip_suffix('.')
        .filter(|bare| !bare.is_empty() && !bare.ends_with('.'))
        .unwrap_or(host)
}

/// Whether the host is an IP address.
pub(crate) fn is_address(url: &Url) -> bool {
    !matches!(url.host(), Some(Host::Domain(_)))
}

/// Whether the host is an IP address or `localhost`. On such a host, each port is another site.
pub(crate) fn is_address_or_localhost(url: &Url) -> bool {
    is_address(url) || bare_host(url) == "localhost"
}

/// As [`is_address_or_localhost`], for a host that is only text.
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

/// Whether a text begins with a scheme. A host before its port (`example.org:8080/a`) only looks like one.
fn begins_with_scheme(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once(':') else {
        return false;
    };
    let well_formed = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"+-.\t\n\r".contains(&b));
    let names_host = scheme.contains('.') || scheme.eq_ignore_ascii_case("localhost");
    let is_host_and_port = names_host && rest.starts_with(|c: char| c.is_ascii_digit());
    well_formed && !is_host_and_port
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

    if url.port() == Some(HTTPS_PORT) {
        // This cannot fail on an http URL. It also drops the port, which is now the default one.
        let _ = url.set_scheme("https");
    }
    Ok(url)
}
