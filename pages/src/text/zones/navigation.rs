//! The menus, headers, footers and sidebars that the markup names.
//!
//! The roles are those that give a link its place. But a wrapper of the content may have such a name too, and an
//! element that is never closed takes in all that follows it.

use std::ops::Range;

use super::lines::{PARAGRAPH, Totals};
use super::nodes::{Node, ROOT};
use super::tree::Tree;
use crate::outline::Role;
use crate::zone::Zone;

/// This many letters of running text are more than a menu has.
const STORY: usize = 250;
/// A class or an id that is just one of these leaves little doubt.
const PLAIN_NAMES: [&str; 7] = ["footer", "header", "menu", "nav", "navbar", "navigation", "sidebar"];

pub(super) fn mark(tree: &Tree, zones: &mut [Zone]) {
    let survey = Survey::new(tree);
    let mut marked_until = 0;
    for node in &tree.nodes {
        if !has_role(node) || (node.lines.end <= marked_until) {
            continue;
        }
        if survey.is_note(node) {
            zones[node.lines.start.max(marked_until)..node.lines.end].fill(Zone::Aside);
            marked_until = node.lines.end;
            continue;
        }
        let end = survey.navigation_end(node);
        if end > node.lines.start.max(marked_until) {
            zones[node.lines.start.max(marked_until)..end].fill(Zone::Navigation);
            marked_until = end;
        }
    }
}

fn has_role(node: &Node) -> bool {
    matches!(node.role, Some(Role::Landmark | Role::Named | Role::NamedFooter))
}

fn is_footer(node: &Node) -> bool {
    node.name == b"footer" || node.role == Some(Role::NamedFooter) || has_name(node, &["site-footer"])
}

fn has_name(node: &Node, names: &[&str]) -> bool {
    let mut own = node.class.split(u8::is_ascii_whitespace).chain([node.id]);
    own.any(|name| names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes())))
}

struct Survey<'t> {
    tree: &'t Tree<'t>,
    /// First-level headings that are not links.
    headlines: Totals,
    /// The running text that is not in a footer, whose small print may be longer than the content.
    prose: Totals,
    /// "Free" is in nothing that is named as navigation, and in no link.
    free_letters: usize,
    first_free_headline: Option<usize>,
    /// For each line, the first from there on that looks like content.
    next_content: Vec<usize>,
}

impl<'t> Survey<'t> {
    fn new(tree: &'t Tree<'t>) -> Self {
        let mut in_named = vec![false; tree.nodes.len()];
        let mut in_footer = vec![false; tree.nodes.len()];
        for (at, node) in tree.nodes.iter().enumerate() {
            in_named[at] = in_named[node.parent] || has_role(node);
            in_footer[at] = in_footer[node.parent] || (has_role(node) && !node.has_article && is_footer(node));
        }
        let mut free_letters = 0;
        let mut first_free_headline = None;
        let mut next_content = vec![tree.lines.len(); tree.lines.len() + 1];
        for (at, line) in tree.lines.iter().enumerate().rev() {
            if !in_named[line.node] && !line.is_links() {
                free_letters += line.letters - line.linked;
                if line.heading == 1 {
                    first_free_headline = Some(at);
                }
            }
            let node = &tree.nodes[line.node];
            let is_text = !line.is_links() && (line.heading > 0 || node.name == b"p" || line.prose() > 0);
            next_content[at] = if is_text || node.context.in_article { at } else { next_content[at + 1] };
        }
        let headlines = Totals::new(&tree.lines, |_, line| usize::from(line.heading == 1 && !line.is_links()));
        let prose = Totals::new(&tree.lines, |_, line| if in_footer[line.node] { 0 } else { line.prose() });
        Self { tree, headlines, prose, free_letters, first_free_headline, next_content }
    }

    /// An `aside` among the paragraphs of the content is a remark on them, and no sidebar.
    fn is_note(&self, node: &Node) -> bool {
        let tree = self.tree;
        let is_paragraph = |line: usize| {
            let beside = tree.lines.get(line).map(|line| &tree.nodes[line.node]);
            beside.is_some_and(|beside| beside.name == b"p" && beside.parent == node.parent)
        };
        let is_after_paragraph = node.lines.start > 0 && is_paragraph(node.lines.start - 1);
        let is_boxed_text = node.role == Some(Role::Named) && tree.prose.of(&node.lines) > 0 && !tree.is_section(node);
        (node.name == b"aside" || is_boxed_text)
            && tree.nodes[node.parent].context.in_part
            && is_after_paragraph
            && 4 * tree.linked.of(&node.lines) < tree.letters.of(&node.lines)
            && !has_name(node, &PLAIN_NAMES)
    }

