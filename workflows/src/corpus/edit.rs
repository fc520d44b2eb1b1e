//! One transaction: the changes to memory, and what it takes to save them and to take them back.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use linkweave_lru::{Boundary, Prefix};
use linkweave_prefix_trie::PrefixMap;
use rusqlite::Connection;

use super::boundaries::{ANYWHERE, stored};
use super::entity::{Entity, Held, Id};
use super::leave::sealed_leave;
use super::pages::{Page, Sighting};
use super::state::{NOBODY, Slot, State};
use super::{Corpus, now};
use crate::job::counted;
use crate::{Job, Result};

/// How much an edit changed.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Change {
    /// In one line.
    pub summary: String,
    /// The entities made, changed or removed.
    pub entities: usize,
    /// The pages that went to another entity.
    pub pages: usize,
}

/// The pages whose entity may have changed.
pub(super) enum Unsettled {
    Under(PrefixMap<()>),
    All,
}

pub(super) struct Edit<'a> {
    pub state: &'a mut State,
    pub db: &'a Connection,
    /// The number that its entry in the history will have.
    pub entry: i64,
    pub time: i64,
    pub before: BTreeMap<Slot, Entity>,
    pub rules_before: BTreeMap<String, Option<Boundary>>,
    pub unsettled: Unsettled,
    pub must_reload: bool,
    /// The start pages that the user gave in this very call, and not by way of an export.
    pub given_start_pages: Vec<String>,
    has_seen_pages: bool,
}

impl Corpus {
    /// Makes an edit that the history logs and can take back. `work` says what it did.
    pub(super) fn edit(
        &self,
        action: &str,
        job: &Job,
        work: impl FnOnce(&mut Edit<'_>) -> Result<String>,
    ) -> Result<Change> {
        let change = self.write(|edit| {
            let done = work(edit)?;
            let change = edit.conclude(done)?;
            let leave = sealed_leave(edit.entry, edit.time, &edit.given_start_pages);
            edit.log(action, &change.summary, leave.as_deref(), Some(edit.way_back()?))?;
            job.progress().check()?;
            Ok(change)
        })?;
        self.warn_if_unsaved(job);
        Ok(change)
    }
}

impl<'a> Edit<'a> {
    pub fn new(state: &'a mut State, db: &'a Connection) -> Result<Self> {
        let entry =
            db.prepare_cached("SELECT coalesce(max(id), 0) + 1 FROM history")?.query_row([], |row| row.get(0))?;
        let (before, rules_before, unsettled) =
            (BTreeMap::new(), BTreeMap::new(), Unsettled::Under(PrefixMap::default()));
        Ok(Self {
            state,
            db,
            entry,
            time: now(),
            before,
            rules_before,
            unsettled,
            must_reload: false,
            given_start_pages: Vec::new(),
            has_seen_pages: false,
        })
    }

    pub fn is_touched(&self) -> bool {
        self.has_seen_pages || !self.before.is_empty() || !self.rules_before.is_empty()
    }

    /// An entity with no prefix yet, under this id if it is free.
    pub fn create(&mut self, name: String, id: Option<Id>) -> Slot {
        let (entities, slots) = (&mut self.state.entities, &mut self.state.slots);
        let highest = self.state.highest_id;
        let (slot, id) = (entities.len() as Slot, id.filter(|id| !slots.contains_key(id)).unwrap_or(highest + 1));
        // Memory keeps entities in the order of their ids.
        self.must_reload |= id < highest;
        let entity = Entity { id, name, created: self.time, modified: self.time, ..Entity::default() };
        self.before.insert(slot, Entity { gone: true, ..entity.clone() });
        entities.push(entity);
        slots.insert(id, slot);
        (self.state.highest_id, self.state.ties) = (highest.max(id), None);
        slot
    }

    /// A change by the user, after which no rule removes the entity. Returns whether anything changed.
    pub fn decide(&mut self, slot: Slot, change: impl FnOnce(&mut Entity)) -> bool {
        let mut entity = self.state.entity(slot).clone();
        change(&mut entity);
        let has_changed = entity != *self.state.entity(slot);
        if has_changed {
            self.replace(slot, Entity { pinned: true, modified: self.time, ..entity });
        }
        has_changed
    }

    /// Puts an entity in a slot. It takes its prefixes from any others, which are gone if they have none left.
    pub fn replace(&mut self, slot: Slot, entity: Entity) {
        let former = std::mem::replace(&mut self.state.entities[slot as usize], entity);
        let entity = &self.state.entities[slot as usize];
        let mut taken = Vec::new();
        if former.prefixes != entity.prefixes || former.is_automatic() != entity.is_automatic() {
            self.state.boundaries.release(slot, &former);
            taken = self.state.boundaries.claim(slot, entity);
        }
        if former.prefixes != entity.prefixes || former.gone != entity.gone {
            let [old, new] = [&former, entity].map(|entity| entity.prefixes.iter().collect::<HashSet<_>>());
            old.symmetric_difference(&new).for_each(|held| self.unsettled.add(&held.text));
            self.state.ties = None;
        }
        self.before.entry(slot).or_insert(former);
        for (loser, prefix) in taken {
            let mut entity = self.state.entity(loser).clone();
            // An edited entity keeps a prefix that only a newer table of sites has made the same as another's.
            let is_automatic = entity.is_automatic();
            let taker = &self.state.entity(slot).prefixes;
            let is_lost =
                |held: &Held| held.is(&prefix) && (is_automatic || taker.iter().any(|own| own.text == held.text));
            entity.prefixes.retain(|held| !is_lost(held));
            let is_shared = entity.spelling_of(&prefix).is_some();
            self.replace(loser, Entity { gone: entity.prefixes.is_empty(), ..entity });
            if is_shared {
                let State { shared, entities, boundaries, .. } = &mut *self.state;
                shared.add(prefix, [loser, slot], entities, boundaries);
            }
        }
        let State { shared, entities, boundaries, .. } = &mut *self.state;
        shared.review(slot, entities, boundaries);
    }

