//! What nodes are sorted by, as numbers.

use std::cmp::Ordering;

use crate::ids::texts::Texts;
use crate::ids::{self, Values};
use crate::{Ids, Node};

/// How many times a sort may go on to the next level. After that it compares whole identifiers, because some share very
/// long starts.
pub(super) const MAX_DEPTH: usize = 32;

/// What tells some nodes apart next.
#[derive(Debug, Clone, Copy)]
pub(super) enum Level {
    /// Their scores.
    Score,
    /// Their identifiers, after this many bytes that all have in common. Their scores are equal.
    Id(usize),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Keys<'a> {
    pub scores: &'a [f64],
    pub ids: &'a Ids,
}

impl Keys<'_> {
    /// Of two nodes, the one with the lower key goes first. That holds for any number of the key's first bytes too.
    #[inline(always)]
    pub fn get(&self, node: Node, level: Level) -> u128 {
        match (level, &self.ids.values) {
            (Level::Score, _) => u128::from(descending(self.scores[node as usize])) << 64,
            (Level::Id(_), Values::Integers(integers)) => u128::from(integers.sort_key(node)) << 64,
            (Level::Id(skip), Values::Texts(texts)) => texts.window(node as usize, skip),
        }
    }

    /// The first half of the key.
    #[inline(always)]
    pub fn get_short(&self, node: Node, level: Level) -> u64 {
        (self.get(node, level) >> 64) as u64
    }

    /// Whether there are keys at a level. Integers that are kept as text can only be compared.
    pub fn exist_at(&self, level: Level) -> bool {
        matches!(level, Level::Score) || !self.ids.are_integers() || matches!(self.ids.values, Values::Integers(_))
    }

    /// Compares two nodes in full.
    #[inline]
    pub fn compare(&self, a: Node, b: Node, level: Level) -> Ordering {
        let by_score = match level {
            Level::Score => self.get(a, level).cmp(&self.get(b, level)),
            Level::Id(_) => Ordering::Equal,
        };
        by_score.then_with(|| match &self.ids.values {
            Values::Integers(integers) => integers.sort_key(a).cmp(&integers.sort_key(b)),
            Values::Texts(_) if self.ids.are_integers() => compare_integers(self.ids.get(a), self.ids.get(b)),
            Values::Texts(texts) => texts.get(a as usize).cmp(texts.get(b as usize)),
        })
    }

    /// The level for nodes whose keys agree on their first `bytes`.
    pub fn level_after(&self, level: Level, bytes: usize, nodes: &[Node]) -> Level {
        match (level, &self.ids.values) {
            (Level::Score, Values::Texts(texts)) => Level::Id(shared_length(nodes, texts)),
            (Level::Score, Values::Integers(_)) => Level::Id(0),
            (Level::Id(skip), _) => Level::Id(skip + bytes),
        }
    }
}

/// An integer that sorts as the score does, in reverse.
#[inline]
pub(super) fn descending(score: f64) -> u64 {
    const SIGN: u64 = 1 << 63;
    // Adding 0 turns −0 into 0, so that the two tie.
    let bits = (score + 0.0).to_bits();
    if bits & SIGN == 0 { !bits ^ SIGN } else { bits }
}

/// How many first bytes all these identifiers have in common.
fn shared_length(nodes: &[Node], texts: &Texts) -> usize {
    let first = texts.get(nodes[0] as usize).as_bytes();
    let mut shared = first.len();
    for nodes in nodes.chunks(ids::RUN) {
        if shared == 0 {
            break;
        }
        texts.prefetch(nodes.iter().map(|&node| node as usize));
        for &node in nodes {
            let id = texts.get(node as usize).as_bytes();
            if !id.starts_with(&first[..shared]) {
                shared = first.iter().zip(id).take_while(|(a, b)| a == b).count();
            }
        }
    }
    shared
}

/// Compares integers of any size that are written as text.
fn compare_integers(a: &str, b: &str) -> Ordering {
    match (a.starts_with('-'), b.starts_with('-')) {
        (false, false) => (a.len(), a).cmp(&(b.len(), b)),
        (true, true) => (b.len(), b).cmp(&(a.len(), a)),
        (a_is_negative, b_is_negative) => b_is_negative.cmp(&a_is_negative),
    }
}
