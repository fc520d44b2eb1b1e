//! Content that is not the main text: comments, captions, bylines and buttons for sharing.

use super::demote;
use super::headline::Headline;
use super::hints::Hint;
use super::lines::{Line, PARAGRAPH, Totals};
use super::nodes::Node;
use super::tree::Tree;
use crate::outline::Role;
use crate::zone::Zone;

/// The element around a headline may have this much running text, such as a lead, and still be only a byline or the
/// like.
const LEAD_LETTERS: usize = 3 * PARAGRAPH;
/// A form with this much running text is around the content.
const FORM_LETTERS: usize = 4 * PARAGRAPH;
/// With more running text than this outside it, a gallery is not the content, however long its captions.
const SHORT_STORY_LETTERS: usize = 5 * PARAGRAPH;
/// An element needs more running text than this to be the content merely for having most of the page's.
const STORY_LETTERS: usize = 6 * PARAGRAPH;
/// No byline or advertisement has more running text than this.
const EXTRA_LETTERS: usize = 12 * PARAGRAPH;

/// How many elements around a line are searched for a table or a quotation that is in a figure.
const FIGURE_LEVELS: usize = 6;
/// How many are searched for the quotation of a post.
const QUOTATION_LEVELS: usize = 3;

pub(super) fn mark(tree: &Tree, headline: Option<Headline>, zones: &mut [Zone]) {
    mark_comments(tree, headline, zones);
    mark_named(tree, headline, zones);
}

/// The running text that may yet be main text.
pub(super) fn candidate_prose(tree: &Tree, zones: &[Zone]) -> Totals {
    Totals::in_main(&tree.lines, zones, Line::prose)
}

/// Whether a node holds the page's main element or its headline.
pub(super) fn holds_main_or_headline(node: &Node, headline: Option<Headline>) -> bool {
    node.has_main || headline.is_some_and(|headline| node.lines.contains(&headline.line))
}

fn mark_comments(tree: &Tree, headline: Option<Headline>, zones: &mut [Zone]) {
    let prose = candidate_prose(tree, zones);
    let mut comments: Vec<&Node> = Vec::new();
    for node in &tree.nodes {
        let is_outermost = comments.last().is_none_or(|last| last.lines.end <= node.lines.start);
        if node.hint != Hint::Comments
            || !is_outermost
            || holds_main_or_headline(node, headline)
            || tree.is_section(node)
        {
            continue;
        }
        // What comes straight after the headline, and is most of the page, is what the headline announces.
        let is_first = headline.is_some_and(|headline| {
            headline.line < node.lines.start && prose.of(&(headline.line..node.lines.start)) == 0
        });
        let has_most_prose = 3 * prose.of(&node.lines) >= 2 * prose.all();
        if !(is_first && has_most_prose) {
            comments.push(node);
        }
    }

    // If the comments are all the running text, the page is a thread, and they are its main text.
    let in_comments: usize = comments.iter().map(|node| prose.of(&node.lines)).sum();
    if in_comments == 0 || in_comments < prose.all() {
        for node in comments {
            demote(&mut zones[node.lines.clone()], Zone::Aside);
        }
    }
}

fn mark_named(tree: &Tree, headline: Option<Headline>, zones: &mut [Zone]) {
    let prose = candidate_prose(tree, zones);
    let body_prose = named_body(tree, &prose);
    let mut aside_until = 0;
    let mut navigation_until = 0;
    for node in &tree.nodes {
        let is_named = matches!(node.hint, Hint::Extra | Hint::Caption | Hint::Elsewhere);
        if !(is_named || is_aside_by_tag(tree, node)) || node.lines.start < navigation_until {
            continue;
        }
        let is_content = is_wrapper(tree, node, headline, &prose, &body_prose)
            || node.has_main
            || (is_named && tree.is_section(node))
            || is_quoted_post(tree, node);
        if is_content {
            continue;
        }

        let is_links =
            tree.linked.of(&node.lines) > 0 && (tree.is_mostly_links(&node.lines) || tree.prose.of(&node.lines) == 0);
        if node.hint == Hint::Elsewhere && is_links && !holds_main_or_headline(node, headline) {
            demote(&mut zones[node.lines.clone()], Zone::Navigation);
            navigation_until = node.lines.end;
        } else if node.lines.start >= aside_until {
            demote(&mut zones[node.lines.clone()], Zone::Aside);
            aside_until = node.lines.end;
        }
    }
}

/// Whether an element that is named as an aside is really around the main text.
///
/// `prose` is the running text that may yet be main text, and `body_prose` the part of it in an article's named body.
fn is_wrapper(tree: &Tree, node: &Node, headline: Option<Headline>, prose: &Totals, body_prose: &Totals) -> bool {
    let own = prose.of(&node.lines);
    if own == 0 {
        return false;
    }
    if holds_main_or_headline(node, headline) {
        return own > LEAD_LETTERS || 2 * own > prose.all();
    }

    let has_many_links = 4 * tree.linked.of(&node.lines) > tree.letters.of(&node.lines);
    match node.hint {
        Hint::Elsewhere if has_many_links => return false,
        Hint::Extra if own > EXTRA_LETTERS || (node.has_article && !tree.is_story) => return true,
        Hint::Caption if prose.all() - own > SHORT_STORY_LETTERS => return false,
        _ => {}
    }

    if body_prose.all() > 0 {
        2 * body_prose.of(&node.lines) > body_prose.all()
    } else {
        own == prose.all() || (3 * own > 2 * prose.all() && own > STORY_LETTERS)
    }
}

/// The running text in the elements that are named as an article's body, and have over a fifth of all of it.
fn named_body(tree: &Tree, prose: &Totals) -> Totals {
    let mut in_body = vec![false; tree.nodes.len()];
    for (at, node) in tree.nodes.iter().enumerate() {
        let own = prose.of(&node.lines);
        in_body[at] = in_body[node.parent] || (node.hint == Hint::Body && 5 * own > prose.all());
    }
    Totals::new(
        &tree.lines,
        |at, line| {
            if in_body[line.node] { prose.at(at) } else { 0 }
        },
    )
}

fn is_aside_by_tag(tree: &Tree, node: &Node) -> bool {
    match node.name {
        b"aside" => node.role != Some(Role::Landmark),
        b"footer" => tree.nodes[node.parent].name != b"blockquote",
        b"form" => tree.prose.of(&node.lines) < FORM_LETTERS,
        // A table, a listing or a quotation in a figure is part of the text.
        b"figure" => {
            let first = tree.lines[node.lines.start].node;
            let mut around = tree.names_around(first, FIGURE_LEVELS);
            !around.any(|name| matches!(name, b"blockquote" | b"pre" | b"td" | b"th" | b"caption"))
        }
        _ => false,
    }
}

/// A post that an article quotes is often in an element named "social".
fn is_quoted_post(tree: &Tree, node: &Node) -> bool {
    let first = tree.lines[node.lines.start].node;
    node.hint == Hint::Elsewhere
        && tree
            .names_around(first, QUOTATION_LEVELS)
            .any(|name| name == b"blockquote")
}
