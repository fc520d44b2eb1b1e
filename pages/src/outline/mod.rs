//! The regions of a page, followed as its tags come.
//!
//! Places are settled at the end, when it is known whether what looked like navigation holds the page's content, as a
//! wrapper or an unclosed tag does.

mod names;
mod role;

use std::ops::Range;

use crate::elements::{is_block, is_ended_by, is_void};
use crate::place::Place;
pub(crate) use names::KnownNames;
pub(crate) use role::{Context, Element, Role};

/// Deeper elements are not followed, which bounds the work for each tag.
const MAX_DEPTH: usize = 256;
/// This many bytes of text outside links are more than a menu has.
const PROSE_BYTES: usize = 300;

#[derive(Default)]
pub(crate) struct Outline {
    open: Vec<Open>,
    /// The names of the open elements, end to end.
    names: Vec<u8>,
    open_spans: usize,
    regions: Vec<Region>,
    /// For each time that a link was met: its number, and the innermost region around it.
    links: Vec<(usize, Option<usize>)>,
    counts: Counts,
    known_names: KnownNames,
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
    articles: usize,
    /// First-level headings.
    headlines: usize,
}

struct Region {
    role: Role,
    parent: Option<usize>,
    start: Counts,
    end: Counts,
    is_closed: bool,
    is_in_main: bool,
    /// How many links had been met when something in it first looked like content.
    content_from: Option<usize>,
}

impl Outline {
    #[inline]
    pub fn open(&mut self, element: &Element<'_>) {
        // Spans are most of the tags of some pages. One need be followed only to find the end of one with a role.
        let is_plain_span = element.name == b"span" && self.open_spans == 0 && element.is_plain();
        if !is_plain_span {
            self.follow(element);
        }
    }

    fn follow(&mut self, element: &Element<'_>) {
        let name = element.name;
        if is_passed_over(name) {
            return;
        }
        let is_block = is_block(name);
        while (is_block || name == b"a")
            && let Some(last) = self.open.last()
            && (is_ended_by(self.name(last), name) || (name == b"a" && self.name(last) == b"a"))
        {
            self.pop(true);
        }
        let mut region = self.open.last().and_then(|open| open.region);
        let mut context = self.open.last().map(|open| open.context).unwrap_or_default();
        // Most classes are on the items of menus, where they could add nothing.
        let is_in_menu = region.is_some_and(|region| self.regions[region].is_plainly_navigation());
        let is_menu_item = is_in_menu && matches!(name, b"a" | b"li" | b"span");
        let role = if is_menu_item { None } else { element.role(context, &mut self.known_names) };
        let is_main = role == Some(Role::Main);
        let is_article = role == Some(Role::Article);
        if is_main || is_article || matches!(name, b"h1" | b"p") {
            self.note_content();
        }
        self.counts.mains += usize::from(is_main);
        self.counts.articles += usize::from(is_article);
        self.counts.headlines += usize::from(name == b"h1");
        if self.open.len() == MAX_DEPTH {
            return;
        }

        context.in_article |= is_article;
        context.in_part |= is_main || is_article || role == Some(Role::Section);
        let role = role.filter(|role| !matches!(role, Role::Article | Role::Section));
        if let Some(role) = role {
            self.regions.push(Region {
                role,
                parent: region,
                start: self.counts,
                end: self.counts,
                is_closed: false,
                is_in_main: is_main || region.is_some_and(|parent| self.regions[parent].is_in_main),
                content_from: None,
            });
            region = Some(self.regions.len() - 1);
        }
        self.open_spans += usize::from(name == b"span");
        let start = self.names.len();
        self.names.extend_from_slice(name);
        self.open.push(Open { name: start..self.names.len(), is_block, region, is_region: role.is_some(), context });
    }

    pub fn close(&mut self, name: &[u8]) {
        if name == b"span" && self.open_spans == 0 {
            return;
        }
        // Most end tags close the innermost element.
        if self.open.last().is_some_and(|last| self.name(last) == name) {
            return self.pop(true);
        }
        if is_passed_over(name) {
            return;
        }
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

    /// Takes the length of some text that is outside links.
    pub fn add_prose(&mut self, bytes: usize) {
        self.counts.prose += bytes;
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
        self.open_spans -= usize::from(self.name(&open) == b"span");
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
    /// Whether it has shown no sign of content so far.
    fn is_plainly_navigation(&self) -> bool {
        self.role != Role::Main && self.content_from.is_none()
    }

    /// How many of the page's links had been met when this region stopped being navigation.
    fn navigation_end(&self, page: Counts) -> usize {
        let prose = self.end.prose - self.start.prose;
        let has_main = self.end.mains > self.start.mains;
        let has_headline = self.end.headlines > self.start.headlines;
        let has_article = has_headline || self.end.articles > self.start.articles;
        let has_all_links = self.start.links == 0 && self.end.links == page.links;
        // Where the page marks its main content elsewhere, this cannot be it.
        let may_be_content = self.is_in_main || page.mains == 0;
        let has_most_prose = 3 * prose >= 2 * page.prose;
        let has_a_story = has_article && prose >= PROSE_BYTES && 3 * prose >= page.prose;
        let is_wrapper = has_a_story
            || (has_most_prose
                && ((has_article && prose > 0)
                    || has_headline
                    || prose >= PROSE_BYTES
                    || (has_all_links && prose > 0)));
        let until_content = self.content_from.unwrap_or(self.end.links);
        match (self.role, self.is_closed) {
            // A footer's small print may be most of the text on a page of links.
            (Role::NamedFooter, true) if !has_main && !has_article => self.end.links,
            (Role::Named | Role::NamedFooter, true) if has_main || (may_be_content && is_wrapper) => 0,
            (_, false) if may_be_content && (has_article || has_most_prose) => until_content,
            _ if has_main => until_content,
            _ => self.end.links,
        }
    }
}

/// The classes of `html` and `body` tell of the whole page, and the others are common and never hold a menu.
#[rustfmt::skip]
fn is_passed_over(name: &[u8]) -> bool {
    is_void(name) || matches!(name,
        b"b" | b"body" | b"em" | b"g" | b"head" | b"html" | b"i" | b"label" | b"option" | b"path" | b"script" | b"strong"
        | b"style" | b"svg" | b"time" | b"use")
}
