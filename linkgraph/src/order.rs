//! Nodes by score, then by identifier.

use std::cmp::Ordering;

use rayon::prelude::*;

use crate::{Graph, Ids, Node};

/// A node and what it currently sorts by, in 12 bytes.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Keyed {
    key: u64,
    node: Node,
}

/// Below this, comparing identifiers in place beats copying keys out of them.
const FEW: usize = 24;
const WORTH_THREADS: usize = 1 << 15;
/// Bounds recursion on identifiers that go on sharing their starts.
const MAX_ROUNDS: usize = 32;

impl Graph {
    /// Nodes from the highest score down, ties by identifier; only the first `top` if given.
    pub fn best_first(&self, scores: &[f64], top: Option<usize>) -> Vec<Node> {
        let top = top.unwrap_or(usize::MAX).min(self.node_count());
        let keyed = |node: Node| Keyed { key: descending(scores[node as usize]), node };
        let mut nodes: Vec<_> = match threshold(scores, top) {
            Some(last) => self.nodes().into_par_iter().map(keyed).filter(|keyed| keyed.key <= last).collect(),
            None => self.nodes().into_par_iter().map(keyed).collect(),
        };
        sort_by_key_then(&mut nodes, |tied| sort_by_id(tied, self.ids(), 0, 0));
        nodes[..top].par_iter().map(|keyed| keyed.node).collect()
    }
}

/// An integer that sorts as the score does, in reverse.
fn descending(score: f64) -> u64 {
    let bits = (score + 0.0).to_bits();
    if bits >> 63 == 0 { !bits ^ 1 << 63 } else { bits }
}

/// The key of the last node of a short top list, found in one pass and little memory.
fn threshold(scores: &[f64], top: usize) -> Option<u64> {
    if top > scores.len() / 16 {
        return None;
    }
    let mut best = std::collections::BinaryHeap::from(vec![u64::MAX; top]);
    for key in scores.iter().map(|&score| descending(score)) {
        if let Some(mut worst) = best.peek_mut().filter(|worst| key < **worst) {
            *worst = key;
        }
    }
    Some(best.pop().unwrap_or(0))
}

fn sort_by_key_then(nodes: &mut [Keyed], break_tie: impl Fn(&mut [Keyed]) + Sync + Send) {
    let same = |a: &Keyed, b: &Keyed| a.key == b.key;
    if nodes.len() < WORTH_THREADS {
        nodes.sort_unstable_by_key(|keyed| keyed.key);
        nodes.chunk_by_mut(same).filter(|tied| tied.len() > 1).for_each(break_tie);
    } else {
        nodes.par_sort_unstable_by_key(|keyed| keyed.key);
        nodes.par_chunk_by_mut(same).filter(|tied| tied.len() > 1).for_each(break_tie);
    }
}

/// Sorts identifiers that agree on `skip` bytes, eight bytes at a time: millions of nodes can tie, and
/// a comparison sort would fetch each identifier from memory some twenty times.
fn sort_by_id(nodes: &mut [Keyed], ids: &Ids, skip: usize, round: usize) {
    if ids.are_integers() {
        return nodes.sort_unstable_by(|a, b| compare_integers(ids.get(a.node), ids.get(b.node)));
    }
    if nodes.len() <= FEW || round == MAX_ROUNDS {
        ids.prefetch(nodes.iter().map(|keyed| keyed.node));
        return nodes.sort_unstable_by(|a, b| ids.bytes(a.node).cmp(ids.bytes(b.node)));
    }
    let skip = if round == 0 { shared_length(nodes, ids) } else { skip };
    let load = |run: &mut [Keyed]| {
        ids.prefetch(run.iter().map(|keyed| keyed.node));
        for keyed in run {
            let rest = ids.bytes(keyed.node).get(skip..).unwrap_or_default();
            let padded = || std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0));
            keyed.key = u64::from_be_bytes(rest.first_chunk().copied().unwrap_or_else(padded));
        }
    };
    match nodes.len() {
        ..WORTH_THREADS => nodes.chunks_mut(128).for_each(load),
        _ => nodes.par_chunks_mut(128).for_each(load),
    }
    sort_by_key_then(nodes, |tied| sort_by_id(tied, ids, skip + 8, round + 1));
}

/// How many first bytes all these identifiers have in common.
fn shared_length(nodes: &[Keyed], ids: &Ids) -> usize {
    let first = ids.bytes(nodes[0].node);
    let shared_in = |run: &[Keyed]| {
        run.iter().map(|keyed| ids.bytes(keyed.node)).fold(first.len(), |shared, id| {
            match id.starts_with(&first[..shared]) {
                true => shared,
                false => first.iter().zip(id).take_while(|(a, b)| a == b).count(),
            }
        })
    };
    if nodes.len() < WORTH_THREADS {
        shared_in(nodes)
    } else {
        nodes.par_chunks(4096).map(shared_in).min().unwrap_or(0)
    }
}

fn compare_integers(a: &str, b: &str) -> Ordering {
    match (a.starts_with('-'), b.starts_with('-')) {
        (false, false) => (a.len(), a).cmp(&(b.len(), b)),
        (true, true) => (b.len(), b).cmp(&(a.len(), a)),
        (a_is_negative, b_is_negative) => b_is_negative.cmp(&a_is_negative),
    }
}
