//! What a URL shows of a wall.

use url::{Host, Url};

use crate::urls::names_a_file;

/// Path segments that name a wall, written without extension, hyphens and underscores.
#[rustfmt::skip]
const WALL_SEGMENTS: &[&str] = &[
    "authwall", "browsercheck", "browsernotsupported", "browserupdate", "captiveportal",
    "collectconsent", "cookieconsent", "cookiewall", "hotspotlogin",
    "iniciarsesion", "login", "logon", "outdatedbrowser", "servicelogin", "showcaptcha", "signin", "signon",
    "supportedbrowsers", "unsupportedbrowser", "updatebrowser", "upgradebrowser", "wplogin",
];

/// Segments that name a wall, but may also name an account.
/// They do not count after a permanent redirect from another site.
const WEAK_SEGMENTS: &[&str] = &["anmelden", "captcha", "checkpoint", "connexion", "consent", "sso"];

/// Segments that may come before a wall's name. After any other, as in `/wiki/Login`, the word is a page's subject.
#[rustfmt::skip]
const ACCOUNT_SEGMENTS: &[&str] = &[
    "account", "accounts", "auth", "cas", "cgibin", "customer", "error", "errors", "flow", "guest", "hotspot", "i", "identity",
    "idp", "index", "member", "members", "myaccount", "oauth", "oauth2", "portal", "privacy", "secure", "session",
    "sessions", "uas", "user", "users", "wifi",
];

const WALL_SUBDOMAINS: &[&str] = &[
    "captcha", "captive", "consent", "guce", "hotspot", "login", "signin", "sso", "wifi",
];

/// Parts of the addresses of pages that are only for those who log in.
#[rustfmt::skip]
const LOGIN_PARTS: &[&str] = &[
    "login", "logon", "signin", "sign_in", "sign-in", "register", "createaccount", "=edit", "=reply",
];

/// Whether a URL is that of a login, a consent form or a check.
pub(crate) fn names_a_wall(url: &Url) -> bool {
    has_wall_subdomain(url) || has_segment(url, WALL_SEGMENTS) || has_segment(url, WEAK_SEGMENTS)
}

/// Whether its path has a word that hardly anything but a wall would be called.
pub(super) fn plainly_names_a_wall(url: &Url) -> bool {
    has_segment(url, WALL_SEGMENTS)
}

fn has_wall_subdomain(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let label = host.split('.').next().unwrap_or_default();
    // On a blog host, as in `consent.tumblr.com`, the subdomain is a site of its own and may be any word.
    WALL_SUBDOMAINS.contains(&label) && linkweave_lru::site(url) != host && !names_an_item(url)
}

/// Whether a URL's path has one of these words as a segment, with only codes and `ACCOUNT_SEGMENTS` before it.
fn has_segment(url: &Url, words: &[&str]) -> bool {
    for segment in url.path().split('/').filter(|segment| !segment.is_empty()) {
        let stem = segment.split('.').next().unwrap_or_default();
        let word = stem.replace(['-', '_'], "").to_ascii_lowercase();
        if words.contains(&word.as_str()) {
            return !names_a_file(url);
        }
        // Such as `fr`, `v3` or `en-GB`.
        let is_code = segment.len() == 2 || (segment.len() == 5 && word.len() == 4);
        if !is_code && !ACCOUNT_SEGMENTS.contains(&word.as_str()) {
            break;
        }
    }
    false
}

/// Whether a URL shows that its page is only for those who log in. A wall there keeps no content from a crawl.
pub fn asks_for_a_login(url: &str) -> bool {
    // The path follows the third slash.
    let path_and_query = url.splitn(4, '/').nth(3).unwrap_or_default().to_ascii_lowercase();
    LOGIN_PARTS.iter().any(|part| path_and_query.contains(part))
}

/// Whether the host is a private IPv4 address, as that of a captive portal is.
pub(super) fn is_on_the_local_network(url: &Url) -> bool {
    matches!(url.host(), Some(Host::Ipv4(address)) if address.is_private())
}

/// Whether a path has a slug or a number, as an article's does.
pub(super) fn names_an_item(url: &Url) -> bool {
    let path = url.path();
    let has_three_words = path.matches('-').count() >= 2;
    has_three_words || has_four_digits(path)
}

fn has_four_digits(text: &str) -> bool {
    text.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_digit))
}
