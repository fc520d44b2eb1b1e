//! What a replay server's answers mean, by RFC 7089 and the habits of the Wayback Machine and pywb.

use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use linkweave_pages::{Response, web_url};
use url::{Position, Url};

use super::time;

/// The headers that a replay server sends for itself.
const ARCHIVE_HEADERS: &str = "cache-control connection content-location content-security-policy date keep-alive link \
    memento-datetime permissions-policy preference-applied referrer-policy server server-timing vary x-app-server \
    x-cache-key x-location x-na x-nid x-page-cache x-rl x-tr x-ts";
/// The site's own headers come with this prefix.
const ORIGINAL_PREFIX: &str = "x-archive-orig-";

/// An answer with a `Memento-Datetime` is a capture, whatever its status. Any other answer is the archive's own.
pub(crate) fn is_capture(response: &Response) -> bool {
    response.headers.contains_key("memento-datetime")
}

pub(crate) fn capture_time(response: &Response) -> Option<i64> {
    time::from_http_date(&response.header("memento-datetime")?)
}

/// A URL of the form `{start}{timestamp}{flag}/{original}`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct ReplayUrl<'a> {
    pub start: &'a str,
    pub timestamp: &'a str,
    pub original: &'a str,
}

impl<'a> ReplayUrl<'a> {
    pub fn read(url: &'a Url) -> Option<Self> {
        let text = &url[..Position::AfterQuery];
        let path_start = url[..Position::BeforePath].len();
        let path = &text[path_start..];

        // The timestamp is in the segment before the first URL that the path holds.
        let segment_end = ["/http:/", "/https:/"]
            .iter()
            .filter_map(|scheme| path.find(scheme))
            .min()?;
        let segment_start = path[..segment_end].rfind('/')? + 1;
        let segment = &path[segment_start..segment_end];

        let digits = segment.bytes().take_while(u8::is_ascii_digit).count();
        let (timestamp, flag) = segment.split_at(digits);
        let is_flag = flag.is_empty() || (flag.len() == "id_".len() && flag.ends_with('_'));
        if timestamp.len() < time::YEAR_DIGITS || !is_flag {
            return None;
        }
        Some(Self {
            start: &text[..path_start + segment_start],
            timestamp,
            original: &path[segment_end + 1..],
        })
    }

    /// The URL of the original bytes, with no banner and no link rewritten.
    pub fn raw(&self) -> Option<Url> {
        Url::parse(&format!("{}{}id_/{}", self.start, self.timestamp, self.original)).ok()
    }
}

/// One link of a `Link` header or of a TimeMap.
pub(crate) struct Link<'a> {
    pub target: &'a str,
    parameters: &'a str,
}

impl<'a> Link<'a> {
    pub fn all(text: &'a str) -> impl Iterator<Item = Self> {
        text.split('<')
            .filter_map(|link| link.split_once('>'))
            .map(|(target, parameters)| Self { target, parameters })
    }

    pub fn parameter(&self, name: &str) -> Option<&'a str> {
        let mut pairs = self.parameters.split(';').filter_map(|pair| pair.split_once('='));
        let (_, value) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name))?;
        Some(value.trim().trim_end_matches(',').trim_matches('"'))
    }

    pub fn has_relation(&self, relation: &str) -> bool {
        self.parameter("rel")
            .is_some_and(|relations| relations.split(' ').any(|other| other == relation))
    }
}

/// The target of the archive's link with this relation.
pub(crate) fn link_target(response: &Response, relation: &str) -> Option<String> {
    // pywb passes the site's `Link` header on, and adds its own after it.
    for value in response.headers.get_all(header::LINK).iter().rev() {
        let text = String::from_utf8_lossy(value.as_bytes());
        if let Some(link) = Link::all(&text).find(|link| link.has_relation(relation)) {
            return Some(link.target.to_owned());
        }
    }
    None
}

/// The URL that was really captured, if the answer or the address that was requested tells.
pub(crate) fn captured_url(response: &Response, address: &Url) -> Option<Url> {
    if let Some(original) = link_target(response, "original")
        && let Ok(url) = Url::parse(&original)
    {
        return web_url(url);
    }
    web_url(Url::parse(ReplayUrl::read(address)?.original).ok()?)
}

