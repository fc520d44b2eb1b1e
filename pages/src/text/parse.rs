//! From markup to a `Page`, in one pass of the HTML standard's tokenizer.

use std::convert::Infallible;

use html5gum::{Emitter, State, Tokenizer};

use super::page::{Attribute, Kind, Page, Span, Token};
use crate::elements::{is_block, is_ended_by, is_heading, is_unseen, is_void};
use crate::strings::{first_bytes, starts_with_ignoring_case};

/// Elements opened deeper than this are read, but cannot hide their content. Browsers stop nesting there too.
const MAX_DEPTH: usize = 512;
/// No more markup is read than this. Positions have 32 bits, and decoding can make a text three times as long.
const MAX_BYTES: usize = 1 << 30;

/// Room is reserved for no more markup than this.
const MAX_RESERVED_BYTES: usize = 1 << 20;
/// About how many bytes of markup a typical page has for each byte that is kept, each token and each attribute.
const MARKUP_PER_BYTE: usize = 2;
const MARKUP_PER_TOKEN: usize = 48;
const MARKUP_PER_ATTRIBUTE: usize = 80;

pub(super) fn parse(html: &str) -> Page {
    let mut page = Page::default();
    let markup = first_bytes(html.as_bytes(), MAX_BYTES);
    // Growing by steps would copy each of these several times.
    let expected = markup.len().min(MAX_RESERVED_BYTES);
    page.bytes.reserve(expected / MARKUP_PER_BYTE);
    page.tokens.reserve(expected / MARKUP_PER_TOKEN);
    page.attributes.reserve(expected / MARKUP_PER_ATTRIBUTE);

    tokenize(markup, &mut page, 0);
    page.link();
    page
}

/// `base_depth` is 0 for a page, and more for the content of a `noscript`.
fn tokenize(markup: &[u8], page: &mut Page, base_depth: usize) {
    let builder = Builder {
        page,
        base_depth,
        state: BuilderState::default(),
    };
    let Ok(()) = Tokenizer::new_with_emitter(markup, builder).finish();
}

struct Builder<'p> {
    page: &'p mut Page,
    base_depth: usize,
    state: BuilderState,
}

#[derive(Default)]
struct BuilderState {
    /// The start tags of the open elements, from the outermost.
    open: Vec<usize>,
    /// How many elements were open outside the outermost hidden one.
    hidden_from: Option<usize>,
    /// This and the next three describe the tag that is being read.
    name: Vec<u8>,
    is_end_tag: bool,
    closes_itself: bool,
    first_attribute: usize,
    /// The element whose content is not markup, such as `script`, while it is open.
    raw_element: Vec<u8>,
    /// The content of the open `noscript`, which is tokenized at its end.
    noscript: Vec<u8>,
    comment: Vec<u8>,
}

impl Builder<'_> {
    fn store(&mut self, bytes: &[u8]) -> Span {
        let start = self.page.bytes.len();
        self.page.bytes.extend_from_slice(bytes);
        Span::new(start, self.page.bytes.len())
    }

    fn push(&mut self, kind: Kind, text: &[u8]) -> usize {
        let text = self.store(text);
        self.page
            .tokens
            .push(Token::new(kind, text, self.base_depth + self.state.open.len()));
        self.page.tokens.len() - 1
    }

    /// A text comes in pieces, which are joined into one token.
    #[inline]
    fn add_text(&mut self, text: &[u8]) {
        if let Some(last) = self.page.tokens.last_mut()
            && last.kind == Kind::Text
            && last.text.end as usize == self.page.bytes.len()
        {
            self.page.bytes.extend_from_slice(text);
            last.text.end = self.page.bytes.len() as u32;
        } else {
            self.push(Kind::Text, text);
        }
    }

    /// Reads a start tag. Gives the state that a browser would put the tokenizer in.
    fn start(&mut self, name: &[u8]) -> Option<State> {
        // In SVG these may close themselves. If they were taken as open, the rest of the page would be their text.
        let is_empty = self.state.closes_itself && matches!(name, b"title" | b"style");
        if is_empty || (name == b"noscript" && self.base_depth > 0) {
            return None;
        }
        if is_block(name) {
            self.close_implied_by(name);
        }
        let index = self.push(Kind::Start, name);
        self.page.tokens[index].attributes = Span::new(self.state.first_attribute, self.page.attributes.len());
        // These never hide anything here, because pages hide their whole body until a script has run.
        if matches!(name, b"html" | b"head" | b"body") {
            return None;
        }
        self.read_attributes(index);

        let is_in_hidden = self.state.hidden_from.is_some();
        let is_closed = is_void(name) || (self.state.closes_itself && (is_in_hidden || name == b"svg"));
        let has_room = self.state.open.len() < MAX_DEPTH || (is_unseen(name) && !is_in_hidden);
        if !is_closed && has_room {
            if !is_in_hidden && self.page.tokens[index].is_hidden {
                self.state.hidden_from = Some(self.state.open.len());
            }
            self.state.open.push(index);
        }

        let state = match name {
            b"textarea" | b"title" => State::RcData,
            b"plaintext" => State::PlainText,
            b"script" => State::ScriptData,
            b"iframe" | b"noembed" | b"noscript" | b"style" | b"xmp" => State::RawText,
            _ => return None,
        };
        name.clone_into(&mut self.state.raw_element);
        Some(state)
    }

    /// Works out whether an element is hidden, and whether it is a block.
    fn read_attributes(&mut self, index: usize) {
        let mut is_hidden = is_unseen(self.page.text(index));
        let mut makes_block = is_block(self.page.text(index));
        for (name, value) in self.page.attributes(index) {
            match name {
                b"hidden" => is_hidden |= !value.eq_ignore_ascii_case(b"until-found"),
                b"style" => {
                    is_hidden |= has_rule(value, b"display", &[b"none"]);
                    is_hidden |= has_rule(value, b"visibility", &[b"hidden"]);
                    makes_block |= has_rule(value, b"display", &[b"block", b"flex", b"grid"]);
                }
                _ => {}
            }
        }
        self.page.tokens[index].is_hidden = is_hidden;
        self.page.tokens[index].is_block = makes_block;
    }

    /// Closes the elements whose end tag may be left out before this block.
    fn close_implied_by(&mut self, name: &[u8]) {
        for depth in (0..self.state.open.len()).rev() {
            let open = self.page.text(self.state.open[depth]);
            if is_ended_by(open, name) {
                self.close_from(depth);
            } else if is_block(open) || is_unseen(open) {
                break;
            }
        }
    }

    fn end(&mut self, name: &[u8]) {
        self.end_raw_element();
        let depth = self.state.open.iter().rposition(|&element| {
            let open = self.page.text(element);
            open == name || (is_heading(open) && is_heading(name))
        });
        let mut ends_block = is_block(name);
        if let Some(depth) = depth {
            for &element in &self.state.open[depth..] {
                let open = self.page.text(element);
                let is_styled_block = self.page.tokens[element].is_block && !is_block(open);
                ends_block |= is_styled_block;
            }
            self.close_from(depth + 1);
        }
        let index = self.push(Kind::End, name);
        self.page.tokens[index].is_block = ends_block;
        if let Some(depth) = depth {
            self.close_from(depth);
        }
    }

    /// Ends an element that holds no markup. A `noscript` is tokenized by itself, so that a tag left open in it cannot
    /// swallow the page.
    fn end_raw_element(&mut self) {
        self.state.raw_element.clear();
        if !self.state.noscript.is_empty() {
            if let Some(&element) = self.state.open.last()
                && self.page.text(element) == b"noscript"
            {
                tokenize(&self.state.noscript, self.page, self.state.open.len());
            }
            self.state.noscript.clear();
        }
    }

    fn close_from(&mut self, depth: usize) {
        self.state.open.truncate(depth);
        self.state.hidden_from = self.state.hidden_from.filter(|&from| from < depth);
    }

    fn begin_tag(&mut self, is_end_tag: bool) {
        self.state.name.clear();
        self.state.is_end_tag = is_end_tag;
        self.state.closes_itself = false;
        self.state.first_attribute = self.page.attributes.len();
    }
}

