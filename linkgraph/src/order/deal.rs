//! The first half of a sample sort: deals many nodes into short runs, by a sample of their keys.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::keys::{Keys, Level, MAX_DEPTH};
use crate::Node;
use crate::adjacency::Cursors;
use crate::buffer::Buffer;

/// The length of a run that is aimed at: the cache and the TLB hold its identifiers.
const RUN: usize = 1 << 11;
/// Up to this many nodes are sorted as one run.
const LONGEST_RUN: usize = 16 * RUN;
/// The number of piles, which is about twice this, must fit `u16`.
const MAX_SAMPLES: usize = 1 << 13;
/// How many binary searches run together.
const SEARCHES: usize = 8;

/// The length of a run, and the level at which its nodes are still to be sorted.
#[derive(Debug, Clone, Copy)]
pub(super) struct Extent {
    pub length: usize,
    pub level: Level,
}

/// Nodes whose keys lie between two samples, or are all equal to one sample.
struct Pile<'a> {
    nodes: &'a mut [Node],
    has_one_key: bool,
    /// How many nodes are wanted from the start of this pile on.
    wanted: usize,
}

/// Reorders nodes into runs, and returns the extent of each. Runs past the first `wanted` nodes may be left out.
pub(super) fn into_runs(nodes: &mut [Node], keys: Keys<'_>, level: Level, wanted: usize, depth: usize) -> Vec<Extent> {
    if nodes.len() <= LONGEST_RUN || depth == MAX_DEPTH || !keys.exist_at(level) {
        return vec![Extent {
            length: nodes.len(),
            level,
        }];
    }

    let starts = deal(nodes, keys, level);
    let mut piles = Vec::new();
    let mut rest = nodes;
    for (number, bounds) in starts.windows(2).enumerate() {
        let start = bounds[0] as usize;
        let pile = rest.split_off_mut(..bounds[1] as usize - start).unwrap_or_default();
        if !pile.is_empty() && start < wanted {
            piles.push(Pile {
                nodes: pile,
                has_one_key: number % 2 == 1,
                wanted: wanted - start,
            });
        }
    }

    let runs_of = |pile: Pile<'_>| {
        let level = if pile.has_one_key {
            keys.level_after(level, size_of::<u64>(), pile.nodes)
        } else {
            level
        };
        into_runs(pile.nodes, keys, level, pile.wanted, depth + 1)
    };
    piles.into_par_iter().flat_map_iter(runs_of).collect()
}

/// Reorders nodes into piles of rising keys, and gives where each pile starts. Inside a pile they keep their order.
///
/// Every second pile holds one sampled key, so that a key which very many nodes share is set apart.
fn deal(nodes: &mut [Node], keys: Keys<'_>, level: Level) -> Buffer<u32> {
    let samples = sample_keys(nodes, keys, level);
    let mut piles = Buffer::<u16>::zeroed(nodes.len());
    piles
        .par_chunks_mut(RUN)
        .zip(nodes.par_chunks(RUN))
        .for_each(|(piles, nodes)| find_piles(nodes, keys, level, &samples, piles));

    let mut cursors = Cursors::new(2 * samples.len() + 1, piles.iter().map(|&pile| pile.into()));
    let undealt = Buffer::from_slice(nodes);
    for (&pile, &node) in piles.iter().zip(undealt.iter()) {
        nodes[cursors.take(pile.into()) as usize] = node;
    }
    cursors.into_starts()
}

/// The keys of some random nodes, sorted and distinct.
fn sample_keys(nodes: &[Node], keys: Keys<'_>, level: Level) -> Vec<u64> {
    let mut rng = fastrand::Rng::with_seed(0);
    let count = (nodes.len() / RUN).min(MAX_SAMPLES);
    let mut samples = Vec::with_capacity(count);
    for _ in 0..count {
        samples.push(keys.get_short(nodes[rng.usize(..nodes.len())], level));
    }
    samples.sort_unstable();
    samples.dedup();
    samples
}

/// Writes the pile of each node to `piles`.
#[inline]
fn find_piles(nodes: &[Node], keys: Keys<'_>, level: Level, samples: &[u64], piles: &mut [u16]) {
    let mut sought = [0; SEARCHES];
    for (piles, nodes) in piles.chunks_mut(SEARCHES).zip(nodes.chunks(SEARCHES)) {
        for (sought, &node) in sought.iter_mut().zip(nodes) {
            *sought = keys.get_short(node, level);
        }
        for (pile, found) in piles.iter_mut().zip(piles_of(&sought, samples)) {
            *pile = found as u16;
        }
    }
}

/// The pile of each key. The binary searches take each step together, so that their reads from memory overlap.
#[inline(always)]
fn piles_of(keys: &[u64; SEARCHES], samples: &[u64]) -> [usize; SEARCHES] {
    let mut places = [0; SEARCHES];
    let mut size = samples.len();
    while size > 1 {
        let half = size / 2;
        for (place, &key) in places.iter_mut().zip(keys) {
            *place = select_unpredictable(samples[*place + half] <= key, *place + half, *place);
        }
        size -= half;
    }
    // Each place is now that of the last sample that is not above the key, if there is one.
    for (place, &key) in places.iter_mut().zip(keys) {
        *place = 2 * *place + usize::from(key >= samples[*place]) + usize::from(key > samples[*place]);
    }
    places
}
