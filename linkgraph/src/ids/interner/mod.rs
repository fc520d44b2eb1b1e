//! Gives each new identifier the next number.

mod of_integers;
mod of_texts;

use crate::buffer::Pages;
use crate::ids::Values;
use crate::ids::index::hash_text;
use crate::ids::integers::{Integers, parse_integer};
use crate::ids::texts::Texts;
use crate::{Ids, Node};
use of_integers::IntegerInterner;
use of_texts::TextInterner;

/// Integers stay numbers until an identifier comes that is not one. Then all become text.
#[derive(Debug, Clone, Default)]
pub(crate) struct Interner {
    /// Empty while `integers` is in use.
    texts: TextInterner,
    integers: Option<IntegerInterner>,
    declared_integers: bool,
}

impl Interner {
    pub fn len(&self) -> usize {
        match &self.integers {
            Some(integers) => integers.values.bits.len(),
            None => self.texts.values.len(),
        }
    }

    pub fn into_ids(self) -> Ids {
        let values = match self.integers {
            Some(integers) => Values::Integers(integers.values),
            None => Values::Texts(self.texts.values),
        };
        Ids::new(values, self.declared_integers)
    }

    pub fn upcoming(&mut self) -> [Option<Pages>; 2] {
        self.texts.values.upcoming()
    }

    pub fn set_integers(&mut self, integers: bool) {
        self.declared_integers = integers;
        if integers {
            self.switch_to_integers();
        } else {
            self.switch_to_texts();
        }
    }

    /// The node of a trimmed identifier, which is added if it is new.
    pub fn add(&mut self, id: &str) -> Node {
        if let Some(integers) = &mut self.integers
            && let Some(number) = parse_integer(id)
            && let Some(nodes) = integers.add_all(&[number])
        {
            return nodes[0];
        }
        self.switch_to_texts();
        self.texts.add(id)
    }

    /// The node of each of these identifiers, whose hashes are given.
    pub fn add_texts(&mut self, ids: &Texts, hashes: &[u32]) -> Vec<Node> {
        if let Some(integers) = &mut self.integers
            && let Some(numbers) = parse_all(ids)
            && let Some(nodes) = integers.add_all(&numbers)
        {
            return nodes;
        }
        self.switch_to_texts();
        self.texts.add_all(ids, hashes)
    }

    /// The node of each of these identifiers.
    pub fn add_integers<T: Copy + Ord + Into<i128>>(&mut self, ids: &[T]) -> Vec<Node> {
        if self.len() == 0 {
            self.switch_to_integers();
        }
        if let Some(integers) = &mut self.integers
            && let Some(nodes) = integers.add_all(ids)
        {
            return nodes;
        }
        self.switch_to_texts();
        let mut digits = itoa::Buffer::new();
        let mut texts = Texts::default();
        let mut hashes = Vec::with_capacity(ids.len());
        for &id in ids {
            let id = digits.format::<i128>(id.into());
            texts.push(id);
            hashes.push(hash_text(id));
        }
        self.texts.add_all(&texts, &hashes)
    }

    fn switch_to_integers(&mut self) {
        if self.integers.is_none()
            && let Some(integers) = Integers::from_texts(&self.texts.values)
        {
            self.texts = TextInterner::default();
            self.integers = Some(IntegerInterner::new(integers));
        }
    }

    fn switch_to_texts(&mut self) {
        if let Some(integers) = self.integers.take() {
            self.texts = TextInterner::new(integers.values.to_texts());
        }
    }
}

/// The identifiers as numbers, if all of them are integers.
fn parse_all(ids: &Texts) -> Option<Vec<i128>> {
    (0..ids.len()).map(|at| parse_integer(ids.get(at))).collect()
}
