//! What the file's index says of each page.

use linkweave_pages::{Place, Source};

use super::column::Column;
use crate::error::{Error, Result};
use crate::ids::{CaptureId, PageId, Slot};
use crate::store::captures::CaptureRow;
use crate::store::{self, Db};

/// The owner of a page that only hidden captures know of.
pub const UNSEEN: Slot = u32::MAX;
/// The owner of a page that is in no entity.
pub const NOBODY: Slot = u32::MAX - 1;

/// This bit is set in `copies` if the capture was not saved by hand.
const FETCHED: u32 = 1 << 31;

/// Four numbers for each page. In the file, each column is known by its position here.
#[derive(Clone, Default)]
pub(super) struct Index {
    /// The slot of the page's entity, or [`UNSEEN`] or [`NOBODY`].
    pub owners: Column,
    /// The page that a link to this page counts for, after redirects.
    pub destinations: Column,
    /// The capture whose links count, or 0.
    copies: Column,
    /// See [`sites`](super::sites).
    pub site_marks: Column,
}

impl Index {
    pub fn empty() -> Self {
        let [owners, destinations, copies, site_marks] = [0, 1, 2, 3].map(Column::empty);
        Self {
            owners,
            destinations,
            copies,
            site_marks,
        }
    }

    pub fn read(db: Db<'_>, page_count: usize) -> Result<Self> {
        let column = |number| Column::read(db, number, page_count);
        let index = Self {
            owners: column(0)?,
            destinations: column(1)?,
            copies: column(2)?,
            site_marks: column(3)?,
        };
        if index.len() > page_count || !index.is_consistent() {
            return Err(Error::damaged("its index is not whole"));
        }
        Ok(index)
    }

    /// Whether the columns have the same length, and every destination is a page.
    fn is_consistent(&self) -> bool {
        let others = [&self.destinations, &self.copies, &self.site_marks];
        let last_destination = self.destinations.values().iter().max();
        others.iter().all(|column| column.values().len() == self.len())
            && last_destination.is_none_or(|&page| (page as usize) < self.len())
    }

    pub fn len(&self) -> usize {
        self.owners.values().len()
    }

    pub fn grow(&mut self, page_count: usize) {
        self.owners.grow(page_count, |_| UNSEEN);
        self.destinations.grow(page_count, |page| page);
        self.copies.grow(page_count, |_| 0);
        self.site_marks.grow(page_count, |_| 0);
    }

    /// The capture whose links count, if the page has been read.
    pub fn copy(&self, page: PageId) -> Option<CaptureId> {
        match self.copies.get(page) & !FETCHED {
            0 => None,
            copy => Some(copy),
        }
    }

    /// The pages that have been read, by id, each with its copy.
    pub fn copies(&self) -> impl Iterator<Item = (PageId, CaptureId)> {
        (0..)
            .zip(self.copies.values())
            .filter(|(_, copy)| **copy != 0)
            .map(|(page, copy)| (page, copy & !FETCHED))
    }

    pub fn was_fetched(&self, page: PageId) -> bool {
        self.copies.get(page) & FETCHED != 0
    }

    pub fn set_copy(&mut self, page: PageId, copy: Option<&CaptureRow>) {
        let value = match copy {
            Some(copy) if copy.summary.source == Source::Saved => copy.id,
            Some(copy) => copy.id | FETCHED,
            None => 0,
        };
        self.copies.set(page, value);
    }

    pub fn save(&mut self, db: Db<'_>) -> Result<()> {
        for column in [
            &mut self.owners,
            &mut self.destinations,
            &mut self.copies,
            &mut self.site_marks,
        ] {
            column.save(db)?;
        }
        Ok(())
    }
}

/// The links of a page that count: each destination once, and never the page itself.
///
/// Each comes with the position of the first link to that destination. If `places` is given, a link in the content is
/// preferred to one in the navigation.
pub(super) fn counted_links(
    page: PageId,
    targets: &[PageId],
    places: &[Place],
    destinations: &[PageId],
) -> Vec<(PageId, usize)> {
    let mut links: Vec<_> = targets
        .iter()
        .map(|&target| destinations[target as usize])
        .zip(0..)
        .collect();
    // The targets differ from one another, so only redirects can make two of them one.
    let has_redirects = links
        .iter()
        .zip(targets)
        .any(|((destination, _), target)| destination != target);
    if has_redirects {
        links.sort_unstable_by_key(|&(destination, position)| {
            (destination, places.get(position) == Some(&Place::Navigation), position)
        });
        links.dedup_by_key(|(destination, _)| *destination);
        links.sort_unstable_by_key(|&(_, position)| position);
    }
    links.retain(|&(destination, _)| destination != page);
    links
}

/// The pages that a copy of a page cites. With a `place`, only the links in that part of the page count.
pub(super) fn cited_pages(
    db: Db<'_>,
    page: PageId,
    copy: CaptureId,
    place: Option<Place>,
    destinations: &[PageId],
) -> Result<impl Iterator<Item = PageId> + use<>> {
    let targets = store::captures::targets(db, copy, destinations.len())?;
    let places = if place.is_some() {
        store::captures::places(db, copy)?
    } else {
        Vec::new()
    };
    let mut links = counted_links(page, &targets, &places, destinations);
    if let Some(wanted) = place {
        links.retain(|&(_, position)| places.get(position) == Some(&wanted));
    }
    Ok(links.into_iter().map(|(destination, _)| destination))
}
