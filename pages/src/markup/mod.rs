//! One pass of the HTML standard's tokenizer over a page, keeping only what a crawl reads.

mod tag;

use std::convert::Infallible;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use html5gum::{Emitter, State, Tokenizer};

use crate::outline::Outline;
use crate::place::Place;
use tag::{Attribute, Tag};

const MAX_TEXT_BYTES: usize = 500;
/// Enough to tell an article from an empty shell.
const MAX_LETTERS: usize = 2000;
/// Enough for a script that only redirects.
const MAX_SCRIPT_BYTES: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Found {
    pub base: Option<String>,
    /// The content of each `<meta>` refresh.
    pub refreshes: Vec<String>,
    /// That of the first one for readers without scripts.
    pub noscript_refresh: Option<String>,
    /// How its scripts begin, end to end.
    pub script: Vec<u8>,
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
    pub links: Vec<WrittenLink>,
}

pub(super) struct WrittenLink {
    pub address: String,
    pub text: Vec<u8>,
    pub place: Place,
}

impl Found {
    /// The markup may be in any encoding that extends ASCII.
    pub fn in_markup(markup: &[u8]) -> Self {
        let mut found = Self::default();
        let mut outline = Outline::default();
        let reader = Reader {
            found: &mut found,
            outline: &mut outline,
            tag: Tag::default(),
            numbers: HashTable::with_capacity(128),
            hasher: DefaultHashBuilder::default(),
            inside: Inside::default(),
        };
        let Ok(()) = Tokenizer::new_with_emitter(markup, reader).finish();
        let places = outline.places(found.links.len());
        for (link, place) in found.links.iter_mut().zip(places) {
            link.place = place;
        }
        found
    }
}

struct Reader<'a> {
    found: &'a mut Found,
    outline: &'a mut Outline,
    tag: Tag,
    /// The links' positions, by the hash of their addresses.
    numbers: HashTable<usize>,
    hasher: DefaultHashBuilder,
    inside: Inside,
}

/// As much of the tree as matters: what the text now being read belongs to.
#[derive(Default)]
struct Inside {
    link: bool,
    /// The open link, unless it has a text already.
    link_without_text: Option<usize>,
    title: bool,
    /// A script, a style or the like, which only its own end tag can close. It is empty elsewhere.
    raw_element: Vec<u8>,
    noscript: bool,
    svg_depth: usize,
    template_depth: usize,
}

