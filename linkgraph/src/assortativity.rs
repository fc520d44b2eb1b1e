//! Whether links join nodes that are alike (Newman, 2003, "Mixing patterns in networks").

use crate::{Graph, Node};

impl Graph {
    /// Assortativity by group, given each node's group as a number from 0: r = (Σ e − Σ a b) / (1 − Σ a b), where for
    /// each group e is the share of links inside it, a the share that leave its nodes, and b the share that reach them.
    ///
    /// It is 1 if every link is inside a group, and 0 if no more are than by chance. There is none if the graph has no
    /// link, or all are in one group.
    pub fn group_assortativity(&self, group_of: &[u32], weighted: bool) -> Option<f64> {
        let count = group_of.iter().max().map_or(0, |&last| last as usize + 1);
        let mut leaving = vec![0.0; count];
        let mut arriving = vec![0.0; count];
        let mut inside = 0.0;
        for (source, target, weight) in self.each_way(weighted) {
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
    /// either value is not finite. There is none if the values at one end do not vary.
    pub fn numeric_assortativity(&self, of_sources: &[f64], of_targets: &[f64], weighted: bool) -> Option<f64> {
        let pairs = self
            .each_way(weighted)
            .map(|(source, target, weight)| (of_sources[source as usize], of_targets[target as usize], weight))
            .filter(|&(x, y, weight)| x.is_finite() && y.is_finite() && weight > 0.0);
        // Measured from the first pair, values that are all equal give exactly no variance.
        let (first_x, first_y, _) = pairs.clone().next()?;
        let pairs = pairs.map(|(x, y, weight)| (x - first_x, y - first_y, weight));
        let total: f64 = pairs.clone().map(|(_, _, weight)| weight).sum();
        let mut means = [0.0; 2];
        for (x, y, weight) in pairs.clone() {
            means[0] += weight / total * x;
            means[1] += weight / total * y;
        }
        let mut variances = [0.0; 2];
        let mut covariance = 0.0;
        for (x, y, weight) in pairs {
            variances[0] += weight / total * (x - means[0]).powi(2);
            variances[1] += weight / total * (y - means[1]).powi(2);
            covariance += weight / total * (x - means[0]) * (y - means[1]);
        }
        let coefficient = covariance / (variances[0].sqrt() * variances[1].sqrt());
        coefficient.is_finite().then(|| coefficient.clamp(-1.0, 1.0))
    }

    /// Every link, and the way back of each undirected one.
    pub(crate) fn each_way(&self, weighted: bool) -> impl Iterator<Item = (Node, Node, f64)> + Clone {
        self.nodes().flat_map(move |source| {
            self.outgoing
                .entries(source, weighted)
                .map(move |(target, weight)| (source, target, weight))
        })
    }
}
