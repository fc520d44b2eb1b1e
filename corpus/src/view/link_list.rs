//! Lists the links between pages for a program.

use std::sync::Arc;
use std::time::SystemTime;

use linkweave_pages::Place;
use rayon::prelude::*;

use super::index::counted_links;
use super::state::View;
use crate::error::Result;
use crate::ids::{CaptureId, EntityId, JobId, PageId, Slot};
use crate::store::{self, Db};
use crate::time::system_time;

/// A transaction ends once it has read this many links, or the links of [`BATCH_PAGES`] pages.
const BATCH_LINKS: usize = 1 << 14;
const BATCH_PAGES: usize = 1 << 13;

/// A link from one page to another.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// The URL of the page that has the link.
    pub source: Arc<str>,
    /// The URL that the link leads to, after any known redirects.
    pub target: String,
    /// The link's text.
    pub text: String,
    /// Where the link is on its page. That is not known for a page read under format 1 or from a WAT file.
    pub place: Option<Place>,
    /// The source's entity.
    pub source_entity: EntityId,
    /// The target's entity.
    pub target_entity: EntityId,
    /// When the source was captured.
    pub time: SystemTime,
    /// The job that fetched the source.
    pub job: Option<JobId>,
}

/// Which links to list. A link must meet every condition that is given. By default every link is listed.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct LinkFilter {
    sources: Option<Vec<EntityId>>,
    targets: Option<Vec<EntityId>>,
    place: Option<Place>,
    offset: usize,
    limit: Option<usize>,
}

impl LinkFilter {
    /// A filter that every link passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the links from these entities.
    pub fn sources(self, ids: &[EntityId]) -> Self {
        Self {
            sources: Some(ids.to_vec()),
            ..self
        }
    }

    /// Keeps the links to these entities.
    pub fn targets(self, ids: &[EntityId]) -> Self {
        Self {
            targets: Some(ids.to_vec()),
            ..self
        }
    }

    /// Keeps the links that are known to be in this part of their page.
    pub fn place(self, place: Place) -> Self {
        Self {
            place: Some(place),
            ..self
        }
    }

    /// Skips this many links at the start of the list.
    pub fn offset(self, count: usize) -> Self {
        Self { offset: count, ..self }
    }

    /// Lists at most this many links.
    pub fn limit(self, count: usize) -> Self {
        Self {
            limit: Some(count),
            ..self
        }
    }
}

/// The links that are still to be read. They are those of the corpus as it was when the cursor was made.
pub struct LinkCursor {
    /// The pages to read, each with its copy. The next one is last.
    sources: Vec<(PageId, CaptureId)>,
    /// For each page, its entity's slot.
    owners: Vec<Slot>,
    destinations: Vec<PageId>,
    /// For each slot, its entity's id.
    ids: Vec<EntityId>,
    is_target: Vec<bool>,
    place: Option<Place>,
    to_skip: usize,
    to_give: usize,
}

impl LinkCursor {
    /// Prepares to read links by their source's URL, and then in the order of that page.
    pub fn new(view: &mut View, db: Db<'_>, filter: &LinkFilter) -> Result<Self> {
        view.catch_up(db)?;
        let View { entities, pages, .. } = view;
        let mut is_source = entities.mask(filter.sources.as_deref())?;
        let is_target = entities.mask(filter.targets.as_deref())?;
        if filter.targets.is_some() {
            pages.load_citations(db)?;
            // A source that cites none of the targets need not be read.
            let is_in_a_target = |page: PageId| {
                let owner = pages.owners().get(page as usize);
                owner.is_some_and(|&owner| is_target.get(owner as usize) == Some(&true))
            };
            is_source.par_iter_mut().enumerate().for_each(|(slot, is_source)| {
                *is_source = *is_source && pages.cited_by(slot as Slot).any(|(page, _)| is_in_a_target(page));
            });
        }

        let owned = pages.owned_by(&is_source).into_iter();
        let mut sources: Vec<_> = owned.filter_map(|page| Some((page, pages.copy(page)?))).collect();
        pages.load_urls(db, sources.iter().map(|(page, _)| *page))?;
        sources.par_sort_unstable_by(|&(a, _), &(b, _)| pages.url(b).cmp(pages.url(a)));
        Ok(Self {
            sources,
            owners: pages.owners().to_vec(),
            destinations: pages.destinations().to_vec(),
            ids: (0..entities.slot_count() as Slot)
                .map(|slot| entities.get(slot).id)
                .collect(),
            is_target,
            place: filter.place,
            to_skip: filter.offset,
            to_give: filter.limit.unwrap_or(usize::MAX),
        })
    }

    pub fn has_no_source(&self) -> bool {
        self.sources.is_empty()
    }

    /// If a place is asked for, how many of the sources have links whose places are not known.
    pub fn unplaced_sources(&self, db: Db<'_>) -> Result<usize> {
        if self.place.is_none() {
            return Ok(0);
        }
        let unplaced = store::captures::with_unplaced_links(db)?;
        Ok(self
            .sources
            .iter()
            .filter(|(_, copy)| unplaced.binary_search(copy).is_ok())
            .count())
    }

    pub fn is_done(&self) -> bool {
        self.sources.is_empty() || self.to_give == 0
    }

    /// Reads the next links. The batch may be empty even though more links follow.
    pub fn next_batch(&mut self, view: &mut View, db: Db<'_>) -> Result<Vec<Link>> {
        let mut batch = Vec::new();
        for _ in 0..BATCH_PAGES {
            if batch.len() >= BATCH_LINKS || self.to_give == 0 {
                break;
            }
            let Some((page, copy)) = self.sources.pop() else { break };
            self.read_page(view, db, page, copy, &mut batch)?;
        }
        Ok(batch)
    }

    fn read_page(
        &mut self,
        view: &mut View,
        db: Db<'_>,
        page: PageId,
        copy: CaptureId,
        batch: &mut Vec<Link>,
    ) -> Result<()> {
        let targets = store::captures::targets(db, copy, self.owners.len())?;
        let places = store::captures::places(db, copy)?;
        let mut links = counted_links(page, &targets, &places, &self.destinations);
        links.retain(|&(target, _)| self.is_target.get(self.owners[target as usize] as usize) == Some(&true));
        links.retain(|&(_, position)| self.place.is_none_or(|wanted| places.get(position) == Some(&wanted)));

        let skipped = self.to_skip.min(links.len());
        self.to_skip -= skipped;
        links.drain(..skipped);
        links.truncate(self.to_give);
        self.to_give -= links.len();
        if links.is_empty() {
            return Ok(());
        }

        let capture = store::captures::row(db, copy)?;
        let anchors = store::captures::anchors(db, copy)?;
        let anchors: Vec<_> = anchors.split('\n').collect();
        view.pages
            .load_urls(db, links.iter().map(|(target, _)| *target).chain([page]))?;
        let source = Arc::<str>::from(view.pages.url(page));
        let entity_of = |page: PageId| self.ids[self.owners[page as usize] as usize];
        for (target, position) in links {
            batch.push(Link {
                source: source.clone(),
                target: view.pages.url(target).to_owned(),
                text: anchors.get(position).copied().unwrap_or_default().to_owned(),
                place: places.get(position).copied(),
                source_entity: entity_of(page),
                target_entity: entity_of(target),
                time: system_time(capture.summary.time),
                job: capture.origin.job(),
            });
        }
        Ok(())
    }
}
