//! Which blocks of the body are main text, and where that begins and ends.

use std::ops::Range;

use super::body::{Body, is_section_heading};
use super::headline::Headline;
use super::lines::{BUTTON_LETTERS, Line, PARAGRAPH};
use super::tree::Tree;
use crate::strings::starts_with_ignoring_case;
use crate::zone::Zone;

/// Up to this many lines between the headline and the body may be a lead.
const MAX_LEAD_LINES: usize = 6;
/// A line that ends in a colon introduces a list if it has more letters than this. A shorter one is a label.
const INTRODUCTION_LETTERS: usize = 25;
/// A link with this many letters around it is part of a sentence.
const OWN_LETTERS: usize = 15;
/// A line with more links than this is a list.
const MAX_TEXT_LINKS: usize = 2;
/// A line with more letters than this is no label.
const MAX_LABEL_LETTERS: usize = 3 * PARAGRAPH;
/// A label before a link may have this many spaces and punctuation marks, as well as its letters.
const LABEL_PUNCTUATION: usize = 3;
/// How many elements around a link are searched for a quotation or a cell.
const CELL_LEVELS: usize = 3;

#[rustfmt::skip]
const ADVERTISEMENT: [&str; 8] = [
    "ad", "advertisement", "advertising", "anzeige", "publicidad", "publicidade", "publicité", "sponsored",
];

/// How a publisher's calls to its readers begin.
#[rustfmt::skip]
const CALLS: [&str; 14] = [
    "also read", "click here", "don't miss", "follow ", "like us", "more:", "read also", "read more", "read next", "related",
    "see also", "sign up", "subscribe", "watch:",
];

/// Leaves `Main` only on the main text. Other candidates become `Aside`.
pub(super) fn keep_main(tree: &Tree, body: &Body, headline: Option<Headline>, zones: &mut [Zone]) {
    let text = trimmed_body(tree, body, headline, zones);
    let mut is_kept = vec![false; zones.len()];
    // Whether the last line of text introduced a list.
    let mut is_introduced = false;
    for at in text.clone().filter(|&at| zones[at] == Zone::Main) {
        let line = &tree.lines[at];
        if line.is_links() {
            is_kept[at] = (body.has_posts && line.heading > 0) || is_introduced || is_linked_text(tree, at);
        } else {
            is_kept[at] = !is_label(tree, at);
            is_introduced = line.letters > INTRODUCTION_LETTERS && tree.text(at).ends_with([':', '：']);
        }
    }

    // A heading over links that are dropped is dropped too.
    for at in text.start..text.end.saturating_sub(1) {
        if tree.lines[at].heading > 0 && tree.lines[at + 1].is_links() && !is_kept[at + 1] && !body.has_posts {
            is_kept[at] = false;
        }
    }

    // A lead may stand between the headline and the body. A news story's lead only repeats the story, and is left out.
    if let Some(headline) = headline
        && !tree.is_story
        && text.start <= headline.line + 1 + MAX_LEAD_LINES
    {
        for (at, line) in tree.lines.iter().enumerate().take(text.start).skip(headline.line + 1) {
            is_kept[at] = line.prose() > 0 || is_section_heading(tree, line);
        }
    }

    for (zone, is_kept) in zones.iter_mut().zip(is_kept) {
        if *zone == Zone::Main && !is_kept {
            *zone = Zone::Aside;
        }
    }
}

