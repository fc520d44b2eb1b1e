//! What a crawl reads in a page: its links and its title.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use encoding_rs::Encoding;
use hashbrown::HashMap;
use lol_html::html_content::TextType;
use lol_html::{HtmlRewriter, Settings, doc_text, element, text};
use url::Url;

const MAX_TEXT_BYTES: usize = 500;
/// A `<meta>` refresh that waits longer is a page that moves on, not a redirect.
const MAX_REFRESH_SECONDS: f64 = 10.0;
/// A page with scripts and fewer letters than this is probably waiting for them.
const NEARLY_EMPTY_LETTERS: usize = 200;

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
    pub(super) refresh: Option<Url>,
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
    /// Reads a page that was served at `url`. Its `encoding` is that of the queries in its links.
    pub(super) fn read(html: String, url: &Url, encoding: &'static Encoding) -> Self {
        let found = Found::in_markup(&html);
        let base = found
            .base
            .and_then(|base| url.join(&htmlize::unescape_attribute(base)).ok())
            .unwrap_or_else(|| url.clone());
        let resolve = |written: &str| {
            let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|text| encoding.encode(text).0;
            let legacy = (encoding.output_encoding() != encoding_rs::UTF_8).then_some(encode);
            web_url(
                Url::options()
                    .base_url(Some(&base))
                    .encoding_override(legacy)
                    .parse(&htmlize::unescape_attribute(written))
                    .ok()?,
            )
        };
        let link = |(written, text): (String, String)| Some(Link { url: resolve(&written)?, text: tidy(&text) });
        let mut links: Vec<_> = found.links.into_iter().filter_map(link).collect();
        let refresh = found
            .refresh
            .as_deref()
            .and_then(refresh_target)
            .and_then(|(seconds, target)| Some((seconds, resolve(target)?)));
        let refresh = match refresh {
            Some((seconds, url)) if seconds > MAX_REFRESH_SECONDS => {
                links.push(Link { url, text: String::new() });
                None
            }
            // A page that refreshes itself is not going anywhere.
            other => other
                .map(|(_, target)| target)
                .filter(|target| target[..url::Position::AfterQuery] != url[..url::Position::AfterQuery]),
        };
        Self {
            title: Some(tidy(&found.title)).filter(|title| !title.is_empty()),
            html,
            links,
            rendered: false,
            refresh,
        }
    }

    /// Whether it has scripts and next to no text.
    pub(super) fn is_nearly_empty(&self) -> bool {
        let (letters, has_script) = (Cell::new(0), Cell::new(false));
        let settings = Settings::new().with_strict(false).append_element_content_handler(element!("script", |_| {
            has_script.set(true);
            Ok(())
        }));
        let settings = settings.append_document_content_handler(doc_text!(|chunk| {
            if chunk.text_type() == TextType::Data {
                letters.set(letters.get() + chunk.as_str().chars().filter(|c| c.is_alphanumeric()).count());
            }
            if letters.get() < NEARLY_EMPTY_LETTERS { Ok(()) } else { Err("enough text".into()) }
        }));
        HtmlRewriter::new(settings, |_: &[u8]| {}).write(self.html.as_bytes()).is_ok() && has_script.get()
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

pub(super) fn names_a_file(url: &Url) -> bool {
    url.path()
        .rsplit_once('.')
        .is_some_and(|(_, extension)| FILE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)))
}

/// The wait and the target in `5; url=/next`.
pub(super) fn refresh_target(content: &str) -> Option<(f64, &str)> {
    let (seconds, rest) = content.trim().split_once([';', ',', ' '])?;
    let rest = rest.trim_start_matches([';', ',', ' ']);
    let named = rest
        .get(..3)
        .filter(|name| name.eq_ignore_ascii_case("url"))
        .and_then(|_| rest[3..].trim_start().strip_prefix('='));
    Some((seconds.parse().ok()?, named.unwrap_or(rest).trim().trim_matches(['\'', '"'])))
}

fn tidy(text: &str) -> String {
    htmlize::unescape(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The markup's own words, with character references not yet decoded.
#[derive(Default)]
struct Found {
    base: Option<String>,
    refresh: Option<String>,
    title: String,
    titles_seen: usize,
    links: Vec<(String, String)>,
    positions: HashMap<String, usize>,
    /// The link that text now belongs to, unless that link has text already.
    open: Option<usize>,
}

impl Found {
    fn in_markup(html: &str) -> Self {
        let found = RefCell::new(Self::default());
        let with = |change: &dyn Fn(&mut Self)| {
            change(&mut found.borrow_mut());
            Ok(())
        };
        let handlers = [
            element!("a", |tag| with(&|found| found.open = found.add(tag.get_attribute("href")))),
            text!("a", |chunk| with(
                &|found| found.add_text(found.open.filter(|_| chunk.text_type() == TextType::Data), chunk.as_str())
            )),
            element!("a img[alt]", |tag| with(
                &|found| found.add_text(found.open, &format!(" {} ", tag.get_attribute("alt").unwrap_or_default()))
            )),
            element!("area, frame, iframe", |tag| with(&|found| {
                let link = found.add(tag.get_attribute(if tag.tag_name() == "area" { "href" } else { "src" }));
                found.add_text(
                    link,
                    &tag.get_attribute("alt").or_else(|| tag.get_attribute("title")).unwrap_or_default(),
                );
            })),
            element!("base[href]", |tag| with(
                &|found| found.base = found.base.take().or_else(|| tag.get_attribute("href"))
            )),
            element!("meta[http-equiv='refresh' i]", |tag| with(
                &|found| found.refresh = found.refresh.take().or_else(|| tag.get_attribute("content"))
            )),
            element!("title", |_| with(&|found| found.titles_seen += 1)),
            text!("title", |chunk| with(&|found| {
                if found.titles_seen == 1 {
                    append(&mut found.title, chunk.as_str());
                }
            })),
        ];
        let settings =
            handlers.into_iter().fold(Settings::new().with_strict(false), Settings::append_element_content_handler);
        let mut rewriter = HtmlRewriter::new(settings, |_: &[u8]| {});
        // Not strict and with no limit on memory, it has no reason to fail; if it did, what was found stands.
        let _ = rewriter.write(html.as_bytes()).and_then(|()| rewriter.end());
        found.into_inner()
    }

    /// The link's position, if it still needs a text.
    fn add(&mut self, written: Option<String>) -> Option<usize> {
        let mut written = written?;
        // Links that differ only in their fragment are one, and are not worth resolving each. `&#…;` and `#!` are no fragments.
        if let Some(at) =
            written.find('#').filter(|&at| !written[..at].ends_with('&') && !written[at..].starts_with("#!"))
        {
            written.truncate(at);
        }
        let position = *self.positions.entry_ref(written.as_str()).or_insert(self.links.len());
        if position == self.links.len() {
            self.links.push((written, String::new()));
        }
        self.links[position].1.trim().is_empty().then_some(position)
    }

    fn add_text(&mut self, link: Option<usize>, text: &str) {
        link.into_iter().for_each(|link| append(&mut self.links[link].1, text));
    }
}

fn append(text: &mut String, more: &str) {
    let more = if text.is_empty() { more.trim_start() } else { more };
    let room = MAX_TEXT_BYTES.saturating_sub(text.len());
    text.push_str(&more[..(0..=room.min(more.len())).rfind(|&end| more.is_char_boundary(end)).unwrap_or(0)]);
}
