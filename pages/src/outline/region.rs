//! An element that has a role, and how far it is navigation.

use super::{Counts, PROSE_BYTES, Role};

/// Up to this many bytes of labels, such as "Back to top", may follow a footer.
const LABEL_BYTES: usize = 70;
/// A cookie notice with more bytes than this, on a page with little else, is a cookie policy.
const NOTICE_BYTES: usize = 1500;

pub(super) struct Region {
    pub role: Role,
    pub parent: Option<usize>,
    pub start: Counts,
    pub end: Counts,
    pub is_closed: bool,
    pub is_header: bool,
    pub is_in_main: bool,
    pub is_in_part: bool,
    /// How many links had been met when something in it first looked like content.
    pub content_from: Option<usize>,
}

impl Region {
    /// Whether it has shown no sign of content so far.
    pub fn is_plainly_navigation(&self) -> bool {
        self.role != Role::Main && !self.role.is_tentative() && self.content_from.is_none()
    }

    /// How many of the page's links had been met when this region stopped being navigation.
    pub fn navigation_end(&self, page: Counts) -> usize {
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
            (role, _) if role.is_tentative() => {
                let is_navigation = !has_main && !has_article && self.bears_out_its_name(page);
                if is_navigation { self.end.links } else { 0 }
            }
            (_, true) if may_be_content && self.is_header_of_post() => 0,
            // A footer's small print may be most of the text on a page of links.
            (Role::NamedFooter, true) if !has_main && !has_article => self.end.links,
            (Role::Named | Role::NamedFooter, true) if has_main || (may_be_content && is_wrapper) => 0,
            (_, false) if may_be_content && (has_article || has_most_prose) => until_content,
            _ if has_main => until_content,
            _ => self.end.links,
        }
    }

    /// For a tentative role: whether its place and its size are those of a footer, or of a cookie notice.
    fn bears_out_its_name(&self, page: Counts) -> bool {
        let prose = self.end.prose - self.start.prose;
        let prose_after = page.prose - self.end.prose;
        let is_last = prose_after < LABEL_BYTES && self.start.prose > prose_after;
        let has_most_prose = 2 * prose > page.prose;
        match self.role {
            Role::Foot => is_last && page.feet == 1,
            Role::SmallPrint => is_last && prose < PROSE_BYTES / 2 && self.end.headings == self.start.headings,
            _ if !self.is_closed => false,
            _ if self.end.buttons > self.start.buttons => !has_most_prose || prose < NOTICE_BYTES,
            _ => !has_most_prose && !self.is_in_part,
        }
    }

    /// `<h1>Blog</h1><div><header><h2><a href=/1>Spring</a></h2></header>`: a later header, with no room for a menu.
    fn is_header_of_post(&self) -> bool {
        self.is_header
            && self.start.headlines > 0
            && self.end.headlines == self.start.headlines
            && self.end.headings > self.start.headings
            && self.end.links - self.start.links <= 2
    }
}