impl Reader<'_> {
    fn open(&mut self) {
        if !(self.tag.closes_itself && self.inside.svg_depth > 0) {
            self.outline.open(&self.tag.element());
        }
        match &self.tag.name[..] {
            b"a" => {
                self.inside.link_without_text = self.add_link(Attribute::Href);
                self.inside.link = self.tag.bytes(Attribute::Href).is_some();
            }
            b"area" => self.add_embedded_link(Attribute::Href),
            b"frame" | b"iframe" => self.add_embedded_link(Attribute::Src),
            b"img" | b"br" | b"p" | b"div" | b"li" | [b'h', b'1'..=b'6'] => {
                if let Some(link) = self.inside.link_without_text {
                    for piece in [b" ", self.tag.get(Attribute::Alt).unwrap_or_default().as_bytes(), b" "] {
                        append(&mut self.found.links[link].text, piece);
                    }
                }
            }
            b"base" if self.found.base.is_none() => self.found.base = self.tag.get(Attribute::Href).map(String::from),
            b"meta" => self.read_meta(),
            b"noscript" => self.inside.noscript = true,
            b"svg" if !self.tag.closes_itself => self.inside.svg_depth += 1,
            b"template" => self.inside.template_depth += 1,
            b"script" => self.found.has_script = true,
            b"form" | b"button" => self.found.has_control = true,
            b"input" => {
                self.found.has_control = true;
                self.found.has_password_field |= self.tag.has(Attribute::Type, "password");
            }
            b"title" if self.inside.svg_depth == 0 && self.found.title.is_none() => {
                self.found.title = Some(Vec::new());
                self.inside.title = true;
            }
            _ => {}
        }
    }

    /// The state that the tree builder would put the tokenizer in after this start tag.
    fn next_state(&self) -> Option<State> {
        // As for a reader with neither scripts nor frames, `noscript` and `noframes` hold markup.
        match &self.tag.name[..] {
            _ if self.inside.svg_depth > 0 && self.tag.closes_itself => None,
            b"title" | b"textarea" => Some(State::RcData),
            b"style" | b"xmp" | b"iframe" | b"noembed" => Some(State::RawText),
            b"script" => Some(State::ScriptData),
            b"plaintext" => Some(State::PlainText),
            _ => None,
        }
    }

    fn close(&mut self) {
        self.outline.close(&self.tag.name);
        self.inside.raw_element.clear();
        self.inside.title = false;
        match &self.tag.name[..] {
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

    fn read_meta(&mut self) {
        let content = || self.tag.get(Attribute::Content).map(String::from);
        if let Some(label) = self.tag.get(Attribute::Charset) {
            self.found.content_types.push(format!("charset={label}"));
        } else if self.tag.has(Attribute::HttpEquiv, "content-type") {
            self.found.content_types.extend(content());
        }
        if self.tag.has(Attribute::HttpEquiv, "refresh") && self.inside.template_depth == 0 {
            if !self.inside.noscript {
                self.found.refreshes.extend(content());
            } else if self.found.noscript_refresh.is_none() {
                self.found.noscript_refresh = content();
            }
        }
    }

    /// Gives the link's position, if it still needs a text.
    fn add_link(&mut self, attribute: Attribute) -> Option<usize> {
        let written = self.tag.get(attribute)?;
        // Links that differ only in their fragment are one, and not worth resolving each. `#!` may begin a path.
        let address = match written.split_once('#') {
            Some((page, fragment)) if !fragment.starts_with('!') => page,
            _ => &written,
        };
        let links = &mut self.found.links;
        let hash = |address: &str| self.hasher.hash_one(address);
        let is_same = |&number: &usize| links[number].address == address;
        let entry = self.numbers.entry(hash(address), is_same, |&number| hash(&links[number].address));
        let number = *entry.or_insert(links.len()).get();
        if number == links.len() {
            links.push(WrittenLink { address: address.to_owned(), text: Vec::new(), place: Place::Content });
        }
        self.outline.add_link(number);
        str::from_utf8(&links[number].text).is_ok_and(|text| text.trim().is_empty()).then_some(number)
    }

    /// A link whose text is in an attribute.
    fn add_embedded_link(&mut self, attribute: Attribute) {
        if let Some(link) = self.add_link(attribute)
            && let Some(text) = self.tag.get(Attribute::Alt).or_else(|| self.tag.get(Attribute::Title))
        {
            append(&mut self.found.links[link].text, text.as_bytes());
        }
    }

    fn add_raw_text(&mut self, text: &[u8]) {
        if self.inside.raw_element == b"script" {
            let room = MAX_SCRIPT_BYTES - self.found.script.len();
            self.found.script.extend_from_slice(&text[..text.len().min(room)]);
        } else if self.inside.title
            && let Some(title) = &mut self.found.title
        {
            append(title, text);
        }
    }
}

fn is_inline(name: &[u8]) -> bool {
    matches!(name, b"b" | b"em" | b"i" | b"span" | b"strong" | b"u")
}

fn append(text: &mut Vec<u8>, more: &[u8]) {
    let more = if text.is_empty() { more.trim_ascii_start() } else { more };
    text.extend_from_slice(&more[..more.len().min(MAX_TEXT_BYTES - text.len())]);
}

impl Emitter for Reader<'_> {
    type Token = Infallible;

    fn emit_string(&mut self, text: &[u8]) {
        if !self.inside.raw_element.is_empty() {
            return self.add_raw_text(text);
        }
        if let Some(link) = self.inside.link_without_text {
            append(&mut self.found.links[link].text, text);
        }
        if self.inside.noscript || self.inside.link {
            return;
        }
        let length = text.trim_ascii().len();
        if length == 0 {
            if self.found.letters < MAX_LETTERS && !self.found.opening.ends_with(b" ") {
                append(&mut self.found.opening, b" ");
            }
            return;
        }
        self.outline.add_prose(length);
        if self.found.letters < MAX_LETTERS {
            append(&mut self.found.opening, text);
            // Of a letter beyond ASCII, the first byte.
            self.found.letters += text.iter().filter(|byte| byte.is_ascii_alphanumeric() || **byte >= 0xc3).count();
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        let opening = &mut self.found.opening;
        if opening.len() < MAX_TEXT_BYTES && !opening.ends_with(b" ") && !is_inline(&self.tag.name) {
            append(opening, b" ");
        }
        if self.tag.is_end {
            self.close();
            return None;
        }
        self.tag.end_attribute_name();
        self.open();
        let state = self.next_state();
        if state.is_some() {
            self.inside.raw_element.clone_from(&self.tag.name);
        }
        state
    }

    fn init_start_tag(&mut self) {
        self.tag.begin(false);
    }

    fn init_end_tag(&mut self) {
        self.tag.begin(true);
    }

    fn push_tag_name(&mut self, piece: &[u8]) {
        self.tag.name.extend_from_slice(piece);
    }

    fn set_self_closing(&mut self) {
        self.tag.closes_itself = true;
    }

    fn init_attribute(&mut self) {
        self.tag.end_attribute_name();
    }

    fn push_attribute_name(&mut self, piece: &[u8]) {
        self.tag.attribute_name.extend_from_slice(piece);
    }

    fn push_attribute_value(&mut self, piece: &[u8]) {
        self.tag.push_value(piece);
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.tag.is_end && self.tag.name == self.inside.raw_element
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}

    // Comments, doctypes and processing instructions hold no link.
    fn emit_eof(&mut self) {}
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}
