//! Hubs and authorities.

mod lanczos;

use rayon::prelude::*;

use crate::adjacency::Adjacency;
use crate::scores::ratio;
use crate::scores::{scale_and_round, sum};
use crate::{Error, Graph, Node, Progress, Weights};

/// An authority under this share of the best one is really 0, and is set to 0.
const NOISE: f64 = 1e-13;
/// The smallest float above 0. Dividing by it, in place of 0, leaves weights that are all 0 as they are.
const SMALLEST_FLOAT: f64 = f64::MIN_POSITIVE * f64::EPSILON;
/// A thread multiplies at least this many rows at a time.
const MIN_ROWS: usize = 2048;

/// Each node's scores as a hub and as an authority. Each list sums to 1, unless the graph has no link.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hits {
    /// For each node, how good the authorities are that it cites.
    pub hubs: Vec<f64>,
    /// For each node, how good the hubs are that cite it.
    pub authorities: Vec<f64>,
}

impl Graph {
    /// HITS (Kleinberg, 1999, "Authoritative sources in a hyperlinked environment"): for the matrix A of links, or of
    /// their weights, the authorities a are the principal eigenvector of AᵀA, and the hubs are A a.
    ///
    /// Where there are several such vectors, it gives the one that Kleinberg's iteration reaches from equal hubs. The
    /// method is Lanczos's, which stops when the residual is under 10⁻¹² of the eigenvalue. Scores are rounded to 12
    /// significant digits.
    ///
    /// # Errors
    ///
    /// [`Error::HitsNotConverged`] if the residual is still too large after about 100,000 iterations.
    /// [`Error::Cancelled`] if `progress` is cancelled.
    pub fn hits(&self, weights: Weights, progress: &Progress) -> Result<Hits, Error> {
        progress.begin("finding hubs and authorities", "iterations", None)?;
        let all = self.outgoing.all_weights();
        // Weights are taken as shares of the largest, so that no product of them overflows.
        let largest = if weights.are_used() && !all.is_empty() {
            Some(all.iter().copied().fold(SMALLEST_FLOAT, f64::max))
        } else {
            None
        };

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

/// Sets `product` to the product of a matrix of links and a vector.
///
/// A link counts as its weight divided by the `largest` weight, or as 1 if that is `None`.
fn multiply(rows: &Adjacency, largest: Option<f64>, vector: &[f64], product: &mut [f64]) {
    product
        .par_iter_mut()
        .enumerate()
        .with_min_len(MIN_ROWS)
        .for_each(|(node, total)| {
            *total = 0.0;
            if let Some(largest) = largest {
                for (other, weight) in rows.weighted_entries(node as Node) {
                    *total += weight / largest * vector[other as usize];
                }
            } else {
                for &other in rows.neighbours(node as Node) {
                    *total += vector[other as usize];
                }
            }
        });
}
