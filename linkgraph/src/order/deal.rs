//! Deals many nodes into short runs, by a sample of their keys.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::keys::{Keys, Level, MAX_DEPTH};
use crate::Node;
use crate::adjacency::Cursors;
use crate::buffer::Buffer;

/// The length of a run that is aimed at: the cache and the TLB hold its identifiers.
const RUN: usize = 1 << 11;
const LONGEST_RUN: usize = 16 * RUN;
const MAX_SAMPLES: usize = 1 << 13;
const SEARCHES: usize = 8;

/// Reorders nodes into runs, and gives each run's length and level. Those past the first `wanted` may be left out.
pub(super) fn into_runs(
    nodes: &mut [Node],
    keys: Keys<'_>,
    level: Level,
    wanted: usize,
    depth: usize,
) -> Vec<(usize, Level)> {
    if nodes.len() <= LONGEST_RUN || depth == MAX_DEPTH || !keys.exist_at(level) {
        return vec![(nodes.len(), level)];
    }
    let starts = deal(nodes, keys, level);
    let mut piles = Vec::new();
    let mut rest = nodes;
    for (number, bounds) in starts.windows(2).enumerate() {
        let start = bounds[0] as usize;
        let pile = rest.split_off_mut(..bounds[1] as usize - start).unwrap_or_default();
        if !pile.is_empty() && start < wanted {
            piles.push((pile, number % 2 == 1, wanted - start));
        }
    }
    let runs_of = |(pile, is_one_key, wanted): (&mut [Node], bool, usize)| {
        let level = if is_one_key {
            keys.level_after(level, size_of::<u64>(), pile)
        } else {
            level
        };
        into_runs(pile, keys, level, wanted, depth + 1)
    };
    piles.into_par_iter().flat_map_iter(runs_of).collect()
}

/// Reorders nodes into piles of rising keys, and gives where each pile starts. Inside a pile they keep their order.
///
/// Every second pile holds one sampled key, so that a key which very many nodes share is set apart.
fn deal(nodes: &mut [Node], keys: Keys<'_>, level: Level) -> Buffer<u32> {
    let mut rng = fastrand::Rng::with_seed(0);
    let samples = 0..(nodes.len() / RUN).min(MAX_SAMPLES);
    let mut samples: Vec<_> = samples
        .map(|_| keys.get_short(nodes[rng.usize(..nodes.len())], level))
        .collect();
    samples.sort_unstable();
    samples.dedup();

    let mut piles = Buffer::<u16>::zeroed(nodes.len());
    piles
        .par_chunks_mut(RUN)
        .zip(nodes.par_chunks(RUN))
        .for_each(|(piles, nodes)| {
            let mut sought = [0; SEARCHES];
            for (piles, nodes) in piles.chunks_mut(SEARCHES).zip(nodes.chunks(SEARCHES)) {
                for (sought, &node) in sought.iter_mut().zip(nodes) {
                    *sought = keys.get_short(node, level);
                }
                for (pile, found) in piles.iter_mut().zip(piles_of(&sought, &samples)) {
                    *pile = found as u16;
                }
            }
        });
    let mut cursors = Cursors::new(2 * samples.len() + 1, piles.iter().map(|&pile| pile.into()));
    let undealt = Buffer::from_slice(nodes);
    for (&pile, &node) in piles.iter().zip(undealt.iter()) {
        nodes[cursors.take(pile.into()) as usize] = node;
    }
    cursors.into_starts()
}

/// Binary searches that go step by step together, so that none waits for its own reads.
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
