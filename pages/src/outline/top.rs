//! A menu that has no name, and is known by its place at the top of the page.
//!
//! Only what is "loose" counts here: the links, text and headings that are in no region.

use super::{Counts, PROSE_BYTES};

/// A menu has at least this many links.
const MIN_LINKS: usize = 3;
/// A piece of text with up to this many bytes only separates two links, as `|` and `•` do.
const SEPARATOR_BYTES: usize = 3;
/// A site's name and motto have up to this many bytes.
const MOTTO_BYTES: usize = 60;

#[derive(Default)]
pub(super) struct Top {
    links: usize,
    text: usize,
    /// What ended the top of the page, and how much had been read by then.
    end: Option<(End, Counts)>,
}

#[derive(Clone, Copy)]
pub(super) enum End {
    /// A first-level heading, or the main element.
    Headline,
    /// A lesser heading, an article or a paragraph.
    Block,
    /// More text than a motto has.
    Text,
}

impl Top {
    pub fn is_open(&self) -> bool {
        self.end.is_none()
    }

    pub fn has_enough_links(&self) -> bool {
        self.links >= MIN_LINKS
    }

    pub fn add_link(&mut self) {
        self.links += 1;
    }

    pub fn add_text(&mut self, bytes: usize, read: Counts) {
        if bytes > SEPARATOR_BYTES {
            self.text += bytes;
        }
        if self.text > MOTTO_BYTES {
            self.close(End::Text, read);
        }
    }

    pub fn close(&mut self, end: End, read: Counts) {
        self.end = Some((end, read));
    }

    /// How many of the page's links had been met when the menu ended, or 0 if there is none.
    pub fn menu_end(&self, page: Counts) -> usize {
        let Some((end, read)) = self.end else { return 0 };
        if !self.has_enough_links() {
            return 0;
        }
        let prose_after = page.prose - read.prose;
        let is_menu = match end {
            End::Headline => true,
            // Links that some words introduce, or that little follows, may be what the page is there to list.
            End::Block => self.text == 0 && read.headlines == 0 && prose_after >= PROSE_BYTES.max(read.prose),
            End::Text => false,
        };
        if is_menu { read.links } else { 0 }
    }
}
