//! URLs as a crawl knows them.

use url::Url;

#[rustfmt::skip]
const FILE_EXTENSIONS: &[&str] = &[
    "7z", "aac", "apk", "atom", "avi", "avif", "bin", "bmp", "bz2", "css", "csv", "deb", "dmg", "doc", "docx", "eps", "epub", "exe",
    "flac", "flv", "gif", "gz", "ico", "ics", "iso", "jar", "jpeg", "jpg", "json", "m4a", "m4v", "mkv", "mov", "mp3", "mp4", "mpeg",
    "mpg", "msi", "odp", "ods", "odt", "ogg", "ogv", "otf", "pdf", "png", "pps", "ppt", "pptx", "ps", "psd", "rar", "rpm", "rss",
    "rtf", "svg", "tar", "tgz", "tif", "tiff", "tsv", "ttf", "txt", "wav", "webm", "webp", "whl", "wma", "wmv", "woff", "woff2",
    "xls", "xlsx", "xml", "xz", "zip",
];

/// The URL by which the page that a user typed is known: with any wrapper opened, and with no user, password,
/// fragment, tracking parameter or session id.
pub fn page_address(text: &str) -> Result<Url, linkweave_lru::Error> {
    let url = linkweave_lru::unwrapped(linkweave_lru::parse(text)?);
    Ok(linkweave_lru::page_url(without_credentials(url)))
}

/// A link's target as a crawl may use it, if it is on the web.
pub fn web_url(url: Url) -> Option<Url> {
    let is_usable = matches!(url.scheme(), "http" | "https") && url.as_str().len() <= linkweave_lru::MAX_URL_BYTES;
    is_usable.then(|| without_credentials(linkweave_lru::unwrapped(url)))
}

/// The URL less its user and password.
pub fn without_credentials(mut url: Url) -> Url {
    if !url.username().is_empty() || url.password().is_some() {
        // Neither fails on a URL with a host.
        let _ = (url.set_password(None), url.set_username(""));
    }
    url
}

/// Whether a URL ends like the name of a file that is no page, such as `.pdf`.
pub fn names_a_file(url: &Url) -> bool {
    url.path().rsplit_once('.').is_some_and(|(_, extension)| {
        FILE_EXTENSIONS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension))
    })
}
