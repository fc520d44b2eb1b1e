//! The user's passwords, and the rule for where a password or a cookie may be sent.

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use hyper::header::HeaderValue;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

/// Where a secret may be sent: to the host and port that it was given for, with or without `www.`.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct SecretScope {
    scheme: String,
    host_and_port: String,
}

impl SecretScope {
    pub fn of(url: &Url) -> Self {
        Self {
            scheme: url.scheme().to_owned(),
            host_and_port: bare_host_and_port(url).to_owned(),
        }
    }

    /// A secret that was given for http may also go to https, but not the other way round.
    pub fn includes(&self, url: &Url) -> bool {
        let is_as_secure = url.scheme() == self.scheme || (url.scheme() == "https" && self.scheme == "http");
        is_as_secure && bare_host_and_port(url) == self.host_and_port
    }
}

fn bare_host_and_port(url: &Url) -> &str {
    let host_and_port = &url[Position::BeforeHost..Position::AfterPort];
    match host_and_port.strip_prefix("www.") {
        Some(bare) if has_registered_domain(bare) => bare,
        _ => host_and_port,
    }
}

/// It is false for a public suffix, such as `co.uk`.
pub(super) fn has_registered_domain(host: &str) -> bool {
    matches!(linkweave_lru::domain(host), Ok(Some(_)))
}

/// The users and passwords that were written in the user's own URLs.
pub(super) struct Credentials(Vec<(SecretScope, HeaderValue)>);

impl Credentials {
    pub fn from_urls(urls: &[Url]) -> Self {
        let mut credentials = Vec::new();
        for url in urls {
            if let Some(header) = basic_authorization(url) {
                credentials.push((SecretScope::of(url), header));
            }
        }
        Self(credentials)
    }

    /// The `Authorization` header for a request, if there is one.
    pub fn header(&self, url: &Url) -> Option<HeaderValue> {
        let (_, header) = self.0.iter().find(|(scope, _)| scope.includes(url))?;
        Some(header.clone())
    }
}

fn basic_authorization(url: &Url) -> Option<HeaderValue> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let escaped = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let login: Vec<u8> = percent_decode_str(&escaped).collect();
    let mut header = HeaderValue::try_from(format!("Basic {}", BASE64.encode(login))).ok()?;
    header.set_sensitive(true);
    Some(header)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_goes_to_its_own_host_and_never_from_https_to_http() {
        for (given_for, requested, is_sent) in [
            ("http://example.org/", "http://example.org/page", true),
            ("http://example.org/", "https://www.example.org/", true),
            ("https://www.example.org/", "https://example.org/", true),
            ("https://example.org/", "http://example.org/", false),
            ("http://example.org/", "http://example.org:8080/", false),
            ("http://example.org/", "http://blog.example.org/", false),
            ("http://www.co.uk/", "http://co.uk/", false),
        ] {
            let scope = SecretScope::of(&given_for.parse().unwrap());
            assert_eq!(
                scope.includes(&requested.parse().unwrap()),
                is_sent,
                "{given_for} {requested}"
            );
        }
    }
}
