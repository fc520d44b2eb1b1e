//! One transaction: the changes to the view, and what it takes to save them and to take them back.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use linkweave_lru::words::counted;
use linkweave_lru::{Boundary, Prefix};

use super::leave;
use super::settle::{self, Unsettled};
use crate::error::Result;
use crate::ids::{EntityId, PageId, Slot, StepId};
use crate::prefixes::stored;
use crate::record::{Held, Record};
use crate::step::{Action, Change};
use crate::store::history::Details;
use crate::store::patch::{Fields, Patch};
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
    /// The number that its next entry in the history will have.
    pub step: StepId,
    pub time: i64,
    state: State,
    before: BTreeMap<Slot, Record>,
    rules_before: BTreeMap<String, Option<Boundary>>,
    unsettled: Unsettled,
    /// The start pages that the user gave in this very call, and not by way of an export.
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

    /// Lets crawls reach these pages' hosts, even at private addresses, for as long as the edit stands.
    pub fn give_leave(&mut self, start_pages: impl IntoIterator<Item = String>) {
        self.given_start_pages.extend(start_pages);
    }

    /// An entity with no prefix yet, under this id if it is free.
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

    /// A change by the user, after which no rule removes the entity. Returns whether anything changed.
    pub fn decide(&mut self, slot: Slot, change: impl FnOnce(&mut Record)) -> bool {
        let mut record = self.entity(slot).clone();
        change(&mut record);
        let has_changed = record != *self.entity(slot);
        if has_changed {
            self.replace(
                slot,
                Record {
                    pinned: true,
                    modified: self.time,
                    ..record
                },
            );
        }
        has_changed
    }

    /// Makes one change to several entities, and gives those that changed.
    pub fn decide_each(&mut self, slots: Vec<Slot>, change: impl Fn(&mut Record)) -> Vec<Slot> {
        let mut changed = Vec::new();
        for slot in slots {
            if self.decide(slot, &change) {
                changed.push(slot);
            }
        }
        changed
    }

    /// Puts an entity in a slot. It takes its prefixes from any others, which are gone if they have none left.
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
            let [old, new] = [&former, record].map(|record| record.prefixes.iter().collect::<HashSet<_>>());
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
        let is_spelt_alike = |held: &Held| self.entity(taker).prefixes.iter().any(|own| own.text == held.text);
        record
            .prefixes
            .retain(|held| !(held.is(&prefix) && (is_automatic || is_spelt_alike(held))));
        let is_shared = record.spelling_of(&prefix).is_some();
        self.replace(
            loser,
            Record {
                gone: record.prefixes.is_empty(),
                ..record
            },
        );
        if is_shared {
            self.view.entities.share(prefix, [loser, taker]);
        }
    }

    pub fn set_rule(&mut self, trigger: &str, boundary: Option<Boundary>) {
        let former = self.view.entities.set_rule(trigger, boundary);
        self.rules_before.entry(trigger.to_owned()).or_insert(former);
        self.unsettled.add(trigger);
    }

    /// Makes the automatic entity of a prefix, unless the prefix is held. No page is matched again for it.
    fn discover(&mut self, prefix: &Prefix) {
        let boundaries = self.entities().boundaries();
        let mut text = prefix.to_string();
        if stored(&text).as_ref() != Some(prefix) {
            // A host with an empty label has no other spelling.
            text = format!("only:{}", prefix.host());
        }
        if boundaries.holder(prefix).is_some() || stored(&text).is_none_or(|own| boundaries.holder(&own).is_some()) {
            return;
        }
        let slot = self
            .entities()
            .retired_with(&text)
            .unwrap_or_else(|| self.create(prefix.name(), None));
        let prefixes = vec![Held { text, by_rule: true }];
        let record = Record {
            gone: false,
            retired_prefix: None,
            prefixes,
            ..self.entity(slot).clone()
        };
        let (former, _) = self.view.entities.replace(slot, record);
        self.before.entry(slot).or_insert(former);
    }

    /// Call this before adding captures or noting pages.
    pub fn prepare_pages(&mut self) -> Result<()> {
        self.has_changed_pages = true;
        self.view.pages.load_all(self.db)
    }

    /// Takes in the captures that were added, and makes the entities that the rules want for their pages.
    pub fn take_in_captures(&mut self) -> Result<()> {
        let pages = self.view.pages.take_in_captures(self.db)?;
        self.place_new_pages(&pages)
    }

    pub fn place_new_pages(&mut self, pages: &[PageId]) -> Result<()> {
        for prefix in settle::wanted(self.view, self.db, pages)?.unheld {
            self.discover(&prefix);
        }
        let former_owners: Vec<_> = pages.iter().map(|&page| self.view.pages.owner(page)).collect();
        self.view.pages.place(self.db, pages, self.view.entities.boundaries())?;
        // A page may change hands once it has been read, and leave an automatic entity with none.
        for (&page, former) in pages.iter().zip(former_owners) {
            let left = self
                .view
                .entities
                .owner(former)
                .filter(|_| self.view.pages.owner(page) != former);
            if let Some(record) = left.filter(|record| record.is_automatic()) {
                self.unsettled.add_all(&record.prefixes);
                self.before.entry(former).or_insert_with(|| record.clone());
            }
        }
        Ok(())
    }

    /// Has the index saved with this transaction, so that no program need take the captures in again.
    pub fn save_index(&mut self) {
        self.saves_index = true;
    }

    /// Makes the index afresh, as after captures were hidden or shown.
    pub fn rebuild_index(&mut self) -> Result<()> {
        self.has_changed_pages = true;
        self.saves_index = true;
        self.db.progress.begin("indexing the corpus", "pages", None)?;
        self.view.pages.clear_index(self.db)?;
        self.view.pages.take_in_captures(self.db)?;
        self.unsettled = Unsettled::All;
        self.settle()?;
        Ok(())
    }

    /// Makes the automatic entities of an older file those that the present table of sites gives.
    pub fn follow_the_table_of_sites(&mut self) -> Result<()> {
        for (slot, record) in settle::respelt(self.entities()) {
            self.replace(slot, record);
        }
        self.rebuild_index()
    }

    /// After a change of prefixes or rules, makes the automatic entities those that the rules want, and gives each page
    /// its owner. Returns how many pages moved.
    pub fn settle(&mut self) -> Result<usize> {
        let unsettled = std::mem::take(&mut self.unsettled);
        if unsettled.is_empty() {
            return Ok(0);
        }
        self.view.catch_up(self.db)?;
        let plan = settle::plan(self.view, self.db, &unsettled, self.before.keys().copied())?;
        for slot in plan.idle {
            self.replace(
                slot,
                Record {
                    gone: true,
                    prefixes: Vec::new(),
                    ..self.entity(slot).clone()
                },
            );
        }
        for prefix in &plan.unheld {
            self.discover(prefix);
        }
        self.unsettled = Unsettled::default();
        // Other programs may hold captures that the saved index lacks, and must hear that their pages may have moved.
        self.saves_index |= !plan.pages.is_empty();
        self.view
            .pages
            .place(self.db, &plan.pages, self.view.entities.boundaries())
    }

    /// Lets the pages follow the new boundaries, and logs the edit with what that added to what was `done`.
    pub fn conclude(&mut self, action: Action, done: String) -> Result<Change> {
        let pages = self.settle()?;
        let mut discovered = 0;
        let mut absorbed = 0;
        for (before, after) in self.changed() {
            discovered += usize::from(before.gone && after.is_automatic());
            absorbed += usize::from(before.is_automatic() && after.gone && after.merged_into.is_none());
        }
        let mut summary = done;
        for (count, noun, verb) in [
            (pages, "page", "moved"),
            (discovered, "entity", "discovered"),
            (absorbed, "discovered entity", "absorbed"),
        ] {
            if count > 0 {
                summary += &format!("; {} {verb}", counted(count, noun));
            }
        }
        let leave = leave::sealed(self.step, self.time, &self.given_start_pages);
        self.log(action, summary, pages, Details::Edit(&self.way_back(), leave.as_ref()))
    }

    /// Adds a step to the history.
    pub fn log(&mut self, action: Action, summary: String, pages: usize, details: Details<'_>) -> Result<Change> {
        store::history::add(self.db, self.step, self.time, action, &summary, details)?;
        self.step += 1;
        Ok(Change {
            step: self.step - 1,
            summary,
            entities: self.changed().count(),
            pages,
        })
    }

    fn changed(&self) -> impl Iterator<Item = (&Record, &Record)> {
        self.before
            .iter()
            .map(|(&slot, before)| (before, self.entity(slot)))
            .filter(|(before, after)| before != after)
    }

    /// What would take back the changes so far. What the rules did, they take back by themselves.
    pub fn way_back(&self) -> Patch {
        let rules = self
            .rules_before
            .iter()
            .map(|(trigger, rule)| (trigger.clone(), rule.map(|rule| rule.to_string())));
        let decided = self.changed().filter(|(before, after)| is_decision(before, after));
        let entities = decided.map(|(before, after)| (before.id, Fields::between(after, before)));
        Patch {
            entities: entities.collect(),
            rules: rules.collect(),
            ..Patch::default()
        }
    }

    /// What would take back an undo, with the values that it expects to find. The undo `kept` some entities IN.
    pub fn way_forward(&self, kept: &HashSet<Slot>) -> Patch {
        let mut way = Patch {
            entities: Vec::new(),
            ..self.way_back()
        };
        let mut expected = Patch::default();
        for trigger in self.rules_before.keys() {
            expected.rules.insert(
                trigger.clone(),
                self.entities().rules().get(trigger).map(ToString::to_string),
            );
        }
        for (slot, done) in &self.before {
            let undone = self.entity(*slot);
            let mut fields = Fields::between(undone, done);
            let mut found = Fields::between(done, undone);
            if kept.contains(slot) {
                // Once its jobs are undone too, the rules may take it apart.
                fields = fields.with_standing_of(done);
                found = found.with_standing_of(undone);
            } else if !is_decision(done, undone) {
                continue;
            }
            if done.gone && !undone.gone {
                // Whatever is decided of it from now on would be gone with it.
                found = found.with_all_of(undone);
            }
            way.entities.push((done.id, fields));
            expected.entities.push((done.id, found));
        }
        Patch {
            expected: Some(Box::new(expected)),
            ..way
        }
    }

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
        self.view.written(state);
        Ok(())
    }
}

/// Whether there is a change that the rules alone have not made.
fn is_decision(before: &Record, after: &Record) -> bool {
    before != after && !(before.is_untouched() && after.is_untouched())
}
