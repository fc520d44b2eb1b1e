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
use scanner::{Scanner, Text};
use tag::{Attribute, Tag};

const MAX_TEXT_BYTES: usize = 500;
/// Enough to tell an article from an empty shell.
const MAX_LETTERS: usize = 2000;
/// Enough for a script that only redirects.
const MAX_SCRIPT_BYTES: usize = 1 << 14;
/// Room for this many links spares most pages any growing.
const USUAL_LINKS: usize = 200;

#[derive(Default)]
pub(super) struct Found<'a> {
    pub base: Option<String>,
    /// The content of each `<meta>` refresh.
    pub refreshes: Vec<String>,
    /// That of the first one for readers without scripts.
    pub noscript_refresh: Option<String>,
    /// Its scripts, as they are written.
    scripts: Vec<&'a str>,
    /// What each `<meta>` says of the encoding, as a `Content-Type` would.
    pub content_types: Vec<String>,
    pub title: Option<Vec<u8>>,
    pub has_script: bool,
    pub has_password_field: bool,
    /// A form, a field or a button.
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
            numbers: HashMap::with_capacity(USUAL_LINKS),
            inside: Inside::default(),
        };
        let mut scanner = Scanner::new(markup);
        let mut tag = Tag::default();
        while scanner.next_tag(&mut tag, |text| reader.add_text(text)) {
            reader.part_words(&tag.name);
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
    numbers: HashMap<Cow<'a, str>, usize>,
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
    /// If the element holds no markup, this takes its content from the scanner.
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
        // As for a reader with neither scripts nor frames, `noscript` and `noframes` hold markup.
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
            b"img" | b"br" | b"p" | b"div" | b"li" | [b'h', b'1'..=b'6'] => {
                if let Some(link) = self.inside.link_without_text {
                    for piece in [b" ", tag.get(Attribute::Alt).unwrap_or_default().as_bytes(), b" "] {
                        append(&mut self.found.links[link].text, piece);
                    }
                }
            }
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

    /// Gives the link's position, if it still needs a text.
    fn add_link(&mut self, tag: &Tag<'a>, attribute: Attribute) -> Option<usize> {
        let address = without_fragment(tag.get(attribute)?);
        let links = &mut self.found.links;
        let number = *self.numbers.entry(address.clone()).or_insert(links.len());
        if number == links.len() {
            links.push(WrittenLink {
                address,
                text: Vec::new(),
                place: Place::Content,
            });
        }
        self.outline.add_link(number);
        is_blank(&links[number].text).then_some(number)
    }

    /// A link whose text is in an attribute.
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
            append(
                so_far,
                if so_far.is_empty() {
                    text.unindented()
                } else {
                    text.bytes
                },
            );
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

    /// Most tags end a word of the page's opening.
    fn part_words(&mut self, name: &[u8]) {
        let opening = &mut self.found.opening;
        if opening.len() < MAX_TEXT_BYTES && !opening.ends_with(b" ") && !is_inline(name) {
            append(opening, b" ");
        }
    }
}

/// Links that differ only in their fragment are one, and not worth resolving each. `#!` may begin a path.
fn without_fragment(address: Cow<'_, str>) -> Cow<'_, str> {
    let Some(at) = memchr::memchr(b'#', address.as_bytes()).filter(|&at| !address[at..].starts_with("#!")) else {
        return address;
    };
    match address {
        Cow::Borrowed(address) => Cow::Borrowed(&address[..at]),
        Cow::Owned(address) => Cow::Owned(address[..at].to_owned()),
    }
}

/// Of a letter beyond ASCII, the first byte counts.
fn count_letters(text: &[u8]) -> usize {
    // The compiler adds many bytes at once, if their sum is a byte too.
    let count = |chunk: &[u8]| {
        chunk
            .iter()
            .map(|byte| u8::from(byte.is_ascii_alphanumeric() | (*byte >= 0xc3)))
            .sum::<u8>()
    };
    text.chunks(128).map(|chunk| usize::from(count(chunk))).sum()
}

fn is_blank(text: &[u8]) -> bool {
    text.first()
        .is_none_or(|first| !first.is_ascii_graphic() && str::from_utf8(text).is_ok_and(|text| text.trim().is_empty()))
}

fn is_inline(name: &[u8]) -> bool {
    matches!(name, b"b" | b"em" | b"i" | b"span" | b"strong" | b"u")
}

fn append(text: &mut Vec<u8>, more: &[u8]) {
    let more = if text.is_empty() { more.trim_ascii_start() } else { more };
    text.extend_from_slice(&more[..more.len().min(MAX_TEXT_BYTES - text.len())]);
}
