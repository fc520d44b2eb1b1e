//! The element that holds the main text.
//!
//! The search starts at the element with the most running text close under it. It then widens for as long as what it
//! gains is more of the same: further sections of a policy, posts of a thread, or parts of a story.

use std::ops::Range;

use super::asides::open_prose;
use super::headline::Headline;
use super::hints::Hint;
use super::lines::{Line, PARAGRAPH, Totals};
use super::tree::{Node, ROOT, Tree};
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
        return Body { lines: main.unwrap_or(&tree.nodes[ROOT]).lines.clone(), has_posts: false };
    };
    let body = &tree.nodes[widen(tree, core, headline, zones, &prose)];
    let titles = body.lines.clone().filter(|&at| zones[at] == Zone::Main && is_linked_heading(&tree.lines[at]));
    Body { lines: body.lines.clone(), has_posts: titles.count() >= 2 && headline.is_none_or(|line| !line.is_title) }
}

fn is_linked_heading(line: &Line) -> bool {
    line.heading > 0 && line.is_links()
}

/// The element that a paragraph is one of the paragraphs of.
fn container(tree: &Tree, line: &Line) -> usize {
    let mut at = line.node;
    // The bound keeps the work small on a page of elements that are never closed.
    for _ in 0..8 {
        let node = &tree.nodes[at];
        let is_text = matches!(node.name, b"blockquote" | b"dd" | b"dl" | b"li" | b"ol" | b"p" | b"ul");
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
        if zones[at] == Zone::Main && line.prose() > 0 {
            scores[container(tree, line)] += (line.letters - line.linked) as f64;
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
    let gains = gains(tree, core, zones, prose);
    let losses = Totals::new(&tree.lines, |at, line| {
        let is_noise = zones[at] == Zone::Main && line.prose() == 0 && line.heading == 0;
        if is_noise { (line.letters + line.linked) / 2 } else { 0 }
    });
    let mut best = core;
    let mut at = core;
    while at != ROOT && !is_whole(&tree.nodes[at], headline, prose) {
        at = tree.nodes[at].parent;
        let inner = &tree.nodes[best].lines;
        let outer = &tree.nodes[at].lines;
        let gain = gains.of(outer) - gains.of(inner);
        let loss = losses.of(outer) - losses.of(inner);
        if gain > loss + (prose.of(inner) / 10).min(2 * PARAGRAPH) {
            best = at;
        }
    }
    best
}

/// Whether the markup says that nothing outside this element belongs to the text.
fn is_whole(node: &Node, headline: Option<Headline>, prose: &Totals) -> bool {
    let has_title = headline.is_some_and(|headline| headline.is_title && node.lines.contains(&headline.line));
    node.role == Some(Role::Main) || (has_title && (node.name == b"article" || prose.of(&node.lines) > 15 * PARAGRAPH))
}

/// How much each line speaks for taking it in: fully if it is marked up like the core or is under a heading of its
/// own, and otherwise a little.
fn gains(tree: &Tree, core: usize, zones: &[Zone], prose: &Totals) -> Totals {
    let core_lines = tree.nodes[core].lines.clone();
    let longest = core_lines.max_by_key(|&at| prose.of(&(at..at + 1))).map(|at| &tree.lines[at]);
    let mut gains = vec![0; zones.len()];
    let mut section = 0..0;
    for (at, line) in tree.lines.iter().enumerate().filter(|&(at, _)| zones[at] == Zone::Main) {
        if is_section_heading(tree, line) {
            let around = tree.ancestors(line.node).take(8).find(|&node| tree.nodes[node].lines.end > at + 1);
            section = at..tree.nodes[around.unwrap_or(ROOT)].lines.end;
        } else if is_linked_heading(line) {
            section = 0..0;
        }
        let is_alike = line.prose() > 0 && longest.is_some_and(|longest| are_alike(tree, line, longest));
        gains[at] = match line.prose() {
            0 if section.contains(&at) && line.links == 0 => line.letters,
            prose if is_alike || section.contains(&at) => 2 * prose,
            prose => prose / 3,
        };
    }
    Totals::new(&tree.lines, |at, _| gains[at])
}

fn is_section_heading(tree: &Tree, line: &Line) -> bool {
    let is_control = matches!(tree.nodes[line.node].name, b"button" | b"dt" | b"summary");
    (line.heading > 1 || (is_control && line.letters > 12)) && !line.is_links()
}

/// Whether two lines are in elements of the same kinds and first classes, three levels up.
fn are_alike(tree: &Tree, one: &Line, other: &Line) -> bool {
    let path = |line: &Line| {
        let mut nodes = tree.ancestors(line.node).take(8).map(|at| &tree.nodes[at]).peekable();
        while nodes.next_if(|node| node.token.is_some_and(|token| !tree.page.tokens[token].is_block)).is_some() {}
        nodes.take(3).map(|node| (node.name, node.class.split(u8::is_ascii_whitespace).next()))
    };
    path(one).eq(path(other))
}
