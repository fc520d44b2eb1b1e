//! Which captures' texts count.

use hashbrown::HashMap;

use super::pages::Pages;
use crate::error::Result;
use crate::ids::{CaptureId, PageId, Slot};
use crate::store::{self, Db};

/// The page of a capture that does not count.
const NO_PAGE: PageId = PageId::MAX;

/// The captures that count and have a text.
pub struct CountingTexts {
    /// For each capture, its page and that page's owner.
    by_capture: Vec<(PageId, Slot)>,
    pub count: usize,
    /// How many pages of each entity have been read.
    pub pages_of: HashMap<Slot, u32>,
    /// The owner of each page that has been read, but whose text was not kept.
    pub owners_of_missing: Vec<Slot>,
}

impl CountingTexts {
    pub(super) fn new(db: Db<'_>, pages: &Pages) -> Result<Self> {
        let mut by_capture = vec![(NO_PAGE, 0); store::captures::last_id(db)? as usize + 1];
        let mut count = 0;
        let mut pages_of = HashMap::new();
        for (page, copy) in pages.copies() {
            if let Some(entry) = by_capture.get_mut(copy as usize) {
                *entry = (page, pages.owner(page));
                count += 1;
                *pages_of.entry(pages.owner(page)).or_default() += 1;
            }
        }
        let mut owners_of_missing = Vec::new();
        for capture in store::texts::missing(db)? {
            if let Some((page, owner)) = by_capture.get_mut(capture as usize)
                && *page != NO_PAGE
            {
                owners_of_missing.push(*owner);
                *page = NO_PAGE;
                count -= 1;
            }
        }
        Ok(Self {
            by_capture,
            count,
            pages_of,
            owners_of_missing,
        })
    }

    /// A capture's page and that page's owner, if the capture counts and has a text.
    pub fn page_and_owner(&self, capture: CaptureId) -> Option<(PageId, Slot)> {
        self.by_capture
            .get(capture as usize)
            .copied()
            .filter(|(page, _)| *page != NO_PAGE)
    }

    /// The captures that count and have a text, sorted by id.
    pub fn captures(&self) -> impl Iterator<Item = CaptureId> {
        (0..self.by_capture.len() as CaptureId).filter(|&capture| self.page_and_owner(capture).is_some())
    }
}
