//! Sorts each row, and merges its repeated links.

use rayon::prelude::*;

use super::Adjacency;
use crate::Node;
use crate::buffer::Buffer;

/// Rows to a task.
const PIECE: usize = 1 << 12;

/// Some rows, for one thread to change.
struct Piece<'a> {
    /// Where the first row starts in the whole.
    first: u32,
    /// Where each row ends in the whole.
    ends: &'a mut [u32],
    neighbours: &'a mut [Node],
    weights: &'a mut [f64],
}

impl Adjacency {
    /// Unless repeated links `add_up`, there must be no weights.
    pub(super) fn tidied(mut self, add_up: bool) -> Self {
        let repeats: Vec<_> = self.pieces().into_par_iter().map(Piece::sort).collect();
        if !repeats.contains(&true) {
            return self;
        }
        if add_up && self.weights.is_empty() {
            self.weights = Buffer::filled(self.link_count(), 1.0);
        }
        let merge = |(mut piece, has_repeats): (Piece<'_>, bool)| {
            if has_repeats {
                piece.merge_repeats(add_up);
            }
            piece.first
        };
        let firsts: Vec<_> = self.pieces().into_par_iter().zip(repeats).map(merge).collect();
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
            pieces.push(Piece { first, ends, neighbours, weights });
            first = last;
        }
        pieces
    }

    /// Moves each piece, whose links start at its entry in `firsts`, up to the end of the one before.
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
    }
}

impl Piece<'_> {
    /// Says whether any link is repeated.
    fn sort(self) -> bool {
        let mut has_repeats = false;
        let mut entries = Vec::new();
        let mut start = 0;
        for &end in &*self.ends {
            let row = start..(end - self.first) as usize;
            start = row.end;
            let neighbours = &mut self.neighbours[row.clone()];
            if neighbours.is_sorted_by(|a, b| a < b) {
                continue;
            }
            if self.weights.is_empty() {
                neighbours.sort_unstable();
            } else {
                let weights = &mut self.weights[row];
                entries.clear();
                entries.extend(neighbours.iter().copied().zip(weights.iter().copied()));
                // Stable, so that weights add up in the order in which they came.
                entries.sort_by_key(|&(neighbour, _)| neighbour);
                for (at, &entry) in entries.iter().enumerate() {
                    (neighbours[at], weights[at]) = entry;
                }
            }
            has_repeats = has_repeats || neighbours.windows(2).any(|pair| pair[0] == pair[1]);
        }
        has_repeats
    }

    /// Leaves a gap after the last row.
    fn merge_repeats(&mut self, add_up: bool) {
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
