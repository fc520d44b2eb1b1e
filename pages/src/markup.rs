//! One pass of the HTML standard's tokenizer over a page, keeping only what a crawl reads.

use std::convert::Infallible;

use hashbrown::HashMap;
use html5gum::{Emitter, State, Tokenizer};

const MAX_TEXT_BYTES: usize = 500;
/// Enough to tell an article from an empty shell.
const MAX_LETTERS: usize = 2000;
const ATTRIBUTES: [&[u8]; 8] = [b"href", b"src", b"alt", b"title", b"http-equiv", b"content", b"charset", b"type"];

#[derive(Default)]
pub(super) struct Found {
    pub base: Option<String>,
    pub refresh: Option<String>,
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
    /// Each distinct address as written, with its text.
    pub links: Vec<(String, Vec<u8>)>,
}

impl Found {
    /// The markup may be in any encoding that extends ASCII.
    pub fn in_markup(markup: &[u8]) -> Self {
        let mut found = Self::default();
        let Ok(()) = Tokenizer::new_with_emitter(
            markup,
            Reader { found: &mut found, tag: Tag::default(), place: Place::default() },
        )
        .finish();
        found
    }
}

struct Reader<'a> {
    found: &'a mut Found,
    tag: Tag,
    place: Place,
}

/// The tag being read. Its buffers serve every tag in turn.
#[derive(Default)]
struct Tag {
    name: Vec<u8>,
    is_end: bool,
    closes_itself: bool,
    last_start: Vec<u8>,
    attribute_name: Vec<u8>,
    values: [Vec<u8>; ATTRIBUTES.len()],
    present: [bool; ATTRIBUTES.len()],
    /// Where the current attribute's value goes, if it is wanted and the first of its name.
    slot: Option<usize>,
}

/// As much of the tree as matters: what the text now being read belongs to.
#[derive(Default)]
struct Place {
    positions: HashMap<String, usize>,
    /// The open link, unless it has a text already.
    link: Option<usize>,
    in_link: bool,
    in_title: bool,
    /// In a script, a style or the like, which only its own end tag can close.
    in_raw_text: bool,
    in_noscript: bool,
    svg_depth: usize,
}

impl Tag {
    fn get(&self, name: &str) -> Option<std::borrow::Cow<'_, str>> {
        let slot = ATTRIBUTES.iter().position(|known| *known == name.as_bytes()).filter(|&slot| self.present[slot])?;
        Some(String::from_utf8_lossy(&self.values[slot]))
    }

    fn begin(&mut self, is_end: bool) {
        self.name.clear();
        self.attribute_name.clear();
        (self.is_end, self.closes_itself, self.present, self.slot) = (is_end, false, Default::default(), None);
    }

    /// The attribute's name is complete.
    fn choose_slot(&mut self) {
        if !self.attribute_name.is_empty() {
            self.slot =
                ATTRIBUTES.iter().position(|known| *known == self.attribute_name).filter(|&slot| !self.present[slot]);
            if let Some(slot) = self.slot {
                self.present[slot] = true;
                self.values[slot].clear();
            }
            self.attribute_name.clear();
        }
    }
}

