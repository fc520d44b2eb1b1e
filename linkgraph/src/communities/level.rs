//! The undirected graph of one level, whose nodes are sets of nodes of the level below.

use rayon::prelude::*;

use super::rows::{CACHED_NODES, NEAR, Rows, Tie};
use super::tally::Tally;
use crate::adjacency::Buckets;
use crate::scores::ratio;
use crate::{Graph, Node};

pub(super) struct Level {
    /// Both directions of each link, with none from a node to itself. Weights are shares of all degrees, so
    /// that single precision holds any of them.
    pub rows: Rows,
    /// Each node's degree, inner links included, as a share of the sum of all degrees.
    pub degrees: Vec<f64>,
    pub resolution: f64,
}

impl Level {
    pub fn of(graph: &Graph, weighted: bool, resolution: f64) -> Self {
        // Sort the links by target now, so that the threads do not all wait for one to do it.
        graph.incoming();
        let degree = |node| graph.ties(node, weighted).map(|(_, weight)| weight).sum();
        let mut degrees: Vec<f64> = graph.nodes().into_par_iter().map(degree).collect();
        let total = degrees.iter().sum();
        for degree in &mut degrees {
            *degree = ratio(*degree, total);
        }

        let fill = |_: &mut (), node, ties: &mut Vec<Tie>| {
            for row in graph.tie_rows(node, weighted) {
                for (other, weight) in row {
                    let share = ratio(weight, total) as f32;
                    if other != node && share > 0.0 {
                        ties.push((other, share));
                    }
                }
            }
        };
        Self {
            rows: Rows::build(graph.node_count(), || (), fill),
            degrees,
            resolution,
        }
    }

    /// The same level, with each row in a random order.
    ///
    /// A node that two communities suit equally joins the one that comes first in its row. Shuffling gives both a
    /// chance.
    pub fn with_rows_shuffled(&self, rng: &mut fastrand::Rng) -> Self {
        Self {
            rows: self.rows.shuffled(rng),
            degrees: self.degrees.clone(),
            resolution: self.resolution,
        }
    }

    pub fn len(&self) -> usize {
        self.degrees.len()
    }

    /// The sum of the degrees in each of `count` sets.
    pub fn degrees_by_set(&self, sets: &[u32], count: usize) -> Vec<f64> {
        let mut totals = vec![0.0; count];
        for (&set, degree) in sets.iter().zip(&self.degrees) {
            totals[set as usize] += degree;
        }
        totals
    }

    /// The next level, with a node for each part.
    pub fn aggregate(&self, parts: &[u32], count: usize) -> Self {
        let by_part = Buckets::of_nodes(count, parts);
        let members = by_part.values();
        let fill = |tally: &mut Tally, part: Node, ties: &mut Vec<Tie>| {
            for at in by_part.span(part as usize) {
                self.rows.look_ahead(&members[at..], parts, |_| true);
                if count > CACHED_NODES
                    && let Some(&near) = members.get(at + NEAR)
                {
                    for &(other, _) in self.rows.first_of(near) {
                        tally.prefetch(parts[other as usize]);
                    }
                }
                tally.add(self.rows.of(members[at]), parts);
            }
            for entry in tally.drain() {
                if entry.label != part {
                    ties.push((entry.label, entry.sum as f32));
                }
            }
        };
        let rows = Rows::build(count, || Tally::new(count), fill);
        Self {
            rows,
            degrees: self.degrees_by_set(parts, count),
            resolution: self.resolution,
        }
    }

    /// The modularity when each node is a community.
    pub fn quality_of_singletons(&self) -> f64 {
        let between: f64 = self.rows.all().map(|&(_, weight)| f64::from(weight)).sum();
        1.0 - between - self.resolution * self.degrees.iter().map(|degree| degree * degree).sum::<f64>()
    }

    /// Every node, in a random order.
    pub fn shuffled(&self, rng: &mut fastrand::Rng) -> Vec<Node> {
        let mut nodes: Vec<_> = (0..self.len() as Node).collect();
        rng.shuffle(&mut nodes);
        nodes
    }
}
