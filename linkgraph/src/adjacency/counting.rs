//! Stable counting sorts.

use std::ops::Range;

use bytemuck::Pod;

use crate::buffer::{Buffer, LOOKAHEAD, prefetch};

/// Where the next item of each row goes.
///
/// The cursor of row `r` is at index `r + 1`. When the row is full, its cursor has become the start of row `r + 1`.
pub(crate) struct Cursors {
    cursors: Buffer<u32>,
    total: u32,
}

impl Cursors {
    /// `items` gives the row of each item.
    pub fn new(rows: usize, items: impl Iterator<Item = u32>) -> Self {
        let mut cursors = Buffer::zeroed(rows + 1);
        let counts = &mut cursors[1..];
        for row in items {
            counts[row as usize] += 1;
        }

        // Each count becomes the sum of the counts before it.
        let mut total = 0;
        for cursor in counts {
            let count = *cursor;
            *cursor = total;
            total += count;
        }
        Self { cursors, total }
    }

    /// Takes the place for a row's next item.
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

    /// Where each row starts and the last one ends, if no place was taken.
    pub fn into_unused_starts(mut self) -> Buffer<u32> {
        self.cursors[0] = self.total;
        self.cursors.rotate_left(1);
        self.cursors
    }
}

/// Moves `values[i]` to the index `places[i]` of a new buffer.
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

/// Values sorted into numbered buckets, such as the members of each group. In a bucket, values keep their order.
pub(crate) struct Buckets {
    /// Where each bucket starts in `values`, and where the last one ends.
    starts: Vec<u32>,
    values: Vec<u32>,
}

impl Buckets {
    /// `items` are pairs of a bucket, which is below `count`, and a value.
    pub fn new(count: usize, items: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut cursors = Cursors::new(count, items.clone().map(|(bucket, _)| bucket));
        let mut values = vec![0; cursors.total as usize];
        for (bucket, value) in items {
            values[cursors.take(bucket) as usize] = value;
        }
        Self {
            starts: cursors.into_starts().to_vec(),
            values,
        }
    }

    /// The nodes that have each of `count` labels, given each node's label.
    pub fn of_nodes(count: usize, labels: &[u32]) -> Self {
        Self::new(count, labels.iter().copied().zip(0..labels.len() as u32))
    }

    /// The values of all buckets, end to end.
    pub fn values(&self) -> &[u32] {
        &self.values
    }

    /// Where a bucket is among the [`values`](Self::values).
    #[inline]
    pub fn span(&self, bucket: usize) -> Range<usize> {
        self.starts[bucket] as usize..self.starts[bucket + 1] as usize
    }

    /// The values of each bucket.
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.starts.len() - 1).map(|bucket| &self.values[self.span(bucket)])
    }
}
