//! The undirected graph of one level, whose nodes are sets of nodes of the level below.

use rayon::prelude::*;

use super::rows::{CACHED_NODES, NEAR, Rows, Tie};
use super::tally::Tally;
use crate::adjacency::bucket;
use crate::summary::ratio;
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
        // Made here, so that threads do not wait for one another to make it.
        graph.incoming();
        let degree = |node| graph.ties(node, weighted).map(|(_, weight)| weight).sum();
        let mut degrees: Vec<f64> = graph.nodes().into_par_iter().map(degree).collect();
        let total = degrees.iter().sum();
        degrees.iter_mut().for_each(|degree| *degree = ratio(*degree, total));
        let fill = |_: &mut (), node, ties: &mut Vec<Tie>| {
            graph.ties(node, weighted).for_each(|(other, weight)| {
                let share = ratio(weight, total) as f32;
                if other != node && share > 0.0 {
                    ties.push((other, share));
                }
            });
        };
        Self {
            rows: Rows::build(graph.node_count(), || (), fill),
            degrees,
            resolution,
        }
    }

    /// A node that two communities suit equally joins the one that comes first in its row. With the rows shuffled, it
    /// joins either.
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
        let (bounds, members) = bucket(count, parts.iter().copied().zip(0..self.len() as Node));
        let fill = |tally: &mut Tally, part: Node, ties: &mut Vec<Tie>| {
            for at in bounds[part as usize] as usize..bounds[part as usize + 1] as usize {
                self.rows.look_ahead(&members[at..], parts, |_| true);
                if let Some(&near) = members.get(at + NEAR).filter(|_| count > CACHED_NODES) {
                    self.rows
                        .first_of(near)
                        .iter()
                        .for_each(|&(other, _)| tally.prefetch(parts[other as usize]));
                }
                tally.add(self.rows.of(members[at]), parts);
            }
            for (other, sum, ()) in tally.drain() {
                if other != part {
                    ties.push((other, sum as f32));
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

/// Numbers labels from 0 by first use, and returns their count.
pub(super) fn renumber(labels: &mut [u32]) -> usize {
    const UNUSED: u32 = u32::MAX;
    let mut numbers = vec![UNUSED; labels.len()];
    let mut count = 0;
    for label in labels {
        let number = &mut numbers[*label as usize];
        if *number == UNUSED {
            *number = count;
            count += 1;
        }
        *label = *number;
    }
    count as usize
}
