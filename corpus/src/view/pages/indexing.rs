//! Brings the index up to date with new captures and new boundaries.

use rayon::prelude::*;

use super::{BATCH, MIN_PAGES_PER_THREAD, NOBODY, Pages, UNSEEN, Version};
use crate::error::{Error, Result};
use crate::ids::{CaptureId, PageId};
use crate::store::{self, Db};
use crate::view::boundaries::Boundaries;
use crate::view::citations::Citations;
use crate::view::index::Index;
use crate::view::judge::{Hidden, Judge};
use crate::view::sites;

impl Pages {
    /// Drops the index in memory, because the file has a newer one. That one goes up to the capture `indexed`.
    pub(in crate::view) fn expect_index(&mut self, indexed: CaptureId) {
        self.is_loaded = false;
        self.index = Index::default();
        self.citations = Citations::default();
        self.indexed = indexed;
        self.version = Version::default();
    }

    /// Empties the index. The noted pages then count as seen, and must be placed.
    pub fn clear_index(&mut self, db: Db<'_>) -> Result<()> {
        store::index::clear(db)?;
        self.is_loaded = true;
        self.hidden = Hidden::read(db)?;
        self.index = Index::empty();
        self.citations = Citations::empty();
        self.indexed = 0;
        self.index.grow(store::pages::count(db)?);
        for page in store::pages::noted(db)? {
            self.index.owners.set(page, NOBODY);
        }
        Ok(())
    }

    /// Adds the new captures to the index. Returns the pages that must be [placed](Self::place), sorted by id.
    pub fn index_new_captures(&mut self, db: Db<'_>) -> Result<Vec<PageId>> {
        let page_count = store::pages::count(db)?;
        if !self.is_loaded {
            self.hidden = Hidden::read(db)?;
            self.index = Index::read(db, page_count)?;
            self.is_loaded = true;
        }
        self.index.grow(page_count);
        let last = store::captures::last_id(db)?;
        if last <= self.indexed {
            return Ok(Vec::new());
        }
        self.log.load(db)?;
        let mut unplaced = self.see_new_pages(db)?;
        for pages in self.log.affected_after(self.indexed).chunks(BATCH) {
            db.progress.check()?;
            self.choose_copies(db, pages, &mut unplaced)?;
        }
        self.indexed = last;
        unplaced.sort_unstable();
        unplaced.dedup();
        Ok(unplaced)
    }

    /// Marks as seen the pages that the new captures show or link to. Returns those that were not seen before.
    fn see_new_pages(&mut self, db: Db<'_>) -> Result<Vec<PageId>> {
        let mut new = Vec::new();
        let added = self.log.after(self.indexed);
        let shown = added.iter().filter(|capture| !self.hidden.hides(capture));
        for capture in shown.clone() {
            mark_seen(&mut self.index, capture.page, &mut new)?;
            if let Some(target) = capture.redirect {
                mark_seen(&mut self.index, target, &mut new)?;
            }
        }

        // The captures and their links both come in the order of their ids.
        let mut shown = shown.peekable();
        store::captures::each_links_after(db, self.indexed, |id, targets| {
            while shown.peek().is_some_and(|capture| capture.id < id) {
                shown.next();
            }
            if shown.peek().is_some_and(|capture| capture.id == id) {
                for &target in targets {
                    mark_seen(&mut self.index, target, &mut new)?;
                }
            }
            Ok(())
        })?;
        Ok(new)
    }

    /// Decides each page's counting copy and destination. A page whose copy changes is added to `unplaced`.
    pub(super) fn choose_copies(&mut self, db: Db<'_>, pages: &[PageId], unplaced: &mut Vec<PageId>) -> Result<()> {
        let judge = Judge::new(db, pages, &self.log, &mut self.urls, &self.hidden)?;
        let choose = |&page: &PageId| {
            let verdict = judge.verdict(page);
            let destination = if verdict.redirect().is_some() {
                judge.route(page).destination()
            } else {
                page
            };
            (verdict.read(), destination)
        };
        let choices: Vec<_> = pages
            .par_iter()
            .with_min_len(MIN_PAGES_PER_THREAD)
            .map(choose)
            .collect();
        for (&page, (copy, destination)) in pages.iter().zip(choices) {
            if self.index.copy(page) != copy.map(|copy| copy.id) {
                self.citations.note_change(page, &self.index);
                self.index.set_copy(page, copy);
                unplaced.push(page);
            }
            let former = self.index.destinations.set(page, destination);
            if former != destination {
                self.citations.note_former_destination(former);
            }
        }
        Ok(())
    }

    /// Gives each page its owner under these boundaries. Returns how many pages changed owner.
    pub fn place(&mut self, db: Db<'_>, pages: &[PageId], boundaries: &Boundaries) -> Result<usize> {
        let mut moved = 0;
        for pages in pages.chunks(BATCH) {
            db.progress.check()?;
            self.urls.load(db, pages.iter().copied())?;
            let find = |&page: &PageId| {
                let owner = self.key_of(page, boundaries).and_then(|key| boundaries.owner(&key));
                (owner.unwrap_or(NOBODY), sites::mark(self.url(page)))
            };
            let places: Vec<_> = pages.par_iter().with_min_len(MIN_PAGES_PER_THREAD).map(find).collect();
            for (&page, (owner, mark)) in pages.iter().zip(places) {
                self.index.site_marks.set(page, mark);
                if self.owner(page) == owner {
                    continue;
                }
                if self.copy(page).is_some() {
                    self.citations.note_change(page, &self.index);
                }
                self.index.owners.set(page, owner);
                moved += 1;
            }
        }
        Ok(moved)
    }

    /// Writes the index, and returns the last capture in it.
    pub fn save_index(&mut self, db: Db<'_>) -> Result<CaptureId> {
        self.citations.update(db, &self.index)?;
        self.citations.save(db)?;
        self.index.save(db)?;
        self.version = Version::default();
        Ok(self.indexed)
    }
}

/// Marks a page as seen, and adds it to `new` if it was not.
#[inline]
fn mark_seen(index: &mut Index, page: PageId, new: &mut Vec<PageId>) -> Result<()> {
    let Some(&owner) = index.owners.values().get(page as usize) else {
        return Err(Error::damaged("a link leads to no page"));
    };
    if owner == UNSEEN {
        index.owners.set(page, NOBODY);
        new.push(page);
    }
    Ok(())
}
