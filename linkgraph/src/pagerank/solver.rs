//! Solves x = b + M·x, where the columns of M sum to at most the damping.
//!
//! Power steps, with reduced rank extrapolation after every few (Sidi, 2008, "Vector extrapolation
//! methods with applications to solution of large systems of equations and to PageRank computations").
//! Unlike Gauss-Seidel it treats all nodes alike, so symmetric nodes get equal ranks.

use rayon::prelude::*;

use super::matrix::PIECE;
use super::sum;
use super::system::System;
use crate::buffer::Buffer;
use crate::{Error, Progress};

/// Power steps between two extrapolations.
const STEPS: usize = 7;
/// Under half of the promised 1e-9, since dividing by the sum can double an error.
const TOLERANCE: f64 = 4e-10;
const MAX_ITERATIONS: usize = 100_000;

impl System<'_> {
    /// `rank_outside` is what the rest of the graph is known to add to the sum of all ranks.
    pub fn solve(&mut self, base: &[f64], rank_outside: f64, progress: &Progress) -> Result<Buffer<f64>, Error> {
        let mut x = Buffer::from_slice(base);
        // `residuals[k]` is that of x after k power steps, and also the step that follows.
        let mut residuals = [(); STEPS + 1].map(|()| Buffer::zeroed(x.len()));
        let mut previous_norm = f64::INFINITY;
        for cycle in 0..MAX_ITERATIONS / (STEPS + 1) {
            self.load(&x);
            self.step(&mut residuals[0], |piece, residuals| {
                for ((residual, base), x) in residuals.iter_mut().zip(piece_of(base, piece)).zip(piece_of(&x, piece)) {
                    *residual += base - x;
                }
            });
            let norm = norm_of(&residuals[..1], &[1.0]);
            let allowed = TOLERANCE * (1.0 - self.damping) * (sum(&x) + rank_outside);
            if norm <= allowed {
                return Ok(x);
            }
            // In exact arithmetic every cycle shrinks the residual.
            if norm >= previous_norm || norm.is_nan() {
                return Err(Error::NotConverged(cycle * (STEPS + 1)));
            }
            previous_norm = norm;
            for residual in &mut residuals[1..] {
                self.step(residual, |_, _| {});
                progress.advance(1)?;
            }
            advance(&mut x, &residuals);
        }
        Err(Error::NotConverged(MAX_ITERATIONS))
    }
}

/// Moves x to the best mix of the last steps, or to the last step if the mix has no smaller residual.
fn advance(x: &mut [f64], residuals: &[Buffer<f64>]) {
    let last_norm = norm_of(&residuals[STEPS..], &[1.0]);
    let mut last_only = [0.0; STEPS + 1];
    last_only[STEPS] = 1.0;
    let mut mix =
        Some(least_squares_mix(residuals)).filter(|mix| norm_of(residuals, mix) < last_norm).unwrap_or(last_only);
    // Each residual is a step that all later iterates took. The mix's own residual is one more, for free.
    for step in (0..STEPS).rev() {
        mix[step] += mix[step + 1];
    }
    x.par_chunks_mut(PIECE).enumerate().for_each(|(piece, x)| add_mix(x, residuals, &mix, piece));
}

/// The coefficients, summing to 1, that make the mix of residuals shortest.
fn least_squares_mix(residuals: &[Buffer<f64>]) -> [f64; STEPS + 1] {
    type Matrix = [[f64; STEPS + 1]; STEPS + 1];
    let products = |piece: usize| -> Matrix {
        let part = |step: usize| piece_of(&residuals[step], piece);
        std::array::from_fn(|i| std::array::from_fn(|j| if j <= i { dot(part(i), part(j)) } else { 0.0 }))
    };
    let pieces: Vec<_> = (0..residuals[0].len().div_ceil(PIECE)).into_par_iter().map(products).collect();
    let mut gram: Matrix =
        std::array::from_fn(|i| std::array::from_fn(|j| pieces.iter().map(|p| p[i.max(j)][i.min(j)]).sum()));

    // Gaussian elimination on gram · mix = 1. The nudge keeps the matrix positive definite when residuals line up.
    let mut mix = [1.0; STEPS + 1];
    (0..=STEPS).for_each(|i| gram[i][i] *= 1.0 + 1e-13);
    for pivot in 0..=STEPS {
        for row in (0..=STEPS).filter(|&row| row != pivot) {
            let (factor, pivot_row) = (gram[row][pivot] / gram[pivot][pivot], gram[pivot]);
            gram[row].iter_mut().zip(pivot_row).for_each(|(entry, above)| *entry -= factor * above);
            mix[row] -= factor * mix[pivot];
        }
    }
    (0..=STEPS).for_each(|i| mix[i] /= gram[i][i]);
    let total: f64 = mix.iter().sum();
    mix.map(|coefficient| coefficient / total)
}

/// The L1 norm of a mix of vectors.
fn norm_of(vectors: &[Buffer<f64>], mix: &[f64]) -> f64 {
    let norm = |piece| {
        let mut mixed = [0.0; PIECE];
        add_mix(&mut mixed, vectors, mix, piece);
        mixed[..piece_of(&vectors[0], piece).len()].iter().map(|value| value.abs()).sum()
    };
    (0..vectors[0].len().div_ceil(PIECE)).into_par_iter().map(norm).collect::<Vec<f64>>().iter().sum()
}

fn add_mix(total: &mut [f64], vectors: &[Buffer<f64>], mix: &[f64], piece: usize) {
    for (vector, coefficient) in vectors.iter().zip(mix) {
        total.iter_mut().zip(piece_of(vector, piece)).for_each(|(total, value)| *total += coefficient * value);
    }
}

fn piece_of(vector: &[f64], piece: usize) -> &[f64] {
    &vector[piece * PIECE..vector.len().min((piece + 1) * PIECE)]
}

/// With eight running sums, which the compiler can vectorise.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let lanes = a.iter().zip(b).fold([0.0; 8], |lanes, (a, b)| std::array::from_fn(|i| lanes[i] + a[i] * b[i]));
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}
