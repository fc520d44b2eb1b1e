//! The pages of a corpus: their URLs, their captures, and the index of what follows from those.
//!
//! The saved index covers the captures up to some point. A crawl adds captures many times a second, and saves the index
//! only now and then. So every program indexes the later captures for itself.

mod in_period;
mod indexing;

use linkweave_lru::{Key, Prefix, Rules};
use linkweave_pages::Place;
use linkweave_prefix_trie::PrefixMap;
use rayon::prelude::*;

use super::boundaries::Boundaries;
use super::citations::Citations;
use super::index::Index;
pub use super::index::{NOBODY, UNSEEN};
use super::judge::{Hidden, Judge, is_same_moment};
use super::log::Log;
use super::sites::SiteFilter;
use super::urls::Urls;
use crate::error::Result;
use crate::ids::{CaptureId, PageId, Slot, StepId};
use crate::period::Period;
use crate::prefixes::readings;
use crate::store::captures::{CaptureRow, NewCapture};
use crate::store::{self, Db};

/// How many pages are worked on between two checks for cancellation.
pub const BATCH: usize = 1 << 16;
/// Fewer pages than this are not worth handing to another thread.
pub const MIN_PAGES_PER_THREAD: usize = 1024;

#[derive(Default)]
pub struct Pages {
    urls: Urls,
    log: Log,
    /// Whether `hidden`, `index` and `citations` have been read.
    is_loaded: bool,
    hidden: Hidden,
    index: Index,
    citations: Citations,
    /// The last capture in the index.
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
    /// The key that decides a page's entity.
    ///
    /// A crawl by an older release may have read an archived copy or a login form. Such a page stays with the site that
    /// served it, because its links are not those of the page that it names.
    pub fn key_of(&self, page: PageId, boundaries: &Boundaries) -> Option<Key<'_>> {
        let url = self.url(page);
        if self.index.was_fetched(page) {
            return boundaries
                .live_key_of(url)
                .or_else(|| Key::live(url, Rules::default()).ok());
        }
        boundaries.key_of(url)
    }

    /// A page's URL, or an empty text if it has not been [loaded](Self::load_urls).
    pub fn url(&self, page: PageId) -> &str {
        self.urls.get(page)
    }

    pub fn load_urls(&mut self, db: Db<'_>, pages: impl IntoIterator<Item = PageId>) -> Result<()> {
        self.urls.load(db, pages)
    }

    /// Loads every URL and the log, which [`find`](Self::find) and [`has_captures`](Self::has_captures) need.
    pub fn load_all(&mut self, db: Db<'_>) -> Result<()> {
        self.urls.load_all(db)?;
        self.log.load(db)
    }

    pub fn find(&self, url: &str) -> Option<PageId> {
        self.urls.find(url)
    }

    /// Like [`find`](Self::find), but only among the pages that [have captures](Self::has_captures).
    pub fn find_captured(&self, url: &str) -> Option<PageId> {
        self.find(url).filter(|&page| self.has_captures(page))
    }

    /// Like [`find`](Self::find), but only among the pages in the index.
    pub fn find_indexed(&self, url: &str) -> Option<PageId> {
        self.find(url).filter(|&page| (page as usize) < self.count())
    }

    /// The captures of a URL that were added `after` another and are not hidden, in the order of their adding. They
    /// need not be in the index. Call [`load_all`](Self::load_all) first.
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

    /// The pages that a capture links to. The capture need not be in the index.
    pub fn targets_of(&self, db: Db<'_>, capture: &CaptureRow) -> Result<Vec<PageId>> {
        store::captures::targets(db, capture.id, store::pages::count(db)?)
    }

    /// A later step that has added a capture of an undone step again, and is itself not undone.
    pub fn step_that_repeats(&mut self, db: Db<'_>, undone: StepId) -> Result<Option<StepId>> {
        self.log.load(db)?;
        for own in self.log.after(0).iter().filter(|row| row.origin.step() == Some(undone)) {
            let is_repeat = |row: &&CaptureRow| {
                row.id > own.id
                    && !self.hidden.hides(row)
                    && row.summary.source == own.summary.source
                    && is_same_moment(row.summary.time, own.summary.time)
            };
            let mut repeats = self.log.of_page(own.page).filter(is_repeat);
            if let Some(step) = repeats.find_map(|row| row.origin.step()) {
                return Ok(Some(step));
            }
        }
        Ok(None)
    }

    /// Whether a page has any capture, even a hidden one.
    pub fn has_captures(&self, page: PageId) -> bool {
        self.log.of_page(page).next().is_some()
    }

    /// Writes a capture without indexing it, and returns its page. Call [`load_all`](Self::load_all) first.
    pub fn add_capture(&mut self, db: Db<'_>, capture: &NewCapture) -> Result<PageId> {
        let page = self.urls.find_or_add(db, &capture.url)?;
        let mut targets = Vec::with_capacity(capture.targets.len());
        for url in &capture.targets {
            targets.push(self.urls.find_or_add(db, url)?);
        }
        store::captures::add(db, capture, page, &targets)?;
        Ok(page)
    }

    /// Marks a page as seen, with no capture. It must then be [placed](Self::place). Call [`load_all`](Self::load_all)
    /// first.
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

    /// The period whose captures are shown.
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

    /// For each page, its entity's slot.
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

    /// The pages that some capture shows or links to, sorted by id. Hidden captures do not count.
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
        Ok(near
            .into_par_iter()
            .with_min_len(MIN_PAGES_PER_THREAD)
            .filter(is_under)
            .collect())
    }

    pub fn load_citations(&mut self, db: Db<'_>) -> Result<()> {
        self.citations.load_all(db)?;
        self.citations.update(db, &self.index)
    }

    /// The pages that an entity cites, each with how many of its pages do. They must be [loaded](Self::load_citations).
    pub fn cited_by(&self, slot: Slot) -> impl Iterator<Item = (PageId, u32)> {
        self.citations.of(slot)
    }

    /// The citations, which must be [loaded](Self::load_citations).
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
        for slot in 0..slot_count as Slot {
            for (page, count) in self.cited_by(slot) {
                if let Some(indegree) = indegrees.get_mut(page as usize) {
                    *indegree = indegree.saturating_add(count);
                }
            }
        }
        Ok(indegrees)
    }
}
