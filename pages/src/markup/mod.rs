//! One pass over a page's tags and text, keeping only what a crawl reads.

mod escapes;
mod scanner;
mod search;
mod tag;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use hashbrown::HashMap;

use crate::outline::{Element, Outline};
use crate::place::Place;
use crate::strings::{first_bytes, is_tidy_ascii, single_spaced};
use scanner::{Scanner, Text};
use tag::{Attribute, Tag};

/// A title, a link's text and the page's opening are cut at this length.
const MAX_TEXT_BYTES: usize = 500;
/// Letters are counted this far, which is enough to tell an article from an empty shell.
const MAX_LETTERS: usize = 2000;
/// Scripts are read this far, which is enough for one that only redirects.
const MAX_SCRIPT_BYTES: usize = 1 << 14;
/// Room for this many links spares most pages any growing.
const USUAL_LINKS: usize = 200;

/// What one pass over a page's markup finds.
#[derive(Default)]
pub(super) struct Found<'a> {
    pub base: Option<String>,
    /// The content of each `<meta>` refresh.
    pub refreshes: Vec<String>,
    /// The content of the first refresh inside `<noscript>`.
    pub noscript_refresh: Option<String>,
    /// Its scripts, as they are written.
    scripts: Vec<&'a str>,
    /// What each `<meta>` says of the encoding, as a `Content-Type` would.
    pub content_types: Vec<String>,
    pub title: Option<Vec<u8>>,
    pub has_script: bool,
    pub has_password_field: bool,
    /// Whether it has a form, a field or a button.
    pub has_control: bool,
    /// How the text outside links begins.
    pub opening: Vec<u8>,
    /// The letters and digits of the visible text outside links, counted as far as 2,000.
    pub letters: usize,
    /// One for each distinct address.
    pub links: Vec<WrittenLink<'a>>,
}

pub(super) struct WrittenLink<'a> {
    pub address: Cow<'a, str>,
    pub text: Vec<u8>,
    pub place: Place,
}

impl<'a> Found<'a> {
    pub fn in_markup(markup: &'a str) -> Self {
        let mut reader = Reader {
            found: Self {
                links: Vec::with_capacity(USUAL_LINKS),
                ..Self::default()
            },
            outline: Outline::default(),
            link_positions: HashMap::with_capacity(USUAL_LINKS),
            inside: Inside::default(),
        };

        let mut scanner = Scanner::new(markup);
        let mut tag = Tag::default();
        while scanner.next_tag(&mut tag, |text| reader.add_text(text)) {
            reader.separate_words(&tag.name);
            if tag.is_end {
                reader.close(&tag.name);
            } else {
                reader.open(&tag, &mut scanner);
            }
        }

        let Reader { mut found, outline, .. } = reader;
        let places = outline.places(found.links.len());
        for (link, place) in found.links.iter_mut().zip(places) {
            link.place = place;
        }
        found
    }

    /// How its scripts begin, end to end.
    pub fn script(&self) -> Vec<u8> {
        self.scripts
            .iter()
            .flat_map(|script| escapes::script(script))
            .take(MAX_SCRIPT_BYTES)
            .collect()
    }
}

struct Reader<'a> {
    found: Found<'a>,
    outline: Outline,
    /// The links' positions, by their addresses.
    link_positions: HashMap<Cow<'a, str>, usize>,
    inside: Inside,
}

/// As much of the tree as matters: what the text now being read belongs to.
#[derive(Default)]
struct Inside {
    link: bool,
    /// The open link, unless it has a text already.
    link_without_text: Option<usize>,
    noscript: bool,
    svg_depth: usize,
    template_depth: usize,
}

