//! Adding up a node's ties by the set that they lead to.

use prefetch_index::prefetch_index;

use super::rows::Tie;

/// Sums positive weights by label, at a cost that follows the labels met and not their range.
///
/// Beside each sum it keeps a value of the caller's, so that one read from memory brings both.
pub(super) struct Tally<T = ()> {
    slots: Vec<Slot<T>>,
    met: Vec<u32>,
    count: usize,
}

struct Slot<T> {
    sum: f64,
    value: T,
}

impl Tally {
    pub fn new(labels: usize) -> Self {
        Self::with_values((0..labels).map(drop))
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

    pub fn value(&mut self, label: u32) -> &mut T {
        &mut self.slots[label as usize].value
    }

    /// The labels in the order in which they were met, with their sums and values. Must be run to its end, which
    /// leaves every sum at 0.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, f64, T)> {
        self.met[..std::mem::take(&mut self.count)].iter().map(|&label| {
            let slot = &mut self.slots[label as usize];
            (label, std::mem::take(&mut slot.sum), slot.value)
        })
    }
}
