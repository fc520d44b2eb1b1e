//! Whether a redirect says where a page now is, or is only a failed fetch.

use linkweave_crawl_core::{Redirect, Url};

use super::pages::{Kind, Page, Pages, Seen};

/// A page's redirects since it was last read, kept where they might not count.
#[derive(Debug, Clone, Default)]
pub(super) struct Move {
    pub read: Option<Seen>,
    /// Oldest first, and never empty.
    pub hops: Vec<Hop>,
    /// Whether the last ends at a wall.
    pub is_diverted: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Hop {
    pub seen: Seen,
    target: Page,
    status: Option<u16>,
    names_a_wall: bool,
    sends_home: bool,
    pub may_end_at_wall: bool,
}

impl Hop {
    pub fn new(page: Page, target: Page, seen: Seen, status: Option<u16>, pages: &Pages) -> Self {
        let mut hop = Self { status, ..Self::sound(target, seen) };
        if let [Ok(from), Ok(to)] = [page, target].map(|page| Url::parse(pages.url(page))) {
            let redirect = Redirect { from: &from, to: &to, status };
            hop.sends_home = redirect.sends_home();
            hop.may_end_at_wall = redirect.may_end_at_wall();
            hop.names_a_wall = hop.may_end_at_wall && redirect.names_a_wall();
        }
        hop
    }

    /// One that leads to no wall.
    pub fn sound(target: Page, seen: Seen) -> Self {
        Self { seen, target, status: None, names_a_wall: false, sends_home: false, may_end_at_wall: false }
    }

    fn ends_at_wall(&self, page: Page, pages: &Pages) -> bool {
        let end = pages.destination(self.target);
        let end_is_wall = pages.seen(end).kind == Kind::Wall;
        // This runs at each save of a crawl, so URLs are parsed only where they can matter.
        if !(self.names_a_wall || (self.may_end_at_wall && end_is_wall)) {
            return false;
        }
        let [Ok(from), Ok(to), Ok(end)] = [page, self.target, end].map(|page| Url::parse(pages.url(page))) else {
            return false;
        };
        Redirect { from: &from, to: &to, status: self.status }.ends_at_wall(&end, end_is_wall)
    }

    /// A redirect takes the place of a page that was read only if it leads to one that was read too, or is permanent
    /// and leads to none that failed.
    fn replaces(&self, read: &Seen, pages: &Pages) -> bool {
        let end = pages.destination(self.target);
        let is_permanent = matches!(self.status, Some(301 | 308));
        match pages.seen(end).kind {
            _ if self.sends_home => false,
            Kind::Page | Kind::Unrendered => is_permanent || !pages.links(end).is_empty() || !read.has_targets(),
            Kind::File => true,
            Kind::NotTried => is_permanent && read.job != 0,
            Kind::Failed | Kind::Missing | Kind::Empty | Kind::Wall | Kind::Redirect | Kind::Diverted => false,
        }
    }
}

impl Move {
    /// The visit that counts for the page, and whether its last redirect ends at a wall. Each page in `pages` must stand
    /// at its last redirect.
    pub fn judge(&self, page: Page, pages: &Pages) -> (Seen, bool) {
        let sound = self.hops.iter().rposition(|hop| !hop.ends_at_wall(page, pages));
        let seen = match (sound.map(|at| &self.hops[at]), self.read) {
            (Some(hop), Some(read)) if !hop.replaces(&read, pages) => read,
            (Some(hop), _) => hop.seen,
            (None, Some(read)) => read,
            (None, None) => pages.seen(page).as_diverted(),
        };
        (seen, sound.map(|at| at + 1) != Some(self.hops.len()))
    }
}
