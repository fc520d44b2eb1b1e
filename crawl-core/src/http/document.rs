//! What a crawl reads in a page: its links and its title.

use std::borrow::Cow;

use encoding_rs::Encoding;
use url::Url;

use super::markup::Found;

/// A refresh that waits longer, or that waits at all on a page of many links, is a page that moves on, not a redirect.
const MAX_REFRESH_SECONDS: f64 = 10.0;

/// A long `<base>` is repeated in every relative link. Once resolved, a page's links may take this many bytes, and this
/// many more for each byte of the page.
const LINK_BYTES: usize = 1 << 20;
const LINK_BYTES_PER_BYTE: usize = 8;
/// A shell that waits for its scripts says "Loading" at most, and links to help on turning them on.
const SHELL_LETTERS: usize = 50;
const SHELL_LINKS: usize = 2;

#[rustfmt::skip]
const FILE_EXTENSIONS: &[&str] = &[
    "7z", "aac", "apk", "atom", "avi", "avif", "bin", "bmp", "bz2", "css", "csv", "deb", "dmg", "doc", "docx", "eps", "epub", "exe",
    "flac", "flv", "gif", "gz", "ico", "ics", "iso", "jar", "jpeg", "jpg", "json", "m4a", "m4v", "mkv", "mov", "mp3", "mp4", "mpeg",
    "mpg", "msi", "odp", "ods", "odt", "ogg", "ogv", "otf", "pdf", "png", "pps", "ppt", "pptx", "ps", "psd", "rar", "rpm", "rss",
    "rtf", "svg", "tar", "tgz", "tif", "tiff", "tsv", "ttf", "txt", "wav", "webm", "webp", "whl", "wma", "wmv", "woff", "woff2",
    "xls", "xlsx", "xml", "xz", "zip",
];

/// An HTML page.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// Its markup, decoded; if it was rendered, as its scripts left it.
    pub html: String,
    /// Its title.
    pub title: Option<String>,
    /// Its web links in order, each once.
    pub links: Vec<Link>,
    /// Whether it was rendered in the browser.
    pub rendered: bool,
    /// Whether its links, once resolved, took over 1 MiB more than eight times its size. It then has none.
    pub has_oversized_links: bool,
    pub(super) refresh: Option<Url>,
    pub(super) has_password_field: bool,
    pub(super) has_control: bool,
    /// How its text begins.
    pub(super) opening: String,
    pub(super) has_script: bool,
    pub(super) letters: usize,
    pub(super) render_fault: Option<String>,
}

/// A link of `a`, `area`, `frame` or `iframe`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// Where it leads, with any known wrapper opened and no user or password.
    pub url: Url,
    /// The first text that the page gives it: its own, or an image's `alt`.
    pub text: String,
}

impl Document {
    /// Reads a page that was saved from `url`, in whatever encoding a browser would find.
    pub fn from_bytes(bytes: &[u8], url: &Url) -> Self {
        let (html, encoding) = super::decode::decode(bytes, None);
        Self::read(html, url, encoding, None)
    }

    /// Reads the markup of the page at `url`.
    pub fn from_html(html: String, url: &Url) -> Self {
        Self::read(html, url, encoding_rs::UTF_8, None)
    }

