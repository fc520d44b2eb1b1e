//! The pages of a corpus: their URLs, their captures, and the index of what follows from those.
//!
//! The saved index has taken in the captures up to some point. A crawl adds captures many times a second, and saves the
//! index only now and then, so every program takes the later ones in for itself.

mod in_period;

use linkweave_lru::{Key, Prefix, Rules};
use linkweave_pages::{Place, Source};
use linkweave_prefix_trie::PrefixMap;
use rayon::prelude::*;

use super::boundaries::Boundaries;
use super::citations::Citations;
use super::index::Index;
pub use super::index::{NOBODY, UNSEEN};
use super::judge::{Hidden, Judge, is_same_moment};
use super::log::Log;
use super::sites::{self, SiteFilter};
use super::urls::Urls;
use crate::error::{Error, Result};
use crate::ids::{CaptureId, PageId, Slot, StepId};
use crate::period::Period;
use crate::prefixes::readings;
use crate::store::captures::{CaptureRow, NewCapture};
use crate::store::{self, Db};

/// How many pages are worked on between two looks at whether the call was cancelled.
pub const BATCH: usize = 1 << 16;

#[derive(Default)]
pub struct Pages {
    urls: Urls,
    log: Log,
    /// Whether the next three have been read.
    is_loaded: bool,
    hidden: Hidden,
    index: Index,
    citations: Citations,
    /// The last capture that the index has taken in.
    indexed: CaptureId,
    version: Version,
}

/// A random number, which is new whenever pages may have changed hands or captures have been hidden.
struct Version(u64);

impl Default for Version {
    fn default() -> Self {
        Self(fastrand::u64(..))
    }
}

impl Pages {
    /// Drops the index in memory, as the file has a newer one, which goes up to this capture.
    pub(super) fn expect_index(&mut self, indexed: CaptureId) {
        self.is_loaded = false;
        self.index = Index::default();
        self.citations = Citations::default();
        self.indexed = indexed;
        self.version = Version::default();
    }

    /// Begins the index again from no capture. The noted pages are seen, and still to be placed.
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

