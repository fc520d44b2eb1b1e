//! The element that holds the main text.
//!
//! The search starts at the element with the most running text close under it. It then widens for as long as what it
//! gains is more of the same: further sections of a policy, posts of a thread, or parts of a story.

use std::ops::Range;

use super::asides::candidate_prose;
use super::headline::Headline;
use super::hints::Hint;
use super::lines::{BUTTON_LETTERS, Line, PARAGRAPH, Totals};
use super::nodes::{Node, ROOT};
use super::tree::{MAX_LEVELS, Tree};
use crate::outline::Role;
use crate::zone::Zone;

// An element's score is the letters of its running text, changed by these factors.

/// The weight of a verse, an item or a cell, against that of running text.
const DATA_WEIGHT: f64 = 0.3;
/// The share of its score that an element passes on to its parent.
const PARENT_SHARE: f64 = 0.5;
/// An only child passes on nearly all of it.
/// So the child wins over its wrapper, and the wrapper hardly dilutes the score.
const ONLY_CHILD_SHARE: f64 = 0.99;
/// For an element that is named as an article's body.
const NAMED_BODY_FACTOR: f64 = 1.5;
/// For an element outside the page's main element.
const OUTSIDE_MAIN_FACTOR: f64 = 0.2;
/// For an element before the headline. After the headline, the factor falls from 1 towards this with the distance.
const FAR_FACTOR: f64 = 0.3;
/// That factor has fallen half way after this many letters of running text.
const HALF_WAY_LETTERS: f64 = 600.0;

/// In an element that is named as an article's body, one block with more letters than this is a text by itself.
const WHOLE_TEXT_LETTERS: usize = 5 * PARAGRAPH;
/// With its headline and more running text than this, an element is a whole story.
const WHOLE_STORY_LETTERS: usize = 10 * PARAGRAPH;

pub(super) struct Body {
    pub lines: Range<usize>,
    /// Whether it is several posts, whose headings may be links to them.
    pub has_posts: bool,
}