    /// Reads a page that was served at `url`. Its `encoding` is that of the queries in its links.
    pub(super) fn read(html: String, url: &Url, encoding: &'static Encoding, refresh_header: Option<&str>) -> Self {
        let found = Found::in_markup(html.as_bytes());
        let base = found.base.and_then(|base| url.join(&base).ok()).unwrap_or_else(|| url.clone());
        let join = |written: &str| {
            let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|text| encoding.encode(text).0;
            let legacy = (encoding.output_encoding() != encoding_rs::UTF_8).then_some(encode);
            Url::options().base_url(Some(&base)).encoding_override(legacy).parse(written).ok()
        };
        let mut links = Vec::with_capacity(found.links.len());
        let mut link_bytes = 0;
        let most_link_bytes = LINK_BYTES + LINK_BYTES_PER_BYTE * html.len();
        for (written, text) in &found.links {
            let Some(joined) = join(written) else { continue };
            link_bytes += joined.as_str().len();
            if link_bytes > most_link_bytes {
                links = Vec::new();
                break;
            }
            if let Some(url) = web_url(joined) {
                links.push(Link { url, text: tidy(text) });
            }
        }
        let refresh = refresh_header
            .or(found.refresh.as_deref())
            .and_then(refresh_target)
            .and_then(|(seconds, target)| Some((seconds, web_url(join(target)?)?)));
        let refresh = match refresh {
            Some((seconds, url)) if seconds > MAX_REFRESH_SECONDS || (seconds >= 1.0 && links.len() > 3) => {
                links.push(Link { url, text: String::new() });
                None
            }
            // A page that refreshes itself is not going anywhere.
            other => other
                .map(|(_, target)| target)
                .filter(|target| target[..url::Position::AfterQuery] != url[..url::Position::AfterQuery]),
        };
        Self {
            title: found.title.as_deref().map(tidy).filter(|title| !title.is_empty()),
            html,
            links,
            rendered: false,
            has_oversized_links: link_bytes > most_link_bytes,
            has_script: found.has_script,
            has_password_field: found.has_password_field,
            has_control: found.has_control,
            opening: tidy(&found.opening),
            letters: found.letters,
            render_fault: None,
            refresh,
        }
    }

    /// Whether it has nothing for a reader, or is a shell that waits for its scripts.
    pub fn is_blank(&self) -> bool {
        let is_shell = self.has_script && self.letters < SHELL_LETTERS && self.links.len() <= SHELL_LINKS;
        is_shell || (self.letters == 0 && self.links.is_empty())
    }
}

/// A link's target as a crawl may use it, if it is on the web.
pub(crate) fn web_url(url: Url) -> Option<Url> {
    let is_usable = matches!(url.scheme(), "http" | "https") && url.as_str().len() <= linkweave_lru::MAX_URL_BYTES;
    is_usable.then(|| without_credentials(linkweave_lru::unwrapped(url)))
}

/// The URL less its user and password, as a crawl knows it.
pub fn without_credentials(mut url: Url) -> Url {
    if !url.username().is_empty() || url.password().is_some() {
        // Neither fails on a URL with a host.
        let _ = (url.set_password(None), url.set_username(""));
    }
    url
}

/// Whether a URL ends like the name of a file that is no page, such as `.pdf`.
pub fn names_a_file(url: &Url) -> bool {
    url.path()
        .rsplit_once('.')
        .is_some_and(|(_, extension)| FILE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)))
}

/// The wait and the target in `5; url=/next`.
fn refresh_target(content: &str) -> Option<(f64, &str)> {
    let (seconds, rest) = content.trim().split_once([';', ',', ' '])?;
    let rest = rest.trim_start_matches([';', ',', ' ']);
    let named = rest
        .get(..3)
        .filter(|name| name.eq_ignore_ascii_case("url"))
        .and_then(|_| rest[3..].trim_start().strip_prefix('='));
    Some((seconds.parse().ok()?, named.unwrap_or(rest).trim().trim_matches(['\'', '"'])))
}

fn tidy(text: &[u8]) -> String {
    // A long text may have been cut inside a character.
    let whole = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    // Control characters would command a terminal that shows the text.
    let words = whole.split(|sign: char| sign.is_whitespace() || sign.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(html: String) -> Document {
        Document::from_html(html, &Url::parse("http://a.example/").unwrap())
    }

    #[test]
    fn a_long_base_cannot_swell_a_page() {
        let links: String = (0..10_000).map(|number| format!("<a href={number}>x</a>")).collect();
        let swollen = read(format!("<base href='/{}/'>{links}", "a".repeat(60_000)));
        assert!(swollen.has_oversized_links && swollen.links.is_empty());
        let plain = read(format!("<base href='/{}/'>{links}", "a".repeat(150)));
        assert!(!plain.has_oversized_links && plain.links.len() == 10_000);
    }

    #[test]
    fn titles_and_anchors_hold_no_control_character() {
        let page = read("<title>a\x1b[2Jb\u{9b}c</title><a href=/x>\x07d</a>".to_owned());
        assert_eq!((page.title.as_deref(), page.links[0].text.as_str()), (Some("a [2Jb c"), "d"));
    }
}
