//! Which captures' texts count.

use hashbrown::HashMap;

use super::pages::Pages;
use crate::error::Result;
use crate::ids::{CaptureId, PageId, Slot};
use crate::store::{self, Db};

/// Stands for the page of a capture that does not count.
const NO_PAGE: PageId = PageId::MAX;

/// The captures that count and have a text.
pub struct CountingTexts {
    /// For each capture, its page and that page's owner.
    places: Vec<(PageId, Slot)>,
    pub count: usize,
    /// For each slot that has any page, how many have been read.
    pub pages_of: HashMap<Slot, u32>,
    /// The owner of each page that has been read, but whose text was not kept.
    pub owners_of_missing: Vec<Slot>,
}

impl CountingTexts {
    pub(super) fn new(db: Db<'_>, pages: &Pages) -> Result<Self> {
        let mut places = vec![(NO_PAGE, 0); store::captures::last_id(db)? as usize + 1];
        let mut count = 0;
        let mut pages_of = HashMap::new();
        for (page, copy) in pages.copies() {
            if let Some(place) = places.get_mut(copy as usize) {
                *place = (page, pages.owner(page));
                count += 1;
                *pages_of.entry(pages.owner(page)).or_default() += 1;
            }
        }
        let mut owners_of_missing = Vec::new();
        for capture in store::texts::missing(db)? {
            if let Some((page, owner)) = places.get_mut(capture as usize).filter(|(page, _)| *page != NO_PAGE) {
                owners_of_missing.push(*owner);
                *page = NO_PAGE;
                count -= 1;
            }
        }
        Ok(Self {
            places,
            count,
            pages_of,
            owners_of_missing,
        })
    }

    /// A capture's page and that page's owner, if it is one of these.
    pub fn place(&self, capture: CaptureId) -> Option<(PageId, Slot)> {
        self.places
            .get(capture as usize)
            .copied()
            .filter(|(page, _)| *page != NO_PAGE)
    }

    /// All of them, by id.
    pub fn captures(&self) -> impl Iterator<Item = CaptureId> {
        (0..self.places.len() as CaptureId).filter(|&capture| self.place(capture).is_some())
    }
}
