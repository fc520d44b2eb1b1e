//! A page's lines and nodes together, with sums over any run of lines.

use std::ops::Range;

use super::hints::Hint;
use super::lines::{self, Line, Totals};
use super::nodes::{self, Node, ROOT};
use crate::elements::is_heading;
use crate::strings::first_bytes;
use crate::text::blocks::Block;
use crate::text::page::Page;

/// A walk up the tree goes no further than this, which keeps the work small on a page of elements that are never
/// closed.
pub(super) const MAX_LEVELS: usize = 8;
/// A walk that first passes inline elements may go a little further.
const MAX_LEVELS_WITH_INLINE: usize = 10;
/// No more than this is read of the page's title.
const MAX_TITLE_BYTES: usize = 600;
/// No more than this is read of the site's name, or of a heading that is compared with an id.
const MAX_NAME_BYTES: usize = 200;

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
    /// The page's title, in lower case.
    pub title: String,
    /// What its metadata calls the site, or nothing.
    pub site_name: String,
    /// The first line of its main element.
    pub main_start: Option<usize>,
    /// Whether its metadata calls it an article. Publishers surround such pages with much that is not part of them.
    pub is_story: bool,
}

impl<'p> Tree<'p> {
    pub fn new(page: &'p Page, blocks: &'p [Block]) -> Self {
        let mut lines = lines::measure(page, blocks);
        let nodes = nodes::build(page, blocks, &mut lines);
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
        tree.sum_up_children();
        tree
    }

    /// Tells each node what is inside it. Children come after their parents, so this goes backwards.
    fn sum_up_children(&mut self) {
        for at in (1..self.nodes.len()).rev() {
            if self.nodes[at].hint == Hint::Body {
                self.nodes[at].body_prose = self.prose.of(&self.nodes[at].lines);
            }
            let node = self.nodes[at].clone();
            let level = self.section_level(&node);
            let parent = &mut self.nodes[node.parent];
            parent.has_main |= node.has_main;
            parent.has_article |= node.has_article;
            parent.body_prose = parent.body_prose.max(node.body_prose);
            if let Some(level) = level
                && node.is_plain()
            {
                parent.sections[level] = parent.sections[level].saturating_add(1);
            }
        }
    }

    pub fn text(&self, line: usize) -> &str {
        &self.blocks[line].text
    }

    /// A node and those around it, from the innermost, without the root.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&at| Some(self.nodes[at].parent)).take_while(|&at| at != ROOT)
    }

    /// The names of a node and of those around it, up to this many.
    pub fn names_around(&self, node: usize, levels: usize) -> impl Iterator<Item = &[u8]> {
        self.ancestors(node).take(levels).map(|at| self.nodes[at].name)
    }

    /// A line's node and those around it, from the first that is a block.
    pub fn blocks_around(&self, line: &Line) -> impl Iterator<Item = &Node<'p>> {
        let nodes = self
            .ancestors(line.node)
            .take(MAX_LEVELS_WITH_INLINE)
            .map(|at| &self.nodes[at]);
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

    /// Whether less than a quarter of the letters are in links.
    pub fn has_few_links(&self, lines: &Range<usize>) -> bool {
        4 * self.linked.of(lines) < self.letters.of(lines)
    }

    /// Whether a node is a section of a document. A name such as "cookies" or "comments" is then only its topic.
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

    /// If a node begins with a heading, and has running text and few links, the heading's level, counted from 0.
    fn section_level(&self, node: &Node) -> Option<usize> {
        let first = self.lines.get(node.lines.start)?;
        let has_text = self.prose.of(&node.lines) > 0 && 3 * self.linked.of(&node.lines) < self.letters.of(&node.lines);
        if first.heading > 0 && has_text {
            Some(usize::from(first.heading - 1))
        } else {
            None
        }
    }

    /// Whether its id has the same letters as its first line.
    fn is_named_after_heading(&self, node: &Node) -> bool {
        let heading = first_bytes(self.text(node.lines.start).as_bytes(), MAX_NAME_BYTES);
        !node.id.is_empty() && ascii_letters(node.id).eq(ascii_letters(heading))
    }
}

/// The ASCII letters of a text, in lower case.
fn ascii_letters(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter()
        .filter(|byte| byte.is_ascii_alphabetic())
        .map(u8::to_ascii_lowercase)
}

fn title(page: &Page) -> String {
    let Some(title) = page.all().find(|&index| page.name(index) == b"title") else {
        return String::new();
    };
    let Some(text) = page.content(title).next().map(|index| page.text(index).trim_ascii()) else {
        return String::new();
    };
    String::from_utf8_lossy(first_bytes(text, MAX_TITLE_BYTES)).to_lowercase()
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
    String::from_utf8_lossy(first_bytes(name, MAX_NAME_BYTES)).into_owned()
}

fn is_story(page: &Page) -> bool {
    let mut head = page.all().take_while(|&index| page.name(index) != b"p");
    head.any(|index| page.name(index) == b"meta" && marks_an_article(page, index))
}

fn marks_an_article(page: &Page, meta: usize) -> bool {
    let attribute = |name| page.attribute(meta, name);
    match attribute("property").or_else(|| attribute("name")) {
        Some(b"og:type") => attribute("content").is_some_and(|kind| kind.eq_ignore_ascii_case(b"article")),
        Some(b"article:published_time") => true,
        _ => false,
    }
}
