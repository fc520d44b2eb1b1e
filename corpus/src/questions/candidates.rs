//! The pages that may answer a question about words.

use rayon::prelude::*;

use super::filter::TextFilter;
use crate::error::Result;
use crate::ids::{CaptureId, EntityId, PageId, Slot};
use crate::session::Session;
use crate::store::words::Entry;
use crate::store::{self, Db};
use crate::text::Digest;
use crate::view::View;
use crate::warning::{Monitor, Warning};

/// Stands for the page of a capture that does not count.
const NO_PAGE: PageId = PageId::MAX;

pub(super) struct Candidate {
    pub page: PageId,
    pub capture: CaptureId,
    pub entity: EntityId,
    pub url: String,
    pub entry: Entry,
    /// Its blocks that count for another page, in rising order.
    pub repeated: Vec<Digest>,
    pub has_repeated_title: bool,
}

impl Candidate {
    pub fn is_own(&self, block: &str) -> bool {
        self.repeated.is_empty() || self.repeated.binary_search(&crate::text::digest(block)).is_err()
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
    /// For each slot.
    pub(super) fn admissions(&self, view: &View) -> Result<Vec<Admission>> {
        let mut admissions = Vec::with_capacity(view.entities.slot_count());
        for (slot, passes) in (0..).zip(self.entities.mask_of_any_status(&view.entities)?) {
            admissions.push(match passes {
                true if self.entities.admits_status(view.entities.get(slot).status) => Admission::Chosen,
                true => Admission::OtherStatus,
                false => Admission::LeftOut,
            });
        }
        Ok(admissions)
    }
}

/// The captures that count and have a text.
pub(super) struct Texts {
    /// For each capture, its page and that page's owner.
    pages: Vec<(PageId, Slot)>,
    /// For each slot.
    admissions: Vec<Admission>,
    ids: Vec<EntityId>,
    pub count: usize,
}

impl Texts {
    /// It warns if the text of some chosen pages was not kept.
    pub fn new(view: &mut View, db: Db<'_>, filter: &TextFilter, monitor: &Monitor) -> Result<Self> {
        view.catch_up(db)?;
        let mut texts = Self {
            pages: vec![(NO_PAGE, 0); store::captures::last_id(db)? as usize + 1],
            admissions: filter.admissions(view)?,
            ids: (0..view.entities.slot_count() as Slot).map(|slot| view.entities.get(slot).id).collect(),
            count: 0,
        };
        for (page, copy) in view.pages.copies() {
            if let Some(entry) = texts.pages.get_mut(copy as usize) {
                *entry = (page, view.pages.owner(page));
                texts.count += 1;
            }
        }
        let mut lacking = 0;
        for capture in store::texts::missing(db)? {
            if texts.counts(capture) {
                lacking += usize::from(texts.admission(capture) == Admission::Chosen);
                texts.pages[capture as usize].0 = NO_PAGE;
                texts.count -= 1;
            }
        }
        if lacking > 0 {
            monitor.warn(Warning::PagesWithNoText(lacking));
        }
        Ok(texts)
    }

    pub fn counts(&self, capture: CaptureId) -> bool {
        self.pages.get(capture as usize).is_some_and(|(page, _)| *page != NO_PAGE)
    }

    /// That of a capture's entity. One that does not count is left out.
    pub fn admission(&self, capture: CaptureId) -> Admission {
        let owner = self.counts(capture).then(|| self.pages[capture as usize].1);
        owner.and_then(|owner| self.admissions.get(owner as usize).copied()).unwrap_or(Admission::LeftOut)
    }

    /// All of them, by id.
    pub fn captures(&self) -> impl Iterator<Item = CaptureId> {
        (0..self.pages.len() as CaptureId).filter(|&capture| self.counts(capture))
    }

    /// The entity of a chosen capture.
    pub fn entity(&self, capture: CaptureId) -> EntityId {
        self.ids[self.pages[capture as usize].1 as usize]
    }

    /// The captures must be chosen, and their ids must rise.
    pub fn candidates(&self, session: &Session, captures: &[CaptureId]) -> Result<Vec<Candidate>> {
        session.present().consult(|view, db| {
            let page = |capture: CaptureId| self.pages[capture as usize].0;
            let entries = store::words::entries(db, captures)?;
            view.pages.load_urls(db, captures.iter().map(|&capture| page(capture)))?;
            let pages = &view.pages;
            let candidate = |(&capture, entry)| Candidate {
                page: page(capture),
                capture,
                entity: self.entity(capture),
                url: pages.url(page(capture)).to_owned(),
                entry,
                repeated: Vec::new(),
                has_repeated_title: false,
            };
            Ok(captures.par_iter().zip(entries).with_min_len(4096).map(candidate).collect())
        })
    }
}
