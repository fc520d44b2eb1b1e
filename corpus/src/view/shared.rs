//! Prefixes that several edited entities hold.
//!
//! No edit gives a prefix to two entities. But two prefixes of an older file, such as `fb.com/nasa` and
//! `facebook.com/nasa`, may be one to a newer table of sites. Both entities then stay, and one of them has the pages
//! until the user merges them.

use hashbrown::HashMap;
use linkweave_lru::Prefix;
use linkweave_lru::words::quoted;

use super::boundaries::Boundaries;
use crate::ids::Slot;
use crate::prefixes::stored;
use crate::record::Record;
use crate::warning::Cases;

#[derive(Default)]
pub(super) struct SharedPrefixes {
    holders: HashMap<Prefix, Vec<Slot>>,
    prefixes: HashMap<Slot, Vec<Prefix>>,
}

impl SharedPrefixes {
    pub fn add(&mut self, prefix: Prefix, slots: [Slot; 2], entities: &[Record], boundaries: &mut Boundaries) {
        let holders = self.holders.entry(prefix.clone()).or_default();
        for slot in slots {
            if !holders.contains(&slot) {
                holders.push(slot);
                self.prefixes.entry(slot).or_default().push(prefix.clone());
            }
        }
        give(&prefix, holders, entities, boundaries);
    }

    /// After a change to an entity, decides again who has the pages under the prefixes that it shares or shared.
    pub fn review(&self, slot: Slot, entities: &[Record], boundaries: &mut Boundaries) {
        for prefix in self.prefixes.get(&slot).into_iter().flatten() {
            give(prefix, &self.holders[prefix], entities, boundaries);
        }
    }
}

/// The pages go to an edited entity if there is one, then to one that spells the prefix as we do, then to the oldest.
fn give(prefix: &Prefix, slots: &[Slot], entities: &[Record], boundaries: &mut Boundaries) {
    let plain = prefix.to_string();
    let holders = slots.iter().map(|&slot| (slot, &entities[slot as usize]));
    let best = holders
        .filter(|(_, entity)| entity.spelling_of(prefix).is_some())
        .min_by_key(|(_, entity)| {
            (
                entity.is_automatic(),
                entity.prefixes.iter().all(|held| held.text != plain),
                entity.id,
            )
        });
    if let Some((slot, entity)) = best {
        boundaries.claim_one(slot, entity, prefix);
    }
}

/// The edited entities that hold one prefix in different spellings, each with the merge to make.
pub(super) fn merges_to_make<'a>(entities: impl Iterator<Item = &'a Record>) -> Cases {
    let mut holders = HashMap::<Prefix, Vec<(&Record, &str)>>::new();
    for entity in entities.filter(|entity| !entity.is_automatic()) {
        for held in &entity.prefixes {
            if let Some(prefix) = stored(&held.text) {
                holders.entry(prefix).or_default().push((entity, &held.text));
            }
        }
    }
    holders.retain(|_, holders| holders.len() > 1);
    let mut shared: Vec<_> = holders
        .into_iter()
        .map(|(prefix, holders)| (prefix.to_string(), holders))
        .collect();
    shared.sort_unstable_by(|a, b| a.0.cmp(&b.0));

    let mut cases = Cases::default();
    let named = |(entity, spelling): (&Record, &str)| format!("{spelling} of {} ({})", quoted(&entity.name), entity.id);
    for (plain, holders) in &mut shared {
        holders.sort_by_key(|(entity, spelling)| (spelling != plain, entity.id));
        let heir = holders[0];
        for &other in holders.iter().filter(|other| other.0.id != heir.0.id) {
            cases.add(|| {
                format!(
                    "{} is {}, so merge({}, into={})",
                    named(other),
                    named(heir),
                    other.0.id,
                    heir.0.id
                )
            });
        }
    }
    cases
}
