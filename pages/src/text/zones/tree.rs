//! A page's lines and nodes together, with sums over any run of lines.

use std::ops::Range;

use super::hints::Hint;
use super::lines::{self, Line, Totals};
use super::nodes::{Node, ROOT, grow};
use crate::elements::is_heading;
use crate::text::blocks::Block;
use crate::text::page::Page;

pub(super) struct Tree<'p> {
    pub page: &'p Page,
    pub blocks: &'p [Block],
    pub lines: Vec<Line>,
    /// In the order of the page, so each comes after its parent.
    pub nodes: Vec<Node<'p>>,
    pub letters: Totals,
    pub linked: Totals,
    pub links: Totals,
    pub prose: Totals,
    /// In lower case.
    pub title: String,
    /// What its metadata calls the site, or nothing.
    pub site_name: String,
    /// The first line of its main element.
    pub main_start: Option<usize>,
    /// Whether its metadata calls it an article. Publishers put much around those that is not part of them.
    pub is_story: bool,
}

impl<'p> Tree<'p> {
    pub fn new(page: &'p Page, blocks: &'p [Block]) -> Self {
        let mut lines = lines::measure(page, blocks);
        let nodes = grow(page, blocks, &mut lines);
        let letters = Totals::new(&lines, |_, line| line.letters);
        let linked = Totals::new(&lines, |_, line| line.linked);
        let links = Totals::new(&lines, |_, line| line.links);
        let prose = Totals::new(&lines, |_, line| line.prose());
        let main_start = nodes.iter().find(|node| node.in_main).map(|node| node.lines.start);
        let mut tree = Self {
            page,
            blocks,
            lines,
            nodes,
            letters,
            linked,
            links,
            prose,
            title: title(page),
            site_name: site_name(page),
            main_start,
            is_story: is_story(page),
        };
        for at in (1..tree.nodes.len()).rev() {
            if tree.nodes[at].hint == Hint::Body {
                tree.nodes[at].body_prose = tree.prose.of(&tree.nodes[at].lines);
            }
            let node = tree.nodes[at].clone();
            let level = tree.section_level(&node);
            let parent = &mut tree.nodes[node.parent];
            parent.has_main |= node.has_main;
            parent.has_article |= node.has_article;
            parent.body_prose = parent.body_prose.max(node.body_prose);
            if let Some(level) = level
                && node.is_plain()
            {
                parent.sections[level] = parent.sections[level].saturating_add(1);
            }
        }
        tree
    }

    pub fn text(&self, line: usize) -> &str {
        &self.blocks[line].text
    }

    /// A node and those around it, from the innermost, without the root.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&at| Some(self.nodes[at].parent)).take_while(|&at| at != ROOT)
    }

    /// A line's node and those around it, from the first that is a block.
    pub fn blocks_around(&self, line: &Line) -> impl Iterator<Item = &Node<'p>> {
        let nodes = self.ancestors(line.node).take(10).map(|at| &self.nodes[at]);
        nodes.skip_while(|node| !node.is_block)
    }

    pub fn block_name(&self, line: &Line) -> &[u8] {
        self.blocks_around(line).next().map_or(b"", |node| node.name)
    }

    pub fn follows_heading(&self, line: usize) -> bool {
        line > 0 && self.lines[line - 1].heading > 0
    }

    pub fn is_mostly_links(&self, lines: &Range<usize>) -> bool {
        2 * self.linked.of(lines) > self.letters.of(lines)
    }

    /// Whether it is a section of a document, whose name is its topic: "cookies", say, or "comments".
    pub fn is_section(&self, node: &Node) -> bool {
        if is_heading(node.name) {
            return self.is_named_after_heading(node);
        }
        let Some(level) = self.section_level(node) else {
            return false;
        };
        let parent = &self.nodes[node.parent];
        let peers = parent.sections[level].saturating_sub(u8::from(node.is_plain()));
        let is_section = node.name == b"section";
        let may_be_replies = node.hint == Hint::Comments && (!is_section || parent.has_article);
        peers >= 2 || (!may_be_replies && ((is_section && peers == 1) || self.is_named_after_heading(node)))
    }

    /// For a heading with text under it and few links: the heading's level, from 0.
    fn section_level(&self, node: &Node) -> Option<usize> {
        let first = self.lines.get(node.lines.start)?;
        let has_text = self.prose.of(&node.lines) > 0 && 3 * self.linked.of(&node.lines) < self.letters.of(&node.lines);
        (first.heading > 0 && has_text).then(|| usize::from(first.heading - 1))
    }

    fn is_named_after_heading(&self, node: &Node) -> bool {
        let id = node
            .id
            .iter()
            .filter(|byte| byte.is_ascii_alphabetic())
            .map(u8::to_ascii_lowercase);
        let heading = self
            .text(node.lines.start)
            .bytes()
            .take(200)
            .filter(u8::is_ascii_alphabetic);
        !node.id.is_empty() && id.eq(heading.map(|byte| byte.to_ascii_lowercase()))
    }
}

fn title(page: &Page) -> String {
    let Some(title) = page.all().find(|&index| page.name(index) == b"title") else {
        return String::new();
    };
    let Some(text) = page.content(title).next().map(|index| page.text(index).trim_ascii()) else {
        return String::new();
    };
    String::from_utf8_lossy(&text[..text.len().min(600)]).to_lowercase()
}

fn site_name(page: &Page) -> String {
    let head = page
        .all()
        .take_while(|&index| !matches!(page.name(index), b"body" | b"p"));
    let mut metas = head.filter(|&index| page.name(index) == b"meta");
    let meta = metas.find(|&meta| page.attribute(meta, "property") == Some(b"og:site_name"));
    let name = meta
        .and_then(|meta| page.attribute(meta, "content"))
        .unwrap_or_default();
    String::from_utf8_lossy(&name[..name.len().min(200)]).into_owned()
}

fn is_story(page: &Page) -> bool {
    let head = page.all().take_while(|&index| page.name(index) != b"p");
    head.filter(|&index| page.name(index) == b"meta").any(|meta| {
        match page
            .attribute(meta, "property")
            .or_else(|| page.attribute(meta, "name"))
        {
            Some(b"og:type") => page
                .attribute(meta, "content")
                .is_some_and(|kind| kind.eq_ignore_ascii_case(b"article")),
            name => name == Some(b"article:published_time"),
        }
    })
}
