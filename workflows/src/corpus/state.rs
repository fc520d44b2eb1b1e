//! A corpus in memory.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};
use linkweave_lru::{Key, Rules};
use rayon::prelude::*;
use rusqlite::Connection;

use super::boundaries::Boundaries;
use super::entity::{Entity, FREE, Id};
use super::file::{damaged, each_row, text};
use super::pages::{Page, Pages};
use super::shared::SharedPrefixes;
use super::ties::Ties;
use crate::job::counted;
use crate::{Error, Result};

/// An entity's position in memory. Unlike its id, it holds only until the file is read again.
pub(super) type Slot = u32;

/// The owner of an id that no page has.
pub(super) const NOBODY: Slot = u32::MAX >> 1;

pub(super) struct State {
    /// By id, and with those that are gone.
    pub entities: Vec<Entity>,
    pub slots: HashMap<Id, Slot>,
    pub highest_id: Id,
    pub boundaries: Boundaries,
    pub shared: SharedPrefixes,
    /// The entities that were brought up to date in memory on loading, as the file still has them.
    pub outdated: BTreeMap<Slot, Entity>,
    pub pages: Pages,
    /// For each page.
    pub owners: Vec<Slot>,
    /// Dropped whenever pages, boundaries or jobs change.
    pub ties: Option<Ties>,
}

impl State {
    pub fn load(db: &Connection) -> Result<Self> {
        let (entities, mut boundaries) = (Entity::load_all(db)?, Boundaries::default());
        each_row(db, "SELECT prefix, boundary FROM rules", |row| {
            boundaries.set_rule(text(row, 0)?, Some(text(row, 1)?.parse().map_err(|_| damaged("a rule is unknown"))?));
            Ok(())
        })?;
        let mut shared = SharedPrefixes::default();
        let pages = std::thread::scope(|scope| {
            scope.spawn(|| shared = SharedPrefixes::claim_all(&entities, &mut boundaries));
            Pages::load(db)
        })?;
        let slots = entities.iter().map(|entity| entity.id).zip(0..).collect();
        let highest_id = entities.last().map_or(0, |entity| entity.id);
        let mut state = Self {
            highest_id,
            entities,
            slots,
            boundaries,
            shared,
            outdated: BTreeMap::new(),
            pages,
            owners: Vec::new(),
            ties: None,
        };
        state.owners = (0..state.pages.len() as Page).into_par_iter().map(|page| state.match_page(page)).collect();
        Ok(state)
    }

    pub fn match_page(&self, page: Page) -> Slot {
        self.key_of(page).and_then(|key| self.boundaries.owner(&key)).unwrap_or(NOBODY)
    }

    /// The key by which a page is given to an entity. A copy or a login form that a crawl has read, as one of an older
    /// release may have, stays with the site that served it: its links are not those of the page that it names.
    pub fn key_of(&self, page: Page) -> Option<Key<'_>> {
        let url = self.pages.url(page);
        let seen = self.pages.seen(page);
        if seen.kind.is_read() && seen.job != 0 {
            return self.boundaries.live_key_of(url).or_else(|| Key::live(url, Rules::default()).ok());
        }
        self.boundaries.key_of(url)
    }

    pub fn entity(&self, slot: Slot) -> &Entity {
        &self.entities[slot as usize]
    }

    pub fn owner(&self, page: Page) -> Option<&Entity> {
        self.entities.get(self.owners[page as usize] as usize)
    }

    pub fn living(&self) -> impl Iterator<Item = (Slot, &Entity)> + Clone {
        (0..).zip(&self.entities).filter(|(_, entity)| !entity.gone)
    }

    /// An entity, then those that it was merged into in turn.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = Slot> {
        let next = |&slot: &Slot| self.slots.get(&self.entity(slot).merged_into?).copied();
        std::iter::successors(self.slots.get(&id).copied(), next).take(self.entities.len())
    }

    /// The entity that an id now stands for.
    pub fn heir(&self, id: Id) -> Option<Slot> {
        self.lineage(id).last().filter(|&slot| !self.entity(slot).gone)
    }

    pub fn slot(&self, id: Id) -> Result<Slot> {
        self.heir(id).ok_or_else(|| {
            Error::Argument(match self.slots.get(&id) {
                Some(&slot) => format!("the entity {} no longer exists", self.entity(slot)),
                None => format!("the corpus has no entity {id}"),
            })
        })
    }

    /// In order, each once.
    pub fn slots_of(&self, ids: &[Id]) -> Result<Vec<Slot>> {
        let (mut slots, mut seen) = (ids.iter().map(|&id| self.slot(id)).collect::<Result<Vec<_>>>()?, HashSet::new());
        slots.retain(|&slot| seen.insert(slot));
        Ok(slots)
    }

    pub fn categories(&self) -> BTreeSet<&str> {
        let all = self.living().flat_map(|(_, entity)| &entity.tags).map(|(category, _)| category.as_str());
        all.filter(|&category| category != FREE).collect::<HashSet<_>>().into_iter().collect()
    }

    /// For a message: the entities if they are few, else their number and the first ones.
    pub fn named(&self, slots: &[Slot]) -> String {
        const SHOWN: usize = 3;
        let names: Vec<_> = slots.iter().take(SHOWN).map(|&slot| self.entity(slot).to_string()).collect();
        match slots.len() {
            1 => names.concat(),
            0 => "0 entities".to_owned(),
            count => format!(
                "{} ({}{})",
                counted(count as u64, "entity"),
                names.join(", "),
                if count > SHOWN { ", …" } else { "" }
            ),
        }
    }
}
