//! Hubs and authorities.

mod lanczos;

use rayon::prelude::*;

use crate::adjacency::Adjacency;
use crate::scores::{scale_and_round, sum};
use crate::summary::ratio;
use crate::{Error, Graph, Node, Progress};

/// An authority under this share of the best one is what iteration has left of a zero.
const NOISE: f64 = 1e-13;

/// Each node's scores as a hub and as an authority. Each list sums to 1, unless the graph has no link.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hits {
    /// How good the authorities are that it cites.
    pub hubs: Vec<f64>,
    /// How good the hubs are that cite it.
    pub authorities: Vec<f64>,
}

impl Graph {
    /// HITS (Kleinberg, 1999, "Authoritative sources in a hyperlinked environment"): for the matrix A of links, or of
    /// their weights, the authorities a are the principal eigenvector of AᵀA, and the hubs are A a.
    ///
    /// Where there are several such vectors, it gives the one that Kleinberg's iteration reaches from equal hubs. The
    /// method is Lanczos's, which stops when the residual is under 10⁻¹² of the eigenvalue. Scores are rounded to 12
    /// significant digits.
    pub fn hits(&self, weighted: bool, progress: &Progress) -> Result<Hits, Error> {
        progress.begin("finding hubs and authorities", "iterations", None)?;
        let weights = self.outgoing.all_weights();
        // Weights are taken as shares of the largest, so that no product of them overflows.
        let largest = (weighted && !weights.is_empty()).then(|| {
            weights
                .iter()
                .fold(f64::MIN_POSITIVE * f64::EPSILON, |most, &weight| weight.max(most))
        });
        let mut hubs = vec![1.0; self.node_count()];
        let mut authorities = vec![0.0; self.node_count()];
        multiply(self.incoming(), largest, &hubs, &mut authorities);
        lanczos::find_principal(&mut authorities, |vector, product| {
            multiply(&self.outgoing, largest, vector, &mut hubs);
            multiply(self.incoming(), largest, &hubs, product);
            progress.advance(1)
        })?;

        let noise = NOISE * authorities.iter().fold(0.0, |most, &score| score.max(most));
        for score in &mut authorities {
            if *score <= noise {
                *score = 0.0;
            }
        }
        multiply(&self.outgoing, largest, &authorities, &mut hubs);
        for scores in [&mut hubs, &mut authorities] {
            let factor = ratio(1.0, sum(scores));
            scale_and_round(scores, factor);
        }
        Ok(Hits { hubs, authorities })
    }
}

/// The product of some rows and a vector. With the `largest` weight, each link counts by its share of that.
fn multiply(rows: &Adjacency, largest: Option<f64>, vector: &[f64], product: &mut [f64]) {
    product
        .par_iter_mut()
        .enumerate()
        .with_min_len(2048)
        .for_each(|(node, total)| {
            *total = 0.0;
            if let Some(largest) = largest {
                for (other, weight) in rows.entries(node as Node, true) {
                    *total += weight / largest * vector[other as usize];
                }
            } else {
                for &other in rows.neighbours(node as Node) {
                    *total += vector[other as usize];
                }
            }
        });
}