pub(super) fn find(tree: &Tree, headline: Option<Headline>, zones: &[Zone]) -> Body {
    let prose = candidate_prose(tree, zones);
    let Some(core) = best_container(tree, headline, zones, &prose) else {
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

/// The element that has a line as one of its paragraphs.
fn container(tree: &Tree, line: &Line) -> usize {
    let mut at = line.node;
    for _ in 0..MAX_LEVELS {
        let node = &tree.nodes[at];
        let is_text = matches!(node.name, b"blockquote" | b"dd" | b"dl" | b"li" | b"ol" | b"p" | b"ul")
            || (line.prose() == 0 && matches!(node.name, b"table" | b"tbody" | b"tr"));
        let is_paragraph = node.lines.len() == 1 && !matches!(node.role, Some(Role::Article | Role::Main));
        if !(is_text || is_paragraph) || (node.hint == Hint::Body && line.letters > WHOLE_TEXT_LETTERS) {
            break;
        }
        at = node.parent;
    }
    at
}

/// The core of the body: the element with the most running text close under it.
fn best_container(tree: &Tree, headline: Option<Headline>, zones: &[Zone], prose: &Totals) -> Option<usize> {
    let mut scores = vec![0.0; tree.nodes.len()];
    for (at, line) in tree.lines.iter().enumerate() {
        if zones[at] != Zone::Main {
            continue;
        }
        if line.prose() > 0 {
            scores[container(tree, line)] += (line.letters - line.linked) as f64;
        } else if prose.all() > 0 && is_data(tree, line) {
            scores[container(tree, line)] += DATA_WEIGHT * line.letters as f64;
        }
    }

    let mut best = None;
    let mut best_score = 0.0;
    // Children come after their parents, so each score is complete before it is passed on.
    for (at, node) in tree.nodes.iter().enumerate().rev() {
        let score = scores[at];
        if score == 0.0 {
            continue;
        }
        if at != ROOT {
            let is_only_child = node.lines == tree.nodes[node.parent].lines;
            scores[node.parent] += score * if is_only_child { ONLY_CHILD_SHARE } else { PARENT_SHARE };
        }
        let score = weighted(score, tree, node, headline, prose);
        if score > best_score {
            best_score = score;
            best = Some(at);
        }
    }
    best
}

/// An element's score, changed by its name and its place.
fn weighted(mut score: f64, tree: &Tree, node: &Node, headline: Option<Headline>, prose: &Totals) -> f64 {
    if node.hint == Hint::Body {
        score *= NAMED_BODY_FACTOR;
    }
    if tree.nodes[ROOT].has_main && !node.in_main {
        score *= OUTSIDE_MAIN_FACTOR;
    }
    // The main text follows its headline closely.
    match headline {
        Some(headline) if node.lines.end <= headline.line => score * FAR_FACTOR,
        Some(headline) if node.lines.start > headline.line => {
            let distance = prose.of(&(headline.line..node.lines.start)) as f64 / HALF_WAY_LETTERS;
            score * (FAR_FACTOR + (1.0 - FAR_FACTOR) / (1.0 + distance.powi(2)))
        }
        _ => score,
    }
}

/// Goes up from the core, and gives the outermost element that adds more of the same text.
fn widen(tree: &Tree, core: usize, headline: Option<Headline>, zones: &[Zone], prose: &Totals) -> usize {
    let similar = similar_text(tree, core, zones, prose);
    // Labels count for half their letters, and links for all.
    let noise = Totals::in_main(&tree.lines, zones, |line| {
        let is_noise = line.prose() == 0 && line.heading == 0 && !is_data(tree, line);
        if is_noise { (line.letters + line.linked) / 2 } else { 0 }
    });
    // Publishers put much around a story, so it takes more to widen one.
    let margin = if tree.is_story { PARAGRAPH } else { 0 };

    let mut best = core;
    let mut at = core;
    while at != ROOT {
        let node = &tree.nodes[at];
        let has_title = headline.is_some_and(|headline| headline.is_title && node.lines.contains(&headline.line));
        let next = tree.lines.get(node.lines.end).map(|line| &tree.nodes[line.node]);
        let has_sequel = !tree.is_story && next.is_some_and(|next| next.context.in_article);
        if node.role == Some(Role::Main) || (has_title && node.name == b"article" && !has_sequel) {
            break;
        }

        at = node.parent;
        let inner = &tree.nodes[best].lines;
        let gained = |totals: &Totals| totals.of(&tree.nodes[at].lines) - totals.of(inner);
        let gains_similar_text = 2 * gained(&similar) > gained(&noise) + margin;
        let is_whole_story = has_title && prose.of(&node.lines) > WHOLE_STORY_LETTERS;
        let gains_much_text = !is_whole_story && gained(prose) > 3 * gained(&noise) + prose.of(inner) / 2;
        // Outside the news, a page's main element seldom has running text that is not its own.
        let gains_own_text =
            !tree.is_story && node.in_main && !tree.nodes[ROOT].has_article && gained(prose) > gained(&noise);
        if gains_similar_text || gains_much_text || gains_own_text {
            best = at;
        }
    }
    best
}

/// The letters of the lines that are marked up like the core, or are under a heading of their own.
fn similar_text(tree: &Tree, core: usize, zones: &[Zone], prose: &Totals) -> Totals {
    let core_lines = tree.nodes[core].lines.clone();
    let longest = core_lines.clone().max_by_key(|&at| prose.at(at)).unwrap_or(0);
    // The core's heading may be one or two lines before it.
    let core_heading =
        (core_lines.start.saturating_sub(2)..core_lines.end).find(|&at| is_section_heading(tree, &tree.lines[at]));
    let in_article = |line: &Line| tree.nodes[line.node].context.in_article;

    let mut letters = vec![0; zones.len()];
    let mut section = 0..0;
    for (at, line) in tree.lines.iter().enumerate() {
        if zones[at] != Zone::Main {
            continue;
        }
        if is_section_heading(tree, line) {
            let is_peer = !tree.is_story || core_heading.is_some_and(|other| are_alike(tree, line, &tree.lines[other]));
            section = if is_peer { at..section_end(tree, at) } else { 0..0 };
        } else if is_linked_heading(line) {
            section = 0..0;
        } else if line.prose() > 0 {
            let is_further_article = !tree.is_story && in_article(line) && in_article(&tree.lines[longest]);
            if section.contains(&at) || is_further_article || are_alike(tree, line, &tree.lines[longest]) {
                letters[at] = line.letters;
            }
        } else if section.contains(&at) && is_data(tree, line) {
            letters[at] = line.letters;
        }
    }
    Totals::new(&tree.lines, |at, _| letters[at])
}

/// The end of the innermost element that has a heading and something after it.
fn section_end(tree: &Tree, heading: usize) -> usize {
    let mut around = tree.ancestors(tree.lines[heading].node).take(MAX_LEVELS);
    let section = around.find(|&node| tree.nodes[node].lines.end > heading + 1);
    tree.nodes[section.unwrap_or(ROOT)].lines.end
}

/// Whether a line is a lesser heading, or the title of a panel that opens.
pub(super) fn is_section_heading(tree: &Tree, line: &Line) -> bool {
    let is_control = matches!(tree.nodes[line.node].name, b"button" | b"dt" | b"summary");
    (line.heading > 1 || (is_control && line.letters > BUTTON_LETTERS)) && !line.is_links()
}

/// Whether two lines are in elements of the same kinds and first classes, two levels up.
fn are_alike(tree: &Tree, one: &Line, other: &Line) -> bool {
    let mut has_class = false;
    let mut has_same_depth = one.node == other.node;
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
        has_same_depth = one.depth == other.depth;
    }
    has_class || has_same_depth
}
