//! The user's cookies, and those that sites set during a crawl.

use std::fmt;
use std::time::{SystemTime, UNIX_EPOCH};

use cookie_store::{CookieStore, RawCookie};
use hyper::header::{HeaderMap, HeaderValue, SET_COOKIE};
use linkweave_pages::Error as FileError;
use url::{Position, Url};

use crate::error::Error;
use crate::options::UserCookies;

/// Cookies to begin a crawl with. Their values are shown nowhere, not even by `Debug`.
#[derive(Clone, Default)]
pub(super) struct Cookies {
    store: CookieStore,
    /// Those given with no domain, each with the host that it is for.
    by_host: Vec<(String, String, String)>,
}

impl fmt::Debug for Cookies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cookies").finish_non_exhaustive()
    }
}

impl Cookies {
    pub fn read(given: &UserCookies, start_pages: &[Url]) -> Result<Self, Error> {
        match given {
            UserCookies::None => Ok(Self::default()),
            UserCookies::File(path) => {
                let path = path.clone();
                let bytes = std::fs::read(&path).map_err(|source| FileError::Io {
                    path: path.clone(),
                    source,
                })?;
                Self::from_netscape(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|line| {
                    // The line's content is secret, and not shown.
                    let cause = format!(
                        "line {line} is not in the cookies.txt format, which has seven fields with tabs between"
                    );
                    FileError::BadFile { path, cause }.into()
                })
            }
            UserCookies::Pairs(pairs) => Self::for_one_site(pairs, start_pages),
        }
    }

    fn for_one_site(pairs: &[(String, String)], start_pages: &[Url]) -> Result<Self, Error> {
        let mut sites = start_pages.iter().map(linkweave_lru::site);
        if sites.next().is_some_and(|first| sites.any(|site| site != first)) {
            let message = "with start pages on several sites, give cookies as a cookies.txt, which says whose each is";
            return Err(Error::BadOption(message.into()));
        }
        let mut cookies = Self::default();
        for url in start_pages {
            for (name, value) in pairs {
                cookies.add(url, name, value)?;
            }
        }
        Ok(cookies)
    }

    /// Reads a cookies.txt, the format of Netscape, curl and wget. The error is the number of a line that is not in it.
    fn from_netscape(text: &str) -> Result<Self, usize> {
        let mut cookies = Self::default();
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs_f64();
        for (line, number) in text
            .lines()
            .map(|line| line.trim_start_matches('\u{feff}').trim_start_matches("#HttpOnly_"))
            .zip(1..)
        {
            if line.trim().is_empty() || line.starts_with('#') {
                continue;
            }
            // Editors drop the tab before an empty value.
            let fields: Vec<_> = line.splitn(7, '\t').chain([""]).take(7).collect();
            let [domain, subdomains, path, secure, expiry, name, value] = fields[..] else {
                return Err(number);
            };
            let url = Url::parse(&format!("https://{}/", domain.trim_start_matches('.'))).map_err(|_| number)?;
            if expiry.parse().is_ok_and(|expiry: f64| expiry > 0.0 && expiry < now) {
                continue;
            }
            let mut cookie = RawCookie::new(name, value);
            cookie.set_path(path);
            cookie.set_secure(secure.eq_ignore_ascii_case("true"));
            if subdomains.eq_ignore_ascii_case("true") {
                cookie.set_domain(domain);
            }
            cookies.insert(cookie, &url);
        }
        Ok(cookies)
    }

    /// Adds a cookie that goes to this URL's host alone, and only over https if the URL is.
    fn add(&mut self, url: &Url, name: &str, value: &str) -> Result<(), Error> {
        if name.is_empty()
            || name.contains(['=', ';', ' '])
            || value.contains(';')
            || HeaderValue::try_from([name, value].concat()).is_err()
        {
            return Err(Error::BadOption(format!(
                "the cookie {name:?} holds a sign that a cookie cannot"
            )));
        }
        let cookie = (secret_scope(url), name.to_owned(), value.to_owned());
        if !self.by_host.contains(&cookie) {
            self.by_host.push(cookie);
        }
        Ok(())
    }

    pub(super) fn header(&self, url: &Url) -> Option<HeaderValue> {
        let mut pairs: Vec<_> = self.store.get_request_values(url).collect();
        for (_, name, value) in self.by_host.iter().filter(|(scope, ..)| is_within(url, scope)) {
            if pairs.iter().all(|(set, _)| set != name) {
                pairs.push((name, value));
            }
        }
        let pairs: Vec<_> = pairs.iter().map(|(name, value)| format!("{name}={value}")).collect();
        let mut header = HeaderValue::try_from(pairs.join("; "))
            .ok()
            .filter(|_| !pairs.is_empty())?;
        header.set_sensitive(true);
        Some(header)
    }

    pub(super) fn take_from(&mut self, url: &Url, headers: &HeaderMap) {
        for header in headers.get_all(SET_COOKIE) {
            RawCookie::parse(String::from_utf8_lossy(header.as_bytes()))
                .into_iter()
                .for_each(|cookie| self.insert(cookie, url));
        }
    }

    fn insert(&mut self, mut cookie: RawCookie<'_>, url: &Url) {
        // A cookie for `co.uk` would go to every site there: it stays with the host that set it.
        if cookie
            .domain()
            .is_some_and(|domain| !matches!(linkweave_lru::domain(domain), Ok(Some(_))))
        {
            cookie.unset_domain();
        }
        // One that the standard refuses is dropped, as in a browser.
        let _ = self.store.insert_raw(&cookie, url);
    }
}

/// Where a secret given for this URL may go: its scheme, its host less `www.`, and its port.
pub(super) fn secret_scope(url: &Url) -> String {
    let host = &url[Position::BeforeHost..Position::AfterPort];
    let bare = host
        .strip_prefix("www.")
        .filter(|bare| matches!(linkweave_lru::domain(bare), Ok(Some(_))));
    format!("{}:{}", url.scheme(), bare.unwrap_or(host))
}

/// A secret given for http may also go to https, but not the reverse.
pub(super) fn is_within(url: &Url, scope: &str) -> bool {
    let own = secret_scope(url);
    own == scope
        || own
            .strip_prefix("https:")
            .is_some_and(|host| scope.strip_prefix("http:") == Some(host))
}
