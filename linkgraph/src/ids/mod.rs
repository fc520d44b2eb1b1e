//! The identifiers of nodes: how they are stored, numbered and found.

pub(crate) mod index;
mod integers;
pub(crate) mod interner;
pub(crate) mod texts;

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::Node;
use crate::buffer::prefetch;
use index::{Index, hash_integer, hash_text};
use integers::{Integers, parse_integer};
use texts::Texts;

/// How many identifiers to bring into the cache at once.
pub(crate) const RUN: usize = 128;
/// A thread looks up at least this many runs at a time.
const MIN_RUNS: usize = 64;

/// The identifiers of a graph's nodes.
#[derive(Debug, Clone, Default)]
pub struct Ids {
    pub(crate) values: Values,
    /// Whether the caller declared them to be integers. That matters if they are kept as text, because one is past 64
    /// bits or is written like `007`.
    declared_integers: bool,
    /// The integers as text. It is made when the first text is asked for.
    written: OnceLock<Texts>,
    /// The index is made on the first lookup, because ranking a large graph needs none.
    index: OnceLock<Index>,
}

/// The two forms in which identifiers are kept.
#[derive(Debug, Clone)]
pub(crate) enum Values {
    Texts(Texts),
    Integers(Integers),
}

/// Removes the white space around an identifier, as the graph does.
///
/// The result is that of [`str::trim`]. It is faster for the usual identifier, which needs no trimming.
#[inline(always)]
pub fn trim_id(id: &str) -> &str {
    match id.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => id,
        _ => id.trim(),
    }
}

impl Ids {
    pub(crate) fn new(values: Values, declared_integers: bool) -> Self {
        Self {
            values,
            declared_integers,
            ..Self::default()
        }
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        match &self.values {
            Values::Texts(texts) => texts.len(),
            Values::Integers(integers) => integers.bits.len(),
        }
    }

    /// Whether there is no node.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A node's identifier.
    ///
    /// # Panics
    ///
    /// If there is no such node.
    #[inline]
    pub fn get(&self, node: Node) -> &str {
        self.texts().get(node as usize)
    }

    /// A node's identifier as a number, if it is an integer that fits `i64` or `u64`.
    ///
    /// # Panics
    ///
    /// If there is no such node.
    #[inline]
    pub fn integer(&self, node: Node) -> Option<i128> {
        match &self.values {
            Values::Texts(texts) => parse_integer(texts.get(node as usize)),
            Values::Integers(integers) => Some(integers.get(node)),
        }
    }

    /// The node that has this identifier. White space around the identifier is ignored.
    pub fn find(&self, id: &str) -> Option<Node> {
        let id = trim_id(id);
        self.find_hashed(id, self.hash(id))
    }

    /// As [`find`](Self::find) for each of many identifiers, and several times faster on a large graph.
    pub fn find_all<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Vec<Option<Node>> {
        let ids: Vec<_> = ids.into_iter().map(trim_id).collect();
        let index = self.index();
        let mut nodes = vec![None; ids.len()];
        nodes
            .par_chunks_mut(RUN)
            .zip(ids.par_chunks(RUN))
            .with_min_len(MIN_RUNS)
            .for_each(|(nodes, ids)| self.find_run(index, ids, nodes));
        nodes
    }

    /// Looks up a few trimmed identifiers. Each step is taken for all of them, so that their cache misses overlap.
    fn find_run(&self, index: &Index, ids: &[&str], nodes: &mut [Option<Node>]) {
        let hashes: Vec<_> = ids.iter().map(|id| self.hash(id)).collect();
        for &hash in &hashes {
            index.prefetch(hash);
        }
        let likely: Vec<_> = hashes.iter().map(|&hash| index.first_with(hash)).collect();
        self.prefetch(likely.iter().copied());
        for ((node, id), hash) in nodes.iter_mut().zip(ids).zip(hashes) {
            *node = self.find_hashed(id, hash);
        }
    }

    /// Every identifier, in node order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        let texts = self.texts();
        (0..texts.len()).map(|node| texts.get(node))
    }

    /// Whether the identifiers are whole numbers, and sort as such.
    pub fn are_integers(&self) -> bool {
        self.declared_integers || matches!(self.values, Values::Integers(_))
    }

    /// Starts to bring these identifiers into the cache, many at once, before they are read one by one.
    #[inline]
    pub fn prefetch(&self, nodes: impl Iterator<Item = Node> + Clone) {
        let nodes = nodes.map(|node| node as usize);
        match (&self.values, self.written.get()) {
            (Values::Texts(texts), _) | (_, Some(texts)) => texts.prefetch(nodes),
            (Values::Integers(integers), None) => {
                for node in nodes {
                    prefetch(&integers.bits, node);
                }
            }
        }
    }

    /// The identifiers of these nodes, in this order.
    pub(crate) fn select(&self, nodes: &[Node]) -> Self {
        let values = match &self.values {
            Values::Texts(texts) => {
                let mut selected = Texts::default();
                for run in nodes.chunks(RUN) {
                    texts.prefetch(run.iter().map(|&node| node as usize));
                    for &node in run {
                        selected.push(texts.get(node as usize));
                    }
                }
                Values::Texts(selected)
            }
            Values::Integers(integers) => {
                let mut selected = integers.emptied();
                for &node in nodes {
                    selected.push(integers.bits[node as usize]);
                }
                Values::Integers(selected)
            }
        };
        Self::new(values, self.declared_integers)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| match &self.values {
            Values::Texts(texts) => Index::of_texts(texts),
            Values::Integers(integers) => Index::of_integers(integers),
        })
    }

    fn hash(&self, id: &str) -> u32 {
        match self.values {
            Values::Texts(_) => hash_text(id),
            Values::Integers(_) => hash_integer(parse_integer(id).unwrap_or(0) as u64),
        }
    }

    fn find_hashed(&self, id: &str, hash: u32) -> Option<Node> {
        match &self.values {
            Values::Texts(texts) => self.index().find(hash, |node| texts.get(node as usize) == id).ok(),
            Values::Integers(integers) => {
                let number = parse_integer(id)?;
                self.index().find(hash, |node| integers.get(node) == number).ok()
            }
        }
    }

    #[inline]
    fn texts(&self) -> &Texts {
        match &self.values {
            Values::Texts(texts) => texts,
            Values::Integers(integers) => self.written.get_or_init(|| integers.to_texts()),
        }
    }
}

impl Default for Values {
    fn default() -> Self {
        Self::Texts(Texts::default())
    }
}
