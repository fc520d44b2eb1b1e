//! The measures of a block of text.

use std::ops::Range;

use crate::text::blocks::Block;
use crate::text::page::{Kind, Page};
use crate::zone::Zone;

/// A block with this many letters outside links is a paragraph, whatever it ends with.
pub(super) const PARAGRAPH: usize = 70;
/// A button with up to this many letters is a label. A longer one may be the title of a panel.
pub(super) const BUTTON_LETTERS: usize = 12;
/// A sentence with fewer letters than this outside its links is only links.
const MIN_SENTENCE_LETTERS: usize = 3;

/// The measures of one block. It is called a line because it is one in the page's text.
#[derive(Clone, Copy, Default)]
pub(super) struct Line {
    pub letters: usize,
    /// How many of the letters are in links.
    pub linked: usize,
    pub links: usize,
    /// Whether one of its links leads to another page.
    pub leads_away: bool,
    pub ends_sentence: bool,
    /// The level of the heading that it is in, or 0.
    pub heading: u8,
    /// The innermost node that holds all of it.
    pub node: usize,
}

impl Line {
    /// Whether it is links and next to nothing else. A sentence with links in it does not count, nor does a heading
    /// that links to its own section.
    pub fn is_links(&self) -> bool {
        let plain = self.letters - self.linked;
        if self.linked == 0 || (self.heading > 0 && !self.leads_away) {
            return false;
        }
        if self.ends_sentence {
            plain < MIN_SENTENCE_LETTERS
        } else {
            2 * plain <= self.linked && plain < PARAGRAPH
        }
    }

    /// Its letters if it is running text, and otherwise none.
    pub fn prose(&self) -> usize {
        let is_running = self.ends_sentence || self.letters - self.linked >= PARAGRAPH;
        if is_running && self.heading == 0 && !self.is_links() {
            self.letters
        } else {
            0
        }
    }
}

pub(super) fn measure(page: &Page, blocks: &[Block]) -> Vec<Line> {
    let mut lines = Vec::with_capacity(blocks.len());
    let mut tokens = page.shown(page.all());
    let mut link = OpenLink::default();
    for block in blocks {
        lines.push(measure_block(page, block, &mut tokens, &mut link));
        // A link that is never closed would have the rest of the page as its text.
        if !link.tokens.is_empty() && !page.is_closed(link.tokens.start) {
            link = OpenLink::default();
        }
    }
    lines
}

/// Takes `tokens` as far as the end of the block. `link` is the last link that was opened, perhaps in an earlier block.
fn measure_block(page: &Page, block: &Block, tokens: &mut impl Iterator<Item = usize>, link: &mut OpenLink) -> Line {
    let mut line = Line {
        ends_sentence: ends_sentence(&block.text),
        ..Line::default()
    };
    let mut last_counted_link = None;
    for index in tokens {
        match page.tokens[index].kind {
            Kind::Start if page.text(index) == b"a" => *link = OpenLink::new(page, index),
            Kind::Text if index >= block.tokens.start => {
                let letters = count_letters(page.text(index));
                line.letters += letters;
                if letters > 0 && link.tokens.contains(&index) {
                    line.linked += letters;
                    line.links += usize::from(last_counted_link != Some(link.tokens.start));
                    line.leads_away |= link.leads_away;
                    last_counted_link = Some(link.tokens.start);
                }
            }
            _ => {}
        }
        if index + 1 >= block.tokens.end {
            break;
        }
    }
    line
}

#[derive(Default)]
struct OpenLink {
    tokens: Range<usize>,
    leads_away: bool,
}

impl OpenLink {
    fn new(page: &Page, element: usize) -> Self {
        match page.attribute(element, "href") {
            Some(href) => Self {
                tokens: element..page.end(element),
                leads_away: !href.starts_with(b"#"),
            },
            None => Self::default(),
        }
    }
}

/// Counts letters and digits, by their first byte.
///
/// The characters that begin with 0xC2 or 0xE2 are punctuation. Those that begin with a higher byte than 0xE2 count
/// twice, since a Chinese, Japanese or Korean character says as much as two or three letters.
fn count_letters(text: &[u8]) -> usize {
    let mut letters = 0;
    // A count that fits in a byte lets the compiler take many bytes at once.
    for chunk in text.chunks(64) {
        let mut count = 0_u8;
        for &byte in chunk {
            let is_letter = byte.is_ascii_alphanumeric() | ((byte > 0xc2) & (byte != 0xe2));
            count += u8::from(is_letter) + u8::from(byte > 0xe2);
        }
        letters += usize::from(count);
    }
    letters
}

fn ends_sentence(text: &str) -> bool {
    let text = text.trim_end_matches(['"', '\'', ')', ']', '”', '’', '»', '“', '」', '』', '）', ' ']);
    let is_cut_short = text.ends_with("...");
    !is_cut_short && text.ends_with(['.', '!', '?', '。', '．', '！', '？', '؟', '۔', '।', '։', '።', '။', '។'])
}

/// Running totals of a measure, which give its sum over any run of lines at once.
pub(super) struct Totals(Vec<usize>);

impl Totals {
    pub fn new(lines: &[Line], measure: impl Fn(usize, &Line) -> usize) -> Self {
        let mut totals = Vec::with_capacity(lines.len() + 1);
        let mut total = 0;
        totals.push(0);
        for (at, line) in lines.iter().enumerate() {
            total += measure(at, line);
            totals.push(total);
        }
        Self(totals)
    }

    /// The totals over only the lines that are in [`Zone::Main`].
    pub fn in_main(lines: &[Line], zones: &[Zone], measure: impl Fn(&Line) -> usize) -> Self {
        Self::new(
            lines,
            |at, line| if zones[at] == Zone::Main { measure(line) } else { 0 },
        )
    }

    /// The measure of one line.
    pub fn at(&self, line: usize) -> usize {
        self.0[line + 1] - self.0[line]
    }

    pub fn of(&self, lines: &Range<usize>) -> usize {
        self.0[lines.end] - self.0[lines.start]
    }

    pub fn all(&self) -> usize {
        self.0[self.0.len() - 1]
    }
}
