//! Identifiers that are whole numbers, kept as numbers.

use crate::Node;
use crate::buffer::Buffer;
use crate::ids::texts::Texts;

/// Numbers that all fit `i64`, or all fit `u64`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Integers {
    /// The low 64 bits of each.
    pub bits: Buffer<u64>,
    /// No number is outside these two, and 0 is between them.
    least: i128,
    greatest: i128,
}

impl Integers {
    /// The texts as numbers, or `None` if some text could not be written back exactly from a number.
    pub fn from_texts(texts: &Texts) -> Option<Self> {
        let mut integers = Self::default();
        for index in 0..texts.len() {
            let number = parse_integer(texts.get(index))?;
            if !integers.admit(number, number) {
                return None;
            }
            integers.push(number as u64);
        }
        Some(integers)
    }

    pub fn to_texts(&self) -> Texts {
        let mut texts = Texts::default();
        let mut digits = itoa::Buffer::new();
        for node in 0..self.bits.len() as Node {
            texts.push(digits.format(self.get(node)));
        }
        texts
    }

    /// Widens the range to allow numbers from `least` to `greatest`. Returns `false`, and changes nothing, if the whole
    /// range would fit neither `i64` nor `u64`.
    pub fn admit(&mut self, least: i128, greatest: i128) -> bool {
        let least = least.min(self.least);
        let greatest = greatest.max(self.greatest);
        let limit = if least < 0 {
            i128::from(i64::MAX)
        } else {
            i128::from(u64::MAX)
        };
        let fits = least >= i128::from(i64::MIN) && greatest <= limit;
        if fits {
            self.least = least;
            self.greatest = greatest;
        }
        fits
    }

    /// An empty list that allows the same range of numbers.
    pub fn emptied(&self) -> Self {
        Self {
            bits: Buffer::default(),
            ..*self
        }
    }

    /// Whether every number fits `i32`.
    pub fn are_small(&self) -> bool {
        i32::try_from(self.least).is_ok() && i32::try_from(self.greatest).is_ok()
    }

    /// An upper bound on the numbers, if none is negative.
    pub fn natural_limit(&self) -> Option<u64> {
        (self.least == 0).then_some(self.greatest as u64)
    }

    /// Adds a number that was admitted, and gives its node.
    #[inline(always)]
    pub fn push(&mut self, bits: u64) -> Node {
        self.bits.push(bits);
        (self.bits.len() - 1) as Node
    }

    #[inline]
    pub fn get(&self, node: Node) -> i128 {
        let bits = self.bits[node as usize];
        if self.least < 0 {
            i128::from(bits as i64)
        } else {
            i128::from(bits)
        }
    }

    /// A key that sorts as the node's number does.
    #[inline]
    pub fn sort_key(&self, node: Node) -> u64 {
        self.bits[node as usize].wrapping_sub(self.least as u64)
    }
}

/// Parses an integer only if it is written in the usual way, because `007` and `+7` are not the same identifier as `7`.
#[inline]
pub(crate) fn parse_integer(text: &str) -> Option<i128> {
    match text.as_bytes() {
        [b'0'] | [b'1'..=b'9', ..] => text.parse::<u64>().ok().map(i128::from),
        [b'-', b'1'..=b'9', ..] => text.parse::<i64>().ok().map(i128::from),
        _ => None,
    }
}
