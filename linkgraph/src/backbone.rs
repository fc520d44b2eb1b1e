//! The disparity filter.

use crate::{BadOption, Error, Graph, Link};

/// A node's outgoing links, or its incoming ones: their number, and the sum of their weights.
#[derive(Clone, Copy, Default)]
struct Flow {
    links: u32,
    strength: f64,
}

impl Flow {
    /// The chance that one link would weigh this much or more, if the strength were shared out at random.
    fn p_value(self, weight: f64) -> f64 {
        if self.links < 2 || self.strength == 0.0 {
            return 1.0;
        }
        (1.0 - weight / self.strength).powf(f64::from(self.links - 1))
    }
}

impl Graph {
    /// All the nodes, with the links that pass the disparity filter (Serrano, Boguñá and Vespignani, 2009, "Extracting
    /// the multiscale backbone of complex weighted networks").
    ///
    /// A link of weight w stays if (1 − w / s)^(k − 1) < `alpha` at either end, where k is the number of the source's
    /// outgoing links and s the sum of their weights, or likewise for the target's incoming ones. So a node's only link
    /// stays only if it matters to the other end. A link that weighs nothing is not counted.
    ///
    /// # Errors
    ///
    /// [`BadOption::Alpha`] unless `alpha` is above 0 and at most 1. [`Error::BadWeight`] if the repeats of a link have
    /// added up to over 1e100.
    pub fn backbone(&self, alpha: f64) -> Result<Graph, Error> {
        if !(alpha > 0.0 && alpha <= 1.0) {
            return Err(BadOption::Alpha(alpha).into());
        }

        let mut leaving = vec![Flow::default(); self.node_count()];
        let mut arriving = leaving.clone();
        for Link { source, target, weight } in self.directed_links(true).filter(|link| link.weight > 0.0) {
            for flow in [&mut leaving[source as usize], &mut arriving[target as usize]] {
                flow.links += 1;
                flow.strength += weight;
            }
        }

        let stays = |link: &Link| {
            leaving[link.source as usize].p_value(link.weight) < alpha
                || arriving[link.target as usize].p_value(link.weight) < alpha
        };
        self.with_links(self.links().filter(stays), self.is_directed())
    }
}
