//! Nodes by score, then by identifier.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use crate::adjacency::bucket;
use crate::buffer::Buffer;
use crate::ids::Values;
use crate::texts::Texts;
use crate::{Graph, Ids, Node};

/// What a node currently sorts by, in 12 bytes, above the node itself.
type Keyed = u128;
const KEY_BYTES: usize = 12;

/// Up to here, comparing identifiers in place beats copying keys out of them.
const FEW: usize = 24;
const WORTH_THREADS: usize = 1 << 15;
/// Bounds recursion on identifiers that go on sharing their starts.
const MAX_ROUNDS: usize = 32;
/// How many scores are drawn to cut a large graph's nodes into bands.
const SAMPLES: usize = 8;

impl Graph {
    /// Nodes from the highest score down, ties by identifier; only the first `top` if given.
    pub fn best_first(&self, scores: &[f64], top: Option<usize>) -> Vec<Node> {
        let scores = &scores[..self.node_count()];
        let top = top.unwrap_or(usize::MAX).min(scores.len());
        let (starts, mut nodes) = bands(scores, top);
        for (number, band) in starts.windows(2).enumerate() {
            let band = band[0] as usize..band[1] as usize;
            if band.start < top {
                let is_one_tie = number % 2 == 1;
                sort_band(&mut nodes[band], (!is_one_tie).then_some(scores), self.ids());
            }
        }
        nodes.truncate(top);
        nodes
    }
}

/// An integer that sorts as the score does, in reverse.
#[inline]
fn descending(score: f64) -> u64 {
    let bits = (score + 0.0).to_bits();
    if bits >> 63 == 0 { !bits ^ 1 << 63 } else { bits }
}

#[inline]
fn keyed(key: impl Into<u128>, node: Node) -> Keyed {
    key.into() << Node::BITS | u128::from(node)
}

/// Nodes, the `top` best among them, in bands of falling scores, and where each band starts.
///
/// Only one band at a time then needs memory for its keys. A score that very many nodes share is likely to be drawn,
/// and every second band holds just one drawn score.
fn bands(scores: &[f64], top: usize) -> (Vec<u32>, Vec<Node>) {
    let nodes = 0..scores.len() as Node;
    if top <= scores.len() / 16 {
        let last = threshold(scores, top);
        let best: Vec<_> = nodes.filter(|&node| descending(scores[node as usize]) <= last).collect();
        return (vec![0, best.len() as u32], best);
    }
    if scores.len() < WORTH_THREADS {
        return (vec![0, nodes.end], nodes.collect());
    }
    let mut rng = fastrand::Rng::with_seed(0);
    let mut samples: Vec<_> = (0..SAMPLES).map(|_| descending(scores[rng.usize(..scores.len())])).collect();
    samples.sort_unstable();
    samples.dedup();
    let band_of = |&score: &f64| {
        let key = descending(score);
        let before = samples.partition_point(|&sample| sample < key);
        2 * before as u8 + u8::from(samples.get(before) == Some(&key))
    };
    let mut bands = Buffer::<u8>::zeroed(scores.len());
    bands.par_iter_mut().zip(scores).for_each(|(band, score)| *band = band_of(score));
    bucket(2 * samples.len() + 1, bands.iter().map(|&band| u32::from(band)).zip(nodes))
}

/// The key of the last node of a short top list, found in one pass and little memory.
fn threshold(scores: &[f64], top: usize) -> u64 {
    let mut best = BinaryHeap::from(vec![u64::MAX; top]);
    for key in scores.iter().map(|&score| descending(score)) {
        if let Some(mut worst) = best.peek_mut()
            && key < *worst
        {
            *worst = key;
        }
    }
    best.pop().unwrap_or(0)
}

/// With no `scores`, all tie.
fn sort_band(nodes: &mut [Node], scores: Option<&[f64]>, ids: &Ids) {
    let mut keys = Buffer::<Keyed>::zeroed(nodes.len());
    let places = keys.par_iter_mut().zip(&*nodes).with_min_len(WORTH_THREADS);
    places.for_each(|(key, &node)| *key = keyed(scores.map_or(0, |scores| descending(scores[node as usize])), node));
    match scores {
        Some(_) => sort_then(&mut keys, |tied| sort_by_id(tied, ids)),
        None => sort_by_id(&mut keys, ids),
    }
    let places = nodes.par_iter_mut().zip(&*keys).with_min_len(WORTH_THREADS);
    places.for_each(|(node, &key)| *node = key as Node);
}