/// Whether an inline style gives a property one of these values.
fn has_rule(style: &[u8], property: &[u8], values: &[&[u8]]) -> bool {
    for rule in style.split(|&byte| byte == b';') {
        let mut parts = rule.splitn(2, |&byte| byte == b':').map(<[u8]>::trim_ascii);
        if let (Some(name), Some(value)) = (parts.next(), parts.next())
            && name.eq_ignore_ascii_case(property)
            && values.iter().any(|known| starts_with_ignoring_case(value, known))
        {
            return true;
        }
    }
    false
}

impl Emitter for Builder<'_> {
    type Token = Infallible;

    fn emit_string(&mut self, text: &[u8]) {
        match &self.state.raw_element[..] {
            b"iframe" | b"noembed" | b"script" | b"style" => {}
            b"noscript" => self.state.noscript.extend_from_slice(text),
            _ => self.add_text(text),
        }
    }

    fn init_start_tag(&mut self) {
        self.begin_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.begin_tag(true);
    }

    fn push_tag_name(&mut self, piece: &[u8]) {
        self.state.name.extend_from_slice(piece);
    }

    fn set_self_closing(&mut self) {
        self.state.closes_itself = true;
    }

    fn init_attribute(&mut self) {
        let name = self.store(b"");
        self.page.attributes.push(Attribute { name, value: name });
    }

    fn push_attribute_name(&mut self, piece: &[u8]) {
        let end = self.store(piece).end;
        if let Some(attribute) = self.page.attributes.last_mut() {
            attribute.name.end = end;
            attribute.value = Span { start: end, end };
        }
    }

    fn push_attribute_value(&mut self, piece: &[u8]) {
        let end = self.store(piece).end;
        if let Some(attribute) = self.page.attributes.last_mut() {
            attribute.value.end = end;
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        // The buffer is taken out while `self` is borrowed, and put back so that the next tag reuses it.
        let name = std::mem::take(&mut self.state.name);
        let state = if self.state.is_end_tag {
            self.end(&name);
            None
        } else {
            self.start(&name)
        };
        self.state.name = name;
        state
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.state.is_end_tag && self.state.name == self.state.raw_element
    }

    fn init_comment(&mut self) {
        self.state.comment.clear();
    }

    fn push_comment(&mut self, piece: &[u8]) {
        self.state.comment.extend_from_slice(piece);
    }

    fn emit_current_comment(&mut self) {
        let comment = std::mem::take(&mut self.state.comment);
        self.push(Kind::Comment, &comment);
        self.state.comment = comment;
    }

    // A processing instruction is kept as the comment `?target data`.
    fn init_processing_instruction(&mut self) {
        self.init_comment();
    }

    fn push_processing_instruction_target(&mut self, target: &[u8]) {
        self.push_comment(b"?");
        self.push_comment(target);
        self.push_comment(b" ");
    }

    fn push_processing_instruction_data(&mut self, piece: &[u8]) {
        self.push_comment(piece);
    }

    fn emit_current_processing_instruction(&mut self) {
        self.emit_current_comment();
    }

    fn emit_eof(&mut self) {
        self.end_raw_element();
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn pop_token(&mut self) -> Option<Infallible> {
        None
    }

    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn emit_current_doctype(&mut self) {}
}
