//! The element that holds the main text.
//!
//! The search starts at the element with the most running text close under it. It then widens for as long as what it
//! gains is more of the same: further sections of a policy, posts of a thread, or parts of a story.

use std::ops::Range;

use super::asides::open_prose;
use super::headline::Headline;
use super::hints::Hint;
use super::lines::{Line, PARAGRAPH, Totals};
use super::nodes::ROOT;
use super::tree::Tree;
use crate::outline::Role;
use crate::zone::Zone;

pub(super) struct Body {
    pub lines: Range<usize>,
    /// Whether it is several posts, whose headings may be links to them.
    pub has_posts: bool,
}

pub(super) fn find(tree: &Tree, headline: Option<Headline>, zones: &[Zone]) -> Body {
    let prose = open_prose(tree, zones);
    let Some(core) = core(tree, headline, zones, &prose) else {
        let main = tree.nodes.iter().find(|node| node.role == Some(Role::Main));
        return Body {
            lines: main.unwrap_or(&tree.nodes[ROOT]).lines.clone(),
            has_posts: false,
        };
    };
    let body = &tree.nodes[widen(tree, core, headline, zones, &prose)];
    let is_title = |&at: &usize| {
        let line = &tree.lines[at];
        // In a story, a long one points to another story, and a short one names an item of a list.
        zones[at] == Zone::Main && is_linked_heading(line) && (!tree.is_story || line.letters < PARAGRAPH / 2)
    };
    Body {
        lines: body.lines.clone(),
        has_posts: body.lines.clone().filter(is_title).count() >= 2,
    }
}

fn is_linked_heading(line: &Line) -> bool {
    line.heading > 0 && line.is_links()
}

/// Whether it is a verse, an item or a cell, which need not be a sentence.
fn is_data(tree: &Tree, line: &Line) -> bool {
    line.links == 0 && line.heading == 0 && matches!(tree.block_name(line), b"li" | b"p" | b"pre" | b"td")
}

/// The element that a paragraph is one of the paragraphs of.
fn container(tree: &Tree, line: &Line) -> usize {
    let mut at = line.node;
    // The bound keeps the work small on a page of elements that are never closed.
    for _ in 0..8 {
        let node = &tree.nodes[at];
        let is_text = matches!(node.name, b"blockquote" | b"dd" | b"dl" | b"li" | b"ol" | b"p" | b"ul")
            || (line.prose() == 0 && matches!(node.name, b"table" | b"tbody" | b"tr"));
        let is_paragraph = node.lines.len() == 1 && !matches!(node.role, Some(Role::Article | Role::Main));
        if !(is_text || is_paragraph) || (node.hint == Hint::Body && line.letters > 5 * PARAGRAPH) {
            break;
        }
        at = node.parent;
    }
    at
}

fn core(tree: &Tree, headline: Option<Headline>, zones: &[Zone], prose: &Totals) -> Option<usize> {
    let mut scores = vec![0.0; tree.nodes.len()];
    for (at, line) in tree.lines.iter().enumerate() {
        if zones[at] != Zone::Main {
            continue;
        }
        if line.prose() > 0 {
            scores[container(tree, line)] += (line.letters - line.linked) as f64;
        } else if prose.all() > 0 && is_data(tree, line) {
            scores[container(tree, line)] += 0.3 * line.letters as f64;
        }
    }
    let mut best = None;
    let mut best_score = 0.0;
    for (at, node) in tree.nodes.iter().enumerate().rev() {
        let mut score = scores[at];
        if score == 0.0 {
            continue;
        }
        let is_only_child = node.lines == tree.nodes[node.parent].lines;
        if at != ROOT {
            scores[node.parent] += if is_only_child { 0.99 * score } else { 0.5 * score };
        }
        if node.hint == Hint::Body {
            score *= 1.5;
        }
        if tree.nodes[ROOT].has_main && !node.in_main {
            score *= 0.2;
        }
        // The text follows its headline closely.
        match headline {
            Some(headline) if node.lines.end <= headline.line => score *= 0.3,
            Some(headline) if node.lines.start > headline.line => {
                let between = prose.of(&(headline.line..node.lines.start)) as f64;
                score *= 0.3 + 0.7 / (1.0 + (between / 600.0).powi(2));
            }
            _ => {}
        }
        if score > best_score {
            best_score = score;
            best = Some(at);
        }
    }
    best
}

