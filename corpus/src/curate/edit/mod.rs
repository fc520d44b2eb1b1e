//! One write transaction. It changes the view, and remembers enough to save the changes and to undo them.

mod pages;
mod patches;

use std::collections::BTreeMap;

use hashbrown::HashSet;
use linkweave_lru::{Boundary, Prefix};

use super::settle::Unsettled;
use crate::error::Result;
use crate::ids::{EntityId, Slot, StepId};
use crate::record::{HeldPrefix, Record};
use crate::store::state::State;
use crate::store::{self, Db};
use crate::time::now;
use crate::view::View;
use crate::view::entities::Entities;
use crate::warning::Monitor;

pub struct Edit<'a> {
    pub view: &'a mut View,
    pub db: Db<'a>,
    pub monitor: &'a Monitor,
    /// The number of the next step in the history.
    pub step: StepId,
    pub time: i64,
    state: State,
    /// Each entity that has been changed, as it was when the edit began.
    before: BTreeMap<Slot, Record>,
    rules_before: BTreeMap<String, Option<Boundary>>,
    unsettled: Unsettled,
    /// The start pages that the user gave in this call. Those from an export are left out.
    given_start_pages: Vec<String>,
    has_changed_pages: bool,
    saves_index: bool,
}

impl<'a> Edit<'a> {
    pub fn begin(view: &'a mut View, db: Db<'a>, monitor: &'a Monitor) -> Result<Self> {
        Ok(Self {
            state: view.follow(db)?,
            view,
            db,
            monitor,
            step: store::history::next_step(db)?,
            time: now(),
            before: BTreeMap::new(),
            rules_before: BTreeMap::new(),
            unsettled: Unsettled::default(),
            given_start_pages: Vec::new(),
            has_changed_pages: false,
            saves_index: false,
        })
    }

    pub fn entities(&self) -> &Entities {
        &self.view.entities
    }

    pub fn entity(&self, slot: Slot) -> &Record {
        self.view.entities.get(slot)
    }

    /// What an entity was when the edit began.
    pub fn former(&self, slot: Slot) -> &Record {
        self.before.get(&slot).unwrap_or_else(|| self.entity(slot))
    }

    pub fn has_changed_the_view(&self) -> bool {
        self.has_changed_pages || !self.before.is_empty() || !self.rules_before.is_empty()
    }

    /// Lets crawls reach these pages' hosts, even at private addresses, until the edit is undone.
    pub fn permit_hosts_of(&mut self, start_pages: impl IntoIterator<Item = String>) {
        self.given_start_pages.extend(start_pages);
    }

    /// Makes an entity with no prefix yet. It gets this id if that is free.
    pub fn create(&mut self, name: String, id: Option<EntityId>) -> Slot {
        let id = self.entities().free_id(id);
        let record = Record {
            id,
            name,
            created: self.time,
            modified: self.time,
            ..Record::default()
        };
        let slot = self.view.entities.push(record.clone());
        self.before.insert(slot, Record { gone: true, ..record });
        slot
    }

    /// Makes a change by the user, after which no rule removes the entity. Returns whether anything changed.
    pub fn decide(&mut self, slot: Slot, change: impl FnOnce(&mut Record)) -> bool {
        let mut record = self.entity(slot).clone();
        change(&mut record);
        if record == *self.entity(slot) {
            return false;
        }
        record.pinned = true;
        record.modified = self.time;
        self.replace(slot, record);
        true
    }

    /// Changes an entity without marking it as edited by the user.
    pub fn update(&mut self, slot: Slot, change: impl FnOnce(&mut Record)) {
        let mut record = self.entity(slot).clone();
        change(&mut record);
        self.replace(slot, record);
    }

    /// The entity that has a prefix, unless that entity is automatic.
    pub fn edited_holder(&self, prefix: &Prefix) -> Option<Slot> {
        let holder = self.entities().boundaries().holder(prefix);
        holder.filter(|&slot| !self.entity(slot).is_automatic())
    }

    /// Makes one change to several entities, and returns those that changed.
    pub fn decide_each(&mut self, slots: Vec<Slot>, change: impl Fn(&mut Record)) -> Vec<Slot> {
        let mut changed = Vec::new();
        for slot in slots {
            if self.decide(slot, &change) {
                changed.push(slot);
            }
        }
        changed
    }

    /// Puts an entity in a slot. It takes its prefixes from any other entities, which are removed if they have none
    /// left.
    pub fn replace(&mut self, slot: Slot, mut record: Record) {
        let former = self.entity(slot);
        if !record.gone || !record.is_untouched() {
            record.retired_prefix = None;
        } else if former.is_automatic() {
            record.retired_prefix = former.prefixes.first().map(|held| held.text.clone());
        }

        let (former, taken) = self.view.entities.replace(slot, record);
        let record = self.view.entities.get(slot);
        if record.is_automatic() && !former.is_automatic() {
            // It stays only if some page still wants it.
            self.unsettled.add_all(&record.prefixes);
        }
        if former.prefixes != record.prefixes {
            let old: HashSet<_> = former.prefixes.iter().collect();
            let new: HashSet<_> = record.prefixes.iter().collect();
            self.unsettled.add_all(old.symmetric_difference(&new).copied());
        }
        self.before.entry(slot).or_insert(former);
        for (loser, prefix) in taken {
            self.take_prefix(slot, loser, prefix);
        }
        self.view.entities.review_shared(slot);
    }

    fn take_prefix(&mut self, taker: Slot, loser: Slot, prefix: Prefix) {
        let mut record = self.entity(loser).clone();
        // An edited entity keeps a prefix that only a newer table of sites has made the same as another's.
        let is_automatic = record.is_automatic();
        let is_spelt_alike = |held: &HeldPrefix| self.entity(taker).prefixes.iter().any(|own| own.text == held.text);
        record
            .prefixes
            .retain(|held| !(held.is(&prefix) && (is_automatic || is_spelt_alike(held))));
        let is_shared = record.spelling_of(&prefix).is_some();
        record.gone = record.prefixes.is_empty();
        self.replace(loser, record);
        if is_shared {
            self.view.entities.share(prefix, [loser, taker]);
        }
    }

    pub fn set_rule(&mut self, trigger: &str, boundary: Option<Boundary>) {
        let former = self.view.entities.set_rule(trigger, boundary);
        self.rules_before.entry(trigger.to_owned()).or_insert(former);
        self.unsettled.add(trigger);
    }

    /// Writes the changes to the file.
    pub fn save(mut self) -> Result<()> {
        self.settle()?;
        let mut state = self.state.next();
        for (&slot, before) in &self.before {
            store::entities::write(self.db, slot, self.entity(slot), before, state.revision)?;
        }
        for trigger in self.rules_before.keys() {
            store::entities::write_rule(self.db, trigger, self.entities().rules().get(trigger).copied())?;
        }
        if self.saves_index {
            self.view.catch_up(self.db)?;
            state.indexed_capture = self.view.pages.save_index(self.db)?;
            state.index_revision = state.revision;
        }
        store::state::write(self.db, &state)?;
        self.view.set_state(state);
        Ok(())
    }
}
