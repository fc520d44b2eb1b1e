//! Making the automatic entities of an older file those that the present table of sites gives.
//!
//! This is done in memory, in the same way by every program, so that reading a corpus never changes its file. The next
//! edit saves it.

use linkweave_lru::Boundary;
use rayon::prelude::*;
use rusqlite::Connection;

use super::boundaries::{outdated, stored};
use super::edit::{Edit, Unsettled};
use super::entity::{Entity, Held};
use super::pages::Page;
use super::state::{NOBODY, Slot, State};
use crate::Result;

impl State {
    pub fn refresh(&mut self, db: &Connection) -> Result<()> {
        let respelt: Vec<(Slot, Entity)> = (self.entities.par_iter().enumerate())
            .filter_map(|(slot, entity)| Some((slot as Slot, self.respelt(slot as Slot, entity)?)))
            .collect();
        if respelt.is_empty() && !self.has_outdated_entity() && !self.has_idle_entity() && !self.lacks_an_entity() {
            return Ok(());
        }
        let time = self.entities.iter().map(|entity| entity.modified).max().unwrap_or_default();
        let mut edit = Edit::new(self, db)?;
        edit.time = time;
        for (slot, entity) in respelt {
            edit.replace(slot, entity);
        }
        edit.unsettled = Unsettled::All;
        edit.settle();
        self.outdated = edit.before;
        Ok(())
    }

    /// Writes what `refresh` changed.
    pub fn save_refreshed(&self, db: &Connection) -> Result<()> {
        self.outdated.iter().try_for_each(|(&slot, before)| self.entity(slot).save(before, db))
    }

    /// An automatic entity under its prefix's present spelling, if it has another.
    fn respelt(&self, slot: Slot, entity: &Entity) -> Option<Entity> {
        let [held] = &entity.prefixes[..] else { return None };
        let prefix = stored(&held.text).filter(|_| entity.is_automatic())?;
        let text = prefix.to_string();
        if text == held.text || self.boundaries.holder(&prefix) != Some(slot) || stored(&text)? != prefix {
            return None;
        }
        Some(Entity { name: prefix.name(), prefixes: vec![Held { text, by_rule: true }], ..entity.clone() })
    }

    /// Whether an automatic entity has a prefix that no rule would now make.
    fn has_outdated_entity(&self) -> bool {
        let is_outdated = |held: &Held| held.text.contains('/') && outdated(&held.text).is_some();
        self.entities.par_iter().any(|entity| entity.is_automatic() && entity.prefixes.iter().any(is_outdated))
    }

    fn has_idle_entity(&self) -> bool {
        let mut is_idle: Vec<_> = self.entities.iter().map(Entity::is_automatic).collect();
        for &owner in &self.owners {
            if let Some(is_idle) = is_idle.get_mut(owner as usize) {
                *is_idle = false;
            }
        }
        is_idle.contains(&true)
    }

    /// Whether a page has no entity, or is in an account that has none.
    fn lacks_an_entity(&self) -> bool {
        (0..self.pages.len() as Page).into_par_iter().any(|page| {
            let Some(key) = self.key_of(page) else { return false };
            (self.owners[page as usize] == NOBODY || Boundary::account(&key).is_some())
                && self.boundaries.wanted(&key).is_some_and(|prefix| self.boundaries.holder(&prefix).is_none())
        })
    }
}