impl Reader<'_> {
    /// Returns the state that the tree builder would put the tokenizer in.
    fn open(&mut self) -> Option<State> {
        let (tag, found, place) = (&self.tag, &mut *self.found, &mut self.place);
        let mut add_link = |attribute| add_link(found, &mut place.positions, &tag.get(attribute)?);
        match &tag.name[..] {
            b"a" => (place.link, place.in_link) = (add_link("href"), tag.get("href").is_some()),
            name @ (b"area" | b"frame" | b"iframe") => {
                let link = add_link(if name == b"area" { "href" } else { "src" });
                add_text(found, link, tag.get("alt").or_else(|| tag.get("title")).unwrap_or_default().as_bytes());
            }
            b"img" | b"br" | b"p" | b"div" | b"li" | [b'h', b'1'..=b'6'] if place.link.is_some() => {
                add_text(found, place.link, format!(" {} ", tag.get("alt").unwrap_or_default()).as_bytes());
            }
            b"base" if found.base.is_none() => found.base = tag.get("href").map(String::from),
            b"meta" => {
                let content_if = |kind: &str| {
                    tag.get("http-equiv").filter(|said| said.eq_ignore_ascii_case(kind)).and(tag.get("content"))
                };
                found.content_types.extend(
                    tag.get("charset")
                        .map(|label| format!("charset={label}"))
                        .or(content_if("content-type").map(String::from)),
                );
                // A refresh for readers without scripts leads to "please enable JavaScript".
                if found.refresh.is_none() && !place.in_noscript {
                    found.refresh = content_if("refresh").map(String::from);
                }
            }
            b"noscript" => place.in_noscript = true,
            b"svg" if !tag.closes_itself => place.svg_depth += 1,
            b"script" => found.has_script = true,
            b"form" | b"button" => found.has_control = true,
            b"input" => {
                found.has_control = true;
                found.has_password_field |= tag.get("type").is_some_and(|kind| kind.eq_ignore_ascii_case("password"))
            }
            b"title" if place.svg_depth == 0 && found.title.is_none() => {
                (found.title, place.in_title) = (Some(Vec::new()), true)
            }
            _ => {}
        }
        // As for a reader with neither scripts nor frames, `noscript` and `noframes` hold markup.
        let state = match &tag.name[..] {
            _ if place.svg_depth > 0 && tag.closes_itself => None,
            b"title" | b"textarea" => Some(State::RcData),
            b"style" | b"xmp" | b"iframe" | b"noembed" => Some(State::RawText),
            b"script" => Some(State::ScriptData),
            b"plaintext" => Some(State::PlainText),
            _ => None,
        };
        place.in_raw_text = state.is_some();
        state
    }

    fn close(&mut self) {
        (self.place.in_raw_text, self.place.in_title) = (false, false);
        match &self.tag.name[..] {
            b"a" => (self.place.link, self.place.in_link) = (None, false),
            b"noscript" => self.place.in_noscript = false,
            b"svg" => self.place.svg_depth = self.place.svg_depth.saturating_sub(1),
            _ => {}
        }
    }
}

/// The link's position, if it still needs a text.
fn add_link(found: &mut Found, positions: &mut HashMap<String, usize>, written: &str) -> Option<usize> {
    // Links that differ only in their fragment are one, and not worth resolving each. `#!` may begin a path.
    let written =
        written.split_once('#').filter(|(_, fragment)| !fragment.starts_with('!')).map_or(written, |(page, _)| page);
    let position = *positions.entry_ref(written).or_insert(found.links.len());
    if position == found.links.len() {
        found.links.push((written.to_owned(), Vec::new()));
    }
    str::from_utf8(&found.links[position].1).is_ok_and(|text| text.trim().is_empty()).then_some(position)
}

fn is_inline(name: &[u8]) -> bool {
    matches!(name, b"b" | b"em" | b"i" | b"span" | b"strong" | b"u")
}

fn add_text(found: &mut Found, link: Option<usize>, text: &[u8]) {
    link.into_iter().for_each(|link| append(&mut found.links[link].1, text));
}

fn append(text: &mut Vec<u8>, more: &[u8]) {
    let more = if text.is_empty() { more.trim_ascii_start() } else { more };
    text.extend_from_slice(&more[..more.len().min(MAX_TEXT_BYTES - text.len())]);
}

impl Emitter for Reader<'_> {
    type Token = Infallible;

    fn emit_string(&mut self, text: &[u8]) {
        if self.place.in_raw_text {
            self.found.title.iter_mut().filter(|_| self.place.in_title).for_each(|title| append(title, text));
            return;
        }
        add_text(self.found, self.place.link, text);
        if self.found.letters < MAX_LETTERS && !self.place.in_noscript && !self.place.in_link {
            if !text.trim_ascii().is_empty() {
                append(&mut self.found.opening, text);
            } else if !self.found.opening.ends_with(b" ") {
                append(&mut self.found.opening, b" ");
            }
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
        self.tag.choose_slot();
        self.tag.last_start.clone_from(&self.tag.name);
        self.open()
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
        self.tag.choose_slot();
    }

    fn push_attribute_name(&mut self, piece: &[u8]) {
        self.tag.attribute_name.extend_from_slice(piece);
    }

    fn push_attribute_value(&mut self, piece: &[u8]) {
        self.tag.choose_slot();
        self.tag.slot.into_iter().for_each(|slot| self.tag.values[slot].extend_from_slice(piece));
    }

    fn set_last_start_tag(&mut self, name: Option<&[u8]>) {
        self.tag.last_start = name.unwrap_or_default().to_vec();
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.tag.is_end && self.tag.name == self.tag.last_start
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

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
