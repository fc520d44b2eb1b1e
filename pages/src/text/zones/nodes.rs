//! The elements that hold a page's blocks, with what their markup says of them.

use std::ops::Range;

use super::hints::{Hint, KnownHints};
use super::lines::{self, Line};
use crate::elements::is_heading;
use crate::outline::{Context, Element, KnownNames, Role};
use crate::strings::first_bytes;
use crate::text::blocks::Block;
use crate::text::page::{Kind, Page};

/// The node that stands for the whole page.
pub(super) const ROOT: usize = 0;
/// A typical page has about this many nodes for each block.
const NODES_PER_BLOCK: usize = 3;
/// A heading with more letters than this was never closed, and has taken in the text under it.
const MAX_HEADING_LETTERS: usize = 3 * lines::PARAGRAPH;
/// The first class is looked for in this many bytes. It is asked for often, and an attribute may be of any length.
const FIRST_CLASS_BYTES: usize = 100;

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
    /// This and the next three fields count the node itself, as well as those around it.
    pub context: Context,
    pub in_main: bool,
    pub in_menu: bool,
    heading: u8,
    /// Whether the page's main element is in it, or is it.
    pub has_main: bool,
    pub has_article: bool,
    /// The most running text that it has in one element named as an article's body.
    pub body_prose: usize,
    /// How many of its children are sections with no telling name, by the level of their heading.
    pub sections: [u8; 6],
}

impl Node<'_> {
    pub fn first_class(&self) -> Option<&[u8]> {
        let start = first_bytes(self.class, FIRST_CLASS_BYTES);
        start.split(u8::is_ascii_whitespace).find(|class| !class.is_empty())
    }

    /// Whether nothing marks it as other than a part of the text.
    /// A hint from its id alone does not, since that may be a topic.
    pub fn is_plain(&self) -> bool {
        let has_no_hint = self.hint == Hint::None || (self.class.is_empty() && self.hint != Hint::Comments);
        has_no_hint
            && self
                .role
                .is_none_or(|role| role == Role::Section || role.is_tentative())
    }

    /// Whether its markup calls it a menu, a header, a footer or a sidebar.
    pub fn is_navigation(&self) -> bool {
        matches!(self.role, Some(Role::Landmark | Role::Named | Role::NamedFooter))
    }

    /// Whether its id or one of its classes is just one of these.
    pub fn has_name(&self, names: &[&str]) -> bool {
        let mut own = self.class.split(u8::is_ascii_whitespace).chain([self.id]);
        own.any(|name| names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes())))
    }
}

#[derive(Default)]
struct Known<'p> {
    names: KnownNames,
    hints: KnownHints<'p>,
}

/// Makes a node of each element that holds a whole block, and tells each line its node.
pub(super) fn build<'p>(page: &'p Page, blocks: &[Block], lines: &mut [Line]) -> Vec<Node<'p>> {
    let mut nodes = Vec::with_capacity(NODES_PER_BLOCK * blocks.len() + 1);
    nodes.push(Node {
        lines: 0..blocks.len(),
        ..Node::default()
    });
    let mut known = Known::default();
    let mut current = ROOT;
    let mut new_elements = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        // Close the nodes that end before this block does.
        let text = text_tokens(page, block);
        while nodes[current].token.is_some_and(|token| page.end(token) < text.end) {
            nodes[current].lines.end = at;
            current = nodes[current].parent;
        }

        // Find the elements inside the current node that hold all of this block, and open them from the outermost.
        let mut next = page.parent(text.start);
        while let Some(element) = next
            && nodes[current].token.is_none_or(|token| element > token)
        {
            if page.end(element) >= text.end {
                new_elements.push(element);
            }
            next = page.parent(element);
        }
        while let Some(element) = new_elements.pop() {
            let node = Node {
                parent: current,
                lines: at..blocks.len(),
                ..read(page, element, &nodes[current], &mut known)
            };
            current = nodes.len();
            nodes.push(node);
        }

        let line = &mut lines[at];
        line.node = current;
        line.heading = if line.letters > MAX_HEADING_LETTERS {
            0
        } else {
            nodes[current].heading
        };
    }
    mark_last_footer(page, &mut nodes, current);
    nodes
}

/// Makes a footer around the last line a landmark. It is the page's own, even in a main element, in a section or in an
/// article that is never closed. `current` is the node of that line.
fn mark_last_footer(page: &Page, nodes: &mut [Node], mut current: usize) {
    while current != ROOT {
        let parent = &nodes[nodes[current].parent];
        let is_closed = parent.token.is_some_and(|token| page.is_closed(token));
        let is_of_a_part = (parent.context.in_article && is_closed) || matches!(parent.name, b"blockquote" | b"figure");
        if nodes[current].name == b"footer" && !is_of_a_part {
            nodes[current].role = Some(Role::Landmark);
        }
        current = nodes[current].parent;
    }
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

fn read<'p>(page: &'p Page, token: usize, parent: &Node, known: &mut Known<'p>) -> Node<'p> {
    let name = page.name(token);
    // Most classes are on the items of menus, where they could add nothing.
    let is_menu_item = parent.in_menu && matches!(name, b"a" | b"li" | b"span" | b"ul");
    let mut element = Element {
        name,
        role: b"",
        class: b"",
        id: b"",
    };
    let property: &[u8] = if is_menu_item {
        b""
    } else {
        read_attributes(page, token, &mut element)
    };

    let role = element.role(parent.context, &mut known.names);
    let is_main = role == Some(Role::Main);
    let is_navigation = matches!(role, Some(Role::Landmark | Role::Named));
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
        hint: known.hints.hint(&element, property),
        context: Context {
            in_article: parent.context.in_article || is_article,
            in_part: parent.context.in_part || is_part,
        },
        in_main: parent.in_main || is_main,
        in_menu: (parent.in_menu && !is_part) || (is_navigation && matches!(name, b"footer" | b"nav" | b"ul")),
        heading: if is_heading(name) {
            name[1] - b'0'
        } else {
            parent.heading
        },
        has_main: is_main,
        has_article: is_article,
        ..Node::default()
    }
}

/// Fills in an element's class, id and role, and gives its `itemprop`.
#[inline]
fn read_attributes<'p>(page: &'p Page, token: usize, element: &mut Element<'p>) -> &'p [u8] {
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
    property
}
