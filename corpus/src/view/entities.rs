//! Every entity that the corpus has had, and the rules that make more.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use hashbrown::{HashMap, HashSet};
use linkweave_lru::words::counted;
use linkweave_lru::{Boundary, Prefix};

use super::boundaries::Boundaries;
use super::shared::{self, SharedPrefixes};
use crate::error::{ArgumentFault, Error, Result};
use crate::ids::{EntityId, Slot};
use crate::record::{FREE, Record, Status};
use crate::store::{self, Db};
use crate::warning::SharedPrefix;

#[derive(Default)]
pub struct Entities {
    /// Every entity, by slot, including those that are gone.
    records: Vec<Record>,
    slots: HashMap<EntityId, Slot>,
    highest_id: EntityId,
    rules: BTreeMap<String, Boundary>,
    /// The entities that a rule made and that are gone, sorted by the prefix that they had.
    retired: BTreeSet<(String, Slot)>,
    /// Built on first use, since listing entities and drawing their network do not need it.
    claims: OnceLock<Claims>,
}

/// Which entity has each prefix.
#[derive(Default)]
struct Claims {
    boundaries: Boundaries,
    shared: SharedPrefixes,
}

impl Claims {
    fn new(rules: &BTreeMap<String, Boundary>, records: &[Record]) -> Self {
        let mut claims = Self::default();
        for (trigger, &boundary) in rules {
            claims.boundaries.set_rule(trigger, Some(boundary));
        }
        for slot in 0..records.len() as Slot {
            claims.add(slot, records);
        }
        claims
    }
    fn add(&mut self, slot: Slot, records: &[Record]) {
        for (former, prefix) in self.boundaries.claim(slot, &records[slot as usize]) {
            self.shared.add(prefix, [former, slot], records, &mut self.boundaries);
        }
    }
}

impl Entities {
    /// Reads the rules, and the entities that changed after a revision. With no revision, reads all the entities.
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
            self.put_stored(slot, record)?;
        }

        // Prefixes are claimed only now, when all the old ones have been released.
        if let Some(claims) = self.claims.get_mut() {
            for &slot in &slots {
                claims.add(slot, &self.records);
                claims.shared.review(slot, &self.records, &mut claims.boundaries);
            }
        }
        Ok(())
    }

    /// Puts an entity from the file in its slot, and releases the prefixes that it had before.
    fn put_stored(&mut self, slot: Slot, record: Record) -> Result<()> {
        if slot as usize == self.records.len() {
            self.push(record);
            return Ok(());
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
        Ok(())
    }

    pub fn boundaries(&self) -> &Boundaries {
        &self
            .claims
            .get_or_init(|| Claims::new(&self.rules, &self.records))
            .boundaries
    }

    /// One more than the highest slot.
    pub fn slot_count(&self) -> usize {
        self.records.len()
    }

    pub fn get(&self, slot: Slot) -> &Record {
        &self.records[slot as usize]
    }

    /// The entity in a slot that the index gave as a page's owner. The page may have none.
    pub fn owner(&self, owner: Slot) -> Option<&Record> {
        self.records.get(owner as usize)
    }

    /// The entities that are not gone.
    pub fn existing(&self) -> impl Iterator<Item = (Slot, &Record)> + Clone {
        (0..).zip(&self.records).filter(|(_, record)| !record.gone)
    }

    /// The slot of the entity that has or had this id.
    pub fn own_slot(&self, id: EntityId) -> Option<Slot> {
        self.slots.get(&id).copied()
    }

    /// An entity, then the entity that it was merged into, and so on.
    pub fn merge_chain(&self, id: EntityId) -> impl Iterator<Item = Slot> {
        let next = |&slot: &Slot| self.own_slot(self.get(slot).merged_into?);
        std::iter::successors(self.own_slot(id), next).take(self.records.len())
    }

    /// The entity that an id now stands for.
    pub fn current_slot(&self, id: EntityId) -> Option<Slot> {
        self.merge_chain(id).last().filter(|&slot| !self.get(slot).gone)
    }

    /// Like [`current_slot`](Self::current_slot), with an error for an id that stands for no entity.
    pub fn slot(&self, id: EntityId) -> Result<Slot> {
        self.current_slot(id).ok_or_else(|| match self.own_slot(id) {
            Some(slot) => Error::EntityGone {
                id,
                name: self.get(slot).name.clone(),
            },
            None => Error::NoEntity(id),
        })
    }

    /// The slots of these entities, in the same order, without repeats.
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
    pub fn chosen_or_in(&self, ids: Option<&[EntityId]>) -> Result<Vec<Slot>> {
        match ids {
            Some(ids) => self.slots_of(ids),
            None => Ok(self.with_statuses(&[Status::In])),
        }
    }

    /// The entities that have one of these statuses, sorted by id.
    pub fn with_statuses(&self, statuses: &[Status]) -> Vec<Slot> {
        let chosen = self.existing().filter(|(_, record)| statuses.contains(&record.status));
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
        // Many tags share a few categories, and a hash set drops the repeats more quickly than a sorted one.
        let mut categories = HashSet::new();
        for (_, record) in self.existing() {
            categories.extend(record.tags.iter().map(|(category, _)| category.as_str()));
        }
        categories.remove(FREE);
        categories.into_iter().collect()
    }

    pub fn category_names(&self) -> Vec<String> {
        self.categories().into_iter().map(String::from).collect()
    }

    pub fn check_category(&self, category: &str) -> Result<()> {
        if self.categories().contains(category) {
            return Ok(());
        }
        Err(ArgumentFault::NoCategory {
            name: category.to_owned(),
            known: self.category_names(),
        }
        .into())
    }

    /// The prefixes that two edited entities have in different spellings.
    pub fn shared_prefixes(&self) -> Vec<SharedPrefix> {
        shared::find(self.existing().map(|(_, record)| record))
    }

    /// Names entities for a message. If there are several, it gives their number and the first few.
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
        let (known, slot) = self.retired.range((prefix.to_owned(), 0)..).next()?;
        (known == prefix).then_some(*slot)
    }

    /// The id for a new entity, which is the wanted one if that is free.
    pub fn free_id(&self, wanted: Option<EntityId>) -> EntityId {
        match wanted {
            Some(id) if !self.slots.contains_key(&id) => id,
            _ => self.highest_id + 1,
        }
    }

    /// Adds an entity, without claiming any prefix for it.
    pub fn push(&mut self, record: Record) -> Slot {
        let slot = self.records.len() as Slot;
        self.slots.insert(record.id, slot);
        self.highest_id = self.highest_id.max(record.id);
        if let Some(prefix) = &record.retired_prefix {
            self.retired.insert((prefix.clone(), slot));
        }
        self.records.push(record);
        slot
    }

    /// Puts an entity in a slot. Returns the former entity, and each prefix that the new one takes from another.
    pub fn replace(&mut self, slot: Slot, record: Record) -> (Record, Vec<(Slot, Prefix)>) {
        if record.prefixes != self.get(slot).prefixes {
            // The claims must exist before the change, to tell which prefixes it takes from others.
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
        if let Some(prefix) = &record.retired_prefix {
            self.retired.insert((prefix.clone(), slot));
        }
        std::mem::replace(&mut self.records[slot as usize], record)
    }
}
