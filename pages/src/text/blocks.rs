//! The text of what is not hidden, by block.

use std::borrow::Cow;
use std::ops::Range;

use super::page::{Kind, Page};
use crate::strings::{is_tidy_ascii, single_spaced};

pub(super) struct Block {
    pub text: String,
    /// Its tokens, from its first piece of text to its last.
    pub tokens: Range<usize>,
}

pub(super) fn texts(page: &Page, range: Range<usize>) -> Vec<String> {
    read(page, range).into_iter().map(|block| block.text).collect()
}

pub(super) fn read(page: &Page, range: Range<usize>) -> Vec<Block> {
    let mut reader = Reader::default();
    for index in page.shown(range) {
        let token = &page.tokens[index];
        match token.kind {
            Kind::Start if page.text(index) == b"br" => reader.break_line(),
            Kind::Start | Kind::End if token.is_block => reader.end_block(),
            Kind::End if page.text(index) == b"a" => reader.after_link = true,
            Kind::Text => reader.add_text(page, index),
            _ => {}
        }
    }
    reader.end_block();
    reader.blocks
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    text: Vec<u8>,
    tokens: Range<usize>,
    /// Whether the last thing read was a line break.
    after_break: bool,
    /// Whether the last thing read was the end of a link.
    after_link: bool,
}

impl Reader {
    fn add_text(&mut self, page: &Page, index: usize) {
        let text = page.text(index);
        if self.text.is_empty() {
            self.tokens.start = index;
        }
        self.tokens.end = index + 1;
        // Two links with nothing between them are items of a menu, which a style sheet spaces. If the second does not
        // begin with a capital, it may be the rest of a word.
        if self.after_link
            && text.first().is_some_and(u8::is_ascii_uppercase)
            && page.parent(index).is_some_and(|parent| page.name(parent) == b"a")
        {
            self.text.push(b' ');
        }
        self.text.extend_from_slice(text);
        self.after_link = false;
        self.after_break &= text.trim_ascii().is_empty();
    }

    /// One break may wrap a sentence; two make a paragraph.
    fn break_line(&mut self) {
        if self.after_break {
            self.end_block();
        } else if !self.text.is_empty() {
            self.text.push(b' ');
        }
        self.after_break = true;
    }

    fn end_block(&mut self) {
        if !self.text.trim_ascii().is_empty() {
            let text = tidy(&self.text);
            if !text.trim().is_empty() {
                self.blocks.push(Block {
                    text,
                    tokens: self.tokens.clone(),
                });
            }
        }
        self.text.clear();
    }
}

fn tidy(bytes: &[u8]) -> String {
    let bytes = bytes.trim_ascii();
    // The strict check is several times as fast as the lossy one.
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    if is_tidy_ascii(bytes) {
        return text.into_owned();
    }
    let mut text = single_spaced(&text, char::is_whitespace);
    if !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        // A soft hyphen or a joiner is invisible, but would split a word for a search. A terminal would take a control
        // character as a command.
        text.retain(|character| {
            !character.is_control() && !matches!(character, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}')
        });
    }
    text
}
