//! An HTML page, with its title, its links and its text.

use std::mem::take;
use std::sync::OnceLock;

use encoding_rs::Encoding;
use url::{Position, Url};

use crate::decode::decode;
use crate::links::{Link, Resolver, distinct};
use crate::markup::{Found, tidy_text};
use crate::place::Place;
use crate::refresh::{Refresh, script_leads_to};
use crate::text::{ZonedText, zoned_text};
use crate::zone::Zone;

/// A refresh that waits longer than this is a link, not a redirect: the page is there to be read first.
const MAX_REFRESH_SECONDS: u32 = 10;
/// On a page with more links than this, a refresh is a redirect only if it does not wait at all.
const MAX_REFRESH_LINKS: usize = 3;

/// A shell is a page that its scripts will fill. It says little more than "Loading", so it has fewer letters than this.
const SHELL_LETTERS: usize = 50;
/// A shell may have this many links, such as one to help on turning scripts on.
const SHELL_LINKS: usize = 2;

/// A page with scripts and fewer letters than this is probably waiting for them.
const NEARLY_EMPTY_LETTERS: usize = 200;

/// An HTML page, with its title, its links and its text.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// Its decoded markup. If the page was rendered, this is the markup that its scripts left.
    pub html: String,
    /// Its title.
    pub title: Option<String>,
    /// Its links to other pages, in order, each once.
    pub links: Vec<Link>,
    /// Whether it was rendered in the browser.
    pub rendered: bool,
    /// Whether its links were dropped because, once resolved, they took more than 1 MiB plus eight times the page's
    /// size.
    pub has_oversized_links: bool,
    /// Why it was not rendered, if it needed to be.
    pub render_fault: Option<String>,
    /// Where a refresh redirects it.
    pub(super) refresh: Option<Url>,
    pub(super) has_password_field: bool,
    /// Whether it has a form, a field or a button.
    pub(super) has_control: bool,
    /// How its text outside links begins.
    pub(super) opening: String,
    pub(super) has_script: bool,
    /// How many letters and digits it has outside links. The count stops at about 2,000.
    pub(super) letters: usize,
    text: OnceLock<ZonedText>,
}

impl Document {
    /// Reads a page that was saved from `url`, in whatever encoding a browser would find.
    pub fn from_bytes(bytes: &[u8], url: &Url) -> Self {
        let (html, encoding) = decode(bytes, None);
        Self::read(html, url, encoding, None)
    }

    /// Reads the markup of the page at `url`.
    pub fn from_html(html: String, url: &Url) -> Self {
        Self::read(html, url, encoding_rs::UTF_8, None)
    }

    /// Reads a page that was served at `url`, in this encoding, and with this `Refresh` header.
    pub(super) fn read(html: String, url: &Url, encoding: &'static Encoding, refresh_header: Option<&str>) -> Self {
        let mut found = Found::in_markup(&html);
        let resolver = Resolver::new(url, found.base.as_deref(), encoding);
        let links = resolver.resolve_links(take(&mut found.links), html.len());
        let has_oversized_links = links.is_none();
        let mut links = links.unwrap_or_default();

        let mut redirect = None;
        if let Some(refresh) = Refresh::soonest(refresh_header, &found.refreshes)
            && !refresh.target.is_empty()
            && let Some(target) = resolver.resolve(refresh.target)
        {
            if refresh.seconds > MAX_REFRESH_SECONDS || (refresh.seconds > 0 && links.len() > MAX_REFRESH_LINKS) {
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
            title: found.title.take().map(tidy_text).filter(|title| !title.is_empty()),
            links: distinct(links, url),
            has_oversized_links,
            has_script: found.has_script,
            has_password_field: found.has_password_field,
            has_control: found.has_control,
            opening: tidy_text(take(&mut found.opening)),
            letters: found.letters,
            ..Self::default()
        };
        if redirect.is_none() && document.is_blank() {
            redirect = noscript_redirect(&found, url, &resolver);
        }
        // A page that refreshes itself is no redirect.
        document.refresh = redirect.filter(|target| target[..Position::AfterQuery] != url[..Position::AfterQuery]);
        // The markup moves in last, because `found` borrows from it.
        document.html = html;
        document
    }

    /// Its [visible text](crate::visible_text), with a line for each block. It is worked out on first use.
    pub fn text(&self) -> &str {
        &self.zoned_text().text
    }

    /// For each line of its [text](Self::text), the part of the page that it is in.
    pub fn zones(&self) -> &[Zone] {
        &self.zoned_text().zones
    }

    fn zoned_text(&self) -> &ZonedText {
        self.text.get_or_init(|| zoned_text(&self.html))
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

/// Where a refresh inside `<noscript>` leads, if the page's script leads there too, as a shortener's does.
///
/// Most other such refreshes lead to "please enable JavaScript".
fn noscript_redirect(found: &Found<'_>, url: &Url, resolver: &Resolver) -> Option<Url> {
    let refresh = Refresh::parse(found.noscript_refresh.as_deref()?)?;
    let target = resolver.resolve(refresh.target)?;
    script_leads_to(&found.script(), url, &target, resolver).then_some(target)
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
