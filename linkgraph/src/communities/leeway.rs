//! Telling which nodes will stay in their communities.
//!
//! Once there are communities, most nodes do. This reads their rows in order and on all threads, where their visits
//! would read them at random and on one. It only saves time: a node that it passes over would not have moved.

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::level::Level;
use super::rows::Tie;
use super::tally::Tally;
use crate::Node;

/// More than rounding errors add to the degree of a community.
const ROUNDING: f64 = 1e-9;

/// By default it knows of no node that stays.
#[derive(Default)]
pub(super) struct Leeways {
    /// For each node, by how much the degree of every community may change before another could suit it better than
    /// its own. It is 0 once the node or a neighbour has moved.
    leeways: Vec<f32>,
    first_totals: Vec<f64>,
    /// The furthest that any community's degree has been from its first one.
    drift: f64,
}

impl Leeways {
    /// `totals` are the degrees of the communities that are in use.
    pub fn of(level: &Level, communities: &[u32], totals: &[f64]) -> Self {
        let leeway = |tally: &mut Tally<f64>, node: usize| {
            let current = communities[node];
            let degree = level.degrees[node];
            let cost = level.resolution * degree;
            tally.add(level.rows.of(node as Node), communities);
            let own_gain = tally.sum(current) - cost * (*tally.value(current) - degree);
            // Being alone gains nothing.
            let mut rival_gain = 0.0;
            for (community, ties, total) in tally.drain() {
                let gain = if community == current { 0.0 } else { ties - cost * total };
                if gain > rival_gain {
                    rival_gain = gain;
                }
            }
            (((own_gain - rival_gain) / (2.0 * cost)) as f32).next_down()
        };
        let nodes = (0..level.len()).into_par_iter().with_min_len(1024);
        let leeways = nodes
            .map_init(|| Tally::with_values(totals.iter().copied()), leeway)
            .collect();
        Self {
            leeways,
            first_totals: totals.to_vec(),
            drift: 0.0,
        }
    }

    #[inline(always)]
    pub fn stays(&self, node: Node) -> bool {
        self.leeways
            .get(node as usize)
            .is_some_and(|&leeway| f64::from(leeway) > self.drift + ROUNDING)
    }

    #[inline(always)]
    pub fn prefetch(&self, node: Node) {
        if !self.leeways.is_empty() {
            prefetch_index(&self.leeways, node as usize);
        }
    }

    /// Takes note that a node has moved, and of the degrees that the two communities now have.
    #[inline(always)]
    pub fn note_move(&mut self, node: Node, ties: &[Tie], totals: [(u32, f64); 2]) {
        if self.leeways.is_empty() {
            return;
        }
        self.leeways[node as usize] = 0.0;
        for &(other, _) in ties {
            self.leeways[other as usize] = 0.0;
        }
        for (community, total) in totals {
            let first = self.first_totals.get(community as usize).unwrap_or(&0.0);
            self.drift = self.drift.max((total - first).abs());
        }
    }
}
