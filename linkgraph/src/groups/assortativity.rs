//! Whether links join nodes that are alike (Newman, 2003, "Mixing patterns in networks").

use crate::labels::label_count;
use crate::{Graph, Link, Weights};

impl Graph {
    /// Assortativity by group, given each node's group as a number from 0: r = (Σ e − Σ a b) / (1 − Σ a b), where for
    /// each group e is the share of links inside it, a the share that leave its nodes, and b the share that reach them.
    ///
    /// It is 1 if every link is inside a group, and 0 if no more are than by chance. It is `None` if the graph has no
    /// link, or if all links are in one group.
    pub fn group_assortativity(&self, group_of: &[u32], weights: Weights) -> Option<f64> {
        let count = label_count(group_of);
        let mut leaving = vec![0.0; count];
        let mut arriving = vec![0.0; count];
        let mut inside = 0.0;
        for Link { source, target, weight } in self.directed_links(weights.are_used()) {
            let from = group_of[source as usize];
            let to = group_of[target as usize];
            leaving[from as usize] += weight;
            arriving[to as usize] += weight;
            if from == to {
                inside += weight;
            }
        }

        let total: f64 = leaving.iter().sum();
        let by_chance: f64 = leaving
            .iter()
            .zip(arriving)
            .map(|(a, b)| (a / total) * (b / total))
            .sum();
        let coefficient = (inside / total - by_chance) / (1.0 - by_chance);
        coefficient.is_finite().then_some(coefficient)
    }

    /// Assortativity by a number: Pearson's correlation, over the links, of the source's value and the target's.
    ///
    /// Give the same values twice, or outdegrees and indegrees for assortativity by degree. A link is left out if
    /// either value is not finite. It is `None` if the values at one end do not vary.
    pub fn numeric_assortativity(&self, of_sources: &[f64], of_targets: &[f64], weights: Weights) -> Option<f64> {
        let pairs = self.directed_links(weights.are_used()).map(|link| Pair {
            x: of_sources[link.source as usize],
            y: of_targets[link.target as usize],
            weight: link.weight,
        });
        correlation(pairs.filter(|pair| pair.x.is_finite() && pair.y.is_finite() && pair.weight > 0.0))
    }
}

/// The values at the two ends of a link.
struct Pair {
    x: f64,
    y: f64,
    weight: f64,
}

/// Pearson's correlation of x and y, with each pair counted by its weight.
fn correlation(pairs: impl Iterator<Item = Pair> + Clone) -> Option<f64> {
    // Values are measured from the first pair, so that equal values give a variance of exactly 0.
    let first = pairs.clone().next()?;
    let pairs = pairs.map(|pair| Pair {
        x: pair.x - first.x,
        y: pair.y - first.y,
        ..pair
    });

    let total: f64 = pairs.clone().map(|pair| pair.weight).sum();
    let mut mean_x = 0.0;
    let mut mean_y = 0.0;
    for Pair { x, y, weight } in pairs.clone() {
        mean_x += weight / total * x;
        mean_y += weight / total * y;
    }

    let mut variance_x = 0.0;
    let mut variance_y = 0.0;
    let mut covariance = 0.0;
    for Pair { x, y, weight } in pairs {
        variance_x += weight / total * (x - mean_x).powi(2);
        variance_y += weight / total * (y - mean_y).powi(2);
        covariance += weight / total * (x - mean_x) * (y - mean_y);
    }
    let coefficient = covariance / (variance_x.sqrt() * variance_y.sqrt());
    coefficient.is_finite().then(|| coefficient.clamp(-1.0, 1.0))
}
