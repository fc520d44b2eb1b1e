//! Solves x = b + M·x, where the columns of M sum to at most the damping.
//!
//! Power steps, with reduced rank extrapolation after every few (Sidi, 2008, "Vector extrapolation
//! methods with applications to solution of large systems of equations and to PageRank computations").
//! Unlike Gauss-Seidel it treats all nodes alike, so symmetric nodes get equal ranks.

use rayon::prelude::*;

use super::matrix::PIECE;
use super::system::System;
use crate::buffer::Buffer;
use crate::scores::sum;
use crate::{Error, Progress};

/// Power steps between two extrapolations.
const STEPS: usize = 7;
/// The tolerance is under half of the promised 1e-9, because dividing by the sum can double an error.
const TOLERANCE: f64 = 4e-10;
/// From this many nodes on, the last cycle is cut short. On fewer, the spare digits cost nothing.
const LARGE: usize = 1 << 15;
const MAX_ITERATIONS: usize = 100_000;
/// Convergence is slow if a step leaves more than this share of the residual.
const SLOW_RATE: f64 = 0.75;
/// The diagonal of the Gram matrix grows by this share. That keeps it positive definite when residuals line up.
const NUDGE: f64 = 1e-13;

/// The dot products of each two residuals.
type Gram = [[f64; STEPS + 1]; STEPS + 1];

impl System<'_> {
    /// Solves for x, where b is `base`.
    ///
    /// `rank_outside` is what the rest of the graph is known to add to the sum of all ranks.
    pub fn solve(&mut self, base: &[f64], rank_outside: f64, progress: &Progress) -> Result<Buffer<f64>, Error> {
        let mut x = Buffer::from_slice(base);
        // `residuals[k]` is that of x after k power steps, and also the step that follows.
        let mut residuals: [_; STEPS + 1] = std::array::from_fn(|_| Buffer::zeroed(x.len()));
        let mut previous_norm = f64::INFINITY;
        let mut steps = STEPS;
        let mut iterations = 0;
        while iterations < MAX_ITERATIONS {
            self.load(&x);
            self.step(&mut residuals[0], |piece, residuals| {
                for ((residual, base), x) in residuals.iter_mut().zip(piece_of(base, piece)).zip(piece_of(&x, piece)) {
                    *residual += base - x;
                }
            });
            let norm = norm_of(&residuals[0]);
            let allowed = TOLERANCE * (1.0 - self.damping) * (sum(&x) + rank_outside);
            if norm <= allowed {
                return Ok(x);
            }
            // In exact arithmetic every cycle shrinks the residual. If one does not, rounding errors have taken over.
            if norm >= previous_norm || norm.is_nan() {
                break;
            }

            if iterations > 0 && x.len() >= LARGE {
                let rate = (norm / previous_norm).powf(1.0 / (steps + 1) as f64);
                steps = steps_needed(rate, allowed / norm);
            }
            previous_norm = norm;
            for residual in &mut residuals[1..=steps] {
                self.step(residual, |_, _| {});
                progress.advance(1)?;
            }
            iterations += steps + 1;
            extrapolate(&mut x, &residuals[..=steps], self.scratch());
        }
        Err(Error::NotConverged(iterations))
    }
}

/// How many power steps the next cycle needs to shrink the residual by `factor`, if each step shrinks it by `rate`.
fn steps_needed(rate: f64, factor: f64) -> usize {
    // Slow progress comes from the extrapolation, which a short cycle would weaken.
    if rate > SLOW_RATE {
        STEPS
    } else {
        (factor.log(rate).ceil() as usize).clamp(2, STEPS)
    }
}

/// Moves x to the best mix of the last steps, or to the last step if the mix has no smaller residual.
fn extrapolate(x: &mut Buffer<f64>, residuals: &[Buffer<f64>], scratch: &mut Buffer<f64>) {
    let last = residuals.len() - 1;
    let mixed_norm = apply_mix(x, residuals, &least_squares_mix(residuals), scratch);
    if mixed_norm.is_nan() || mixed_norm >= norm_of(&residuals[last]) {
        let mut last_only = vec![0.0; residuals.len()];
        last_only[last] = 1.0;
        apply_mix(x, residuals, &last_only, scratch);
    }
    std::mem::swap(x, scratch);
}

