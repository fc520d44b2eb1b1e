//! Prefixes that several edited entities hold.
//!
//! No edit gives a prefix to two entities. But two prefixes of an older file, such as `fb.com/nasa` and
//! `facebook.com/nasa`, may be one to a newer table of sites. Both entities then stay, and one of them has the pages
//! until the user merges them.

use hashbrown::HashMap;
use linkweave_lru::Prefix;
use rusqlite::Connection;

use super::Corpus;
use super::boundaries::{Boundaries, stored};
use super::entity::{Entity, Id};
use super::file::{self, each_row, text};
use super::file_lock::Level;
use super::state::Slot;
use crate::job::{Cases, quoted};
use crate::{Job, Result};

#[derive(Default)]
pub(super) struct SharedPrefixes {
    holders: HashMap<Prefix, Vec<Slot>>,
    prefixes: HashMap<Slot, Vec<Prefix>>,
}

impl SharedPrefixes {
    /// Gives each entity of a file its prefixes.
    pub fn claim_all(entities: &[Entity], boundaries: &mut Boundaries) -> Self {
        let mut shared = Self::default();
        for (slot, entity) in (0..).zip(entities) {
            for (former, prefix) in boundaries.claim(slot, entity) {
                shared.add(prefix, [former, slot], entities, boundaries);
            }
        }
        shared
    }

    pub fn add(&mut self, prefix: Prefix, slots: [Slot; 2], entities: &[Entity], boundaries: &mut Boundaries) {
        let holders = self.holders.entry(prefix.clone()).or_default();
        for slot in slots {
            if !holders.contains(&slot) {
                holders.push(slot);
                self.prefixes.entry(slot).or_default().push(prefix.clone());
            }
        }
        give(&prefix, holders, entities, boundaries);
    }

    pub fn is_empty(&self) -> bool {
        self.holders.is_empty()
    }

    /// After a change to an entity, decides again who has the pages under the prefixes that it shares or shared.
    pub fn review(&self, slot: Slot, entities: &[Entity], boundaries: &mut Boundaries) {
        for prefix in self.prefixes.get(&slot).into_iter().flatten() {
            give(prefix, &self.holders[prefix], entities, boundaries);
        }
    }
}

/// The pages go to an edited entity if there is one, then to one that spells the prefix as we do, then to the oldest.
fn give(prefix: &Prefix, slots: &[Slot], entities: &[Entity], boundaries: &mut Boundaries) {
    let plain = prefix.to_string();
    let holders = slots.iter().map(|&slot| (slot, &entities[slot as usize]));
    let best = holders.filter(|(_, entity)| entity.spelling_of(prefix).is_some()).min_by_key(|(_, entity)| {
        (entity.is_automatic(), entity.prefixes.iter().all(|held| held.text != plain), entity.id)
    });
    if let Some((slot, entity)) = best {
        boundaries.claim_one(slot, entity, prefix);
    }
}

impl Corpus {
    /// Warns of the edited entities that hold one prefix in different spellings, and names the merges to make.
    pub fn warn_of_shared_prefixes(&self, job: &Job) {
        // This is for when a corpus is opened, so it leaves the pages unread, and any error to the first real use.
        let _ = self.with_store(|store| {
            store.database.with_connection(Level::Read, file::PATIENCE, |db, _| self.report_shared_prefixes(db, job))
        });
    }

    pub(super) fn report_shared_prefixes(&self, db: &Connection, job: &Job) -> Result<()> {
        let cases = merges_to_make(db)?;
        cases.report(
            job,
            &self.path().display().to_string(),
            "prefix",
            "held by two entities, of which one has the pages",
        );
        Ok(())
    }
}

struct Holder {
    id: Id,
    name: String,
    spelling: String,
}

fn merges_to_make(db: &Connection) -> Result<Cases> {
    let query = "SELECT id, name, prefix FROM entities JOIN prefixes ON entity = id
        WHERE NOT gone AND (pinned OR status != 'DISCOVERED') ORDER BY id, position";
    let mut holders = HashMap::<Prefix, Vec<Holder>>::new();
    each_row(db, query, |row| {
        let spelling = text(row, 2)?.to_owned();
        if let Some(prefix) = stored(&spelling) {
            holders.entry(prefix).or_default().push(Holder { id: row.get(0)?, name: row.get(1)?, spelling });
        }
        Ok(())
    })?;
    holders.retain(|_, holders| holders.len() > 1);
    let mut shared: Vec<_> = holders.into_iter().map(|(prefix, holders)| (prefix.to_string(), holders)).collect();
    shared.sort_unstable_by(|a, b| a.0.cmp(&b.0));

    let mut cases = Cases::default();
    let named = |holder: &Holder| format!("{} of {} ({})", holder.spelling, quoted(&holder.name), holder.id);
    for (plain, holders) in &mut shared {
        holders.sort_by_key(|holder| holder.spelling != *plain);
        let [heir, others @ ..] = &holders[..] else { continue };
        for other in others.iter().filter(|other| other.id != heir.id) {
            cases.add(|| format!("{} is {}, so merge({}, into={})", named(other), named(heir), other.id, heir.id));
        }
    }
    Ok(cases)
}
