//! Gives node numbers to identifiers that are integers.

use crate::Node;
use crate::buffer::{Buffer, LOOKAHEAD, prefetch};
use crate::ids::index::{Index, NO_NODE, hash_integer};
use crate::ids::integers::Integers;

/// A direct table replaces the hash table once it needs no more than this many entries for each node.
const DENSE: u64 = 8;
/// The hash table comes back once a direct table needs this many. The gap to `DENSE` keeps such changes rare.
const SPARSE: u64 = 32;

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
        Self {
            table: Table::Hashed(Index::of_integers(&values)),
            values,
        }
    }

    /// The node of each identifier. Returns `None`, and adds nothing, if the old and the new identifiers together fit
    /// neither `i64` nor `u64`.
    pub fn add_all<T: Copy + Ord + Into<i128>>(&mut self, ids: &[T]) -> Option<Vec<Node>> {
        let Some(&first) = ids.first() else {
            return Some(Vec::new());
        };
        let mut least = first;
        let mut greatest = first;
        for &id in ids {
            least = least.min(id);
            greatest = greatest.max(id);
        }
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

    /// Makes room for `batch` more nodes, and changes to the other kind of table if that now suits the numbers better.
    fn make_room(&mut self, batch: usize) {
        let nodes = self.values.bits.len();
        let entries_per_node = if matches!(self.table, Table::Direct(_)) {
            SPARSE
        } else {
            DENSE
        };
        let dense_limit = self
            .values
            .natural_limit()
            .filter(|&limit| limit < nodes as u64 * entries_per_node);
        let direct_length = dense_limit.map(|limit| limit as usize + 1);
        match (&mut self.table, direct_length) {
            (Table::Direct(entries), Some(length)) => entries.lengthen(length - entries.len()).fill(0),
            (Table::Direct(_), None) => {
                let mut index = Index::of_integers(&self.values);
                index.reserve(nodes + batch);
                self.table = Table::Hashed(index);
            }
            (Table::Hashed(_), Some(length)) => {
                let mut entries = Buffer::zeroed(length);
                for (entry, &id) in (1..).zip(self.values.bits.iter()) {
                    entries[id as usize] = entry;
                }
                self.table = Table::Direct(entries);
            }
            (Table::Hashed(index), None) => index.reserve(nodes + batch),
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

    // First find a likely node for each identifier. These loops have no branch to mispredict.
    let mut nodes = Vec::with_capacity(ids.len());
    for run in hashes.chunks(LOOKAHEAD) {
        for &hash in hashes.iter().skip(nodes.len() + LOOKAHEAD).take(LOOKAHEAD) {
            index.prefetch(hash);
        }
        nodes.extend(run.iter().map(|&hash| index.first_with(hash)));
    }

    // Then check each likely node. Small numbers need no check, because no two have the same hash.
    let is_hash_enough = values.are_small();
    for (at, (&id, &hash)) in ids.iter().zip(&hashes).enumerate() {
        if !is_hash_enough && let Some(&ahead) = nodes.get(at + LOOKAHEAD) {
            prefetch(&values.bits, ahead as usize);
        }
        let is_match = |node: Node| is_hash_enough || values.bits[node as usize] == id;
        if nodes[at] != NO_NODE && is_match(nodes[at]) {
            continue;
        }
        nodes[at] = match index.find(hash, is_match) {
            Ok(node) => node,
            Err(vacancy) => {
                let node = values.push(id);
                index.fill(vacancy, hash, node);
                node
            }
        };
    }
    nodes
}
