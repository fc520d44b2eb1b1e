//! Numbered strings, end to end in one allocation.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::Error;

#[derive(Debug, Clone, Default)]
pub(super) struct Names {
    text: String,
    ends: Vec<usize>,
    /// Each number with half of its hash, so that growing reads no text.
    numbers: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
}

impl Names {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, number: u32) -> &str {
        name(&self.text, &self.ends, number)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|number| self.get(number))
    }

    pub fn find(&self, wanted: &str) -> Option<u32> {
        let hash = self.hasher.hash_one(wanted) as u32;
        self.numbers
            .find(widen(hash), |&(number, half)| {
                half == hash && self.get(number) == wanted
            })
            .map(|&(number, _)| number)
    }

    pub fn add(&mut self, wanted: &str) -> Result<u32, Error> {
        let hash = self.hasher.hash_one(wanted) as u32;
        let is_it = |&(number, half): &(u32, u32)| half == hash && name(&self.text, &self.ends, number) == wanted;
        match self.numbers.entry(widen(hash), is_it, |&(_, half)| widen(half)) {
            Entry::Occupied(known) => Ok(known.get().0),
            Entry::Vacant(_) if self.ends.len() >= u32::MAX as usize => Err(Error::TooManyPages),
            Entry::Vacant(slot) => {
                let number = self.ends.len() as u32;
                slot.insert((number, hash));
                self.text.push_str(wanted);
                self.ends.push(self.text.len());
                Ok(number)
            }
        }
    }
}

fn name<'a>(text: &'a str, ends: &[usize], number: u32) -> &'a str {
    &text[number.checked_sub(1).map_or(0, |before| ends[before as usize])..ends[number as usize]]
}

/// The table reads both ends of a hash.
fn widen(half: u32) -> u64 {
    u64::from(half).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
