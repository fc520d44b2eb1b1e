//! Arithmetic on scores.
//!
//! Sums are the same on any number of threads. Rounding makes nodes tie if the graph does not tell them apart.

use std::ops::Range;
use std::sync::LazyLock;

use rayon::prelude::*;

use crate::Error;

/// The most parts that [`sum_in_parts`] makes. Each costs a pass over the scores.
const MAX_PARTS: usize = 256;
/// On a small graph, the parts that are in memory together may hold this many scores.
const SCORES_IN_MEMORY: usize = 1 << 22;
/// A thread rounds at least this many scores at a time.
pub(crate) const ROUNDED_AT_ONCE: usize = 1 << 14;
/// The length of the pieces that [`sum`] adds up first.
const PIECE: usize = 1 << 12;

/// `part / whole`, or 0 if there is nothing to divide by.
pub(crate) fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// Adds up the scores that `items` items give to `nodes` nodes.
///
/// The items are cut into parts, and `work` adds the scores of one part to an array of zeros. The parts depend on the
/// number of items alone, and are added in order. On a large graph, each thread has only one part in memory.
pub(crate) fn sum_in_parts(
    items: usize,
    nodes: usize,
    work: impl Fn(Range<usize>, &mut [f64]) -> Result<(), Error> + Sync,
) -> Result<Vec<f64>, Error> {
    let part_size = items.div_ceil(MAX_PARTS).max(1);
    let starts: Vec<_> = (0..items).step_by(part_size).collect();
    let scores_of = |&start: &usize| {
        let mut scores = vec![0.0; nodes];
        work(start..items.min(start + part_size), &mut scores)?;
        Ok(scores)
    };

    // If parts are small, each thread gets several at a time, so that no thread waits long for another.
    let wave = rayon::current_num_threads().max(SCORES_IN_MEMORY / nodes.max(1));
    let mut totals = vec![0.0; nodes];
    for starts in starts.chunks(wave) {
        let parts: Vec<_> = starts
            .par_iter()
            .with_max_len(1)
            .map(scores_of)
            .collect::<Result<_, Error>>()?;
        for part in parts {
            for (total, score) in totals.iter_mut().zip(part) {
                *total += score;
            }
        }
    }
    Ok(totals)
}

/// Multiplies scores by a factor, and [rounds](round) them.
pub(crate) fn scale_and_round(scores: &mut [f64], factor: f64) {
    scores
        .par_iter_mut()
        .with_min_len(ROUNDED_AT_ONCE)
        .for_each(|score| *score = round(*score * factor));
}

/// The sum of the values. It is taken in fixed pieces, so that it does not depend on the threads.
pub(crate) fn sum(values: &[f64]) -> f64 {
    let sums: Vec<f64> = values.par_chunks(PIECE).map(|piece| piece.iter().sum()).collect();
    sums.iter().sum()
}

/// Rounds to 12 significant digits. A score too near 0 for that is left as it is.
#[inline]
pub(crate) fn round(score: f64) -> f64 {
    static POWERS_OF_TEN: LazyLock<Vec<f64>> =
        LazyLock::new(|| (0..=f64::MAX_10_EXP).map(|exponent| 10f64.powi(exponent)).collect());
    /// log10(2), with 18 binary digits after the point.
    const LOG10_OF_2: i32 = 78_913;

    // An `f64` has 52 bits of fraction, and an exponent with a bias of 1023.
    let binary_exponent = (score.to_bits() >> 52) as i32 - 1023;
    // This is the decimal exponent, or one less. So one of two powers of ten gives 12 digits before the point.
    let decimal_exponent = (binary_exponent * LOG10_OF_2) >> 18;
    let shift = (11 - decimal_exponent) as usize;
    let powers = POWERS_OF_TEN.get(shift.wrapping_sub(1)..);
    let Some(&[smaller, larger]) = powers.and_then(<[f64]>::first_chunk) else {
        return score;
    };
    let scale = if score * larger < 1e12 { larger } else { smaller };
    (score * scale + 0.5) as i64 as f64 / scale
}

#[cfg(test)]
mod tests {
    #[test]
    fn rounding_keeps_twelve_digits_at_every_magnitude() {
        let mut rng = fastrand::Rng::with_seed(1);
        for exponent in -290..10 {
            let score = (1.0 + 9.0 * rng.f64()) * 10f64.powi(exponent);
            let expected: f64 = format!("{score:.11e}").parse().unwrap();
            assert!((super::round(score) / expected - 1.0).abs() < 1e-14, "{score}");
        }
        assert_eq!([0.0, 1e-310, 1.0].map(super::round), [0.0, 1e-310, 1.0]);
    }
}