impl<'a> Reader<'a> {
    /// Reads a start tag. If the element holds no markup, its content is taken from the scanner too.
    fn open(&mut self, tag: &Tag<'a>, scanner: &mut Scanner<'a>) {
        let is_empty = tag.closes_itself && self.inside.svg_depth > 0;
        if !is_empty {
            self.outline.open(&Element {
                name: &tag.name,
                role: tag.get(Attribute::Role).unwrap_or_default().as_bytes(),
                class: tag.get(Attribute::Class).unwrap_or_default().as_bytes(),
                id: tag.get(Attribute::Id).unwrap_or_default().as_bytes(),
            });
        }
        // `noscript` and `noframes` are read as markup, as in a browser with neither scripts nor frames.
        let mut raw_text = || if is_empty { "" } else { scanner.raw_text(&tag.name) };
        match &tag.name[..] {
            b"a" => {
                self.inside.link_without_text = self.add_link(tag, Attribute::Href);
                self.inside.link = tag.is_given(Attribute::Href);
            }
            b"area" => self.add_embedded_link(tag, Attribute::Href),
            b"frame" => self.add_embedded_link(tag, Attribute::Src),
            b"iframe" => {
                self.add_embedded_link(tag, Attribute::Src);
                raw_text();
            }
            b"img" | b"br" | b"p" | b"div" | b"li" | [b'h', b'1'..=b'6'] => self.separate_link_text(tag),
            b"base" if self.found.base.is_none() => self.found.base = tag.get(Attribute::Href).map(String::from),
            b"meta" => self.read_meta(tag),
            b"noscript" => self.inside.noscript = true,
            b"svg" if !tag.closes_itself => self.inside.svg_depth += 1,
            b"template" => self.inside.template_depth += 1,
            b"script" => {
                self.found.has_script = true;
                self.found.scripts.push(raw_text());
            }
            b"form" | b"button" => self.found.has_control = true,
            b"input" => {
                self.found.has_control = true;
                self.found.has_password_field |= tag.has(Attribute::Type, "password");
            }
            b"title" if self.inside.svg_depth == 0 && self.found.title.is_none() => {
                append(self.found.title.insert(Vec::new()), &escapes::title(raw_text()));
            }
            b"noembed" | b"plaintext" | b"style" | b"textarea" | b"title" | b"xmp" => {
                raw_text();
            }
            _ => {}
        }
    }

    fn close(&mut self, name: &[u8]) {
        self.outline.close(name);
        match name {
            b"a" => {
                self.inside.link = false;
                self.inside.link_without_text = None;
            }
            b"noscript" => self.inside.noscript = false,
            b"svg" => self.inside.svg_depth = self.inside.svg_depth.saturating_sub(1),
            b"template" => self.inside.template_depth = self.inside.template_depth.saturating_sub(1),
            _ => {}
        }
    }

    /// Inside a link, adds a space at a tag that ends a word, and the `alt` of an image.
    #[inline]
    fn separate_link_text(&mut self, tag: &Tag<'_>) {
        if let Some(link) = self.inside.link_without_text {
            for piece in [b" ", tag.get(Attribute::Alt).unwrap_or_default().as_bytes(), b" "] {
                append(&mut self.found.links[link].text, piece);
            }
        }
    }

    fn read_meta(&mut self, tag: &Tag<'_>) {
        let content = || tag.get(Attribute::Content).map(String::from);
        if let Some(label) = tag.get(Attribute::Charset) {
            self.found.content_types.push(format!("charset={label}"));
        } else if tag.has(Attribute::HttpEquiv, "content-type") {
            self.found.content_types.extend(content());
        }
        if tag.has(Attribute::HttpEquiv, "refresh") && self.inside.template_depth == 0 {
            if !self.inside.noscript {
                self.found.refreshes.extend(content());
            } else if self.found.noscript_refresh.is_none() {
                self.found.noscript_refresh = content();
            }
        }
    }

    /// Adds the link whose address is in this attribute. Gives its position, if it still needs a text.
    fn add_link(&mut self, tag: &Tag<'a>, attribute: Attribute) -> Option<usize> {
        let address = without_fragment(tag.get(attribute)?);
        let links = &mut self.found.links;
        let position = *self.link_positions.entry(address.clone()).or_insert(links.len());
        if position == links.len() {
            links.push(WrittenLink {
                address,
                text: Vec::new(),
                place: Place::Content,
            });
        }
        self.outline.add_link(position);
        is_blank(&links[position].text).then_some(position)
    }

