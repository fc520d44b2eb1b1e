//! Stable counting sorts.

use bytemuck::Pod;

use crate::buffer::{Buffer, LOOKAHEAD, prefetch};

/// Where the next item of each row goes.
///
/// A row's cursor is kept one place late, so that filling the row moves it on to be the next row's start.
pub(crate) struct Cursors {
    cursors: Buffer<u32>,
    total: u32,
}

impl Cursors {
    /// `items` gives the row of each item.
    pub fn new(rows: usize, items: impl Iterator<Item = u32>) -> Self {
        let mut cursors = Buffer::zeroed(rows + 1);
        let counts = &mut cursors[1..];
        items.for_each(|row| counts[row as usize] += 1);
        let mut total = 0;
        for count in counts {
            total += std::mem::replace(count, total);
        }
        Self { cursors, total }
    }

    /// The place of a row's next item.
    #[inline(always)]
    pub fn take(&mut self, row: u32) -> u32 {
        let cursor = &mut self.cursors[row as usize + 1];
        *cursor += 1;
        *cursor - 1
    }

    /// Turns each item's row into its place.
    pub fn replace_by_places(&mut self, items: &mut [u32]) {
        for at in 0..items.len() {
            if let Some(&ahead) = items.get(at + LOOKAHEAD) {
                prefetch(&self.cursors, ahead as usize + 1);
            }
            items[at] = self.take(items[at]);
        }
    }

    /// Where each row starts and the last one ends, once every place is taken.
    pub fn into_starts(self) -> Buffer<u32> {
        self.cursors
    }

    /// The same, while no place is taken.
    pub fn into_unused_starts(mut self) -> Buffer<u32> {
        self.cursors[0] = self.total;
        self.cursors.rotate_left(1);
        self.cursors
    }
}

/// Each value at its place.
pub(super) fn scatter<T: Pod>(values: &[T], places: &[u32]) -> Buffer<T> {
    let mut buffer = Buffer::zeroed(values.len());
    let sorted = &mut *buffer;
    for (at, (&value, &place)) in values.iter().zip(places).enumerate() {
        if let Some(&ahead) = places.get(at + LOOKAHEAD) {
            prefetch(sorted, ahead as usize);
        }
        sorted[place as usize] = value;
    }
    buffer
}

/// Sorts `(row, value)` by row. Gives where each row starts, and the values.
pub(crate) fn bucket<T: Copy + Default>(
    rows: usize,
    items: impl Iterator<Item = (u32, T)> + Clone,
) -> (Vec<u32>, Vec<T>) {
    let mut cursors = Cursors::new(rows, items.clone().map(|(row, _)| row));
    let mut values = vec![T::default(); cursors.total as usize];
    items.for_each(|(row, value)| values[cursors.take(row) as usize] = value);
    (cursors.into_starts().to_vec(), values)
}