    /// Takes the captures that are new into the index. Gives the pages that are to be [placed](Self::place), by id.
    pub fn take_in_captures(&mut self, db: Db<'_>) -> Result<Vec<PageId>> {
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

    /// The pages that the new captures are the first to tell of.
    fn see_new_pages(&mut self, db: Db<'_>) -> Result<Vec<PageId>> {
        let mut new = Vec::new();
        let mut see = |page: PageId| {
            if *self
                .index
                .owners
                .values()
                .get(page as usize)
                .ok_or_else(|| Error::damaged("a link leads to no page"))?
                == UNSEEN
            {
                self.index.owners.set(page, NOBODY);
                new.push(page);
            }
            Ok::<_, Error>(())
        };
        let shown = || {
            self.log
                .after(self.indexed)
                .iter()
                .filter(|capture| !self.hidden.hides(capture))
        };
        for capture in shown() {
            see(capture.page)?;
            capture.redirect.map(&mut see).transpose()?;
        }
        let mut captures = shown().peekable();
        store::captures::each_links_after(db, self.indexed, |id, targets| {
            while captures.next_if(|capture| capture.id < id).is_some() {}
            if captures.peek().is_some_and(|capture| capture.id == id) {
                for &target in targets {
                    see(target)?;
                }
            }
            Ok(())
        })?;
        Ok(new)
    }

    fn choose_copies(&mut self, db: Db<'_>, pages: &[PageId], unplaced: &mut Vec<PageId>) -> Result<()> {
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
        let choices: Vec<_> = pages.par_iter().with_min_len(1024).map(choose).collect();
        for (&page, (copy, destination)) in pages.iter().zip(choices) {
            if self.index.copy(page) != copy.map(|copy| copy.id) {
                self.citations.note_change(page, &self.index);
                let was_fetched = copy.is_some_and(|copy| copy.summary.source != Source::Saved);
                self.index.set_copy(page, copy.map(|copy| copy.id), was_fetched);
                unplaced.push(page);
            }
            let former = self.index.destinations.set(page, destination);
            if former != destination {
                self.citations.note_former_destination(former);
            }
        }
        Ok(())
    }

    /// Gives each page the owner that these boundaries do. Returns how many changed hands.
    pub fn place(&mut self, db: Db<'_>, pages: &[PageId], boundaries: &Boundaries) -> Result<usize> {
        let mut moved = 0;
        for pages in pages.chunks(BATCH) {
            db.progress.check()?;
            self.urls.load(db, pages.iter().copied())?;
            let find = |&page: &PageId| {
                let owner = self.key_of(page, boundaries).and_then(|key| boundaries.owner(&key));
                (owner.unwrap_or(NOBODY), sites::mark(self.url(page)))
            };
            let places: Vec<_> = pages.par_iter().with_min_len(1024).map(find).collect();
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

    /// The key by which a page is given to an entity. A copy or a login form that a crawl has read, as one of an older
    /// release may have, stays with the site that served it: its links are not those of the page that it names.
    pub fn key_of(&self, page: PageId, boundaries: &Boundaries) -> Option<Key<'_>> {
        let url = self.url(page);
        if self.index.was_fetched(page) {
            return boundaries
                .live_key_of(url)
                .or_else(|| Key::live(url, Rules::default()).ok());
        }
        boundaries.key_of(url)
    }

    /// Empty unless it has been [loaded](Self::load_urls).
    pub fn url(&self, page: PageId) -> &str {
        self.urls.get(page)
    }

    pub fn load_urls(&mut self, db: Db<'_>, pages: impl IntoIterator<Item = PageId>) -> Result<()> {
        self.urls.load(db, pages)
    }

    /// Lets [`find`](Self::find) and [`has_captures`](Self::has_captures) know all that the file has.
    pub fn load_all(&mut self, db: Db<'_>) -> Result<()> {
        self.urls.load_all(db)?;
        self.log.load(db)
    }

    pub fn find(&self, url: &str) -> Option<PageId> {
        self.urls.find(url)
    }

    /// As [`find`](Self::find), among the pages that the index has taken in.
    pub fn find_indexed(&self, url: &str) -> Option<PageId> {
        self.find(url).filter(|&page| (page as usize) < self.count())
    }

    /// A URL's captures that are not hidden and were added `after` another, in that order. The index need not have taken
    /// them in, but [`load_all`](Self::load_all) comes first.
    pub fn captures_of(&mut self, db: Db<'_>, url: &str, after: CaptureId) -> Result<Vec<CaptureRow>> {
        let Some(page) = self.find(url) else {
            return Ok(Vec::new());
        };
        self.log.load(db)?;
        let later = self.log.of_page(page).take_while(|row| row.id > after);
        let mut captures: Vec<_> = later.filter(|row| !self.hidden.hides(row)).copied().collect();
        captures.reverse();
        Ok(captures)
    }

    /// The pages that one of [those](Self::captures_of) links to.
    pub fn targets_of(&self, db: Db<'_>, capture: &CaptureRow) -> Result<Vec<PageId>> {
        store::captures::targets(db, capture.id, store::pages::count(db)?)
    }

    /// A later step that stands, and that has added some capture of an undone step again.
    pub fn step_that_repeats(&mut self, db: Db<'_>, undone: StepId) -> Result<Option<StepId>> {
        self.log.load(db)?;
        for own in self.log.after(0).iter().filter(|row| row.origin.step() == Some(undone)) {
            let repeats = |row: &&CaptureRow| {
                row.id > own.id
                    && !self.hidden.hides(row)
                    && row.summary.source == own.summary.source
                    && is_same_moment(row.summary.time, own.summary.time)
            };
            if let Some(step) = self
                .log
                .of_page(own.page)
                .filter(repeats)
                .find_map(|row| row.origin.step())
            {
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    /// Hidden ones count too.
    pub fn has_captures(&self, page: PageId) -> bool {
        self.log.of_page(page).next().is_some()
    }

    /// Writes a capture, which the index is yet to take in, and gives its page. [`load_all`](Self::load_all) comes first.
    pub fn add_capture(&mut self, db: Db<'_>, capture: &NewCapture) -> Result<PageId> {
        let page = self.urls.find_or_add(db, &capture.url)?;
        let mut targets = Vec::with_capacity(capture.targets.len());
        for url in &capture.targets {
            targets.push(self.urls.find_or_add(db, url)?);
        }
        store::captures::add(db, capture, page, &targets)?;
        Ok(page)
    }

    /// Makes a page seen with no capture. It is still to be placed. [`load_all`](Self::load_all) comes first.
    pub fn note(&mut self, db: Db<'_>, url: &str) -> Result<PageId> {
        let page = self.urls.find_or_add(db, url)?;
        store::pages::note(db, page)?;
        self.index.grow(page as usize + 1);
        if self.owner(page) == UNSEEN {
            self.index.owners.set(page, NOBODY);
        }
        Ok(page)
    }

    pub fn judge(&mut self, db: Db<'_>, pages: &[PageId]) -> Result<Judge<'_>> {
        self.log.load(db)?;
        self.urls.load(db, pages.iter().copied())?;
        Judge::new(db, pages, &self.log, &mut self.urls, &self.hidden)
    }

    /// See [`Version`].
    pub(super) fn version(&self) -> u64 {
        self.version.0
    }

    /// The time of the captures that it shows.
    pub fn period(&self) -> Period {
        self.hidden.period
    }

    /// The pages that have been read, by id, each with the capture whose links count.
    pub fn copies(&self) -> impl Iterator<Item = (PageId, CaptureId)> {
        self.index.copies()
    }

    /// One more than the highest id.
    pub fn count(&self) -> usize {
        self.index.len()
    }

    pub fn owner(&self, page: PageId) -> Slot {
        self.index.owners.get(page)
    }

    /// For each page.
    pub fn owners(&self) -> &[Slot] {
        self.index.owners.values()
    }

    /// For each page, the one that a link to it counts for.
    pub fn destinations(&self) -> &[PageId] {
        self.index.destinations.values()
    }

    /// The capture whose links count, if the page has been read.
    pub fn copy(&self, page: PageId) -> Option<CaptureId> {
        self.index.copy(page)
    }

    /// The pages that captures which are not hidden tell of, by id.
    pub fn seen(&self) -> Vec<PageId> {
        (0..self.count() as PageId)
            .filter(|&page| self.owner(page) != UNSEEN)
            .collect()
    }

    /// The pages of the entities that are true in a mask, by id.
    pub fn owned_by(&self, mask: &[bool]) -> Vec<PageId> {
        (0..self.count() as PageId)
            .filter(|&page| mask.get(self.owner(page) as usize) == Some(&true))
            .collect()
    }

    /// The pages whose owner one of these prefixes could decide, by id.
    pub fn under(&mut self, db: Db<'_>, prefixes: &[Prefix]) -> Result<Vec<PageId>> {
        let filter = SiteFilter::new(prefixes);
        let is_near = |&page: &PageId| filter.admits(self.index.site_marks.get(page)) && self.owner(page) != UNSEEN;
        let near: Vec<_> = (0..self.count() as PageId).filter(is_near).collect();
        self.urls.load(db, near.iter().copied())?;
        let mut map = PrefixMap::default();
        for prefix in prefixes {
            map.insert(prefix, ());
        }
        let is_under = |&page: &PageId| readings(self.url(page)).any(|key| map.longest(&key).is_some());
        Ok(near.into_par_iter().with_min_len(1024).filter(is_under).collect())
    }

    pub fn load_citations(&mut self, db: Db<'_>) -> Result<()> {
        self.citations.load_all(db)?;
        self.citations.update(db, &self.index)
    }

    /// The pages that an entity cites, each with how many of its pages do. They must be [loaded](Self::load_citations).
    pub fn cited_by(&self, slot: Slot) -> impl Iterator<Item = (PageId, u32)> {
        self.citations.of(slot)
    }

    /// They must be [loaded](Self::load_citations).
    pub(super) fn citations(&self) -> &Citations {
        &self.citations
    }

    pub(super) fn citations_in(&self, db: Db<'_>, place: Place) -> Result<Citations> {
        Citations::in_place(db, &self.index, place)
    }

    /// For each page, how many pages link to it, directly or by redirects.
    pub fn indegrees(&mut self, db: Db<'_>, slot_count: usize) -> Result<Vec<u32>> {
        self.load_citations(db)?;
        let mut indegrees = vec![0_u32; self.count()];
        for (page, count) in (0..slot_count as Slot).flat_map(|slot| self.cited_by(slot)) {
            if let Some(indegree) = indegrees.get_mut(page as usize) {
                *indegree = indegree.saturating_add(count);
            }
        }
        Ok(indegrees)
    }

    /// Writes the index, and gives the last capture in it.
    pub fn save_index(&mut self, db: Db<'_>) -> Result<CaptureId> {
        self.citations.update(db, &self.index)?;
        self.citations.save(db)?;
        self.index.save(db)?;
        self.version = Version::default();
        Ok(self.indexed)
    }
}