    /// The line at which an element stops being navigation.
    fn navigation_end(&self, node: &Node) -> usize {
        let Range { start, end } = node.lines;
        let has_end = matches!(node.name, b"dd" | b"dt" | b"li" | b"p" | b"td" | b"th" | b"tr")
            || node.token.is_some_and(|token| self.tree.page.is_closed(token));
        if node.has_main || (!has_end && self.swallows_content(node)) {
            let is_wrapper = has_end && node.role != Some(Role::Landmark);
            return if is_wrapper { start } else { self.content_start(node) };
        }
        if self.is_wrapper(node) || self.is_header_of_content(node) || self.is_topic(node) { start } else { end }
    }

    fn content_start(&self, node: &Node) -> usize {
        let mut lines = node.lines.start..self.next_content[node.lines.start].min(node.lines.end);
        // No menu is this long, and the bound keeps nested menus from being read over and over.
        let main = lines.clone().take(1000).find(|&at| self.tree.nodes[self.tree.lines[at].node].in_main);
        lines.end = main.filter(|_| node.has_main).unwrap_or(lines.end);
        lines.end
    }

    /// Where the page marks its main content elsewhere, this cannot be it.
    fn may_be_content(&self, node: &Node) -> bool {
        node.in_main || !self.tree.nodes[ROOT].has_main
    }

    fn swallows_content(&self, node: &Node) -> bool {
        let has_story = node.has_article || self.headlines.of(&node.lines) > 0;
        if is_footer(node) {
            return self.may_be_content(node) && has_story && self.free_letters < STORY;
        }
        let is_first = self.prose.of(&(0..node.lines.start)) < STORY;
        self.may_be_content(node) && (has_story || is_first || 2 * self.prose.of(&node.lines) >= self.prose.all())
    }

    fn is_wrapper(&self, node: &Node) -> bool {
        let prose = self.prose.of(&node.lines);
        let has_headline = self.headlines.of(&node.lines) > 0;
        if !(self.may_be_content(node) || (has_headline && self.first_free_headline.is_none() && prose >= STORY)) {
            return false;
        }
        if node.body_prose >= 3 * STORY
            && node.body_prose == self.tree.nodes[ROOT].body_prose
            && 3 * prose >= self.prose.all()
        {
            return true;
        }
        let has_most_prose = prose > 0 && 3 * prose >= 2 * self.prose.all();
        if node.role == Some(Role::Landmark) || is_footer(node) {
            let is_alone = self.free_letters == 0 && node.name == b"header";
            let has_story = has_headline || is_alone || (node.has_article && self.free_letters < PARAGRAPH);
            return has_most_prose && prose >= STORY && has_story;
        }
        if has_name(node, &PLAIN_NAMES) {
            let is_alone = self.free_letters == 0 && (prose >= STORY || node.lines.len() == self.tree.lines.len());
            let has_story =
                (has_headline && self.first_free_headline.is_none()) || (node.has_article && self.free_letters < STORY);
            return has_most_prose && (is_alone || (has_story && (prose >= STORY || self.free_letters == 0)));
        }
        let has_story = has_headline || node.has_article;
        (has_story && prose >= STORY && 3 * prose >= self.prose.all())
            || (has_most_prose && (has_story || prose >= STORY || self.free_letters == 0))
            || (node.lines.len() == self.tree.lines.len() && self.tree.linked.all() < self.tree.letters.all())
    }

    /// A page with no `article` element still has a header for its headline.
    fn is_header_of_content(&self, node: &Node) -> bool {
        let is_header = node.name == b"header" || has_name(node, &["header"]);
        is_header
            && self.first_free_headline.is_none()
            && self.headlines.of(&node.lines) > 0
            && (self.headlines.of(&node.lines) == self.headlines.all() || node.in_main)
            && 4 * self.tree.linked.of(&node.lines) < self.tree.letters.of(&node.lines)
    }

    /// Whether its name is what it is about, or is there for another reason than to say where it leads.
    fn is_topic(&self, node: &Node) -> bool {
        let tree = self.tree;
        let is_plain_box = node.name != b"section" && has_name(node, &["footer", "sidebar"]);
        if node.role != Some(Role::Named) || is_plain_box || is_footer(node) || !self.may_be_content(node) {
            return false;
        }
        if tree.is_section(node) {
            return true;
        }
        if tree.links.of(&node.lines) > 0 {
            return false;
        }
        // A formula or a term may be named for a menu that it opens.
        let is_phrase = !node.is_block && node.lines.len() == 1 && !has_name(node, &PLAIN_NAMES);
        let names_menu = [node.class, node.id].iter().any(|name| memchr::memmem::find(name, b"menu").is_some());
        let is_bill_of_fare = names_menu && self.first_free_headline.is_some_and(|at| at < node.lines.start);
        is_phrase || is_bill_of_fare
    }
}
