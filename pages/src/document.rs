//! What a crawl reads in a page: its links and its title.

use std::borrow::Cow;
use std::mem::take;
use std::sync::OnceLock;

use encoding_rs::Encoding;
use hashbrown::HashTable;
use linkweave_lru::page_url;
use url::{Position, Url};

use crate::markup::Found;
use crate::place::Place;
use crate::refresh::{Refresh, script_leads_to};
use crate::spacing::{is_tidy_ascii, single_spaced};
use crate::text::zoned_text;
use crate::urls::{web_url, without_credentials};
use crate::zone::Zone;

/// A refresh that waits longer, or that waits at all on a page of many links, is a page that moves on, not a redirect.
const MAX_REFRESH_SECONDS: u32 = 10;

/// A long `<base>` is repeated in every relative link. Once resolved, a page's links may take this many bytes, and this
/// many more for each byte of the page.
const LINK_BYTES: usize = 1 << 20;
const LINK_BYTES_PER_BYTE: usize = 8;
/// A shell that waits for its scripts says "Loading" at most, and links to help on turning them on.
const SHELL_LETTERS: usize = 50;
const SHELL_LINKS: usize = 2;

/// A page with scripts and fewer letters than this is probably waiting for them.
const NEARLY_EMPTY_LETTERS: usize = 200;

/// An HTML page.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// Its markup, decoded; if it was rendered, as its scripts left it.
    pub html: String,
    /// Its title.
    pub title: Option<String>,
    /// Its links to other pages, in order, each once.
    pub links: Vec<Link>,
    /// Whether it was rendered in the browser.
    pub rendered: bool,
    /// Whether its links, once resolved, took over 1 MiB more than eight times its size. It then has none.
    pub has_oversized_links: bool,
    /// Why it was not rendered, if it needed to be.
    pub render_fault: Option<String>,
    pub(super) refresh: Option<Url>,
    pub(super) has_password_field: bool,
    pub(super) has_control: bool,
    /// How its text begins.
    pub(super) opening: String,
    pub(super) has_script: bool,
    pub(super) letters: usize,
    text: OnceLock<(String, Vec<Zone>)>,
}

