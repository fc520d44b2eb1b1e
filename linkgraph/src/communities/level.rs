//! The undirected graph of one level, whose nodes are sets of nodes of the level below.

use crate::adjacency::bucket;
use crate::summary::ratio;
use crate::{Graph, Node};

pub(super) struct Level {
    starts: Vec<usize>,
    /// Both directions of each link, with none from a node to itself. Weights are shares of all degrees, so
    /// that single precision holds any of them.
    ties: Vec<(Node, f32)>,
    /// Each node's degree, inner links included, as a share of the sum of all degrees.
    pub degrees: Vec<f64>,
    pub resolution: f64,
}

impl Level {
    pub fn of(graph: &Graph, weighted: bool, resolution: f64) -> Self {
        let degree = |node| graph.ties(node, weighted).map(|(_, weight)| weight).sum();
        let mut degrees: Vec<f64> = graph.nodes().map(degree).collect();
        let total = degrees.iter().sum();
        degrees.iter_mut().for_each(|degree| *degree = ratio(*degree, total));
        let (mut starts, mut ties) = (vec![0], Vec::with_capacity(2 * graph.link_count()));
        for node in graph.nodes() {
            let shares = graph.ties(node, weighted).map(|(other, weight)| (other, ratio(weight, total) as f32));
            ties.extend(shares.filter(|&(other, share)| other != node && share > 0.0));
            starts.push(ties.len());
        }
        Self { starts, ties, degrees, resolution }
    }

    pub fn len(&self) -> usize {
        self.degrees.len()
    }

    #[inline]
    pub fn ties(&self, node: Node) -> &[(Node, f32)] {
        &self.ties[self.starts[node as usize]..self.starts[node as usize + 1]]
    }

    /// The next level, with a node for each part.
    pub fn aggregate(&self, parts: &[u32], count: usize) -> Self {
        let (bounds, members) = bucket(count, parts.iter().copied().zip(0..self.len() as Node));
        let mut next = Self { starts: vec![0], ties: Vec::new(), degrees: Vec::new(), resolution: self.resolution };
        let mut tally = Tally::new(count);
        for (part, bounds) in (0..).zip(bounds.windows(2)) {
            let members = &members[bounds[0] as usize..bounds[1] as usize];
            for &(other, weight) in members.iter().flat_map(|&member| self.ties(member)) {
                tally.add(parts[other as usize], weight);
            }
            next.ties.extend(
                tally.drain().filter(|&(other, _)| other != part).map(|(other, weight)| (other, weight as f32)),
            );
            next.starts.push(next.ties.len());
            next.degrees.push(members.iter().map(|&member| self.degrees[member as usize]).sum());
        }
        next
    }

    /// The modularity when each node is a community.
    pub fn quality_of_singletons(&self) -> f64 {
        let between: f64 = self.ties.iter().map(|&(_, weight)| f64::from(weight)).sum();
        1.0 - between - self.resolution * self.degrees.iter().map(|degree| degree * degree).sum::<f64>()
    }
}

/// Sums positive weights by label, at a cost that follows the labels met and not their range.
pub(super) struct Tally {
    sums: Vec<f64>,
    met: Vec<u32>,
    count: usize,
}

impl Tally {
    pub fn new(labels: usize) -> Self {
        Self { sums: vec![0.0; labels], met: vec![0; labels + 1], count: 0 }
    }

    #[inline(always)]
    pub fn add(&mut self, label: u32, weight: f32) {
        // Whether a label is new cannot be predicted, so it is written either way.
        let sum = &mut self.sums[label as usize];
        self.met[self.count] = label;
        self.count += usize::from(*sum == 0.0);
        *sum += f64::from(weight);
    }

    pub fn get(&self, label: u32) -> f64 {
        self.sums[label as usize]
    }

    /// Must be run to its end, which leaves the tally empty.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, f64)> {
        let met = &self.met[..std::mem::take(&mut self.count)];
        met.iter().map(|&label| (label, std::mem::take(&mut self.sums[label as usize])))
    }
}

/// Numbers labels from 0 by first use, and returns their count.
pub(super) fn renumber(labels: &mut [u32]) -> usize {
    let (mut numbers, mut count) = (vec![None; labels.len()], 0);
    for label in labels {
        *label = *numbers[*label as usize].get_or_insert_with(|| {
            count += 1;
            count - 1
        });
    }
    count as usize
}
