//! A page as a flat list of tokens, each knowing its place in the tree.

use std::ops::Range;

use hashbrown::HashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Start,
    /// An end tag counts as the last child of the element that it ends.
    End,
    Text,
    Comment,
}

/// A range in 32 bits, since a page may have millions of tokens.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end as u32,
        }
    }

    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
    /// Whether it is left out, with all that is in it.
    pub is_hidden: bool,
    /// Whether a block of text ends at this tag.
    pub is_block: bool,
    /// Whether it is a panel that a control opens.
    pub is_panel: bool,
    /// A tag's name, or the content of a text or a comment, in `Page::bytes`.
    pub text: Span,
    /// In `Page::attributes`.
    pub attributes: Span,
    pub depth: u32,
    end: u32,
    parent: u32,
}

impl Token {
    pub fn new(kind: Kind, text: Span, depth: usize) -> Self {
        Self {
            kind,
            is_hidden: false,
            is_block: false,
            is_panel: false,
            text,
            attributes: Span::default(),
            depth: depth as u32,
            end: 0,
            parent: NO_PARENT,
        }
    }
}

const NO_PARENT: u32 = u32::MAX;

pub(super) struct Attribute {
    pub name: Span,
    pub value: Span,
}

/// What takes the place of some tokens.
pub(super) struct Replacement {
    /// The first token after those that are replaced.
    pub until: usize,
    /// What is put there, as runs of sibling tokens from elsewhere in the page.
    pub content: Vec<Range<usize>>,
}

impl Replacement {
    /// Replaces the tokens up to `until` with what is inside an element.
    pub fn with_content_of(page: &Page, element: usize, until: usize) -> Self {
        Self {
            until,
            content: vec![page.content(element)],
        }
    }
}

/// A page's tokens. Each token is known by its index in `tokens`.
#[derive(Default)]
pub(super) struct Page {
    pub tokens: Vec<Token>,
    pub attributes: Vec<Attribute>,
    pub bytes: Vec<u8>,
}

impl Page {
    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        &self.bytes[span.range()]
    }

    pub fn text(&self, index: usize) -> &[u8] {
        self.slice(self.tokens[index].text)
    }

    /// The name of a start tag. Other tokens have an empty one.
    pub fn name(&self, index: usize) -> &[u8] {
        if self.tokens[index].kind == Kind::Start {
            self.text(index)
        } else {
            b""
        }
    }

    pub fn attributes(&self, index: usize) -> impl Iterator<Item = (&[u8], &[u8])> {
        let attributes = &self.attributes[self.tokens[index].attributes.range()];
        attributes
            .iter()
            .map(|attribute| (self.slice(attribute.name), self.slice(attribute.value)))
    }

    pub fn attribute(&self, index: usize, wanted: &str) -> Option<&[u8]> {
        self.attributes(index)
            .find(|(name, _)| *name == wanted.as_bytes())
            .map(|(_, value)| value)
    }

    /// The first token after this one and all that is in it.
    pub fn end(&self, index: usize) -> usize {
        self.tokens[index].end as usize
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        let parent = self.tokens[index].parent;
        (parent != NO_PARENT).then_some(parent as usize)
    }

    /// The tokens in an element, without its own tags.
    pub fn content(&self, element: usize) -> Range<usize> {
        let last = self.end(element) - 1;
        let has_end_tag = self.tokens[last].kind == Kind::End
            && self.parent(last) == Some(element)
            && self.text(last) == self.text(element);
        let end = if has_end_tag { last } else { last + 1 };
        element + 1..end
    }

    /// Whether an element has an end tag of its own.
    pub fn is_closed(&self, element: usize) -> bool {
        self.content(element).end < self.end(element)
    }

    /// The tokens of a range that are neither hidden nor in a hidden element of it.
    pub fn shown(&self, mut range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            while !range.is_empty() && self.tokens[range.start].is_hidden {
                range.start = self.end(range.start);
            }
            range.next()
        })
    }

    /// Works out each token's parent and end from the depths.
    pub fn link(&mut self) {
        let mut open: Vec<usize> = Vec::new();
        for index in self.all() {
            while let Some(&element) = open.last()
                && self.tokens[element].depth >= self.tokens[index].depth
            {
                self.tokens[element].end = index as u32;
                open.pop();
            }
            let token = &mut self.tokens[index];
            token.parent = open.last().map_or(NO_PARENT, |&parent| parent as u32);
            token.end = index as u32 + 1;
            if token.kind == Kind::Start {
                open.push(index);
            }
        }
        for element in open {
            self.tokens[element].end = self.tokens.len() as u32;
        }
    }

    /// Makes some replacements. The key of each is the first token that it replaces.
    /// They apply inside moved content too.
    pub fn rearrange(&mut self, mut replacements: HashMap<usize, Replacement>) {
        if replacements.is_empty() {
            return;
        }
        let mut tokens = Vec::with_capacity(self.tokens.len());
        // No token is taken twice, so slots that hold each other cannot make the page grow.
        let mut is_taken = vec![false; self.tokens.len()];
        // The runs still to copy, the next one last, each with the change in its depth.
        let mut runs = vec![(self.all(), 0_i64)];
        while let Some((run, shift)) = runs.pop() {
            for index in run.clone() {
                if is_taken[index] {
                    break;
                }
                let mut token = self.tokens[index];
                let depth = (i64::from(token.depth) + shift).max(0);
                if let Some(replacement) = replacements.remove(&index) {
                    runs.push((replacement.until..run.end, shift));
                    for content in replacement.content.into_iter().rev() {
                        if !content.is_empty() {
                            let shift = depth - i64::from(self.tokens[content.start].depth);
                            runs.push((content, shift));
                        }
                    }
                    break;
                }
                is_taken[index] = true;
                token.depth = depth as u32;
                tokens.push(token);
            }
        }
        self.tokens = tokens;
        self.link();
    }
}
