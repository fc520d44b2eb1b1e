//! What the file's index says of each page.

use linkweave_pages::Place;

use super::column::Column;
use crate::error::{Error, Result};
use crate::ids::{CaptureId, PageId, Slot};
use crate::store::{self, Db};

/// The owner of a page that only hidden captures know of.
pub const UNSEEN: Slot = u32::MAX;
/// The owner of a page that is in no entity.
pub const NOBODY: Slot = u32::MAX - 1;

/// Set in a page's copy if that was fetched, and not saved by hand.
const LIVE: u32 = 1 << 31;

#[derive(Clone, Default)]
pub(super) struct Index {
    pub owners: Column,
    /// The page that a link to it counts for.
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
        let length = index.len();
        let others = [&index.destinations, &index.copies, &index.site_marks];
        let is_sound = length <= page_count
            && others.iter().all(|column| column.values().len() == length)
            && index
                .destinations
                .values()
                .iter()
                .max()
                .is_none_or(|&page| (page as usize) < length);
        if is_sound {
            Ok(index)
        } else {
            Err(Error::damaged("its index is not whole"))
        }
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

    pub fn copy(&self, page: PageId) -> Option<CaptureId> {
        Some(self.copies.get(page) & !LIVE).filter(|&copy| copy != 0)
    }

    /// The pages that have been read, by id, each with its copy.
    pub fn copies(&self) -> impl Iterator<Item = (PageId, CaptureId)> {
        (0..)
            .zip(self.copies.values())
            .filter(|(_, copy)| **copy != 0)
            .map(|(page, copy)| (page, copy & !LIVE))
    }

    pub fn was_fetched(&self, page: PageId) -> bool {
        self.copies.get(page) & LIVE != 0
    }

    pub fn set_copy(&mut self, page: PageId, copy: Option<CaptureId>, was_fetched: bool) {
        self.copies
            .set(page, copy.unwrap_or(0) | if was_fetched { LIVE } else { 0 });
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

/// A page's links as they count: each destination once, and never the page itself. With each comes the position of its
/// first link, which is one in the content if the `places` are given and show any.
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
    if links
        .iter()
        .zip(targets)
        .any(|((destination, _), target)| destination != target)
    {
        links.sort_unstable_by_key(|&(destination, position)| {
            (destination, places.get(position) == Some(&Place::Navigation), position)
        });
        links.dedup_by_key(|(destination, _)| *destination);
        links.sort_unstable_by_key(|&(_, position)| position);
    }
    links.retain(|&(destination, _)| destination != page);
    links
}

/// The pages that a copy of a page cites: in one place, or in any.
pub(super) fn cited_pages(
    db: Db<'_>,
    (page, copy): (PageId, CaptureId),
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
