//! The URLs that an archive does not tell apart.

use linkweave_lru::{is_short_link, page_url};
use percent_encoding::percent_decode_str;
use url::Url;

/// The host as an archive's index has it: with no `www`, and with its port unless that is 80 or 443.
pub(crate) fn host(url: &Url) -> String {
    let mut name = url.host_str().unwrap_or_default().trim_end_matches('.');
    // Numbered hosts, such as `www2`, count as `www`.
    while let Some(rest) = name.strip_prefix("www")
        && let Some(bare) = rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('.')
    {
        name = bare;
    }
    match url.port() {
        None | Some(80 | 443) => name.to_owned(),
        Some(port) => format!("{name}:{port}"),
    }
}

/// The key under which an archive files a page. Two URLs with the same key are one page to it.
///
/// The key leaves out the scheme, `www`, letter case, escapes, extra slashes, the order of the query, and all that is
/// no part of a page's identity.
pub(crate) fn key(url: &Url) -> String {
    let url = page_url(url.clone());
    let folders = decoded_parts(url.path(), '/');
    let mut parameters = decoded_parts(url.query().unwrap_or_default(), '&');
    parameters.sort_by_key(|parameter| parameter.to_ascii_lowercase());

    let key = format!("{}/{}?{}", host(&url), folders.join("/"), parameters.join("&"));
    // Short links that differ in case lead to different places, whatever the archive thinks.
    if is_short_link(&url) {
        key
    } else {
        key.to_ascii_lowercase()
    }
}

/// The parts of a text that are not empty, each with its percent escapes decoded.
fn decoded_parts(text: &str, separator: char) -> Vec<String> {
    let decode = |part| percent_decode_str(part).collect::<Vec<u8>>().escape_ascii().to_string();
    text.split(separator)
        .filter(|part| !part.is_empty())
        .map(decode)
        .collect()
}

/// A stricter key. Two URLs with the same spelling key are certainly one page.
///
/// It leaves out only the scheme, a plain `www`, the last slash, and what is no part of a page's identity. Of two pages
/// that differ in more, such as in letter case, an archive may give either.
pub(crate) fn spelling_key(url: &Url) -> String {
    let url = page_url(url.clone());
    let host = url.authority().trim_start_matches("www.");
    format!(
        "{host}{}?{}",
        url.path().trim_end_matches('/'),
        url.query().unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_share_a_key_and_other_pages_do_not() {
        let are_one = |a: &str, b: &str| key(&a.parse().unwrap()) == key(&b.parse().unwrap());
        assert!(are_one("http://a.example/News", "https://www2.a.example:80/news/"));
        assert!(are_one(
            "http://a.example/%7Eada?b=1&a=2",
            "http://a.example/~ada?a=2&b=1&utm_source=x"
        ));
        assert!(!are_one("http://a.example/?id=1", "http://a.example/?id=2"));
        assert!(!are_one("http://a.example/", "http://wwwa.example/"));
        assert!(!are_one("http://a.example/", "http://a.example:8080/"));
        assert!(!are_one("http://bit.ly/AbC", "http://bit.ly/abc"));
    }
}