fn widen(tree: &Tree, core: usize, headline: Option<Headline>, zones: &[Zone], prose: &Totals) -> usize {
    let kin = kin(tree, core, zones, prose);
    let noise = Totals::new(&tree.lines, |at, line| {
        let is_noise = zones[at] == Zone::Main && line.prose() == 0 && line.heading == 0 && !is_data(tree, line);
        if is_noise { (line.letters + line.linked) / 2 } else { 0 }
    });
    let title = headline
        .filter(|headline| headline.is_title)
        .map(|headline| headline.line);
    let mut best = core;
    let mut at = core;
    while at != ROOT {
        let node = &tree.nodes[at];
        let has_title = title.is_some_and(|title| node.lines.contains(&title));
        let next = tree.lines.get(node.lines.end).map(|line| &tree.nodes[line.node]);
        let has_sequel = !tree.is_story && next.is_some_and(|next| next.context.in_article);
        if node.role == Some(Role::Main) || (has_title && node.name == b"article" && !has_sequel) {
            break;
        }
        at = node.parent;
        let inner = &tree.nodes[best].lines;
        let gained = |totals: &Totals| totals.of(&tree.nodes[at].lines) - totals.of(inner);
        let is_more_of_it = 2 * gained(&kin) > gained(&noise) + if tree.is_story { PARAGRAPH } else { 0 };
        let is_past_story = has_title && prose.of(&node.lines) > 10 * PARAGRAPH;
        let is_as_much_again = !is_past_story && gained(prose) > 3 * gained(&noise) + prose.of(inner) / 2;
        // Outside the news, a page's main element seldom has running text that is not its own.
        let is_own = !tree.is_story && node.in_main && !tree.nodes[ROOT].has_article && gained(prose) > gained(&noise);
        if is_more_of_it || is_as_much_again || is_own {
            best = at;
        }
    }
    best
}

/// The letters of the lines that are marked up like the core, or are under a heading of their own.
fn kin(tree: &Tree, core: usize, zones: &[Zone], prose: &Totals) -> Totals {
    let core_lines = tree.nodes[core].lines.clone();
    let longest = core_lines
        .clone()
        .max_by_key(|&at| prose.of(&(at..at + 1)))
        .unwrap_or(0);
    let core_heading =
        (core_lines.start.saturating_sub(2)..core_lines.end).find(|&at| is_section_heading(tree, &tree.lines[at]));
    let mut letters = vec![0; zones.len()];
    let mut section = 0..0;
    for (at, line) in tree.lines.iter().enumerate().filter(|&(at, _)| zones[at] == Zone::Main) {
        if is_section_heading(tree, line) {
            let around = tree
                .ancestors(line.node)
                .take(8)
                .find(|&node| tree.nodes[node].lines.end > at + 1);
            let is_peer = !tree.is_story || core_heading.is_some_and(|other| are_alike(tree, line, &tree.lines[other]));
            section = at..if is_peer {
                tree.nodes[around.unwrap_or(ROOT)].lines.end
            } else {
                at
            };
        } else if is_linked_heading(line) {
            section = 0..0;
        } else if line.prose() > 0 {
            let in_article = |line: &Line| tree.nodes[line.node].context.in_article;
            let is_further_article = !tree.is_story && in_article(line) && in_article(&tree.lines[longest]);
            let is_kin = section.contains(&at) || is_further_article || are_alike(tree, line, &tree.lines[longest]);
            letters[at] = if is_kin { line.letters } else { 0 };
        } else if section.contains(&at) && is_data(tree, line) {
            letters[at] = line.letters;
        }
    }
    Totals::new(&tree.lines, |at, _| letters[at])
}

pub(super) fn is_section_heading(tree: &Tree, line: &Line) -> bool {
    let is_control = matches!(tree.nodes[line.node].name, b"button" | b"dt" | b"summary");
    (line.heading > 1 || (is_control && line.letters > 12)) && !line.is_links()
}

/// Whether two lines are in elements of the same kinds and first classes, two levels up.
fn are_alike(tree: &Tree, one: &Line, other: &Line) -> bool {
    let mut has_class = false;
    let mut is_level = one.node == other.node;
    // A part of one paragraph may do without a `p`.
    let path = |line| {
        tree.blocks_around(line)
            .skip_while(|node| node.name == b"p" && node.class.is_empty())
    };
    for (one, other) in path(one).zip(path(other)).take(2) {
        if one.name != other.name || one.first_class() != other.first_class() {
            return false;
        }
        has_class |= !one.class.is_empty();
        is_level = one.depth == other.depth;
    }
    has_class || is_level
}