    /// Makes the automatic entity of a prefix, unless the prefix is held. No page is matched again for it.
    pub fn discover(&mut self, prefix: &Prefix) {
        if self.state.boundaries.holder(prefix).is_some() {
            return;
        }
        let mut text = prefix.to_string();
        if stored(&text).as_ref() != Some(prefix) {
            // A host with an empty label has no other spelling.
            text = format!("only:{}", prefix.host());
        }
        if stored(&text).is_some_and(|prefix| self.state.boundaries.holder(&prefix).is_none()) {
            let slot = self.create(prefix.name(), None);
            let entity = &mut self.state.entities[slot as usize];
            entity.prefixes.push(Held { text, by_rule: true });
            self.state.boundaries.claim(slot, entity);
        }
    }

    pub fn set_rule(&mut self, trigger: &str, boundary: Option<Boundary>) {
        let former = self.state.boundaries.set_rule(trigger, boundary);
        self.rules_before.entry(trigger.to_owned()).or_insert(former);
        self.unsettled.add(trigger);
    }

    /// The page with this URL. A new one gets its entity, which a rule may have to make.
    pub fn see(&mut self, url: &str) -> Result<Page> {
        if let Some(known) = self.state.pages.find(url) {
            return Ok(known);
        }
        (self.has_seen_pages, self.state.ties) = (true, None);
        let page = self.state.pages.add(url, self.db)?;
        let owner = self.state.boundaries.key_of(url).and_then(|key| {
            self.state.boundaries.wanted(&key).iter().for_each(|prefix| self.discover(prefix));
            self.state.boundaries.owner(&key)
        });
        self.state.owners.push(owner.unwrap_or(NOBODY));
        Ok(page)
    }

    pub fn record(&mut self, sighting: &Sighting) -> Result<Page> {
        (self.has_seen_pages, self.state.ties) = (true, None);
        let page = self.see(&sighting.url)?;
        let (mut targets, mut positions) = (Vec::<(Page, &str)>::new(), hashbrown::HashMap::new());
        for (url, anchor) in &sighting.targets {
            let target = self.see(url)?;
            let position = *positions.entry(target).or_insert(targets.len());
            match targets.get_mut(position) {
                None => targets.push((target, anchor)),
                Some((_, known)) if known.is_empty() => *known = anchor,
                Some(_) => {}
            }
        }
        targets.retain(|&(target, _)| target != page || sighting.outcome == "redirect");
        let entry = sighting.job.is_none().then_some(self.entry);
        self.state.pages.record(page, &targets, sighting, entry, self.db)?;
        Ok(page)
    }

    /// Lets the pages follow the new boundaries, and adds what that did to what was `done`.
    pub fn conclude(&mut self, done: String) -> Result<Change> {
        let pages = self.settle();
        let changed =
            || self.before.iter().map(|(&slot, before)| (before, self.state.entity(slot))).filter(|(a, b)| a != b);
        let discovered = changed().filter(|(before, after)| before.gone && after.is_automatic()).count();
        let absorbed = changed()
            .filter(|(before, after)| before.is_automatic() && after.gone && after.merged_into.is_none())
            .count();
        let effects = [
            (pages, "page", "moved"),
            (discovered, "entity", "discovered"),
            (absorbed, "discovered entity", "absorbed"),
        ];
        let effects = effects.iter().filter(|(count, ..)| *count > 0);
        let summary =
            effects.fold(done, |text, (count, noun, verb)| format!("{text}; {} {verb}", counted(*count as u64, noun)));
        Ok(Change { summary, entities: changed().count(), pages })
    }

    pub fn save(&mut self) -> Result<()> {
        if self.has_seen_pages {
            self.state.pages.judge_moves();
        }
        self.before.iter().try_for_each(|(&slot, before)| self.state.entity(slot).save(before, self.db))?;
        for trigger in self.rules_before.keys() {
            match self.state.boundaries.rules().get(trigger) {
                Some(boundary) => {
                    self.db.execute("REPLACE INTO rules VALUES (?, ?)", (trigger, boundary.to_string()))?
                }
                None => self.db.execute("DELETE FROM rules WHERE prefix = ?", [trigger])?,
            };
        }
        Ok(())
    }
}

impl Unsettled {
    fn add(&mut self, text: &str) {
        match (&mut *self, stored(text).filter(|_| text != ANYWHERE)) {
            (Self::Under(prefixes), Some(prefix)) => drop(prefixes.insert(&prefix, ())),
            _ => *self = Self::All,
        }
    }
}
