//! The principal eigenvector of a symmetric matrix with no negative eigenvalue, by the Lanczos method (1950).
//!
//! Plain iteration would need thousands of products where the two largest eigenvalues are close.

use rayon::prelude::*;

use crate::Error;

/// Iteration stops when the residual is at most this share of the eigenvalue.
const TOLERANCE: f64 = 1e-12;
const MAX_PRODUCTS: usize = 100_000;
/// The basis may hold this many numbers. When it is full, the method starts again from its best vector.
const BASIS_NUMBERS: usize = 1 << 25;
/// Whatever the size of the vectors, a full basis has from `MIN_BASIS` to `MAX_BASIS` of them.
const MIN_BASIS: usize = 10;
const MAX_BASIS: usize = 1000;
/// Enough halvings to find an eigenvalue to the last bit.
const BISECTIONS: usize = 60;
/// With so exact an eigenvalue, inverse iteration converges in very few steps.
const INVERSE_ITERATIONS: usize = 3;
/// How many values a thread takes at a time.
const PIECE: usize = 1 << 12;

/// Turns `vector` into its part along the principal eigenvectors, of length 1. `multiply` applies the matrix.
pub(super) fn find_principal(
    vector: &mut Vec<f64>,
    mut multiply: impl FnMut(&[f64], &mut [f64]) -> Result<(), Error>,
) -> Result<(), Error> {
    let max_basis = (BASIS_NUMBERS / vector.len().max(1)).clamp(MIN_BASIS, MAX_BASIS);
    for _ in 0..MAX_PRODUCTS / max_basis {
        if normalize(vector) == 0.0 || improve(vector, max_basis, &mut multiply)? {
            return Ok(());
        }
    }
    Err(Error::HitsNotConverged)
}

/// Builds a basis from `vector`, and replaces `vector` by the best estimate in it. Returns whether that has converged.
fn improve(
    vector: &mut Vec<f64>,
    max_basis: usize,
    multiply: &mut impl FnMut(&[f64], &mut [f64]) -> Result<(), Error>,
) -> Result<bool, Error> {
    let size = vector.len();
    let mut basis = vec![std::mem::take(vector)];
    let mut matrix = Tridiagonal::default();
    loop {
        // The next vector of the basis is the product, less its parts along the last two.
        let last = basis.len() - 1;
        let mut next = vec![0.0; size];
        multiply(&basis[last], &mut next)?;
        if last > 0 {
            add_multiple(&mut next, -matrix.off_diagonal[last - 1], &basis[last - 1]);
        }
        matrix.diagonal.push(dot(&next, &basis[last]));
        add_multiple(&mut next, -matrix.diagonal[last], &basis[last]);
        let length = normalize(&mut next);

        let eigenvalue = matrix.largest_eigenvalue();
        let coordinates = matrix.eigenvector(eigenvalue);
        let has_converged = length * coordinates[last] <= TOLERANCE * eigenvalue;
        if has_converged || basis.len() == max_basis {
            *vector = vec![0.0; size];
            for (coordinate, basis_vector) in coordinates.into_iter().zip(&basis) {
                add_multiple(vector, coordinate, basis_vector);
            }
            return Ok(has_converged);
        }
        matrix.off_diagonal.push(length);
        basis.push(next);
    }
}

/// The matrix in the Lanczos basis. It is symmetric and tridiagonal, and no entry is negative.
#[derive(Default)]
struct Tridiagonal {
    diagonal: Vec<f64>,
    off_diagonal: Vec<f64>,
}

impl Tridiagonal {
    /// Found by bisection. The result is never below the true value.
    fn largest_eigenvalue(&self) -> f64 {
        let largest = |values: &[f64]| values.iter().copied().fold(0.0, f64::max);
        let mut low = largest(&self.diagonal);
        let mut high = 2.0 * (low + 2.0 * largest(&self.off_diagonal));
        let mut pivots = vec![0.0; self.diagonal.len()];
        for _ in 0..BISECTIONS {
            let middle = low.midpoint(high);
            if self.factorize(middle, &mut pivots) {
                high = middle;
            } else {
                low = middle;
            }
        }
        high
    }

    /// The eigenvector of the largest eigenvalue, by inverse iteration.
    fn eigenvector(&self, eigenvalue: f64) -> Vec<f64> {
        let mut pivots = vec![0.0; self.diagonal.len()];
        self.factorize(eigenvalue, &mut pivots);

        let mut vector = vec![1.0; self.diagonal.len()];
        for _ in 0..INVERSE_ITERATIONS {
            for at in 1..vector.len() {
                vector[at] += self.off_diagonal[at - 1] * vector[at - 1] / pivots[at - 1];
            }
            for at in (0..vector.len()).rev() {
                let later = self.off_diagonal.get(at).map_or(0.0, |entry| entry * vector[at + 1]);
                vector[at] = (vector[at] + later) / pivots[at];
            }
            normalize(&mut vector);
        }
        vector
    }

    /// Finds the pivots of `shift` × I minus the matrix, and returns whether all are positive.
    /// They are only if `shift` is above every eigenvalue.
    fn factorize(&self, shift: f64, pivots: &mut [f64]) -> bool {
        for at in 0..self.diagonal.len() {
            let earlier = if at == 0 {
                0.0
            } else {
                self.off_diagonal[at - 1] * self.off_diagonal[at - 1] / pivots[at - 1]
            };
            pivots[at] = shift - self.diagonal[at] - earlier;
            if pivots[at] <= 0.0 {
                return false;
            }
        }
        true
    }
}

/// The dot product. It is taken in fixed pieces, so that it does not depend on the threads.
fn dot(one: &[f64], other: &[f64]) -> f64 {
    let of_piece = |(one, other): (&[f64], &[f64])| one.iter().zip(other).map(|(a, b)| a * b).sum();
    let sums: Vec<f64> = one
        .par_chunks(PIECE)
        .zip(other.par_chunks(PIECE))
        .map(of_piece)
        .collect();
    sums.iter().sum()
}

fn add_multiple(vector: &mut [f64], factor: f64, other: &[f64]) {
    vector
        .par_iter_mut()
        .zip(other)
        .with_min_len(PIECE)
        .for_each(|(value, other)| *value += factor * other);
}

/// Scales a vector to length 1, unless it is all zeros. Returns the length that it had.
fn normalize(vector: &mut [f64]) -> f64 {
    let length = dot(vector, vector).sqrt();
    if length > 0.0 {
        vector
            .par_iter_mut()
            .with_min_len(PIECE)
            .for_each(|value| *value /= length);
    }
    length
}
