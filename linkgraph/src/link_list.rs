//! Links between numbered nodes, in the order in which they were added.

use crate::buffer::{Buffer, Pages};
use crate::{Error, Node};

#[derive(Debug, Clone, Default)]
pub(crate) struct LinkList {
    pub sources: Buffer<Node>,
    pub targets: Buffer<Node>,
    /// Empty for as long as every weight is 1.
    pub weights: Buffer<f64>,
}

/// The largest weight of a link. It is so far below the largest float that no sum of weights overflows.
pub const MAX_WEIGHT: f64 = 1e100;

/// Whether a link may have this weight: from 0 to 1e100.
#[inline]
pub fn is_weight(weight: f64) -> bool {
    (0.0..=MAX_WEIGHT).contains(&weight)
}

#[inline]
pub(crate) fn check_weight(weight: f64) -> Result<(), Error> {
    if is_weight(weight) {
        Ok(())
    } else {
        Err(Error::BadWeight(weight))
    }
}

impl LinkList {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.sources.len()
    }

    #[inline(always)]
    pub fn push(&mut self, source: Node, target: Node, weight: f64) {
        push_weight(&mut self.weights, self.sources.len(), weight);
        self.sources.push(source);
        self.targets.push(target);
    }

    /// Adds many links. `weights` is empty if all are 1.
    pub fn extend(&mut self, ends: impl ExactSizeIterator<Item = (Node, Node)>, weights: &[f64]) {
        let is_weighted = !self.weights.is_empty() || weights.iter().any(|&weight| weight != 1.0);
        if is_weighted {
            fill_weights(&mut self.weights, self.sources.len());
            self.weights.extend_from_slice(weights);
        }
        let new_sources = self.sources.lengthen(ends.len());
        let new_targets = self.targets.lengthen(ends.len());
        for ((source_place, target_place), (source, target)) in new_sources.iter_mut().zip(new_targets).zip(ends) {
            *source_place = source;
            *target_place = target;
        }
        if is_weighted {
            fill_weights(&mut self.weights, self.sources.len());
        }
    }

    /// The pages that the three arrays will grow into next.
    pub fn upcoming(&mut self) -> [Option<Pages>; 3] {
        [
            self.sources.upcoming(),
            self.targets.upcoming(),
            self.weights.upcoming(),
        ]
    }

    pub fn clear(&mut self) {
        self.sources.truncate(0);
        self.targets.truncate(0);
        self.weights.truncate(0);
    }
}

/// Adds the weight of the link at `position`. `weights` stays empty for as long as every weight is 1.
#[inline(always)]
pub(crate) fn push_weight(weights: &mut Buffer<f64>, position: usize, weight: f64) {
    if weight != 1.0 || !weights.is_empty() {
        fill_weights(weights, position);
        weights.push(weight);
    }
}

/// Appends weights of 1 until there is a weight for each of `links` links.
#[inline]
fn fill_weights(weights: &mut Buffer<f64>, links: usize) {
    weights.lengthen(links - weights.len()).fill(1.0);
}
