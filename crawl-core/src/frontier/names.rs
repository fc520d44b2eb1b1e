//! An interner: strings with ids, stored end to end in one allocation.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::Error;

/// 2⁶⁴ divided by the golden ratio, the usual multiplier for mixing bits.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Debug, Clone, Default)]
pub(super) struct Names {
    text: String,
    /// Where each name ends in `text`.
    ends: Vec<usize>,
    table: HashTable<Slot>,
    hasher: DefaultHashBuilder,
}

#[derive(Debug, Clone, Copy)]
struct Slot {
    id: u32,
    /// Half of the name's hash. It lets the table grow without reading any text.
    hash: u32,
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, id: u32) -> &str {
        name_in(&self.text, &self.ends, id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|id| self.get(id))
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        let hash = self.hasher.hash_one(name) as u32;
        let is_match = |slot: &Slot| slot.hash == hash && self.get(slot.id) == name;
        self.table.find(widen(hash), is_match).map(|slot| slot.id)
    }

    /// Adds a name if it is new, and returns its id.
    pub fn add(&mut self, name: &str) -> Result<u32, Error> {
        let hash = self.hasher.hash_one(name) as u32;
        let is_match = |slot: &Slot| slot.hash == hash && name_in(&self.text, &self.ends, slot.id) == name;
        let vacancy = match self.table.entry(widen(hash), is_match, |slot| widen(slot.hash)) {
            Entry::Occupied(known) => return Ok(known.get().id),
            Entry::Vacant(vacancy) => vacancy,
        };
        if self.ends.len() >= u32::MAX as usize {
            return Err(Error::TooManyPages);
        }

        let id = self.ends.len() as u32;
        vacancy.insert(Slot { id, hash });
        self.text.push_str(name);
        self.ends.push(self.text.len());
        Ok(id)
    }
}

/// It is not a method, so that it can be called while the table is borrowed.
fn name_in<'a>(text: &'a str, ends: &[usize], id: u32) -> &'a str {
    let index = id as usize;
    let start = if index == 0 { 0 } else { ends[index - 1] };
    &text[start..ends[index]]
}

/// Spreads half a hash over 64 bits, because the table uses both the lowest bits and the highest.
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(GOLDEN_RATIO)
}
