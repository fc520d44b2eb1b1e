//! An element that has a role, and how far it is navigation.

use super::{Counts, PROSE_BYTES, Role};

/// Up to this many bytes of labels, such as "Back to top", may follow a footer.
const LABEL_BYTES: usize = 70;
/// A cookie notice with more bytes than this, on a page with little else, is a cookie policy.
const NOTICE_BYTES: usize = 1500;
/// A post's header with more links than this has a menu.
const POST_HEADER_LINKS: usize = 2;

pub(super) struct Region {
    pub role: Role,
    pub parent: Option<usize>,
    /// How much of the page had been read at its start, and at its end.
    pub start: Counts,
    pub end: Counts,
    /// Whether it ended at its own end tag.
    pub is_closed: bool,
    pub is_header: bool,
    pub is_in_main: bool,
    /// Whether it is in an article, a section or the main content.
    pub is_in_part: bool,
    /// How many links had been met when something in it first looked like content.
    pub content_from: Option<usize>,
}

impl Region {
    /// Whether it has shown no sign of content so far.
    pub fn is_plainly_navigation(&self) -> bool {
        self.role != Role::Main && !self.role.is_tentative() && self.content_from.is_none()
    }

    /// How many of the page's links had been met when this region stopped being navigation. With 0, it never was.
    ///
    /// `page` has the counts of the whole page.
    pub fn navigation_end(&self, page: Counts) -> usize {
        if self.role.is_tentative() {
            let is_navigation = !self.has_main() && !self.has_article() && self.fits_its_name(page);
            return if is_navigation { self.end.links } else { 0 };
        }

        // Where the page marks its main content elsewhere, this region cannot be it.
        let may_be_content = self.is_in_main || page.mains == 0;
        if self.is_closed && ((may_be_content && self.is_header_of_post()) || self.is_wrapper(page, may_be_content)) {
            return 0;
        }

        let has_swallowed_content =
            !self.is_closed && may_be_content && (self.has_article() || self.has_most_prose(page));
        if has_swallowed_content || self.has_main() {
            self.content_from.unwrap_or(self.end.links)
        } else {
            self.end.links
        }
    }

    /// Whether its class or id names navigation, but it is really around the page's content.
    fn is_wrapper(&self, page: Counts, may_be_content: bool) -> bool {
        let may_be_wrapper = match self.role {
            Role::Named => true,
            // A footer's small print may be most of the text on a page of links, so text alone proves nothing.
            Role::NamedFooter => self.has_main() || self.has_article(),
            _ => false,
        };
        may_be_wrapper && (self.has_main() || (may_be_content && self.holds_the_content(page)))
    }

    fn holds_the_content(&self, page: Counts) -> bool {
        let prose = self.prose();
        let has_a_story = self.has_article() && prose >= PROSE_BYTES && 3 * prose >= page.prose;
        let has_all_links = self.start.links == 0 && self.end.links == page.links;
        let looks_like_content =
            self.has_headline() || prose >= PROSE_BYTES || (prose > 0 && (self.has_article() || has_all_links));
        has_a_story || (self.has_most_prose(page) && looks_like_content)
    }

    /// How many bytes of text it has outside links.
    fn prose(&self) -> usize {
        self.end.prose - self.start.prose
    }

    /// Whether it has two thirds of the page's text outside links.
    fn has_most_prose(&self, page: Counts) -> bool {
        3 * self.prose() >= 2 * page.prose
    }

    fn has_main(&self) -> bool {
        self.end.mains > self.start.mains
    }

    fn has_headline(&self) -> bool {
        self.end.headlines > self.start.headlines
    }

    /// Whether it has an article, or a first-level heading.
    fn has_article(&self) -> bool {
        self.has_headline() || self.end.articles > self.start.articles
    }

    fn has_heading(&self) -> bool {
        self.end.headings > self.start.headings
    }

    /// For a tentative role: whether its place and its size are those of a footer, or of a cookie notice.
    fn fits_its_name(&self, page: Counts) -> bool {
        let prose_after = page.prose - self.end.prose;
        let is_last = prose_after < LABEL_BYTES && self.start.prose > prose_after;
        match self.role {
            Role::Foot => is_last && page.feet == 1,
            Role::SmallPrint => is_last && self.prose() < PROSE_BYTES / 2 && !self.has_heading(),
            _ => self.is_closed && self.is_cookie_notice(page),
        }
    }

    fn is_cookie_notice(&self, page: Counts) -> bool {
        let has_half_of_prose = 2 * self.prose() > page.prose;
        let has_button = self.end.buttons > self.start.buttons;
        if has_button {
            !has_half_of_prose || self.prose() < NOTICE_BYTES
        } else {
            !has_half_of_prose && !self.is_in_part
        }
    }

    /// Whether it is a header after the page's headline, with a lesser heading and too few links for a menu:
    /// `<h1>Blog</h1><div><header><h2><a href=/1>Spring</a></h2></header>`.
    fn is_header_of_post(&self) -> bool {
        self.is_header
            && self.start.headlines > 0
            && !self.has_headline()
            && self.has_heading()
            && self.end.links - self.start.links <= POST_HEADER_LINKS
    }
}