/// Sets `moved` to a mix of the steps from x, and gives the L1 norm of the same mix of their residuals.
fn apply_mix(x: &[f64], residuals: &[Buffer<f64>], mix: &[f64], moved: &mut [f64]) -> f64 {
    // Each residual is a step that all later iterates took, so its stride is the sum of their coefficients.
    // The residual's own coefficient is added too: that takes one more power step at no cost.
    let mut strides = mix.to_vec();
    for step in (1..mix.len()).rev() {
        strides[step - 1] += strides[step];
    }
    let apply = |(piece, moved): (usize, &mut [f64])| {
        moved.copy_from_slice(piece_of(x, piece));
        let mut mixed = vec![0.0; moved.len()];
        for ((residual, stride), coefficient) in residuals.iter().zip(&strides).zip(mix) {
            for ((moved, mixed), value) in moved.iter_mut().zip(&mut mixed).zip(piece_of(residual, piece)) {
                *moved += stride * value;
                *mixed += coefficient * value;
            }
        }
        mixed.iter().map(|value| value.abs()).sum()
    };
    let norms: Vec<f64> = moved.par_chunks_mut(PIECE).enumerate().map(apply).collect();
    norms.iter().sum()
}

/// The coefficients, summing to 1, that make the mix of residuals shortest.
fn least_squares_mix(residuals: &[Buffer<f64>]) -> Vec<f64> {
    let size = residuals.len();
    let mut gram = gram_matrix(residuals);
    for (i, row) in gram[..size].iter_mut().enumerate() {
        row[i] *= 1.0 + NUDGE;
    }

    // Gauss-Jordan elimination solves gram · mix = 1.
    let mut mix = vec![1.0; size];
    for pivot in 0..size {
        let pivot_row = gram[pivot];
        for row in (0..size).filter(|&row| row != pivot) {
            let factor = gram[row][pivot] / pivot_row[pivot];
            for (entry, pivot_entry) in gram[row].iter_mut().zip(pivot_row) {
                *entry -= factor * pivot_entry;
            }
            mix[row] -= factor * mix[pivot];
        }
    }
    for (i, coefficient) in mix.iter_mut().enumerate() {
        *coefficient /= gram[i][i];
    }

    let total: f64 = mix.iter().sum();
    mix.iter().map(|coefficient| coefficient / total).collect()
}

/// All the products of one piece are taken together, while the piece is in the cache.
fn gram_matrix(residuals: &[Buffer<f64>]) -> Gram {
    let lower_triangle = |piece: usize| {
        let mut products = Gram::default();
        for (i, one) in residuals.iter().enumerate() {
            for (j, other) in residuals[..=i].iter().enumerate() {
                products[i][j] = dot(piece_of(one, piece), piece_of(other, piece));
            }
        }
        products
    };
    let piece_count = residuals[0].len().div_ceil(PIECE);
    let pieces: Vec<_> = (0..piece_count).into_par_iter().map(lower_triangle).collect();

    let mut gram = Gram::default();
    for (i, row) in gram.iter_mut().enumerate() {
        for (j, entry) in row.iter_mut().enumerate() {
            *entry = pieces.iter().map(|products| products[i.max(j)][i.min(j)]).sum();
        }
    }
    gram
}

/// The L1 norm.
fn norm_of(vector: &[f64]) -> f64 {
    let norm = |piece: &[f64]| piece.iter().map(|value| value.abs()).sum();
    vector.par_chunks(PIECE).map(norm).collect::<Vec<f64>>().iter().sum()
}

fn piece_of(vector: &[f64], piece: usize) -> &[f64] {
    &vector[piece * PIECE..vector.len().min((piece + 1) * PIECE)]
}

/// The dot product. It keeps eight running sums, which the compiler can vectorise.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_chunks, a_rest) = a.as_chunks::<8>();
    let (b_chunks, b_rest) = b.as_chunks::<8>();
    let mut lanes = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        lanes = std::array::from_fn(|i| lanes[i] + a[i] * b[i]);
    }
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
