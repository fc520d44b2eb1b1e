//! The regions of a page, followed as its tags come.
//!
//! Places are settled at the end, when it is known whether what looked like navigation holds the page's content, as a
//! wrapper or an unclosed tag does.

use std::ops::Range;

use super::Place;
use super::role::{Context, Element, Role};
use crate::elements::{is_block, is_ended_by, is_void};

/// Deeper elements are not followed, which bounds the work for each tag.
const MAX_DEPTH: usize = 256;
/// This many bytes of text outside links are more than a menu has.
const PROSE_BYTES: usize = 300;

#[derive(Default)]
pub(crate) struct Outline {
    open: Vec<Open>,
    /// The names of the open elements, end to end.
    names: Vec<u8>,
    regions: Vec<Region>,
    /// For each time that a link was met: its number, and the innermost region around it.
    links: Vec<(usize, Option<usize>)>,
    counts: Counts,
}

struct Open {
    name: Range<usize>,
    is_block: bool,
    /// The region that it is, or else the one that it is in.
    region: Option<usize>,
    is_region: bool,
    context: Context,
}

/// How much of the page has been read.
#[derive(Clone, Copy, Default)]
struct Counts {
    links: usize,
    /// Bytes of text outside links.
    prose: usize,
    mains: usize,
    /// Articles and first-level headings.
    articles: usize,
}

struct Region {
    role: Role,
    parent: Option<usize>,
    start: Counts,
    end: Counts,
    is_closed: bool,
    /// How many links had been met when something in it first looked like content.
    content_from: Option<usize>,
}

impl Outline {
    pub fn open(&mut self, element: &Element<'_>) {
        let name = element.name;
        // The classes of these tell of the whole page.
        if is_void(name) || matches!(name, b"html" | b"head" | b"body") {
            return;
        }
        let is_block = is_block(name);
        while let Some(last) = self.open.last()
            && (is_ended_by(self.name(last), name) || (name == b"a" && self.name(last) == b"a"))
        {
            self.pop(true);
        }
        let mut region = self.open.last().and_then(|open| open.region);
        let mut context = self.open.last().map(|open| open.context).unwrap_or_default();
        let role = element.role(context);
        let is_main = role == Some(Role::Main);
        let is_article = role == Some(Role::Article);
        if is_main || is_article || matches!(name, b"h1" | b"p") {
            self.note_content();
        }
        self.counts.mains += usize::from(is_main);
        self.counts.articles += usize::from(is_article || name == b"h1");
        if self.open.len() == MAX_DEPTH {
            return;
        }

        context.in_article |= is_article;
        context.in_part |= is_main || is_article || role == Some(Role::Section);
        let role = role.filter(|role| matches!(role, Role::Main | Role::Landmark | Role::Named));
        if let Some(role) = role {
            let start = self.counts;
            self.regions.push(Region { role, parent: region, start, end: start, is_closed: false, content_from: None });
            region = Some(self.regions.len() - 1);
        }
        let start = self.names.len();
        self.names.extend_from_slice(name);
        self.open.push(Open { name: start..self.names.len(), is_block, region, is_region: role.is_some(), context });
    }

    pub fn close(&mut self, name: &[u8]) {
        for depth in (0..self.open.len()).rev() {
            if self.name(&self.open[depth]) == name {
                while self.open.len() > depth {
                    self.pop(self.open.len() == depth + 1);
                }
                return;
            }
            // As in a browser, a stray `</span>` or `</p>` closes no block.
            if self.open[depth].is_block && (!is_block(name) || name == b"p") {
                return;
            }
        }
    }

    /// Takes text that is outside links.
    pub fn add_prose(&mut self, text: &[u8]) {
        self.counts.prose += text.trim_ascii().len();
        if let Some(region) = self.open.last().and_then(|open| open.region)
            && self.counts.prose - self.regions[region].start.prose >= PROSE_BYTES
        {
            self.note_content();
        }
    }

    pub fn add_link(&mut self, number: usize) {
        self.links.push((number, self.open.last().and_then(|open| open.region)));
        self.counts.links += 1;
    }

    /// The place of each of the page's `count` links. One that was met in both places is content.
    pub fn places(mut self, count: usize) -> Vec<Place> {
        while !self.open.is_empty() {
            self.pop(false);
        }
        // For each region: the links that were met before this many others are navigation, if they are in it.
        let mut bounds: Vec<usize> = Vec::with_capacity(self.regions.len());
        for region in &self.regions {
            let inherited = region.parent.map_or(0, |parent| bounds[parent]);
            bounds.push(if region.role == Role::Main { 0 } else { inherited.max(region.navigation_end(self.counts)) });
        }
        let mut places = vec![Place::Navigation; count];
        for (met, &(number, region)) in self.links.iter().enumerate() {
            if region.is_none_or(|region| met >= bounds[region]) {
                places[number] = Place::Content;
            }
        }
        places
    }

    fn name(&self, open: &Open) -> &[u8] {
        &self.names[open.name.clone()]
    }

    fn pop(&mut self, is_closed: bool) {
        let Some(open) = self.open.pop() else { return };
        self.names.truncate(open.name.start);
        if let Some(region) = open.region.filter(|_| open.is_region) {
            self.regions[region].end = self.counts;
            self.regions[region].is_closed = is_closed;
        }
    }

    fn note_content(&mut self) {
        let mut next = self.open.last().and_then(|open| open.region);
        while let Some(region) = next.map(|region| &mut self.regions[region])
            && region.content_from.is_none()
        {
            region.content_from = Some(self.counts.links);
            next = region.parent;
        }
    }
}

impl Region {
    /// How many of the page's links had been met when this region stopped being navigation.
    fn navigation_end(&self, page: Counts) -> usize {
        let prose = self.end.prose - self.start.prose;
        let has_main = self.end.mains > self.start.mains;
        let has_article = self.end.articles > self.start.articles;
        // Where the page marks its main content elsewhere, this cannot be it.
        let has_most_prose = 3 * prose >= 2 * page.prose && page.mains == 0;
        let has_all_links = self.start.links == 0 && self.end.links == page.links;
        let is_wrapper = has_most_prose && (has_article || prose >= PROSE_BYTES || (has_all_links && prose > 0));
        let until_content = self.content_from.unwrap_or(self.end.links);
        match (self.role, self.is_closed) {
            (Role::Named, true) if has_main || is_wrapper => 0,
            (_, false) if has_article || has_most_prose => until_content,
            _ if has_main => until_content,
            _ => self.end.links,
        }
    }
}
