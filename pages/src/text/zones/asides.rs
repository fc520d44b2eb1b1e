//! Content that is not the main text: comments, captions, bylines and buttons for sharing.

use super::headline::Headline;
use super::hints::Hint;
use super::lines::{PARAGRAPH, Totals};
use super::nodes::Node;
use super::tree::Tree;
use crate::outline::Role;
use crate::zone::Zone;

pub(super) fn mark(tree: &Tree, headline: Option<Headline>, zones: &mut [Zone]) {
    mark_comments(tree, headline, zones);
    mark_named(tree, headline, zones);
}

/// The running text that may yet be main text.
pub(super) fn open_prose(tree: &Tree, zones: &[Zone]) -> Totals {
    Totals::new(
        &tree.lines,
        |at, line| if zones[at] == Zone::Main { line.prose() } else { 0 },
    )
}

pub(super) fn holds(node: &Node, headline: Option<Headline>) -> bool {
    node.has_main || headline.is_some_and(|headline| node.lines.contains(&headline.line))
}

fn demote(zones: &mut [Zone], to: Zone) {
    for zone in zones {
        *zone = to.max(*zone);
    }
}

fn mark_comments(tree: &Tree, headline: Option<Headline>, zones: &mut [Zone]) {
    let prose = open_prose(tree, zones);
    let mut comments: Vec<&Node> = Vec::new();
    for node in &tree.nodes {
        let is_new = comments.last().is_none_or(|last| last.lines.end <= node.lines.start);
        if node.hint != Hint::Comments || !is_new || holds(node, headline) || tree.is_section(node) {
            continue;
        }
        // What comes straight after the headline, and is most of the page, is what the headline announces.
        let is_first = headline.is_some_and(|headline| {
            headline.line < node.lines.start && prose.of(&(headline.line..node.lines.start)) == 0
        });
        if !is_first || 3 * prose.of(&node.lines) < 2 * prose.all() {
            comments.push(node);
        }
    }
    // Where there is nothing to comment on, the page is a thread.
    let in_comments: usize = comments.iter().map(|node| prose.of(&node.lines)).sum();
    if in_comments == 0 || in_comments < prose.all() {
        for node in comments {
            demote(&mut zones[node.lines.clone()], Zone::Aside);
        }
    }
}

fn mark_named(tree: &Tree, headline: Option<Headline>, zones: &mut [Zone]) {
    let prose = open_prose(tree, zones);
    let in_body = named_body(tree, &prose);
    let mut aside_until = 0;
    let mut navigation_until = 0;
    for node in &tree.nodes {
        let is_named = matches!(node.hint, Hint::Extra | Hint::Caption | Hint::Elsewhere);
        if !(is_named || is_aside_by_tag(tree, node)) || node.lines.start < navigation_until {
            continue;
        }
        let own = prose.of(&node.lines);
        let is_wrapper = match node.hint {
            _ if own == 0 => false,
            _ if holds(node, headline) => own > 3 * PARAGRAPH || 2 * own > prose.all(),
            Hint::Elsewhere if 4 * tree.linked.of(&node.lines) > tree.letters.of(&node.lines) => false,
            Hint::Extra if own > 12 * PARAGRAPH || (node.has_article && !tree.is_story) => true,
            Hint::Caption if prose.all() - own > 5 * PARAGRAPH => false,
            _ if in_body.all() > 0 => 2 * in_body.of(&node.lines) > in_body.all(),
            _ => own == prose.all() || (3 * own > 2 * prose.all() && own > 6 * PARAGRAPH),
        };
        if is_wrapper || node.has_main || (is_named && tree.is_section(node)) || is_quoted_post(tree, node) {
            continue;
        }
        let is_links = tree.is_mostly_links(&node.lines) || tree.prose.of(&node.lines) == 0;
        if node.hint == Hint::Elsewhere && is_links && !holds(node, headline) && tree.linked.of(&node.lines) > 0 {
            demote(&mut zones[node.lines.clone()], Zone::Navigation);
            navigation_until = node.lines.end;
        } else if node.lines.start >= aside_until {
            demote(&mut zones[node.lines.clone()], Zone::Aside);
            aside_until = node.lines.end;
        }
    }
}

/// The running text in elements that are named as an article's body, if that is a fair share of all.
fn named_body(tree: &Tree, prose: &Totals) -> Totals {
    let mut in_body = vec![false; tree.nodes.len()];
    for (at, node) in tree.nodes.iter().enumerate() {
        let own = prose.of(&node.lines);
        in_body[at] = in_body[node.parent] || (node.hint == Hint::Body && 5 * own > prose.all());
    }
    Totals::new(&tree.lines, |at, line| {
        if in_body[line.node] { prose.of(&(at..at + 1)) } else { 0 }
    })
}

fn is_aside_by_tag(tree: &Tree, node: &Node) -> bool {
    match node.name {
        b"aside" => node.role != Some(Role::Landmark),
        b"footer" => tree.nodes[node.parent].name != b"blockquote",
        b"form" => tree.prose.of(&node.lines) < 4 * PARAGRAPH,
        // A table, a listing or a quotation in a figure is part of the text.
        b"figure" => {
            let first = tree.lines[node.lines.start].node;
            let mut around = tree.ancestors(first).take(6).map(|at| tree.nodes[at].name);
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
            .ancestors(first)
            .take(3)
            .any(|at| tree.nodes[at].name == b"blockquote")
}