/// The body without the dates, names and labels before its first paragraph and after its last.
fn trimmed_body(tree: &Tree, body: &Body, headline: Option<Headline>, zones: &[Zone]) -> Range<usize> {
    let mut lines = body.lines.clone();
    let is_prose = |at: &usize| zones[*at] == Zone::Main && tree.lines[*at].prose() > 0;
    let has_title = headline.is_some_and(|headline| headline.is_title);
    // The text starts after its headline, unless a fifth of it or more comes before that.
    if let Some(headline) = headline
        && has_title
        && lines.contains(&headline.line)
        && 4 * tree.prose.of(&(lines.start..headline.line)) < tree.prose.of(&(headline.line..lines.end))
    {
        lines.start = headline.line + 1;
    }
    let (Some(first), Some(last)) = (lines.clone().find(is_prose), lines.clone().rfind(is_prose)) else {
        return lines;
    };

    let belongs = |at: usize| zones[at] == Zone::Main && is_text_element(tree, &tree.lines[at]);
    let mut start = first;
    for at in (lines.start..first).rev() {
        let line = &tree.lines[at];
        let is_subtitle =
            tree.is_story && line.heading > 0 && line.letters > PARAGRAPH / 2 && !are_siblings(tree, at, first);
        if belongs(at) && !is_subtitle {
            start = at;
        } else if has_title && zones[at] == Zone::Main {
            break;
        }
    }

    let mut end = last + 1;
    for (at, line) in (last + 1..).zip(&tree.lines[last + 1..lines.end]) {
        if belongs(at) && line.heading == 0 {
            end = at + 1;
        } else if has_title && line.heading == 0 && zones[at] == Zone::Main {
            break;
        }
    }
    start..end
}

fn are_siblings(tree: &Tree, one: usize, other: usize) -> bool {
    let parent = |at: usize| tree.blocks_around(&tree.lines[at]).next().map(|node| node.parent);
    parent(one) == parent(other)
}

/// Whether a line is in an element that authors write in. Templates put their labels in others.
fn is_text_element(tree: &Tree, line: &Line) -> bool {
    let Some(block) = tree.blocks_around(line).next() else {
        return true;
    };
    let is_for_text = matches!(
        block.name,
        b"blockquote" | b"dd" | b"dt" | b"li" | b"p" | b"pre" | b"summary" | b"td" | b"th"
    );
    is_for_text || line.heading > 0 || block.lines.len() > 1
}

/// Whether a line of links is part of the text: an address, a cell, or a link with some words around it.
fn is_linked_text(tree: &Tree, at: usize) -> bool {
    let line = &tree.lines[at];
    let text = tree.text(at);
    if line.links > MAX_TEXT_LINKS {
        return false;
    }
    let is_address =
        text.starts_with("http") || text.starts_with("www.") || (text.contains('@') && !text.contains(' '));
    let has_own_words = line.letters - line.linked >= OWN_LETTERS && !is_label(tree, at);
    let mut around = tree.names_around(line.node, CELL_LEVELS);
    let is_quoted_or_cell = around.any(|name| matches!(name, b"blockquote" | b"pre" | b"td" | b"th"));
    is_address || has_own_words || is_quoted_or_cell || is_lone_item(tree, at)
}

/// Whether a link is an item of a list in which those next to it are text.
fn is_lone_item(tree: &Tree, at: usize) -> bool {
    if at == 0 || at + 1 == tree.lines.len() || tree.block_name(&tree.lines[at]) != b"li" {
        return false;
    }
    let neighbours = [at - 1, at + 1];
    neighbours.iter().all(|&other| !tree.lines[other].is_links())
        && neighbours.iter().any(|&other| are_siblings(tree, at, other))
}

/// Whether it is a word of the template amid the text, or a pointer to another story.
fn is_label(tree: &Tree, at: usize) -> bool {
    let line = &tree.lines[at];
    let text = tree.text(at);
    if line.letters > MAX_LABEL_LETTERS {
        return false;
    }
    // `See also: <a>Another story</a>`
    let is_pointer = 2 * line.linked > line.letters
        && line.links == 1
        && text
            .split_once(':')
            .is_some_and(|(label, _)| label.len() <= line.letters - line.linked + LABEL_PUNCTUATION);
    let is_button = tree.nodes[line.node].name == b"button" && line.letters <= BUTTON_LETTERS && line.heading == 0;
    let begins_with = |start: &&str| starts_with_ignoring_case(text.as_bytes(), start.as_bytes());
    let is_call = tree.is_story && line.links > 0 && CALLS.iter().any(begins_with);
    is_pointer || is_button || is_call || ADVERTISEMENT.iter().any(|word| text.eq_ignore_ascii_case(word))
}
