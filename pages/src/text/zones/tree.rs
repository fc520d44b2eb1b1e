//! The elements that hold a page's blocks, with what their markup says of them.

use std::ops::Range;

use super::hints::{Hint, KnownHints};
use super::lines::{self, Line, Totals};
use crate::elements::is_heading;
use crate::outline::{Context, Element, KnownNames, Role};
use crate::text::blocks::Block;
use crate::text::page::{Kind, Page};

/// The node that stands for the whole page.
pub(super) const ROOT: usize = 0;

#[derive(Clone, Default)]
pub(super) struct Node<'p> {
    /// Its start tag. The root has none.
    pub token: Option<usize>,
    pub name: &'p [u8],
    pub class: &'p [u8],
    pub id: &'p [u8],
    pub parent: usize,
    pub depth: u32,
    pub is_block: bool,
    pub lines: Range<usize>,
    pub role: Option<Role>,
    pub hint: Hint,
    /// These three count the node itself.
    pub context: Context,
    pub in_main: bool,
    heading: u8,
    /// Whether the page's main element is in it, or is it.
    pub has_main: bool,
    pub has_article: bool,
    /// The most running text that it has in one element named as an article's body.
    pub body_prose: usize,
    /// How many of its children are sections with no telling name, by the level of their heading.
    sections: [u8; 6],
}

impl Node<'_> {
    /// Whether nothing says that it is other than a part of the text. An id may be no more than a topic.
    fn is_plain(&self) -> bool {
        let has_no_hint = self.hint == Hint::None || (self.class.is_empty() && self.hint != Hint::Comments);
        has_no_hint && matches!(self.role, None | Some(Role::Section))
    }
}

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

    pub fn is_mostly_links(&self, lines: &Range<usize>) -> bool {
        2 * self.linked.of(lines) > self.letters.of(lines)
    }

    /// Whether it is a section of a document, whose name is its topic: "cookies", say, or "comments".
    pub fn is_section(&self, node: &Node) -> bool {
        if is_heading(node.name) {
            return self.is_named_after_heading(node);
        }
        let Some(level) = self.section_level(node) else { return false };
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
        let id = node.id.iter().filter(|byte| byte.is_ascii_alphabetic()).map(u8::to_ascii_lowercase);
        let heading = self.text(node.lines.start).bytes().take(200).filter(u8::is_ascii_alphabetic);
        !node.id.is_empty() && id.eq(heading.map(|byte| byte.to_ascii_lowercase()))
    }
}

/// Makes a node of each element that holds a whole block, and tells each line its node.
fn grow<'p>(page: &'p Page, blocks: &[Block], lines: &mut [Line]) -> Vec<Node<'p>> {
    let mut nodes = Vec::with_capacity(2 * blocks.len() + 1);
    nodes.push(Node { lines: 0..blocks.len(), ..Node::default() });
    let mut known = (KnownNames::default(), KnownHints::default());
    let mut current = ROOT;
    let mut new = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        let text = text_tokens(page, block);
        while nodes[current].token.is_some_and(|token| page.end(token) < text.end) {
            nodes[current].lines.end = at;
            current = nodes[current].parent;
        }
        let mut next = page.parent(text.start);
        while let Some(element) = next.filter(|_| next > nodes[current].token) {
            if page.end(element) >= text.end {
                new.push(element);
            }
            next = page.parent(element);
        }
        while let Some(element) = new.pop() {
            let node =
                Node { parent: current, lines: at..blocks.len(), ..read(page, element, &nodes[current], &mut known) };
            current = nodes.len();
            nodes.push(node);
        }
        lines[at].node = current;
        lines[at].heading = nodes[current].heading;
        // A heading that is never closed has the text under it inside it.
        if lines[at].letters > 3 * lines::PARAGRAPH {
            lines[at].heading = 0;
        }
    }
    nodes
}

/// A block's tokens, without the white space around it, which may be outside the element that holds its words.
fn text_tokens(page: &Page, block: &Block) -> Range<usize> {
    let has_words = |&index: &usize| page.tokens[index].kind == Kind::Text && !page.text(index).trim_ascii().is_empty();
    if block.tokens.len() == 1 {
        return block.tokens.clone();
    }
    let mut words = page.shown(block.tokens.clone()).filter(has_words);
    let first = words.next().unwrap_or(block.tokens.start);
    first..words.last().unwrap_or(first) + 1
}

fn read<'p>(page: &'p Page, token: usize, parent: &Node, known: &mut (KnownNames, KnownHints<'p>)) -> Node<'p> {
    let name = page.name(token);
    let mut element = Element { name, role: b"", class: b"", id: b"" };
    let mut property: &[u8] = b"";
    for (attribute, value) in page.attributes(token) {
        match attribute {
            b"class" => element.class = value,
            b"id" => element.id = value,
            b"role" => element.role = value,
            b"itemprop" => property = value,
            _ => {}
        }
    }
    let role = element.role(parent.context, &mut known.0);
    let is_main = role == Some(Role::Main);
    let is_article = role == Some(Role::Article);
    // A quotation's footer names its source.
    let is_part = is_main || is_article || matches!(name, b"blockquote" | b"figure" | b"section");
    Node {
        token: Some(token),
        depth: parent.depth + 1,
        is_block: page.tokens[token].is_block,
        name,
        class: element.class,
        id: element.id,
        role,
        hint: known.1.hint(&element, property),
        context: Context {
            in_article: parent.context.in_article || is_article,
            in_part: parent.context.in_part || is_part,
        },
        in_main: parent.in_main || is_main,
        heading: if is_heading(name) { name[1] - b'0' } else { parent.heading },
        has_main: is_main,
        has_article: is_article,
        ..Node::default()
    }
}

fn title(page: &Page) -> String {
    let Some(title) = page.all().find(|&index| page.name(index) == b"title") else { return String::new() };
    let Some(text) = page.content(title).next().map(|index| page.text(index).trim_ascii()) else {
        return String::new();
    };
    String::from_utf8_lossy(&text[..text.len().min(600)]).to_lowercase()
}

fn is_story(page: &Page) -> bool {
    let head = page.all().take_while(|&index| page.name(index) != b"p");
    head.filter(|&index| page.name(index) == b"meta").any(|meta| {
        match page.attribute(meta, "property").or_else(|| page.attribute(meta, "name")) {
            Some(b"og:type") => {
                page.attribute(meta, "content").is_some_and(|kind| kind.eq_ignore_ascii_case(b"article"))
            }
            name => name == Some(b"article:published_time"),
        }
    })
}
