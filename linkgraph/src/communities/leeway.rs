//! A shortcut that tells which nodes will stay in their communities.
//!
//! Once there are communities, most nodes stay. The shortcut reads their rows in order and on all threads, while their
//! visits would read them at random and on one thread. It only saves time: a node that it skips would not have moved.

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::level::Level;
use super::rows::Tie;
use super::tally::Tally;
use crate::Node;

/// An upper bound on the rounding error in the degree of a community.
const ROUNDING: f64 = 1e-9;
/// A thread takes at least this many nodes at a time.
const MIN_NODES: usize = 1024;

/// How safe each node is in its community. The default value knows of no node that stays.
#[derive(Default)]
pub(super) struct Leeways {
    /// For each node, by how much the degree of every community may change before another could suit it better than
    /// its own. It is 0 once the node or a neighbour has moved.
    leeways: Vec<f32>,
    /// The degree that each community had when the leeways were found.
    first_totals: Vec<f64>,
    /// The furthest that any community's degree has been from its first one.
    drift: f64,
}

impl Leeways {
    /// `totals` are the degrees of the communities that are in use.
    pub fn of(level: &Level, communities: &[u32], totals: &[f64]) -> Self {
        let leeway = |tally: &mut Tally<f64>, node: usize| leeway_of(node, level, communities, tally);
        let nodes = (0..level.len()).into_par_iter().with_min_len(MIN_NODES);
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

/// The leeway of one node. The values of `tally` are the degrees of the communities.
#[inline]
fn leeway_of(node: usize, level: &Level, communities: &[u32], tally: &mut Tally<f64>) -> f32 {
    let current = communities[node];
    let degree = level.degrees[node];
    let cost = level.resolution * degree;
    tally.add(level.rows.of(node as Node), communities);
    let own_gain = tally.sum(current) - cost * (*tally.value_mut(current) - degree);

    // Being alone gains nothing, and is always possible.
    let mut rival_gain = 0.0;
    for entry in tally.drain() {
        let gain = if entry.label == current {
            0.0
        } else {
            entry.sum - cost * entry.value
        };
        if gain > rival_gain {
            rival_gain = gain;
        }
    }
    // The node's own community may grow while its rival shrinks, so each may use only half of the lead.
    (((own_gain - rival_gain) / (2.0 * cost)) as f32).next_down()
}
