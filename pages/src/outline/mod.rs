//! The regions of a page, followed as its tags come.
//!
//! Places are settled at the end, when it is known whether what looked like navigation holds the page's content, as a
//! wrapper or an unclosed tag does.

mod fragments;
mod names;
mod region;
mod role;
mod top;

use std::ops::Range;

use crate::elements::{is_block, is_ended_by, is_heading, is_void};
use crate::place::Place;
pub(crate) use names::{KnownNames, USUAL_CLASSES};
use region::Region;
pub(crate) use role::{Context, Element, Role};
use top::{End, Top};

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
    /// Each occurrence of a link: the link's number, and the innermost region around it.
    links: Vec<(usize, Option<usize>)>,
    counts: Counts,
    top: Top,
    known_names: KnownNames,
}

/// An element that is open.
struct Open {
    name: Range<usize>,
    is_block: bool,
    /// The region that it is, or else the one that it is in.
    region: Option<usize>,
    is_region: bool,
    context: Context,
}

/// How an element ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// At its own end tag, or where the standard lets that be left out.
    Closed,
    /// With an element around it, or with the page.
    LeftOpen,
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
    /// Headings of any level.
    headings: usize,
    buttons: usize,
    /// Elements with [`Role::Foot`].
    feet: usize,
}

impl Outline {
    #[inline]
    pub fn open(&mut self, element: &Element<'_>) {
        // Spans are most of the tags of some pages.
        // A plain one matters only inside one that has a role, to find its end.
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
        if is_block || name == b"a" {
            self.close_implied_by(name);
        }

        let mut region = self.current_region();
        let mut context = self.open.last().map(|open| open.context).unwrap_or_default();
        // Most classes are on the items of menus, where they could add nothing.
        let is_in_menu = region.is_some_and(|region| self.regions[region].is_plainly_navigation());
        let is_menu_item = is_in_menu && matches!(name, b"a" | b"li" | b"span");
        let role = if is_menu_item {
            None
        } else {
            element.role(context, &mut self.known_names)
        };
        self.count_element(name, role, region);
        if self.open.len() == MAX_DEPTH {
            return;
        }

        let region_role = role.filter(|role| !matches!(role, Role::Article | Role::Section));
        if let Some(role) = region_role {
            region = Some(self.add_region(name, role, region, context));
        }
        let is_section = name == b"section" && role.is_some_and(|role| role == Role::Section || role.is_tentative());
        context.in_article |= role == Some(Role::Article);
        context.in_part |= matches!(role, Some(Role::Main | Role::Article)) || is_section;

        self.open_spans += usize::from(name == b"span");
        let start = self.names.len();
        self.names.extend_from_slice(name);
        self.open.push(Open {
            name: start..self.names.len(),
            is_block,
            region,
            is_region: region_role.is_some(),
            context,
        });
    }

    /// Closes the elements whose end tag may be left out before this start tag. A link ends another link.
    #[inline(always)]
    fn close_implied_by(&mut self, name: &[u8]) {
        while let Some(last) = self.open.last()
            && (is_ended_by(self.name(last), name) || (name == b"a" && self.name(last) == b"a"))
        {
            self.pop(Ending::Closed);
        }
    }

    /// Notes what a new element shows of the page. `region` is the one that it is in.
    #[inline(always)]
    fn count_element(&mut self, name: &[u8], role: Option<Role>, region: Option<usize>) {
        let is_main = role == Some(Role::Main);
        let is_article = role == Some(Role::Article);
        if is_main || is_article || matches!(name, b"h1" | b"p") {
            self.note_content();
        }
        if self.top.is_open() {
            self.look_for_end_of_top(name, role, region.is_none());
        }

        self.counts.mains += usize::from(is_main);
        self.counts.articles += usize::from(is_article);
        if is_heading(name) {
            self.counts.headings += 1;
            self.counts.headlines += usize::from(name == b"h1");
        } else if name == b"button" {
            self.counts.buttons += 1;
        }
    }

    /// Begins a region, and gives its number. `context` is that of the elements around it.
    fn add_region(&mut self, name: &[u8], role: Role, parent: Option<usize>, context: Context) -> usize {
        self.counts.feet += usize::from(role == Role::Foot);
        self.regions.push(Region {
            role,
            parent,
            start: self.counts,
            end: self.counts,
            is_closed: false,
            is_header: name == b"header",
            is_in_part: context.in_part,
            is_in_main: role == Role::Main || parent.is_some_and(|parent| self.regions[parent].is_in_main),
            content_from: None,
        });
        self.regions.len() - 1
    }

