//! Numbers identifiers that are integers.

use crate::Node;
use crate::buffer::{Buffer, LOOKAHEAD, prefetch};
use crate::index::{Index, NO_NODE, hash_integer};
use crate::integers::Integers;

/// A direct table may have this many entries for each node.
const ENTRIES_PER_NODE: usize = 8;
/// Or this many for each identifier of a batch, since the first links of a large graph lead all over it.
const ENTRIES_PER_ID: usize = 2048;

#[derive(Debug, Clone)]
pub(super) struct IntegerInterner {
    pub values: Integers,
    table: Table,
}

#[derive(Debug, Clone)]
enum Table {
    /// At each number, its node plus one, or 0. Most integer identifiers count up from near 0.
    Direct(Buffer<u32>),
    Hashed(Index),
}

impl IntegerInterner {
    pub fn new(values: Integers) -> Self {
        let table = match values.bits.is_empty() {
            true => Table::Direct(Buffer::default()),
            false => Table::Hashed(Index::of_integers(&values)),
        };
        Self { values, table }
    }

    /// The node of each of these identifiers. Adds none if no one type holds both them and the others.
    pub fn add_all<T: Copy + Ord + Into<i128>>(&mut self, ids: &[T]) -> Option<Vec<Node>> {
        let Some(&first) = ids.first() else { return Some(Vec::new()) };
        let (least, greatest) =
            ids.iter().fold((first, first), |(least, greatest), &id| (least.min(id), greatest.max(id)));
        if !self.values.admit(least.into(), greatest.into()) {
            return None;
        }
        self.make_room(ids.len());
        let ids: Vec<_> = ids.iter().map(|&id| id.into() as u64).collect();
        Some(match &mut self.table {
            Table::Direct(entries) => add_directly(&mut self.values, entries, &ids),
            Table::Hashed(index) => add_by_hash(&mut self.values, index, &ids),
        })
    }

    fn make_room(&mut self, batch: usize) {
        let nodes = self.values.bits.len();
        if let Table::Direct(entries) = &mut self.table {
            let allowed = entries.len().max(nodes * ENTRIES_PER_NODE + batch * ENTRIES_PER_ID);
            match self.values.natural_limit() {
                Some(limit) if limit < allowed as u64 => {
                    entries.lengthen((limit as usize + 1).saturating_sub(entries.len())).fill(0);
                }
                _ => self.table = Table::Hashed(Index::of_integers(&self.values)),
            }
        }
        if let Table::Hashed(index) = &mut self.table {
            index.reserve(nodes + batch);
        }
    }
}

fn add_directly(values: &mut Integers, entries: &mut [u32], ids: &[u64]) -> Vec<Node> {
    let mut nodes = vec![0; ids.len()];
    for (at, (node, &id)) in nodes.iter_mut().zip(ids).enumerate() {
        if let Some(&ahead) = ids.get(at + 2 * LOOKAHEAD) {
            prefetch(entries, ahead as usize);
        }
        let entry = &mut entries[id as usize];
        if *entry == 0 {
            *entry = values.push(id) + 1;
        }
        *node = *entry - 1;
    }
    nodes
}

fn add_by_hash(values: &mut Integers, index: &mut Index, ids: &[u64]) -> Vec<Node> {
    let hashes: Vec<_> = ids.iter().map(|&id| hash_integer(id)).collect();
    // First a likely node for each, in loops too simple to stall.
    let mut nodes = Vec::with_capacity(ids.len());
    for run in hashes.chunks(LOOKAHEAD) {
        for &hash in hashes.iter().skip(nodes.len() + LOOKAHEAD).take(LOOKAHEAD) {
            index.prefetch(hash);
        }
        nodes.extend(run.iter().map(|&hash| index.first_with(hash)));
    }
    let is_hash_enough = values.are_small();
    for (at, (&id, &hash)) in ids.iter().zip(&hashes).enumerate() {
        if !is_hash_enough && let Some(&ahead) = nodes.get(at + LOOKAHEAD) {
            prefetch(&values.bits, ahead as usize);
        }
        let is_it = |node: Node| is_hash_enough || values.bits[node as usize] == id;
        if nodes[at] != NO_NODE && is_it(nodes[at]) {
            continue;
        }
        nodes[at] = index.find(hash, is_it).unwrap_or_else(|vacancy| {
            let node = values.push(id);
            index.fill(vacancy, hash, node);
            node
        });
    }
    nodes
}
