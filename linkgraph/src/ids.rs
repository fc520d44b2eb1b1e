use std::sync::OnceLock;

use rayon::prelude::*;

use crate::Node;
use crate::buffer::prefetch;
use crate::index::{Index, hash_integer, hash_text};
use crate::integers::{Integers, parse_integer};
use crate::texts::Texts;

/// How many identifiers to bring into the cache at once.
const RUN: usize = 128;

/// The identifiers of a graph's nodes.
#[derive(Debug, Clone, Default)]
pub struct Ids {
    pub(crate) values: Values,
    /// Said of them by the user. It counts where they are kept as text, being past 64 bits or spelt like `007`.
    said_to_be_integers: bool,
    /// Integers as text, made when one is first asked for.
    written: OnceLock<Texts>,
    /// Made on the first lookup: ranking a large graph needs none.
    index: OnceLock<Index>,
}

/// The two forms in which identifiers are kept.
#[derive(Debug, Clone)]
pub(crate) enum Values {
    Texts(Texts),
    Integers(Integers),
}

/// [`str::trim`], at next to no cost for the usual identifier that needs none.
#[inline(always)]
pub fn trim_id(id: &str) -> &str {
    match id.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => id,
        _ => id.trim(),
    }
}

impl Ids {
    pub(crate) fn new(values: Values, said_to_be_integers: bool) -> Self {
        Self {
            values,
            said_to_be_integers,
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

    /// A node's identifier. Panics if there is no such node.
    #[inline]
    pub fn get(&self, node: Node) -> &str {
        self.texts().get(node as usize)
    }

    /// A node's identifier as a number, if it is one that fits `i64` or `u64`. Panics if there is no such node.
    #[inline]
    pub fn integer(&self, node: Node) -> Option<i128> {
        match &self.values {
            Values::Texts(texts) => parse_integer(texts.get(node as usize)),
            Values::Integers(integers) => Some(integers.get(node)),
        }
    }

    /// The node that has this identifier, once trimmed.
    pub fn find(&self, id: &str) -> Option<Node> {
        let id = trim_id(id);
        self.find_hashed(id, self.hash(id))
    }

    /// As [`find`](Self::find) for each of many identifiers, and several times faster on a large graph.
    pub fn find_all<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Vec<Option<Node>> {
        let ids: Vec<_> = ids.into_iter().map(trim_id).collect();
        let index = self.index();
        let mut nodes = vec![None; ids.len()];
        let runs = nodes.par_chunks_mut(RUN).zip(ids.par_chunks(RUN)).with_min_len(64);
        runs.for_each(|(nodes, ids)| {
            let hashes: Vec<_> = ids.iter().map(|id| self.hash(id)).collect();
            for &hash in &hashes {
                index.prefetch(hash);
            }
            let likely: Vec<_> = hashes.iter().map(|&hash| index.first_with(hash)).collect();
            self.prefetch(likely.iter().copied());
            for ((node, id), hash) in nodes.iter_mut().zip(ids).zip(hashes) {
                *node = self.find_hashed(id, hash);
            }
        });
        nodes
    }

    /// Every identifier, in node order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        let texts = self.texts();
        (0..texts.len()).map(|node| texts.get(node))
    }

    /// Whether the identifiers are whole numbers, and sort as such.
    pub fn are_integers(&self) -> bool {
        self.said_to_be_integers || matches!(self.values, Values::Integers(_))
    }

    /// Starts to bring these identifiers into the cache, many at once, before they are read one by one.
    #[inline]
    pub fn prefetch(&self, nodes: impl Iterator<Item = Node> + Clone) {
        let nodes = nodes.map(|node| node as usize);
        match (&self.values, self.written.get()) {
            (Values::Texts(texts), _) | (_, Some(texts)) => texts.prefetch(nodes),
            (Values::Integers(integers), None) => nodes.for_each(|node| prefetch(&integers.bits, node)),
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
        Self::new(values, self.said_to_be_integers)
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