    /// Adds a link whose text is in an attribute too.
    fn add_embedded_link(&mut self, tag: &Tag<'a>, attribute: Attribute) {
        if let Some(link) = self.add_link(tag, attribute)
            && let Some(text) = tag.get(Attribute::Alt).or_else(|| tag.get(Attribute::Title))
        {
            append(&mut self.found.links[link].text, text.as_bytes());
        }
    }

    #[inline(always)]
    fn add_text(&mut self, text: Text<'_>) {
        if let Some(link) = self.inside.link_without_text {
            let so_far = &mut self.found.links[link].text;
            let more = if so_far.is_empty() {
                text.unindented()
            } else {
                text.bytes
            };
            append(so_far, more);
        }
        if self.inside.noscript || self.inside.link {
            return;
        }

        let length = text.unindented().trim_ascii_end().len();
        if length == 0 {
            if self.found.letters < MAX_LETTERS && !self.found.opening.ends_with(b" ") {
                append(&mut self.found.opening, b" ");
            }
            return;
        }
        self.outline.add_prose(length);
        if self.found.letters < MAX_LETTERS {
            append(&mut self.found.opening, text.bytes);
            self.found.letters += count_letters(text.unindented());
        }
    }

    /// Adds a space to the page's opening at a tag that ends a word, as most tags do.
    fn separate_words(&mut self, name: &[u8]) {
        let opening = &mut self.found.opening;
        if opening.len() < MAX_TEXT_BYTES && !opening.ends_with(b" ") && !is_inline(name) {
            append(opening, b" ");
        }
    }
}

/// Drops a fragment, so that links which differ only in theirs are resolved once.
/// `#!` stays, since it may begin a path.
fn without_fragment(address: Cow<'_, str>) -> Cow<'_, str> {
    let Some(at) = memchr::memchr(b'#', address.as_bytes()).filter(|&at| !address[at..].starts_with("#!")) else {
        return address;
    };
    match address {
        Cow::Borrowed(address) => Cow::Borrowed(&address[..at]),
        Cow::Owned(address) => Cow::Owned(address[..at].to_owned()),
    }
}

/// Counts letters and digits. Beyond ASCII, every character from `À` on counts, by its first byte.
fn count_letters(text: &[u8]) -> usize {
    let mut letters = 0;
    // The compiler adds many bytes at once if their sum fits in a byte too.
    for chunk in text.chunks(128) {
        let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() | (*byte >= 0xc3);
        letters += usize::from(chunk.iter().map(|byte| u8::from(is_letter(byte))).sum::<u8>());
    }
    letters
}

fn is_blank(text: &[u8]) -> bool {
    // Most texts begin with a visible character, and need no decoding.
    let Some(first) = text.first() else { return true };
    !first.is_ascii_graphic() && str::from_utf8(text).is_ok_and(|text| text.trim().is_empty())
}

fn is_inline(name: &[u8]) -> bool {
    matches!(name, b"b" | b"em" | b"i" | b"span" | b"strong" | b"u")
}

/// Adds to a text, up to [`MAX_TEXT_BYTES`]. A text never begins with white space.
fn append(text: &mut Vec<u8>, more: &[u8]) {
    let more = if text.is_empty() { more.trim_ascii_start() } else { more };
    text.extend_from_slice(first_bytes(more, MAX_TEXT_BYTES - text.len()));
}

/// One of the texts in [`Found`], with single spaces and no control characters.
pub(super) fn tidy_text(mut bytes: Vec<u8>) -> String {
    bytes.truncate(bytes.trim_ascii_end().len());
    let text = String::from_utf8(bytes).unwrap_or_else(|error| {
        // A long text may have been cut inside a character.
        String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]).into_owned()
    });
    if is_tidy_ascii(text.as_bytes()) {
        return text;
    }
    // A terminal that shows the text would take control characters as commands.
    single_spaced(&text, |character| character.is_whitespace() || character.is_control())
}
