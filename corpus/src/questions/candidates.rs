//! The pages that may answer a question about words.

use std::sync::Arc;

use linkweave_pages::Zone;
use rayon::prelude::*;

use super::filter::TextFilter;
use crate::error::Result;
use crate::ids::{CaptureId, EntityId, PageId, Slot};
use crate::period::Period;
use crate::session::Session;
use crate::store::words::Entry;
use crate::store::{self, Db};
use crate::text::{BlockMark, Digest, digest};
use crate::view::View;
use crate::view::texts::CountingTexts;
use crate::warning::{Monitor, Warning};

/// Fewer candidates than this are not worth handing to another thread.
pub(super) const MIN_CANDIDATES_PER_THREAD: usize = 4096;

/// A page that may answer a question, with what the index knows of its text.
pub(super) struct Candidate {
    pub page: PageId,
    pub capture: CaptureId,
    pub entity: EntityId,
    /// How many pages of its entity have been read.
    pub pages_of_entity: u32,
    pub url: String,
    pub entry: Entry,
    /// Its blocks that count for another page, in rising order.
    pub repeated: Vec<Digest>,
    pub has_repeated_title: bool,
}

impl Candidate {
    pub fn marks(&self, widest: Zone) -> impl Iterator<Item = BlockMark> {
        self.entry
            .blocks
            .iter()
            .copied()
            .filter(move |mark| mark.zone() <= widest)
    }

    /// Whether a block counts for this page.
    pub fn keeps(&self, block: Digest) -> bool {
        self.repeated.binary_search(&block).is_err()
    }

    pub fn is_own(&self, block: &str) -> bool {
        self.repeated.is_empty() || self.keeps(digest(block))
    }
}

/// Whether a filter lets an entity through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Admission {
    Chosen,
    /// Only its status keeps it out.
    OtherStatus,
    LeftOut,
}

impl TextFilter {
    /// For each slot, whether its entity passes the filter.
    pub(super) fn admissions(&self, view: &View) -> Result<Vec<Admission>> {
        let mut admissions = Vec::with_capacity(view.entities.slot_count());
        for (slot, passes) in (0..).zip(self.entities.mask_of_any_status(&view.entities)?) {
            let admission = if !passes {
                Admission::LeftOut
            } else if self.entities.admits_status(view.entities.get(slot).status) {
                Admission::Chosen
            } else {
                Admission::OtherStatus
            };
            admissions.push(admission);
        }
        Ok(admissions)
    }
}

/// The texts that count, and what a filter makes of them.
pub(super) struct Scope {
    pub all: Arc<CountingTexts>,
    /// For each slot, whether its entity passes the filter.
    admissions: Vec<Admission>,
    ids: Vec<EntityId>,
}

impl Scope {
    /// Applies a filter. Warns if the corpus has no page, or if the text of some chosen pages was not kept.
    pub fn new(view: &mut View, db: Db<'_>, filter: &TextFilter, monitor: &Monitor) -> Result<Self> {
        let all = view.texts(db)?;
        let admissions = filter.admissions(view)?;
        let is_chosen = |owner: &&Slot| admissions.get(**owner as usize) == Some(&Admission::Chosen);
        let lacking = all.owners_of_missing.iter().filter(is_chosen).count();
        if lacking > 0 {
            monitor.warn(Warning::PagesWithNoText(lacking));
        }
        // An empty period has a warning of its own.
        if all.pages_of.is_empty() && view.pages.period() == Period::ALWAYS {
            monitor.warn(Warning::NoPageRead);
        }
        let ids = (0..admissions.len() as Slot)
            .map(|slot| view.entities.get(slot).id)
            .collect();
        Ok(Self { all, admissions, ids })
    }

    /// The entity in a slot, if it is chosen.
    pub fn chosen_entity(&self, slot: Slot) -> Option<EntityId> {
        (self.admissions.get(slot as usize) == Some(&Admission::Chosen)).then(|| self.ids[slot as usize])
    }

    /// Whether a capture's entity passes the filter. A capture that does not count is left out.
    pub fn admission(&self, capture: CaptureId) -> Admission {
        let admission = self
            .all
            .page_and_owner(capture)
            .and_then(|(_, owner)| self.admissions.get(owner as usize));
        admission.copied().unwrap_or(Admission::LeftOut)
    }

    /// The page and the entity of a capture, if it is chosen.
    pub fn chosen(&self, capture: CaptureId) -> Option<(PageId, EntityId)> {
        let (page, owner) = self.all.page_and_owner(capture)?;
        Some((page, self.chosen_entity(owner)?))
    }

    /// Makes a candidate of each chosen capture. The captures must be sorted by id.
    pub fn candidates(&self, session: &Session, mut captures: Vec<CaptureId>) -> Result<Vec<Candidate>> {
        captures.retain(|&capture| self.chosen(capture).is_some());
        let places: Vec<_> = captures.iter().filter_map(|&capture| self.chosen(capture)).collect();
        session.present().read_quietly(|view, db| {
            view.pages.load_urls(db, places.iter().map(|(page, _)| *page))?;
            let pages = &view.pages;
            // Only this thread can read the file, so another copies the URLs meanwhile.
            let mut urls = Vec::new();
            let entries = rayon::in_place_scope(|scope| {
                scope.spawn(|_| urls = places.iter().map(|(page, _)| pages.url(*page).to_owned()).collect());
                store::words::entries(db, &captures)
            })?;
            let candidate = |(capture, (page, entity), url, entry)| Candidate {
                page,
                capture,
                entity,
                pages_of_entity: self
                    .all
                    .page_and_owner(capture)
                    .map_or(0, |(_, owner)| self.all.pages_of[&owner]),
                url,
                entry,
                repeated: Vec::new(),
                has_repeated_title: false,
            };
            Ok((captures, places, urls, entries)
                .into_par_iter()
                .with_min_len(MIN_CANDIDATES_PER_THREAD)
                .map(candidate)
                .collect())
        })
    }
}
