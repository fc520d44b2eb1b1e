//! The menus, headers, footers and sidebars that the markup names.
//!
//! The roles are those that give a link its place. But a wrapper of the content may have such a name too, and an
//! element that is never closed takes in all that follows it.

use std::ops::Range;

use super::footers::is_claim;
use super::headers::{heads_text, is_header};
use super::headline::is_site_name;
use super::lines::{PARAGRAPH, Totals};
use super::nodes::{Node, ROOT};
use super::tree::Tree;
use crate::outline::Role;
use crate::zone::Zone;

/// This many letters of running text are more than a menu has.
const STORY: usize = 250;
/// This many are more than the excerpt of a story has.
const LONG_STORY: usize = 3 * STORY;
/// No more lines than these are read in a header or a row, which keeps nested ones from being read over and over.
const HEADER_LINES: usize = 100;
const ROW_CELLS: usize = 50;
/// No menu has more lines than this. The bound keeps nested menus from being read over and over.
const MENU_LINES: usize = 1000;
/// A class or an id that is just one of these leaves little doubt.
const PLAIN_NAMES: [&str; 7] = ["footer", "header", "menu", "nav", "navbar", "navigation", "sidebar"];

pub(super) fn mark(tree: &Tree, zones: &mut [Zone]) {
    let survey = Survey::new(tree);
    let mut marked_until = 0;
    for node in &tree.nodes {
        if !node.is_navigation() || node.lines.end <= marked_until {
            continue;
        }
        let start = node.lines.start.max(marked_until);
        if survey.is_note(node) {
            zones[start..node.lines.end].fill(Zone::Aside);
            marked_until = node.lines.end;
            continue;
        }
        let end = survey.navigation_end(node);
        if end > start {
            zones[start..end].fill(Zone::Navigation);
            marked_until = end;
        }
    }
}

fn is_footer(node: &Node) -> bool {
    node.name == b"footer" || node.role == Some(Role::NamedFooter) || node.has_name(&["site-footer"])
}

/// For each line, the first from there on that looks like content.
fn next_content(tree: &Tree) -> Vec<usize> {
    let mut next = vec![tree.lines.len(); tree.lines.len() + 1];
    for (at, line) in tree.lines.iter().enumerate().rev() {
        let node = &tree.nodes[line.node];
        let is_text = !line.is_links() && (line.heading > 0 || node.name == b"p" || line.prose() > 0);
        next[at] = if is_text || node.context.in_article {
            at
        } else {
            next[at + 1]
        };
    }
    next
}

/// Facts about the whole page, against which each element is judged.
///
/// A line is "free" if it is not only links, and is in nothing that is named as navigation.
struct Survey<'t> {
    tree: &'t Tree<'t>,
    /// First-level headings that are not links.
    headlines: Totals,
    /// The running text that is not in a footer, whose small print may be longer than the content.
    prose: Totals,
    /// The letters of the free lines, outside links.
    free_letters: usize,
    /// The first free heading of the first level.
    first_free_headline: Option<usize>,
    /// The first free heading of any level.
    first_free_heading: Option<usize>,
    /// Where the first header ends.
    after_header: Option<usize>,
    /// For each line, the first from there on that looks like content.
    next_content: Vec<usize>,
}

/// What an element holds of the page.
struct Held {
    headline: bool,
    /// It has a headline, and no headline is free.
    only_headline: bool,
    /// More running text than a menu has.
    long_text: bool,
    /// A third of the page's running text, which a story has even with long comments after it.
    third_of_text: bool,
    /// Two thirds of it: twice as much as all the rest.
    most_of_text: bool,
    /// The longest of the elements that are named as an article's body, if that is more than an excerpt.
    article_body: bool,
    every_line: bool,
}

impl<'t> Survey<'t> {
    fn new(tree: &'t Tree<'t>) -> Self {
        let mut in_named = vec![false; tree.nodes.len()];
        let mut in_footer = vec![false; tree.nodes.len()];
        for (at, node) in tree.nodes.iter().enumerate() {
            in_named[at] = in_named[node.parent] || node.is_navigation();
            in_footer[at] = in_footer[node.parent] || (node.is_navigation() && !node.has_article && is_footer(node));
        }

        let mut free_letters = 0;
        let mut first_free_headline = None;
        let mut first_free_heading = None;
        for (at, line) in tree.lines.iter().enumerate().rev() {
            if !in_named[line.node] && !line.is_links() {
                free_letters += line.letters - line.linked;
                if line.heading > 0 {
                    first_free_heading = Some(at);
                }
                if line.heading == 1 {
                    first_free_headline = Some(at);
                }
            }
        }

        let headlines = Totals::new(&tree.lines, |_, line| {
            usize::from(line.heading == 1 && !line.is_links())
        });
        let prose = Totals::new(
            &tree.lines,
            |_, line| if in_footer[line.node] { 0 } else { line.prose() },
        );
        let after_header = tree
            .nodes
            .iter()
            .find(|node| node.is_navigation() && is_header(node))
            .map(|node| node.lines.end);
        Self {
            tree,
            headlines,
            prose,
            free_letters,
            first_free_headline,
            first_free_heading,
            after_header,
            next_content: next_content(tree),
        }
    }

