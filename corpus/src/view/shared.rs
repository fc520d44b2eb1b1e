//! Prefixes that several edited entities have.
//!
//! No edit gives a prefix to two entities. But a newer table of sites may treat two prefixes of an older file as the
//! same, such as `fb.com/nasa` and `facebook.com/nasa`. Both entities then stay, and one of them has the pages until
//! the user merges them.

use hashbrown::HashMap;
use linkweave_lru::Prefix;

use super::boundaries::Boundaries;
use crate::ids::Slot;
use crate::prefixes::stored_prefix;
use crate::record::Record;
use crate::warning::SharedPrefix;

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
        choose_owner(&prefix, holders, entities, boundaries);
    }

    /// After a change to an entity, decides again who has the pages under the prefixes that it shares or shared.
    pub fn review(&self, slot: Slot, entities: &[Record], boundaries: &mut Boundaries) {
        for prefix in self.prefixes.get(&slot).into_iter().flatten() {
            choose_owner(prefix, &self.holders[prefix], entities, boundaries);
        }
    }
}

/// Gives a prefix's pages to one of its holders. An edited entity comes first, then one that has this release's
/// spelling, then the oldest.
fn choose_owner(prefix: &Prefix, slots: &[Slot], entities: &[Record], boundaries: &mut Boundaries) {
    let spelling = prefix.to_string();
    let rank = |entity: &Record| {
        let has_old_spelling = entity.prefixes.iter().all(|held| held.text != spelling);
        (entity.is_automatic(), has_old_spelling, entity.id)
    };
    let best = slots
        .iter()
        .map(|&slot| (slot, &entities[slot as usize]))
        .filter(|(_, entity)| entity.spelling_of(prefix).is_some())
        .min_by_key(|(_, entity)| rank(entity));
    if let Some((slot, entity)) = best {
        boundaries.claim_one(slot, entity, prefix);
    }
}

/// An entity, with its own spelling of a prefix.
struct Holder<'a> {
    entity: &'a Record,
    spelling: &'a str,
}

/// Finds the prefixes that several edited entities have, sorted by prefix.
pub(super) fn find<'a>(entities: impl Iterator<Item = &'a Record>) -> Vec<SharedPrefix> {
    let mut by_prefix = HashMap::<Prefix, Vec<Holder<'_>>>::new();
    for entity in entities.filter(|entity| !entity.is_automatic()) {
        for held in &entity.prefixes {
            if let Some(prefix) = stored_prefix(&held.text) {
                by_prefix.entry(prefix).or_default().push(Holder {
                    entity,
                    spelling: &held.text,
                });
            }
        }
    }
    let mut groups: Vec<_> = by_prefix
        .into_iter()
        .filter(|(_, holders)| holders.len() > 1)
        .map(|(prefix, holders)| (prefix.to_string(), holders))
        .collect();
    groups.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));

    let mut shared = Vec::new();
    for (spelling, mut holders) in groups {
        holders.sort_by_key(|holder| (holder.spelling != spelling, holder.entity.id));
        let owner = &holders[0];
        for other in holders.iter().filter(|other| other.entity.id != owner.entity.id) {
            shared.push(SharedPrefix {
                entity: other.entity.label(),
                spelling: other.spelling.to_owned(),
                into: owner.entity.label(),
                into_spelling: owner.spelling.to_owned(),
            });
        }
    }
    shared
}
