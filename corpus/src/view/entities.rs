//! Every entity that the corpus has had, and the rules that make more.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use hashbrown::{HashMap, HashSet};
use linkweave_lru::words::{counted, quoted};
use linkweave_lru::{Boundary, Prefix};

use super::boundaries::Boundaries;
use super::shared::{SharedPrefixes, merges_to_make};
use crate::error::{Error, Result};
use crate::ids::{EntityId, Slot};
use crate::record::{FREE, Record, Status};
use crate::store::{self, Db};
use crate::warning::Cases;

#[derive(Default)]
pub struct Entities {
    /// By slot, and with those that are gone.
    records: Vec<Record>,
    slots: HashMap<EntityId, Slot>,
    highest_id: EntityId,
    rules: BTreeMap<String, Boundary>,
    /// The entities that a rule made and that are gone, each after the prefix that it had.
    retired: BTreeSet<(String, Slot)>,
    /// Listing entities and drawing their network need none.
    claims: OnceLock<Claims>,
}

#[derive(Default)]
struct Claims {
    boundaries: Boundaries,
    shared: SharedPrefixes,
}

impl Claims {
    fn add(&mut self, slot: Slot, records: &[Record]) {
        for (former, prefix) in self.boundaries.claim(slot, &records[slot as usize]) {
            self.shared.add(prefix, [former, slot], records, &mut self.boundaries);
        }
    }
}

impl Entities {
    /// Reads the rules, and the entities that changed after a revision or else all of them.
    pub(super) fn follow(&mut self, db: Db<'_>, after: Option<i64>) -> Result<()> {
        let rules = store::entities::read_rules(db)?;
        if rules != self.rules {
            self.rules = rules;
            self.claims = OnceLock::new();
        }
        let mut changed = store::entities::read(db, after)?;
        changed.sort_unstable_by_key(|(slot, _)| *slot);
        let slots: Vec<_> = changed.iter().map(|(slot, _)| *slot).collect();
        if after.is_none() {
            self.records.reserve_exact(slots.len());
            self.slots.reserve(slots.len());
        }
        for (slot, record) in changed {
            if slot as usize == self.records.len() {
                self.push(record);
                continue;
            }
            if self
                .records
                .get(slot as usize)
                .is_none_or(|known| known.id != record.id)
            {
                return Err(Error::damaged("an entity is missing"));
            }
            let former = self.swap(slot, record);
            if let Some(claims) = self.claims.get_mut() {
                claims.boundaries.release(slot, &former);
            }
        }
        if let Some(claims) = self.claims.get_mut() {
            for &slot in &slots {
                claims.add(slot, &self.records);
                claims.shared.review(slot, &self.records, &mut claims.boundaries);
            }
        }
        Ok(())
    }

    pub fn boundaries(&self) -> &Boundaries {
        let build = || {
            let mut claims = Claims::default();
            for (trigger, &boundary) in &self.rules {
                claims.boundaries.set_rule(trigger, Some(boundary));
            }
            for slot in 0..self.records.len() as Slot {
                claims.add(slot, &self.records);
            }
            claims
        };
        &self.claims.get_or_init(build).boundaries
    }

    /// One more than the highest slot.
    pub fn slot_count(&self) -> usize {
        self.records.len()
    }

    pub fn get(&self, slot: Slot) -> &Record {
        &self.records[slot as usize]
    }

    /// The entity of a page's owner, if it has one.
    pub fn owner(&self, owner: Slot) -> Option<&Record> {
        self.records.get(owner as usize)
    }

    pub fn living(&self) -> impl Iterator<Item = (Slot, &Record)> + Clone {
        (0..).zip(&self.records).filter(|(_, record)| !record.gone)
    }

    /// The slot of the entity that has or had this id.
    pub fn own_slot(&self, id: EntityId) -> Option<Slot> {
        self.slots.get(&id).copied()
    }

    /// An entity, then those that it was merged into in turn.
    pub fn lineage(&self, id: EntityId) -> impl Iterator<Item = Slot> {
        let next = |&slot: &Slot| self.own_slot(self.get(slot).merged_into?);
        std::iter::successors(self.own_slot(id), next).take(self.records.len())
    }

    /// The entity that an id now stands for.
    pub fn heir(&self, id: EntityId) -> Option<Slot> {
        self.lineage(id).last().filter(|&slot| !self.get(slot).gone)
    }

    /// As [`heir`](Self::heir), for an id that the user gave.
    pub fn slot(&self, id: EntityId) -> Result<Slot> {
        self.heir(id).ok_or_else(|| match self.own_slot(id) {
            Some(slot) => Error::EntityGone {
                id,
                name: self.get(slot).name.clone(),
            },
            None => Error::NoEntity(id),
        })
    }

