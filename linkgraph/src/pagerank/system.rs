//! The matrix with its damping, and the product that PageRank repeats.

use rayon::prelude::*;

use super::matrix::{Matrix, PIECE};
use crate::buffer::Buffer;

/// M, over the core: `M[v][u] = damping × u's scale × the fraction of the link u → v`.
pub(super) struct System<'a> {
    matrix: &'a Matrix,
    pub damping: f64,
    /// The vector to multiply next, times the damping and the scales.
    scaled: Buffer<f64>,
    /// During a step, the next value of `scaled` is written here.
    next: Buffer<f64>,
}

impl<'a> System<'a> {
    pub fn new(matrix: &'a Matrix, damping: f64) -> Self {
        Self {
            matrix,
            damping,
            scaled: Buffer::zeroed(matrix.core_len()),
            next: Buffer::zeroed(matrix.core_len()),
        }
    }

    /// Makes this the vector to multiply next.
    pub fn load(&mut self, vector: &[f64]) {
        self.scaled
            .par_chunks_mut(PIECE)
            .zip(vector.par_chunks(PIECE))
            .enumerate()
            .for_each(|(piece, (scaled, vector))| scale(self.matrix, self.damping, piece, vector, scaled));
    }

    /// Sets `product` to M times the loaded vector, lets `adjust` change each piece of it, and loads the result.
    pub fn step(&mut self, product: &mut [f64], adjust: impl Fn(usize, &mut [f64]) + Sync) {
        product
            .par_chunks_mut(PIECE)
            .zip(self.next.par_chunks_mut(PIECE))
            .enumerate()
            .for_each(|(piece, (product, next))| {
                self.matrix.multiply_rows(piece * PIECE, &self.scaled, product);
                adjust(piece, product);
                scale(self.matrix, self.damping, piece, product, next);
            });
        std::mem::swap(&mut self.scaled, &mut self.next);
    }

    /// A vector that the next step overwrites.
    pub fn scratch(&mut self) -> &mut Buffer<f64> {
        &mut self.next
    }

    /// What a core with these ranks contributes to each of the matrix's other rows.
    pub fn leaving(&mut self, ranks: &[f64]) -> Vec<f64> {
        self.load(ranks);
        let first = self.matrix.core_len();
        let mut inflows = vec![0.0; self.matrix.nodes.len() - first];
        inflows
            .par_chunks_mut(PIECE)
            .enumerate()
            .for_each(|(piece, inflows)| self.matrix.multiply_rows(first + piece * PIECE, &self.scaled, inflows));
        inflows
    }
}

/// Sets `scaled` to one piece of a vector, times the damping and that piece's scales.
fn scale(matrix: &Matrix, damping: f64, piece: usize, values: &[f64], scaled: &mut [f64]) {
    for ((scaled, value), scale) in scaled.iter_mut().zip(values).zip(&matrix.scales[piece * PIECE..]) {
        *scaled = value * (damping * scale);
    }
}