fn sort_then(nodes: &mut [Keyed], break_tie: impl Fn(&mut [Keyed]) + Sync + Send) {
    let same = |a: &Keyed, b: &Keyed| a >> Node::BITS == b >> Node::BITS;
    if nodes.len() < WORTH_THREADS {
        nodes.sort_unstable();
        nodes.chunk_by_mut(same).filter(|tied| tied.len() > 1).for_each(break_tie);
    } else if nodes.iter().all(|node| same(node, &nodes[0])) {
        break_tie(nodes);
    } else {
        sort_in_parallel(nodes);
        nodes.par_chunk_by_mut(same).filter(|tied| tied.len() > 1).for_each(break_tie);
    }
}

/// The standard library's partition and sort have no branch to mispredict, and take half the time of rayon's.
fn sort_in_parallel(nodes: &mut [Keyed]) {
    if nodes.len() < WORTH_THREADS {
        return nodes.sort_unstable();
    }
    // No two are equal, so the median of a sample is near the middle.
    let mut sample: Vec<_> = nodes.iter().step_by(nodes.len() / 127).copied().collect();
    sample.sort_unstable();
    let pivot = sample[sample.len() / 2];
    let mut lower = 0;
    for at in 0..nodes.len() {
        let node = nodes[at];
        nodes[at] = nodes[lower];
        nodes[lower] = node;
        lower += usize::from(node < pivot);
    }
    let (first, second) = nodes.split_at_mut(lower);
    rayon::join(|| sort_in_parallel(first), || sort_in_parallel(second));
}

fn sort_by_id(nodes: &mut [Keyed], ids: &Ids) {
    match &ids.values {
        Values::Integers(integers) => {
            for node in nodes.iter_mut() {
                *node = keyed(integers.sort_key(*node as Node), *node as Node);
            }
            sort_in_parallel(nodes);
        }
        Values::Texts(_) if ids.are_integers() => {
            nodes.sort_unstable_by(|&a, &b| compare_integers(ids.get(a as Node), ids.get(b as Node)));
        }
        Values::Texts(texts) => sort_by_text(nodes, texts, 0, 0),
    }
}

/// Sorts identifiers that agree on `skip` bytes, a few bytes at a time: millions of nodes can tie, and
/// a comparison sort would fetch each identifier from memory some twenty times.
fn sort_by_text(nodes: &mut [Keyed], texts: &Texts, skip: usize, round: usize) {
    let text = |node: Keyed| texts.get(node as Node as usize).as_bytes();
    let prefetch = |nodes: &[Keyed]| texts.prefetch(nodes.iter().map(|&node| node as Node as usize));
    if nodes.len() <= FEW || round == MAX_ROUNDS {
        prefetch(nodes);
        return nodes.sort_unstable_by_key(|&node| text(node));
    }
    let skip = if round == 0 { shared_length(nodes, text) } else { skip };
    let load = |run: &mut [Keyed]| {
        prefetch(run);
        for node in run {
            *node = keyed(texts.window(*node as Node as usize, skip) >> Node::BITS, *node as Node);
        }
    };
    match nodes.len() {
        ..WORTH_THREADS => nodes.chunks_mut(128).for_each(load),
        _ => nodes.par_chunks_mut(128).for_each(load),
    }
    sort_then(nodes, |tied| sort_by_text(tied, texts, skip + KEY_BYTES, round + 1));
}

/// How many first bytes all these identifiers have in common.
fn shared_length<'a>(nodes: &[Keyed], text: impl Fn(Keyed) -> &'a [u8] + Sync) -> usize {
    let first = text(nodes[0]);
    let shared_in = |run: &[Keyed]| {
        let mut shared = first.len();
        for &node in run {
            if shared == 0 {
                break;
            }
            if !text(node).starts_with(&first[..shared]) {
                shared = first.iter().zip(text(node)).take_while(|(a, b)| a == b).count();
            }
        }
        shared
    };
    if nodes.len() < WORTH_THREADS {
        shared_in(nodes)
    } else {
        nodes.par_chunks(WORTH_THREADS).map(shared_in).min().unwrap_or(0)
    }
}

fn compare_integers(a: &str, b: &str) -> Ordering {
    match (a.starts_with('-'), b.starts_with('-')) {
        (false, false) => (a.len(), a).cmp(&(b.len(), b)),
        (true, true) => (b.len(), b).cmp(&(a.len(), a)),
        (a_is_negative, b_is_negative) => b_is_negative.cmp(&a_is_negative),
    }
}