/// A link of `a`, `area`, `frame` or `iframe`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// The page that it leads to, with any known wrapper opened.
    pub url: Url,
    /// The first text that the page gives it: its own, or an image's `alt`.
    pub text: String,
    /// Where it stands. A link that is in both places counts as content.
    pub place: Place,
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
        let mut found = Found::in_markup(&html);
        let base = found
            .base
            .as_ref()
            .and_then(|base| url.join(base).ok())
            .unwrap_or_else(|| url.clone());
        let join = |written: &str| {
            let encode: &dyn Fn(&str) -> Cow<'_, [u8]> = &|text| encoding.encode(text).0;
            let legacy = (encoding.output_encoding() != encoding_rs::UTF_8).then_some(encode);
            Url::options()
                .base_url(Some(&base))
                .encoding_override(legacy)
                .parse(written)
                .ok()
        };
        let mut links = Vec::with_capacity(found.links.len());
        let mut link_bytes = 0;
        let most_link_bytes = LINK_BYTES + LINK_BYTES_PER_BYTE * html.len();
        for link in take(&mut found.links) {
            let Some(joined) = join(&link.address) else { continue };
            link_bytes += joined.as_str().len();
            if link_bytes > most_link_bytes {
                links = Vec::new();
                break;
            }
            if let Some(url) = web_url(joined) {
                links.push(Link {
                    url,
                    text: tidy(link.text),
                    place: link.place,
                });
            }
        }
        let resolve = |written: &str| web_url(join(written)?);
        // Of several refreshes, a browser obeys the soonest.
        let refreshes = refresh_header
            .into_iter()
            .chain(found.refreshes.iter().map(String::as_str));
        let soonest = refreshes
            .filter_map(Refresh::parse)
            .min_by_key(|refresh| refresh.seconds);
        let mut redirect = None;
        if let Some(Refresh { seconds, target }) = soonest.filter(|refresh| !refresh.target.is_empty())
            && let Some(target) = resolve(target)
        {
            if seconds > MAX_REFRESH_SECONDS || (seconds > 0 && links.len() > 3) {
                links.push(Link {
                    url: target,
                    text: String::new(),
                    place: Place::Content,
                });
            } else {
                redirect = Some(target);
            }
        }
        let mut document = Self {
            title: found.title.take().map(tidy).filter(|title| !title.is_empty()),
            // What was found borrows from the markup until the end.
            html: String::new(),
            links: distinct(links, url),
            rendered: false,
            has_oversized_links: link_bytes > most_link_bytes,
            has_script: found.has_script,
            has_password_field: found.has_password_field,
            has_control: found.has_control,
            opening: tidy(take(&mut found.opening)),
            letters: found.letters,
            render_fault: None,
            text: OnceLock::new(),
            refresh: None,
        };
        // A refresh for readers without scripts mostly leads to "please enable JavaScript". A shortener's leads where
        // its script does.
        if redirect.is_none() && document.is_blank() {
            let refresh = found.noscript_refresh.as_deref().and_then(Refresh::parse);
            let target = refresh.and_then(|refresh| resolve(refresh.target));
            redirect = target.filter(|target| script_leads_to(&found.script(), url, target, resolve));
        }
        // A page that refreshes itself is not going anywhere.
        document.refresh = redirect.filter(|target| target[..Position::AfterQuery] != url[..Position::AfterQuery]);
        document.html = html;
        document
    }

    /// Its [visible text](crate::visible_text), with a line for each block. It is worked out on first use.
    pub fn text(&self) -> &str {
        &self.text.get_or_init(|| zoned_text(&self.html)).0
    }

    /// For each line of its [text](Self::text), the part of the page that it is in.
    pub fn zones(&self) -> &[Zone] {
        &self.text.get_or_init(|| zoned_text(&self.html)).1
    }

    /// Whether it has scripts and next to no text, so that a browser would probably show more.
    pub fn waits_for_scripts(&self) -> bool {
        self.has_script && self.letters < NEARLY_EMPTY_LETTERS
    }

    /// Whether it has nothing for a reader, or is a shell that waits for its scripts.
    pub fn is_blank(&self) -> bool {
        let is_shell = self.has_script && self.letters < SHELL_LETTERS && self.links.len() <= SHELL_LINKS;
        is_shell || (self.letters == 0 && self.links.is_empty())
    }

    /// Whether it has no link and hardly a sentence.
    pub(super) fn has_next_to_nothing(&self) -> bool {
        self.links.is_empty() && self.letters < SHELL_LETTERS
    }
}

/// Each page once, with the first text that it is given, and never the page at `own` itself.
fn distinct(links: Vec<Link>, own: &Url) -> Vec<Link> {
    let own = page_url(without_credentials(own.clone()));
    let hasher = hashbrown::DefaultHashBuilder::default();
    let hash = |url: &Url| std::hash::BuildHasher::hash_one(&hasher, url.as_str());
    let mut kept: Vec<Link> = Vec::with_capacity(links.len());
    let mut positions = HashTable::<usize>::with_capacity(links.len());
    for link in links {
        let url = page_url(link.url);
        if url == own {
            continue;
        }
        let code = hash(&url);
        let Some(&position) = positions.find(code, |&position| kept[position].url == url) else {
            positions.insert_unique(code, kept.len(), |&position| hash(&kept[position].url));
            kept.push(Link { url, ..link });
            continue;
        };
        let first = &mut kept[position];
        if first.text.is_empty() {
            first.text = link.text;
        }
        if link.place == Place::Content {
            first.place = Place::Content;
        }
    }
    kept
}

fn tidy(mut bytes: Vec<u8>) -> String {
    bytes.truncate(bytes.trim_ascii_end().len());
    let text = String::from_utf8(bytes).unwrap_or_else(|error| {
        // A long text may have been cut inside a character.
        String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into_owned()
    });
    if is_tidy_ascii(text.as_bytes()) {
        return text;
    }
    // Control characters would command a terminal that shows the text.
    single_spaced(&text, |sign| sign.is_whitespace() || sign.is_control())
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
        assert_eq!(
            (page.title.as_deref(), page.links[0].text.as_str()),
            (Some("a [2Jb c"), "d")
        );
    }
}
