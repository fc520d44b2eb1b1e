//! The user's cookies, and those that sites set during a crawl.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use cookie_store::{CookieStore, RawCookie};
use hyper::header::{HeaderMap, HeaderValue, SET_COOKIE};
use linkweave_pages::Error as FileError;
use url::Url;

use super::credentials::{SecretScope, has_registered_domain};
use crate::error::{Error, OptionError};
use crate::options::UserCookies;

/// The number of fields in a line of a cookies.txt.
const FIELD_COUNT: usize = 7;

/// A crawl's cookies. The type has no `Debug`, so that their values cannot be shown by accident.
#[derive(Default)]
pub(super) struct CookieJar {
    store: CookieStore,
    /// The cookies that the user gave as names and values.
    given: Vec<GivenCookie>,
}

#[derive(PartialEq)]
struct GivenCookie {
    scope: SecretScope,
    name: String,
    value: String,
}

/// A line that is not in the cookies.txt format.
struct BadLine;

impl CookieJar {
    pub fn new(cookies: &UserCookies, start_pages: &[Url]) -> Result<Self, Error> {
        match cookies {
            UserCookies::None => Ok(Self::default()),
            UserCookies::File(path) => Ok(Self::from_file(path)?),
            UserCookies::Pairs(pairs) => Ok(Self::from_pairs(pairs, start_pages)?),
        }
    }

    /// The `Cookie` header for a request. A cookie that the site has set replaces the user's one of the same name.
    pub fn header(&self, url: &Url) -> Option<HeaderValue> {
        let mut pairs: Vec<_> = self.store.get_request_values(url).collect();
        for cookie in &self.given {
            if cookie.scope.includes(url) && pairs.iter().all(|(name, _)| *name != cookie.name) {
                pairs.push((&cookie.name, &cookie.value));
            }
        }
        if pairs.is_empty() {
            return None;
        }

        let pairs: Vec<_> = pairs.iter().map(|(name, value)| format!("{name}={value}")).collect();
        // As in a browser, letters outside ASCII are sent as UTF-8.
        let mut header = HeaderValue::from_bytes(pairs.join("; ").as_bytes()).ok()?;
        header.set_sensitive(true);
        Some(header)
    }

    /// Stores the cookies that a response sets.
    pub fn store_from(&mut self, url: &Url, headers: &HeaderMap) {
        for header in headers.get_all(SET_COOKIE) {
            if let Ok(cookie) = RawCookie::parse(String::from_utf8_lossy(header.as_bytes())) {
                self.insert(cookie, url);
            }
        }
    }

    fn from_pairs(pairs: &[(String, String)], start_pages: &[Url]) -> Result<Self, OptionError> {
        let mut sites = start_pages.iter().map(linkweave_lru::site);
        if let Some(first) = sites.next()
            && sites.any(|site| site != first)
        {
            return Err(OptionError::CookiesForSeveralSites);
        }

        let mut jar = Self::default();
        for url in start_pages {
            for (name, value) in pairs {
                if !is_valid_cookie(name, value) {
                    return Err(OptionError::BadCookie { name: name.clone() });
                }
                let cookie = GivenCookie {
                    scope: SecretScope::of(url),
                    name: name.clone(),
                    value: value.clone(),
                };
                if !jar.given.contains(&cookie) {
                    jar.given.push(cookie);
                }
            }
        }
        Ok(jar)
    }

    /// Reads a cookies.txt, the format of Netscape, curl and wget.
    fn from_file(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(|cause| FileError::Io {
            path: path.to_owned(),
            cause,
        })?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs_f64();

        let mut jar = Self::default();
        for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
            if jar.add_line(line, now).is_err() {
                return Err(Error::BadCookieFile {
                    path: path.to_owned(),
                    line: index + 1,
                });
            }
        }
        Ok(jar)
    }

    /// `now` is in seconds since 1970.
    fn add_line(&mut self, line: &str, now: f64) -> Result<(), BadLine> {
        let line = line.trim_start_matches('\u{feff}').trim_start_matches("#HttpOnly_");
        if line.trim().is_empty() || line.starts_with('#') {
            return Ok(());
        }

        let mut fields: Vec<_> = line.splitn(FIELD_COUNT, '\t').map(str::trim).collect();
        // Editors drop the tab before an empty value.
        if fields.len() == FIELD_COUNT - 1 {
            fields.push("");
        }
        let [domain, subdomains, path, secure, expiry, name, value] = fields[..] else {
            return Err(BadLine);
        };
        let url = Url::parse(&format!("https://{}/", domain.trim_start_matches('.'))).map_err(|_| BadLine)?;
        // A session cookie has the expiry 0.
        let has_expired = expiry.parse().is_ok_and(|expiry: f64| expiry > 0.0 && expiry < now);
        if has_expired {
            return Ok(());
        }

        // One cookie that cannot be sent would take the others of its site with it.
        if HeaderValue::from_bytes(format!("{name}={value}").as_bytes()).is_err() {
            return Err(BadLine);
        }

        let mut cookie = RawCookie::new(name, value);
        cookie.set_path(path);
        cookie.set_secure(flag(secure)?);
        if flag(subdomains)? {
            cookie.set_domain(domain);
        }
        self.insert(cookie, &url);
        Ok(())
    }

    fn insert(&mut self, mut cookie: RawCookie<'_>, url: &Url) {
        // A cookie for `co.uk` would go to every site there, so it stays with the host that set it.
        if cookie.domain().is_some_and(|domain| !has_registered_domain(domain)) {
            cookie.unset_domain();
        }
        // A cookie that the standard refuses is dropped, as in a browser.
        let _ = self.store.insert_raw(&cookie, url);
    }
}

fn flag(field: &str) -> Result<bool, BadLine> {
    match field.to_ascii_lowercase().as_str() {
        "true" => Ok(true),
        "false" | "" => Ok(false),
        _ => Err(BadLine),
    }
}

fn is_valid_cookie(name: &str, value: &str) -> bool {
    !name.is_empty()
        && !name.contains(['=', ';', ' '])
        && !value.contains(';')
        && HeaderValue::try_from(name).is_ok()
        && HeaderValue::try_from(value).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cookies that a file gives to `a.example`, in alphabetical order.
    fn sent_from(content: &str) -> Result<Vec<String>, Error> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        let header = CookieJar::from_file(file.path())?.header(&Url::parse("https://a.example/").unwrap());
        let header = String::from_utf8(header.unwrap().as_bytes().to_vec()).unwrap();
        let mut cookies: Vec<_> = header.split("; ").map(str::to_owned).collect();
        cookies.sort();
        Ok(cookies)
    }

    const FILE: &str = "# Cookies\na.example\tFALSE\t/\tFALSE\t0\tcity\tKöln\na.example\tFALSE\t/\tTRUE\t0\tsid\t7\n";

    #[test]
    fn a_file_gives_the_same_cookies_however_it_was_saved() {
        for (old, new) in [
            ("\n", "\n"),
            ("\n", "\r\n"),
            ("\n", "\r"),
            ("\n", "\t\n"),
            ("\t", " \t "),
        ] {
            assert_eq!(
                sent_from(&FILE.replace(old, new)).unwrap(),
                ["city=Köln", "sid=7"],
                "{new:?}"
            );
        }
    }

    #[test]
    fn a_line_that_cannot_be_used_is_named() {
        for (old, new) in [("TRUE", "\"TRUE\""), ("sid", "s\0d")] {
            let error = sent_from(&FILE.replace(old, new).replace('\n', "\r\n")).unwrap_err();
            assert!(matches!(error, Error::BadCookieFile { line: 3, .. }), "{error}");
        }
    }
}