/// A capture as the site gave it: with the site's headers, and none of the archive's.
pub(crate) fn as_original(mut response: Response, address: &Url) -> Response {
    let mut headers = original_headers(&response.headers);
    if let Some(location) = headers.get_mut(header::LOCATION)
        && let Some(original) = original_location(location, address)
    {
        *location = original;
    }
    // This takes cookies and passwords out of the headers.
    response.headers = Response::from_head(response.status, headers).headers;
    // No cookie is ever sent back, so requesting the page again would change nothing.
    response.set_cookie = false;
    response
}

fn original_headers(replayed: &HeaderMap) -> HeaderMap {
    let mut headers = HeaderMap::new();
    for (name, value) in replayed {
        // The headers that are left out told how the site sent its body, which is not how it came here.
        if let Some(name) = name.as_str().strip_prefix(ORIGINAL_PREFIX)
            && !matches!(name, "content-encoding" | "content-length" | "transfer-encoding")
            && let Ok(name) = HeaderName::try_from(name)
        {
            headers.append(name, value.clone());
        }
    }

    // The archive passes some of the site's headers on with no prefix.
    for name in replayed.keys() {
        if !is_archive_header(name.as_str()) && !headers.contains_key(name) {
            for value in replayed.get_all(name) {
                headers.append(name, value.clone());
            }
        }
    }
    headers
}

fn is_archive_header(name: &str) -> bool {
    name.starts_with("x-archive-") || ARCHIVE_HEADERS.split_whitespace().any(|known| known == name)
}

/// The site's own `Location`, if the archive has pointed it into the archive.
/// The Wayback Machine does, and pywb does not.
fn original_location(location: &HeaderValue, address: &Url) -> Option<HeaderValue> {
    let location = String::from_utf8_lossy(location.as_bytes());
    // A relative path is the site's own, though it would fit after the archive's address too.
    if !location.starts_with('/') && Url::parse(&location).is_err() {
        return None;
    }
    let target = address.join(&location).ok()?;
    let replayed = ReplayUrl::read(&target)?;
    let is_in_an_archive = target.origin() == address.origin() || replayed.timestamp.len() == time::TIMESTAMP_DIGITS;
    if is_in_an_archive {
        HeaderValue::try_from(replayed.original).ok()
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ADDRESS: &str = "https://archive.example/web/20120601000000id_/http://a.example/dir/page";

    fn response(headers: &[(&'static str, &str)]) -> Response {
        let headers = headers
            .iter()
            .map(|(name, value)| (HeaderName::from_static(name), value.parse().unwrap()));
        Response::from_head(301, headers.collect())
    }

    #[test]
    fn a_sites_redirect_is_taken_out_of_the_archive() {
        for (location, expected) in [
            (
                "https://archive.example/web/20120601000000id_/https://b.example/?q=1",
                "https://b.example/?q=1",
            ),
            (
                "/web/20120601000000/http://b.example/go/2012/http://c.example",
                "http://b.example/go/2012/http://c.example",
            ),
            ("/2012/06/post", "/2012/06/post"),
            ("other", "other"),
            (
                "http://b.example/2012/http://c.example/",
                "http://b.example/2012/http://c.example/",
            ),
        ] {
            let original = as_original(response(&[("location", location)]), &ADDRESS.parse().unwrap());
            assert_eq!(original.header("location").unwrap(), expected);
        }
    }

    #[test]
    fn the_sites_headers_replace_the_archives() {
        let replayed = response(&[
            ("server", "nginx"),
            ("memento-datetime", "Fri, 01 Jun 2012 00:00:00 GMT"),
            ("content-type", "text/html"),
            ("x-archive-orig-server", "Apache"),
            ("x-archive-orig-content-encoding", "gzip"),
            ("x-archive-orig-set-cookie", "id=1"),
        ]);
        let original = as_original(replayed, &ADDRESS.parse().unwrap());
        assert_eq!(
            original.headers,
            response(&[("server", "Apache"), ("content-type", "text/html")]).headers
        );
    }

    #[test]
    fn the_archive_and_not_the_site_says_what_was_captured() {
        let address = ADDRESS.parse().unwrap();
        let both = response(&[
            ("link", r#"<http://other.example/>; rel="original""#),
            (
                "link",
                r#"<http://x.example/>; rel="timegate", <http://www.a.example:80/a,b>; rel=original, <y>; rel=z"#,
            ),
        ]);
        assert_eq!(
            captured_url(&both, &address).unwrap().as_str(),
            "http://www.a.example/a,b"
        );
        assert_eq!(
            captured_url(&response(&[]), &address).unwrap().as_str(),
            "http://a.example/dir/page"
        );
    }
}
