//! Sorts each row, and merges its repeated links.

use rayon::prelude::*;

use super::Adjacency;
use crate::Node;
use crate::buffer::Buffer;

/// How many rows a thread takes at a time.
const PIECE: usize = 1 << 12;

/// What to do with the repeats of a link.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repeats {
    /// Add their weights to the link's.
    AddUp,
    /// Drop them. The rows must have no weights.
    Drop,
}

/// Some rows, for one thread to change.
struct Piece<'a> {
    /// Where the first row starts among the links of all rows.
    first: u32,
    /// Where each row ends among the links of all rows.
    ends: &'a mut [u32],
    neighbours: &'a mut [Node],
    weights: &'a mut [f64],
}

impl Adjacency {
    /// Sorts each row, and merges its repeated links.
    pub(super) fn tidied(mut self, repeats: Repeats) -> Self {
        let have_repeats: Vec<_> = self.pieces().into_par_iter().map(Piece::sort).collect();
        if !have_repeats.contains(&true) {
            return self;
        }
        if repeats == Repeats::AddUp && self.weights.is_empty() {
            self.weights = Buffer::filled(self.link_count(), 1.0);
        }

        let pieces = self.pieces();
        let firsts: Vec<_> = pieces.iter().map(|piece| piece.first).collect();
        pieces
            .into_par_iter()
            .zip(have_repeats)
            .for_each(|(mut piece, has_repeats)| {
                if has_repeats {
                    piece.merge_repeats(repeats);
                }
            });
        self.close_gaps(&firsts);
        self
    }

    fn pieces(&mut self) -> Vec<Piece<'_>> {
        let mut neighbours = &mut *self.neighbours;
        let mut weights = &mut *self.weights;
        let mut pieces = Vec::new();
        let mut first = 0;
        for ends in self.starts[1..].chunks_mut(PIECE) {
            let last = ends[ends.len() - 1];
            let links = ..(last - first) as usize;
            let neighbours = neighbours.split_off_mut(links).unwrap_or_default();
            let weights = weights.split_off_mut(links).unwrap_or_default();
            pieces.push(Piece {
                first,
                ends,
                neighbours,
                weights,
            });
            first = last;
        }
        pieces
    }

    /// Moves each piece back to the end of the piece before it. `firsts` has the position of each piece's first link.
    fn close_gaps(&mut self, firsts: &[u32]) {
        let mut kept = 0;
        for (ends, &first) in self.starts[1..].chunks_mut(PIECE).zip(firsts) {
            let links = first as usize..ends[ends.len() - 1] as usize;
            self.neighbours.copy_within(links.clone(), kept);
            if !self.weights.is_empty() {
                self.weights.copy_within(links.clone(), kept);
            }
            for end in ends {
                *end -= first - kept as u32;
            }
            kept += links.len();
        }
        self.neighbours.truncate(kept);
        self.weights.truncate(kept);
        self.neighbours.shrink();
        self.weights.shrink();
    }
}

impl Piece<'_> {
    /// Sorts each row, and returns whether any link is repeated.
    fn sort(self) -> bool {
        let mut has_repeats = false;
        let mut start = 0;
        for &end in &*self.ends {
            let row = start..(end - self.first) as usize;
            start = row.end;
            let neighbours = &mut self.neighbours[row.clone()];
            if neighbours.is_sorted_by(|a, b| a < b) {
                continue;
            }
            let weights = self.weights.get_mut(row).unwrap_or_default();
            has_repeats |= match neighbours.len() {
                ..=4 if weights.is_empty() => sort_any_row(neighbours, weights),
                ..=8 => sort_short_row::<8>(neighbours, weights),
                9..=16 => sort_short_row::<16>(neighbours, weights),
                17..=32 => sort_short_row::<32>(neighbours, weights),
                _ => sort_any_row(neighbours, weights),
            };
        }
        has_repeats
    }

    /// Merges the repeated links of sorted rows. That leaves a gap after the last row.
    fn merge_repeats(&mut self, repeats: Repeats) {
        let add_up = repeats == Repeats::AddUp;
        let mut kept = 0;
        let mut start = 0;
        for end in &mut *self.ends {
            let row = start..(*end - self.first) as usize;
            start = row.end;
            let mut previous = None;
            for at in row {
                let neighbour = self.neighbours[at];
                if previous != Some(neighbour) {
                    self.neighbours[kept] = neighbour;
                    if add_up {
                        self.weights[kept] = self.weights[at];
                    }
                    kept += 1;
                } else if add_up {
                    self.weights[kept - 1] += self.weights[at];
                }
                previous = Some(neighbour);
            }
            *end = self.first + kept as u32;
        }
    }
}

/// Sorts a row, and returns whether any link is repeated.
///
/// The sort is stable, so that weights add up in the order in which they came.
#[inline(always)]
fn sort_any_row(neighbours: &mut [Node], weights: &mut [f64]) -> bool {
    if weights.is_empty() {
        neighbours.sort_unstable();
    } else {
        let mut entries: Vec<_> = neighbours.iter().copied().zip(weights.iter().copied()).collect();
        entries.sort_by_key(|&(neighbour, _)| neighbour);
        for (at, (neighbour, weight)) in entries.into_iter().enumerate() {
            neighbours[at] = neighbour;
            weights[at] = weight;
        }
    }
    neighbours.windows(2).any(|pair| pair[0] == pair[1])
}

/// As [`sort_any_row`], for a row of at most `N` links.
///
/// A link's place is the number of links that go before it. Counting those takes a few vector instructions, where an
/// insertion sort would mispredict a branch.
#[inline(always)]
fn sort_short_row<const N: usize>(neighbours: &mut [Node], weights: &mut [f64]) -> bool {
    let mut unsorted = [0; N];
    unsorted[..neighbours.len()].copy_from_slice(neighbours);
    let mut places = [0u32; N];
    for &other in &*neighbours {
        for (place, &neighbour) in places.iter_mut().zip(&unsorted) {
            *place += u32::from(other < neighbour);
        }
    }

    // Repeats of a link have the same place so far. Each goes after those that came before it.
    let mut taken = [0; N];
    let mut has_repeats = false;
    for (place, &neighbour) in places.iter_mut().zip(&unsorted).take(neighbours.len()) {
        // `% N` changes no place, but spares a bounds check.
        let equals_before = &mut taken[*place as usize % N];
        has_repeats |= *equals_before > 0;
        *place += *equals_before;
        *equals_before += 1;
        neighbours[*place as usize] = neighbour;
    }

    if !weights.is_empty() {
        let mut unsorted = [0.0; N];
        unsorted[..weights.len()].copy_from_slice(weights);
        for (&place, &weight) in places.iter().zip(&unsorted).take(weights.len()) {
            weights[place as usize] = weight;
        }
    }
    has_repeats
}
