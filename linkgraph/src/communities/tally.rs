//! Adding up a node's ties by the set that they lead to.

use prefetch_index::prefetch_index;

use super::rows::Tie;

/// Sums positive weights by label. The time depends on how many labels are met, not on how many there are.
///
/// Beside each sum it keeps a value of the caller's, so that one read from memory brings both.
pub(super) struct Tally<T = ()> {
    slots: Vec<Slot<T>>,
    /// The first `count` are the labels whose sum is not 0. There is one spare place, because every label is written.
    met: Vec<u32>,
    count: usize,
}

struct Slot<T> {
    sum: f64,
    value: T,
}

/// A label that was met, with the sum of the weights that led to it and the caller's value.
pub(super) struct Entry<T> {
    pub label: u32,
    pub sum: f64,
    pub value: T,
}

impl Tally {
    pub fn new(labels: usize) -> Self {
        Self::with_values(std::iter::repeat_n((), labels))
    }
}

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            met: vec![0],
            count: 0,
        }
    }
}

impl<T: Copy> Tally<T> {
    /// With a label for each value.
    pub fn with_values(values: impl Iterator<Item = T>) -> Self {
        let slots: Vec<_> = values.map(|value| Slot { sum: 0.0, value }).collect();
        Self {
            met: vec![0; slots.len() + 1],
            slots,
            count: 0,
        }
    }

    /// Adds the next label.
    pub fn push(&mut self, value: T) {
        self.slots.push(Slot { sum: 0.0, value });
        self.met.push(0);
    }

    /// Removes all labels.
    pub fn clear(&mut self) {
        self.slots.clear();
        self.met.truncate(1);
    }

    /// Adds the weight of each tie to the sum of its neighbour's label.
    #[inline(always)]
    pub fn add(&mut self, ties: &[Tie], labels: &[u32]) {
        let mut count = self.count;
        for &(other, weight) in ties {
            let label = labels[other as usize];
            // Whether a label is new cannot be predicted, so it is written either way.
            let sum = &mut self.slots[label as usize].sum;
            self.met[count] = label;
            count += usize::from(*sum == 0.0);
            *sum += f64::from(weight);
        }
        self.count = count;
    }

    #[inline(always)]
    pub fn prefetch(&self, label: u32) {
        prefetch_index(&self.slots, label as usize);
    }

    pub fn sum(&self, label: u32) -> f64 {
        self.slots[label as usize].sum
    }

    pub fn value_mut(&mut self, label: u32) -> &mut T {
        &mut self.slots[label as usize].value
    }

    /// The labels in the order in which they were met.
    ///
    /// The iterator sets each sum back to 0 as it goes, so the caller must run it to its end.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = Entry<T>> {
        let met = &self.met[..self.count];
        self.count = 0;
        met.iter().map(|&label| {
            let slot = &mut self.slots[label as usize];
            let sum = slot.sum;
            slot.sum = 0.0;
            Entry {
                label,
                sum,
                value: slot.value,
            }
        })
    }
}
