//! Sums and roundings that make scores the same on any number of threads, and equal where the graph says so.

use std::ops::Range;
use std::sync::LazyLock;

use rayon::prelude::*;

use crate::Error;

/// The most parts that [`sum_in_parts`] makes. Each costs a pass over the scores.
const MAX_PARTS: usize = 256;

/// Adds up what each of `items` gives to each of `nodes` nodes. `work` adds the share of some items to zeroed scores.
///
/// The parts depend on the number of items alone, and are added in order. Only one for each thread is in memory.
pub(crate) fn sum_in_parts(
    items: usize,
    nodes: usize,
    work: impl Fn(Range<usize>, &mut [f64]) -> Result<(), Error> + Sync,
) -> Result<Vec<f64>, Error> {
    let part_size = items.div_ceil(MAX_PARTS).max(1);
    let starts: Vec<_> = (0..items).step_by(part_size).collect();
    let scores_of = |&start: &usize| {
        let mut scores = vec![0.0; nodes];
        work(start..items.min(start + part_size), &mut scores).map(|()| scores)
    };
    // More than one for each thread where they are small, so that no thread waits long for another.
    let wave = rayon::current_num_threads().max((1 << 22) / nodes.max(1));
    let mut totals = vec![0.0; nodes];
    for starts in starts.chunks(wave) {
        let parts: Vec<_> = starts
            .par_iter()
            .with_max_len(1)
            .map(scores_of)
            .collect::<Result<_, _>>()?;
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
        .with_min_len(1 << 14)
        .for_each(|score| *score = round(*score * factor));
}

/// In fixed pieces, so that the result does not depend on the threads.
pub(crate) fn sum(values: &[f64]) -> f64 {
    values
        .par_chunks(1 << 12)
        .map(|piece| piece.iter().sum())
        .collect::<Vec<f64>>()
        .iter()
        .sum()
}

/// Rounds to 12 significant digits. A score too near 0 for that is left as it is.
#[inline]
pub(crate) fn round(score: f64) -> f64 {
    static POWERS_OF_TEN: LazyLock<Vec<f64>> =
        LazyLock::new(|| (0..=f64::MAX_10_EXP).map(|exponent| 10f64.powi(exponent)).collect());
    // The binary exponent times log10(2) is the decimal exponent, or one less.
    let binary_exponent = (score.to_bits() >> 52) as i32 - 1023;
    let shift = (11 - ((binary_exponent * 78_913) >> 18)) as usize;
    let Some(&[smaller, larger]) = POWERS_OF_TEN
        .get(shift.wrapping_sub(1)..)
        .and_then(<[f64]>::first_chunk)
    else {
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