    /// Whether an element is a remark among the paragraphs of the content, and so no sidebar.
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
            && tree.has_few_links(&node.lines)
            && !node.has_name(&PLAIN_NAMES)
    }

    /// The line at which an element stops being navigation.
    fn navigation_end(&self, node: &Node) -> usize {
        let Range { start, end } = node.lines;
        let is_closed = matches!(node.name, b"dd" | b"dt" | b"li" | b"p" | b"td" | b"th" | b"tr")
            || node.token.is_some_and(|token| self.tree.page.is_closed(token));
        if node.has_main || (!is_closed && self.swallows_content(node)) {
            let is_wrapper = is_closed && node.role != Some(Role::Landmark);
            return if is_wrapper { start } else { self.content_start(node) };
        }
        let is_content = self.is_wrapper(node)
            || self.is_header_of_content(node)
            || self.is_header_of_post(node)
            || self.is_row_of_data(node)
            || self.is_topic(node);
        if is_content { start } else { end }
    }

    /// The first line of the content that an element has taken in: its first text, or the start of its main element.
    fn content_start(&self, node: &Node) -> usize {
        let first_text = self.next_content[node.lines.start].min(node.lines.end);
        if !node.has_main {
            return first_text;
        }
        let mut before_text = (node.lines.start..first_text).take(MENU_LINES);
        before_text
            .find(|&at| self.tree.nodes[self.tree.lines[at].node].in_main)
            .unwrap_or(first_text)
    }

    /// Whether the element is where the content may be: in the main element, if the page has one.
    fn may_be_content(&self, node: &Node) -> bool {
        node.in_main || !self.tree.nodes[ROOT].has_main
    }

    /// Whether an element that is never closed has taken in the content that follows it.
    fn swallows_content(&self, node: &Node) -> bool {
        let has_story = node.has_article || self.headlines.of(&node.lines) > 0;
        if is_footer(node) {
            return self.may_be_content(node) && has_story && self.free_letters < STORY;
        }
        let is_first = self.prose.of(&(0..node.lines.start)) < STORY;
        self.may_be_content(node) && (has_story || is_first || 2 * self.prose.of(&node.lines) >= self.prose.all())
    }

    /// Whether an element that is named as navigation is around the content. The surer the name, the more it takes.
    fn is_wrapper(&self, node: &Node) -> bool {
        let held = self.held_by(node);
        if !(self.may_be_content(node) || (held.only_headline && held.long_text)) {
            false
        } else if held.article_body {
            // `<div class=sidebar><div class=article-body>…`
            true
        } else if node.role == Some(Role::Landmark) || is_footer(node) {
            self.is_wrapper_despite_tag(node, &held)
        } else if node.has_name(&PLAIN_NAMES) {
            self.is_wrapper_despite_plain_name(node, &held)
        } else {
            self.is_wrapper_despite_long_name(node, &held)
        }
    }

    fn held_by(&self, node: &Node) -> Held {
        let prose = self.prose.of(&node.lines);
        let headline = self.headlines.of(&node.lines) > 0;
        let third_of_text = 3 * prose >= self.prose.all();
        let is_longest_body = node.body_prose == self.tree.nodes[ROOT].body_prose;
        Held {
            headline,
            only_headline: headline && self.first_free_headline.is_none(),
            long_text: prose >= STORY,
            third_of_text,
            most_of_text: prose > 0 && 3 * prose >= 2 * self.prose.all(),
            article_body: is_longest_body && node.body_prose >= LONG_STORY && third_of_text,
            every_line: node.lines.len() == self.tree.lines.len(),
        }
    }

    /// `<header><h1>Dams</h1><p>The whole story…</p></header>`. A long footer on a short page is no wrapper.
    fn is_wrapper_despite_tag(&self, node: &Node, held: &Held) -> bool {
        let is_alone = self.free_letters == 0 && node.name == b"header";
        let has_only_article = node.has_article && self.free_letters < PARAGRAPH;
        held.most_of_text && held.long_text && (held.headline || is_alone || has_only_article)
    }

    /// `<div class="page sidebar"><h1>Dams</h1><p>…</p></div>`. A long sidebar beside a short post is no wrapper.
    fn is_wrapper_despite_plain_name(&self, node: &Node, held: &Held) -> bool {
        let has_story = held.only_headline || (node.has_article && self.free_letters < STORY);
        let is_alone = self.free_letters == 0;
        let looks_like_content = if is_alone {
            has_story || held.long_text || held.every_line
        } else {
            has_story && held.long_text
        };
        held.most_of_text && looks_like_content
    }

    /// `<div class=sidebar-right><p>…</p></div>`, whose name may tell where the sidebar is.
    fn is_wrapper_despite_long_name(&self, node: &Node, held: &Held) -> bool {
        let has_story = held.headline || node.has_article;
        let is_more_than_links = self.tree.linked.all() < self.tree.letters.all();
        (has_story && held.long_text && held.third_of_text)
            || (held.most_of_text && (has_story || held.long_text || self.free_letters == 0))
            || (held.every_line && is_more_than_links)
    }

    /// Whether it is a header that holds the page's own headline. A page with no `article` element may have one.
    fn is_header_of_content(&self, node: &Node) -> bool {
        let tree = self.tree;
        let is_own_headline = |at: usize| tree.lines[at].heading == 1 && !is_site_name(tree, at);
        is_header(node)
            && self.first_free_headline.is_none()
            && self.headlines.of(&node.lines) > 0
            && (self.headlines.of(&node.lines) == self.headlines.all() || node.in_main)
            && tree.has_few_links(&node.lines)
            && node.lines.clone().take(HEADER_LINES).any(is_own_headline)
    }

    /// `<h1>Blog</h1><div><header><h2>Spring</h2></header><p>…`: the site has had its heading or its header already.
    fn is_header_of_post(&self, node: &Node) -> bool {
        let start = node.lines.start;
        let opens_parent = node.parent != ROOT && self.tree.nodes[node.parent].lines.start == start;
        let is_after_heading = self.first_free_heading.is_some_and(|at| at < start);
        let is_after_header = self.after_header.is_some_and(|end| end <= start);
        is_header(node)
            && self.may_be_content(node)
            && (is_after_heading || (opens_parent && is_after_header))
            && heads_text(self.tree, node)
    }

    /// `<tr class=footer><td>Total<td>12`: a row of several cells with no links, or a cell of it.
    fn is_row_of_data(&self, node: &Node) -> bool {
        let tree = self.tree;
        let row = match node.name {
            b"tr" | b"tfoot" => node,
            b"td" => &tree.nodes[node.parent],
            _ => return false,
        };
        let is_label = |at: usize| tree.lines[at].prose() == 0 && !is_claim(tree, at);
        node.has_name(&["header", "footer"])
            && (2..=ROW_CELLS).contains(&row.lines.len())
            && tree.links.of(&row.lines) == 0
            && node.lines.clone().all(is_label)
    }

    /// Whether its name is its topic, or has some other reason than to mark navigation.
    fn is_topic(&self, node: &Node) -> bool {
        let tree = self.tree;
        let is_plain_box = node.name != b"section" && node.has_name(&["footer", "sidebar"]);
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
        let is_phrase = !node.is_block && node.lines.len() == 1 && !node.has_name(&PLAIN_NAMES);
        let names_menu = [node.class, node.id]
            .iter()
            .any(|name| memchr::memmem::find(name, b"menu").is_some());
        is_phrase || (names_menu && self.is_restaurant_menu(node))
    }

    /// For a "menu" with no links: whether it has a heading, or follows one, as in `<h2>Our food</h2><div class=menu>`.
    fn is_restaurant_menu(&self, node: &Node) -> bool {
        let tree = self.tree;
        let Range { start, end } = node.lines;
        if self.first_free_headline.is_some_and(|at| at < start) {
            return true;
        }
        let is_after_heading = self.first_free_heading.is_some_and(|at| at < start);
        let is_list = end - start > 1 && (is_after_heading || node.in_main || tree.lines[start].heading > 0);
        let has_buttons = tree.block_name(&tree.lines[end - 1]) == b"button";
        !has_buttons && (is_list || (is_after_heading && tree.follows_heading(start)))
    }
}