    /// In order, each once.
    pub fn slots_of(&self, ids: &[EntityId]) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        let mut seen = HashSet::new();
        for &id in ids {
            let slot = self.slot(id)?;
            if seen.insert(slot) {
                slots.push(slot);
            }
        }
        Ok(slots)
    }

    /// These entities, or else the IN ones.
    pub fn slots_or_in(&self, ids: Option<&[EntityId]>) -> Result<Vec<Slot>> {
        ids.map_or_else(|| Ok(self.with_statuses(&[Status::In])), |ids| self.slots_of(ids))
    }

    /// By id.
    pub fn with_statuses(&self, statuses: &[Status]) -> Vec<Slot> {
        let chosen = self.living().filter(|(_, record)| statuses.contains(&record.status));
        let mut slots: Vec<_> = chosen.map(|(slot, _)| slot).collect();
        slots.sort_by_key(|&slot| self.get(slot).id);
        slots
    }

    /// For each slot, whether it is one of these entities. With none given, every slot is.
    pub fn mask(&self, ids: Option<&[EntityId]>) -> Result<Vec<bool>> {
        let mut mask = vec![ids.is_none(); self.records.len()];
        for slot in self.slots_of(ids.unwrap_or_default())? {
            mask[slot as usize] = true;
        }
        Ok(mask)
    }

    pub fn rules(&self) -> &BTreeMap<String, Boundary> {
        &self.rules
    }

    pub fn categories(&self) -> BTreeSet<&str> {
        let all = self
            .living()
            .flat_map(|(_, record)| &record.tags)
            .map(|(category, _)| category.as_str());
        all.filter(|&category| category != FREE)
            .collect::<HashSet<_>>()
            .into_iter()
            .collect()
    }

    pub fn check_category(&self, category: &str) -> Result<()> {
        let known = self.categories();
        if known.contains(category) {
            return Ok(());
        }
        let names: Vec<_> = known.iter().map(|name| quoted(name)).collect();
        let names = if names.is_empty() {
            "none".to_owned()
        } else {
            names.join(", ")
        };
        Err(Error::Argument(format!(
            "there is no category {}; the categories are: {names}",
            quoted(category)
        )))
    }

    pub fn merges_to_make(&self) -> Cases {
        merges_to_make(self.living().map(|(_, record)| record))
    }

    /// For a message: the entities if they are few, else their number and the first ones.
    pub fn named(&self, slots: &[Slot]) -> String {
        const SHOWN: usize = 3;
        let names: Vec<_> = slots
            .iter()
            .take(SHOWN)
            .map(|&slot| self.get(slot).to_string())
            .collect();
        let more = if slots.len() > SHOWN { ", …" } else { "" };
        match slots.len() {
            0 => "0 entities".to_owned(),
            1 => names.concat(),
            count => format!("{} ({}{more})", counted(count, "entity"), names.join(", ")),
        }
    }

    /// The oldest entity that had this prefix by a rule, and is gone.
    pub fn retired_with(&self, prefix: &str) -> Option<Slot> {
        self.retired
            .range((prefix.to_owned(), 0)..)
            .next()
            .filter(|(known, _)| known == prefix)
            .map(|(_, slot)| *slot)
    }

    /// The id for a new entity: this one if it is free.
    pub fn free_id(&self, wanted: Option<EntityId>) -> EntityId {
        wanted
            .filter(|id| !self.slots.contains_key(id))
            .unwrap_or(self.highest_id + 1)
    }

    /// Adds an entity, without claiming any prefix for it.
    pub fn push(&mut self, record: Record) -> Slot {
        let slot = self.records.len() as Slot;
        self.slots.insert(record.id, slot);
        self.highest_id = self.highest_id.max(record.id);
        self.retired
            .extend(record.retired_prefix.clone().map(|prefix| (prefix, slot)));
        self.records.push(record);
        slot
    }

    /// Puts an entity in a slot. Gives the former one, and the prefixes that it takes from others.
    pub fn replace(&mut self, slot: Slot, record: Record) -> (Record, Vec<(Slot, Prefix)>) {
        if record.prefixes != self.get(slot).prefixes {
            self.boundaries();
        }
        let former = self.swap(slot, record);
        let record = &self.records[slot as usize];
        let mut taken = Vec::new();
        if let Some(claims) = self.claims.get_mut()
            && (former.prefixes != record.prefixes || former.is_automatic() != record.is_automatic())
        {
            claims.boundaries.release(slot, &former);
            taken = claims.boundaries.claim(slot, record);
        }
        (former, taken)
    }

    /// Lets two entities both keep a prefix.
    pub fn share(&mut self, prefix: Prefix, slots: [Slot; 2]) {
        if let Some(claims) = self.claims.get_mut() {
            claims.shared.add(prefix, slots, &self.records, &mut claims.boundaries);
        }
    }

    /// After a change to an entity, decides again who has the pages under the prefixes that it shares or shared.
    pub fn review_shared(&mut self, slot: Slot) {
        if let Some(claims) = self.claims.get_mut() {
            claims.shared.review(slot, &self.records, &mut claims.boundaries);
        }
    }

    /// Sets or removes the rule for a prefix, and gives the former one.
    pub fn set_rule(&mut self, trigger: &str, boundary: Option<Boundary>) -> Option<Boundary> {
        if let Some(claims) = self.claims.get_mut() {
            claims.boundaries.set_rule(trigger, boundary);
        }
        match boundary {
            Some(boundary) => self.rules.insert(trigger.to_owned(), boundary),
            None => self.rules.remove(trigger),
        }
    }

    fn swap(&mut self, slot: Slot, record: Record) -> Record {
        if let Some(prefix) = self.records[slot as usize].retired_prefix.clone() {
            self.retired.remove(&(prefix, slot));
        }
        self.retired
            .extend(record.retired_prefix.clone().map(|prefix| (prefix, slot)));
        std::mem::replace(&mut self.records[slot as usize], record)
    }
}