    /// The innermost region that is open.
    #[inline(always)]
    fn current_region(&self) -> Option<usize> {
        self.open.last()?.region
    }

    /// `is_loose` says that the element is in no region.
    fn look_for_end_of_top(&mut self, name: &[u8], role: Option<Role>, is_loose: bool) {
        let is_paragraph_after_links = name == b"p" && self.top.has_enough_links();
        if role == Some(Role::Main) || (is_loose && name == b"h1") {
            self.top.close(End::Headline, self.counts);
        } else if is_loose && (is_heading(name) || role == Some(Role::Article) || is_paragraph_after_links) {
            self.top.close(End::Block, self.counts);
        }
    }

    pub fn close(&mut self, name: &[u8]) {
        if name == b"span" && self.open_spans == 0 {
            return;
        }
        // Most end tags close the innermost element.
        if self.open.last().is_some_and(|last| self.name(last) == name) {
            self.pop(Ending::Closed);
            return;
        }
        if is_passed_over(name) {
            return;
        }
        for depth in (0..self.open.len()).rev() {
            if self.name(&self.open[depth]) == name {
                while self.open.len() > depth + 1 {
                    self.pop(Ending::LeftOpen);
                }
                self.pop(Ending::Closed);
                return;
            }
            // As in a browser, a stray `</span>` or `</p>` closes no block.
            if self.open[depth].is_block && (!is_block(name) || name == b"p") {
                return;
            }
        }
    }

    /// Counts some bytes of text that are outside links.
    pub fn add_prose(&mut self, bytes: usize) {
        self.counts.prose += bytes;
        match self.current_region() {
            Some(region) if self.counts.prose - self.regions[region].start.prose >= PROSE_BYTES => self.note_content(),
            None if self.top.is_open() => self.top.add_text(bytes, self.counts),
            _ => {}
        }
    }

    pub fn add_link(&mut self, number: usize) {
        let region = self.current_region();
        if region.is_none() && self.top.is_open() {
            self.top.add_link();
        }
        self.links.push((number, region));
        self.counts.links += 1;
    }

    /// The place of each of the page's `count` links. A link that occurs in both places is content.
    pub fn places(mut self, count: usize) -> Vec<Place> {
        while !self.open.is_empty() {
            self.pop(Ending::LeftOpen);
        }

        // For each region, the position in `self.links` at which it stops being navigation.
        let mut navigation_ends: Vec<usize> = Vec::with_capacity(self.regions.len());
        for region in &self.regions {
            let inherited = region.parent.map_or(0, |parent| navigation_ends[parent]);
            let end = if region.role == Role::Main {
                0
            } else {
                inherited.max(region.navigation_end(self.counts))
            };
            navigation_ends.push(end);
        }

        let menu_end = self.top.menu_end(self.counts);
        let mut places = vec![Place::Navigation; count];
        for (position, &(number, region)) in self.links.iter().enumerate() {
            let navigation_end = region.map_or(menu_end, |region| navigation_ends[region]);
            if position >= navigation_end {
                places[number] = Place::Content;
            }
        }
        places
    }

    fn name(&self, open: &Open) -> &[u8] {
        &self.names[open.name.clone()]
    }

    fn pop(&mut self, ending: Ending) {
        let Some(open) = self.open.pop() else { return };
        self.open_spans -= usize::from(self.name(&open) == b"span");
        self.names.truncate(open.name.start);
        if open.is_region
            && let Some(region) = open.region
        {
            self.regions[region].end = self.counts;
            self.regions[region].is_closed = ending == Ending::Closed;
        }
    }

    /// Notes that content begins here, in each open region that has had none yet.
    fn note_content(&mut self) {
        let mut next = self.current_region();
        while let Some(region) = next.map(|region| &mut self.regions[region])
            && region.content_from.is_none()
        {
            region.content_from = Some(self.counts.links);
            next = region.parent;
        }
    }
}

/// Whether an element is not followed at all.
///
/// The classes of `html` and `body` describe the whole page. The other elements are common, and never hold a menu.
#[inline]
#[rustfmt::skip]
fn is_passed_over(name: &[u8]) -> bool {
    is_void(name) || matches!(name,
        b"b" | b"body" | b"em" | b"g" | b"head" | b"html" | b"i" | b"label" | b"option" | b"path" | b"script" | b"strong"
        | b"style" | b"svg" | b"time" | b"use")
}
