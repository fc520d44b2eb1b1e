//! The principal eigenvector of a symmetric matrix with no negative eigenvalue, by the Lanczos method (1950).
//!
//! Plain iteration would need thousands of products where the two largest eigenvalues are close.

use rayon::prelude::*;

use crate::Error;

const TOLERANCE: f64 = 1e-12;
const MAX_PRODUCTS: usize = 100_000;
/// The basis may hold this many numbers. When it is full, the method starts again from its best vector.
const BASIS_NUMBERS: usize = 1 << 25;
const PIECE: usize = 1 << 12;

/// Turns `vector` into its part along the principal eigenvectors, of length 1. `multiply` applies the matrix.
pub(super) fn find_principal(
    vector: &mut Vec<f64>,
    mut multiply: impl FnMut(&[f64], &mut [f64]) -> Result<(), Error>,
) -> Result<(), Error> {
    let size = vector.len();
    let most_vectors = (BASIS_NUMBERS / size.max(1)).clamp(10, 1000);
    for _ in 0..MAX_PRODUCTS / most_vectors {
        if normalize(vector) == 0.0 {
            return Ok(());
        }
        let mut basis = vec![std::mem::replace(vector, vec![0.0; size])];
        // The matrix in that basis is tridiagonal.
        let mut diagonal = Vec::new();
        let mut beside = Vec::<f64>::new();
        loop {
            let last = basis.len() - 1;
            let mut next = vec![0.0; size];
            multiply(&basis[last], &mut next)?;
            if last > 0 {
                add_multiple(&mut next, -beside[last - 1], &basis[last - 1]);
            }
            diagonal.push(dot(&next, &basis[last]));
            add_multiple(&mut next, -diagonal[last], &basis[last]);
            let length = normalize(&mut next);

            let (value, coordinates) = principal_of_tridiagonal(&diagonal, &beside);
            let has_converged = length * coordinates[last] <= TOLERANCE * value;
            if has_converged || basis.len() == most_vectors {
                for (coordinate, own) in coordinates.into_iter().zip(&basis) {
                    add_multiple(vector, coordinate, own);
                }
                if has_converged {
                    return Ok(());
                }
                break;
            }
            beside.push(length);
            basis.push(next);
        }
    }
    Err(Error::HitsNotConverged)
}

/// The largest eigenvalue, by bisection, and its vector, by inverse iteration. No entry of the matrix is negative.
fn principal_of_tridiagonal(diagonal: &[f64], beside: &[f64]) -> (f64, Vec<f64>) {
    let most = |values: &[f64]| values.iter().fold(0.0, |most: f64, &value| most.max(value));
    let mut low = most(diagonal);
    let mut high = 2.0 * (low + 2.0 * most(beside));
    let mut pivots = vec![0.0; diagonal.len()];
    for _ in 0..60 {
        let middle = low.midpoint(high);
        if factorize(middle, diagonal, beside, &mut pivots) {
            high = middle;
        } else {
            low = middle;
        }
    }
    factorize(high, diagonal, beside, &mut pivots);

    let mut vector = vec![1.0; diagonal.len()];
    for _ in 0..3 {
        for at in 1..vector.len() {
            vector[at] += beside[at - 1] * vector[at - 1] / pivots[at - 1];
        }
        for at in (0..vector.len()).rev() {
            let later = beside.get(at).map_or(0.0, |beside| beside * vector[at + 1]);
            vector[at] = (vector[at] + later) / pivots[at];
        }
        normalize(&mut vector);
    }
    (high, vector)
}

/// Finds the pivots of `shift` × I less the matrix. They are all positive only if `shift` is above every eigenvalue.
fn factorize(shift: f64, diagonal: &[f64], beside: &[f64], pivots: &mut [f64]) -> bool {
    for at in 0..diagonal.len() {
        let earlier = if at == 0 {
            0.0
        } else {
            beside[at - 1] * beside[at - 1] / pivots[at - 1]
        };
        pivots[at] = shift - diagonal[at] - earlier;
        if pivots[at] <= 0.0 {
            return false;
        }
    }
    true
}

/// In fixed pieces, so that the result does not depend on the threads.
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

/// Gives the length that the vector had.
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
