//! Which blocks of the body are main text, and where that begins and ends.

use std::ops::Range;

use super::body::{Body, is_section_heading};
use super::headline::Headline;
use super::lines::{Line, PARAGRAPH};
use super::tree::Tree;
use crate::zone::Zone;

/// Leaves `Main` only on the main text. Other candidates become `Aside`.
pub(super) fn keep_main(tree: &Tree, body: &Body, headline: Option<Headline>, zones: &mut [Zone]) {
    let text = extent(tree, body, headline, zones);
    let mut is_kept = vec![false; zones.len()];
    // Whether the last line outside a list announced one.
    let mut is_announced = false;
    for at in text.clone().filter(|&at| zones[at] == Zone::Main) {
        let line = &tree.lines[at];
        if line.is_links() {
            is_kept[at] = (body.has_posts && line.heading > 0) || is_announced || is_linked_text(tree, at);
        } else {
            is_kept[at] = !is_label(tree, at);
            is_announced = line.letters > 25 && tree.text(at).ends_with([':', '：']);
        }
    }
    // A heading goes with what is under it.
    let mut is_next_kept = false;
    for at in text.clone().rev() {
        let line = &tree.lines[at];
        if line.heading > 0 && is_kept[at] && !is_next_kept && at + 1 < text.end && tree.lines[at + 1].is_links() {
            is_kept[at] = body.has_posts;
        }
        is_next_kept = is_kept[at];
    }
    // The lead may stand between the headline and the body.
    if let Some(headline) = headline.filter(|headline| !tree.is_story && headline.line < text.start) {
        let between = headline.line + 1..text.start;
        for at in between.clone().filter(|_| between.len() <= 6) {
            is_kept[at] = tree.lines[at].prose() > 0 || is_section_heading(tree, &tree.lines[at]);
        }
    }
    for (zone, is_kept) in zones.iter_mut().zip(is_kept) {
        if *zone == Zone::Main && !is_kept {
            *zone = Zone::Aside;
        }
    }
}

/// The body without the dates, names and labels before its first paragraph and after its last.
fn extent(tree: &Tree, body: &Body, headline: Option<Headline>, zones: &[Zone]) -> Range<usize> {
    let mut lines = body.lines.clone();
    let is_prose = |at: &usize| zones[*at] == Zone::Main && tree.lines[*at].prose() > 0;
    let is_story = headline.is_some_and(|headline| headline.is_title);
    if let Some(headline) = headline.filter(|headline| is_story && lines.contains(&headline.line))
        && 4 * tree.prose.of(&(lines.start..headline.line)) < tree.prose.of(&(headline.line..lines.end))
    {
        lines.start = headline.line + 1;
    }
    let (Some(first), Some(last)) = (lines.clone().find(is_prose), lines.clone().rfind(is_prose)) else { return lines };

    let belongs = |at: usize| zones[at] == Zone::Main && is_text_element(tree, &tree.lines[at]);
    let mut start = first;
    for at in (lines.start..first).rev() {
        let line = &tree.lines[at];
        let is_subtitle =
            tree.is_story && line.heading > 0 && line.letters > PARAGRAPH / 2 && !are_siblings(tree, at, first);
        if belongs(at) && !is_subtitle {
            start = at;
        } else if is_story && zones[at] == Zone::Main {
            break;
        }
    }
    let mut end = last + 1;
    for (at, line) in (last + 1..).zip(&tree.lines[last + 1..lines.end]) {
        if belongs(at) && line.heading == 0 {
            end = at + 1;
        } else if is_story && line.heading == 0 && zones[at] == Zone::Main {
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
    let block = tree.blocks_around(line).next();
    line.heading > 0
        || block.is_none_or(|node| {
            node.lines.len() > 1
                || matches!(
                    node.name,
                    b"blockquote" | b"dd" | b"dt" | b"li" | b"p" | b"pre" | b"summary" | b"td" | b"th"
                )
        })
}

/// A link that is a sentence, an address or a cell is part of the text.
fn is_linked_text(tree: &Tree, at: usize) -> bool {
    let line = &tree.lines[at];
    let text = tree.text(at);
    let mut around = tree.ancestors(line.node).take(3).map(|at| tree.nodes[at].name);
    let is_address =
        text.starts_with("http") || text.starts_with("www.") || (text.contains('@') && !text.contains(' '));
    let has_own_words = line.letters - line.linked >= 15 && line.links <= 2 && !is_label(tree, at);
    let is_lone_item = tree.block_name(line) == b"li"
        && [at.wrapping_sub(1), at + 1].iter().all(|&other| tree.lines.get(other).is_some_and(|line| !line.is_links()))
        && (are_siblings(tree, at, at.saturating_sub(1)) || are_siblings(tree, at, at + 1));
    is_address
        || has_own_words
        || is_lone_item
        || around.any(|name| matches!(name, b"blockquote" | b"pre" | b"td" | b"th"))
}

/// Whether it is a word of the template amid the text, or a pointer to another story.
fn is_label(tree: &Tree, at: usize) -> bool {
    let line = &tree.lines[at];
    let text = tree.text(at);
    if line.letters > 3 * PARAGRAPH {
        return false;
    }
    let is_pointer = 2 * line.linked > line.letters
        && line.links == 1
        && text.split_once(':').is_some_and(|(label, _)| label.len() <= line.letters - line.linked + 3);
    let is_button = tree.nodes[line.node].name == b"button" && line.letters <= 12 && line.heading == 0;
    let begins_with = |start: &&str| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    let is_call = tree.is_story && line.links > 0 && CALLS.iter().any(begins_with);
    is_pointer || is_button || is_call || ADVERTISEMENT.iter().any(|word| text.eq_ignore_ascii_case(word))
}

const ADVERTISEMENT: [&str; 8] =
    ["ad", "advertisement", "advertising", "anzeige", "publicidad", "publicidade", "publicité", "sponsored"];

/// How a publisher's calls to its readers begin.
#[rustfmt::skip]
const CALLS: [&str; 14] = [
    "also read", "click here", "don't miss", "follow ", "like us", "more:", "read also", "read more", "read next", "related",
    "see also", "sign up", "subscribe", "watch:",
];
