//! URLs as a crawl knows them.

use url::Url;

use crate::UrlError;

#[rustfmt::skip]
const FILE_EXTENSIONS: &[&str] = &[
    "7z", "aac", "apk", "atom", "avi", "avif", "bin", "bmp", "bz2", "css", "csv", "deb", "dmg", "doc", "docx", "eps", "epub", "exe",
    "flac", "flv", "gif", "gz", "ico", "ics", "iso", "jar", "jpeg", "jpg", "json", "m4a", "m4v", "mkv", "mov", "mp3", "mp4", "mpeg",
    "mpg", "msi", "odp", "ods", "odt", "ogg", "ogv", "otf", "pdf", "png", "pps", "ppt", "pptx", "ps", "psd", "rar", "rpm", "rss",
    "rtf", "svg", "tar", "tgz", "tif", "tiff", "tsv", "ttf", "txt", "wav", "webm", "webp", "whl", "wma", "wmv", "woff", "woff2",
    "xls", "xlsx", "xml", "xz", "zip",
];

/// The URL by which a crawl knows the page whose address a user typed.
///
/// A known wrapper is replaced by its target.
/// The user, password, fragment, tracking parameters and session id are removed.
///
/// # Errors
///
/// Fails if the text is empty, is too long or cannot be read as a web address.
pub fn page_address(text: &str) -> Result<Url, UrlError> {
    let url = linkweave_lru::unwrapped(linkweave_lru::parse(text)?);
    Ok(linkweave_lru::page_url(without_credentials(url)))
}

/// A link's target as a crawl may use it: with a known wrapper replaced by its target, and with no user or password.
///
/// It is `None` if the scheme is not HTTP or HTTPS, or if the URL is too long.
pub fn web_url(url: Url) -> Option<Url> {
    let is_usable = matches!(url.scheme(), "http" | "https") && url.as_str().len() <= linkweave_lru::MAX_URL_BYTES;
    if !is_usable {
        return None;
    }
    Some(without_credentials(linkweave_lru::unwrapped(url)))
}

/// The URL without its user and password.
pub fn without_credentials(mut url: Url) -> Url {
    if !url.username().is_empty() || url.password().is_some() {
        // Neither fails on a URL with a host.
        let _ = url.set_password(None);
        let _ = url.set_username("");
    }
    url
}

/// Whether a URL's path ends in the extension of a file that is not a page, such as `.pdf`.
pub fn names_a_file(url: &Url) -> bool {
    let Some((_, extension)) = url.path().rsplit_once('.') else {
        return false;
    };
    FILE_EXTENSIONS
        .iter()
        .any(|known| known.eq_ignore_ascii_case(extension))
}
