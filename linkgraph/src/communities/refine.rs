//! Splitting each community into well-connected parts, by merging lone nodes into the best part beside them.
//!
//! What happens in one community has no effect on another. So each is copied out as a small graph of its own, which
//! fits the processor's cache, and they are shared among threads.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::level::Level;
use super::rows::{FAR, Page};
use super::tally::Tally;
use crate::Node;
use crate::adjacency::Buckets;

/// Each node's part. A part has the number of one of its nodes. The communities must be numbered below `count`.
pub(super) fn refine(level: &Level, communities: &[u32], count: usize, rng: &mut fastrand::Rng) -> Vec<u32> {
    let by_community = Buckets::of_nodes(count, communities);
    let members = by_community.values();
    // A node's place among the members tells both whether it is inside a community, and its number there.
    let mut places = vec![0; level.len()];
    for (place, &node) in (0..).zip(members) {
        places[node as usize] = place;
    }

    // The members of each community take their turns in a random order.
    let order = level.shuffled(rng);
    let turns = Buckets::new(
        count,
        order
            .iter()
            .map(|&node| (communities[node as usize], places[node as usize])),
    );

    let parts: Vec<_> = (0..level.len() as u32).map(AtomicU32::new).collect();
    let refine_one = |community: &mut Community, number: usize| {
        let span = by_community.span(number);
        if span.len() == 1 {
            return;
        }
        community.copy(level, &members[span.start..], span.len(), &places);
        for &place in &turns.values()[span.clone()] {
            community.merge(place - span.start as u32, level.resolution);
        }
        let members = &members[span];
        for (&node, &part) in members.iter().zip(&community.part_of) {
            parts[node as usize].store(members[part as usize], Relaxed);
        }
    };
    (0..count).into_par_iter().for_each_init(Community::default, refine_one);
    parts.into_iter().map(AtomicU32::into_inner).collect()
}

/// One community, with its nodes numbered from 0. Its buffers serve for the next.
#[derive(Default)]
struct Community {
    inner_ties: Page,
    degree: f64,
    part_of: Vec<u32>,
    parts: Tally<Part>,
}

/// A part of a community. At first each node is a part.
#[derive(Clone, Copy)]
struct Part {
    degree: f64,
    /// The weight between the part and the rest of its community.
    cut: f64,
    is_alone: bool,
}

impl Community {
    /// Becomes the community of the first `count` of `members`. The later members are only prefetched.
    fn copy(&mut self, level: &Level, members: &[Node], count: usize, places: &[u32]) {
        self.inner_ties.clear();
        self.parts.clear();
        self.part_of.clear();
        self.part_of.extend(0..count as u32);
        self.degree = 0.0;
        let first_place = places[members[0] as usize];
        for (at, &node) in members[..count].iter().enumerate() {
            level.rows.look_ahead(&members[at..], places, |_| true);
            if let Some(&far) = members.get(at + FAR) {
                prefetch_index(&level.degrees, far as usize);
            }

            let row = level.rows.of(node);
            let ties = &mut self.inner_ties.ties;
            let mut end = ties.len();
            ties.resize(end + row.len(), (0, 0.0));
            for &(other, weight) in row {
                // Whether a tie is an inner one cannot be predicted, so it is written either way.
                let number = places[other as usize].wrapping_sub(first_place);
                ties[end] = (number, weight);
                end += usize::from((number as usize) < count);
            }
            ties.truncate(end);
            self.inner_ties.end_row();

            let degree = level.degrees[node as usize];
            let inner_ties = self.inner_ties.row(at);
            let cut = inner_ties.iter().map(|&(_, weight)| f64::from(weight)).sum();
            self.parts.push(Part {
                degree,
                cut,
                is_alone: true,
            });
            self.degree += degree;
        }
    }

    /// Merges a node that is still alone into the well-connected part that gains most, if any does.
    #[inline(always)]
    fn merge(&mut self, node: u32, resolution: f64) {
        let own = *self.parts.value_mut(node);
        let is_well_connected = |part: Part| part.cut >= resolution * part.degree * (self.degree - part.degree);
        if !own.is_alone || !is_well_connected(own) {
            return;
        }

        self.parts.add(self.inner_ties.row(node as usize), &self.part_of);
        let mut best = None;
        let mut best_gain = 0.0;
        for entry in self.parts.drain() {
            let gain = entry.sum - resolution * own.degree * entry.value.degree;
            if gain > best_gain && is_well_connected(entry.value) {
                best = Some((entry.label, entry.sum));
                best_gain = gain;
            }
        }

        if let Some((number, ties)) = best {
            self.part_of[node as usize] = number;
            let part = self.parts.value_mut(number);
            part.is_alone = false;
            part.degree += own.degree;
            part.cut += own.cut - 2.0 * ties;
        }
    }
}
