//! Many short texts, end to end.

use crate::buffer::{Buffer, Pages, prefetch};

/// A list of texts, in which each costs its bytes and four more.
///
/// Those four hold the low `BITS` bits of an offset. Only tests lower `BITS`.
#[derive(Debug, Clone)]
pub(crate) struct Texts<const BITS: u32 = 32> {
    bytes: Buffer<u8>,
    /// The low bits of where each text starts, and of where the last one ends.
    bounds: Buffer<u32>,
    /// The indices in `bounds` at which the high bits go up by one. It is empty for the first 4 GiB.
    carries: Vec<usize>,
}

impl<const BITS: u32> Default for Texts<BITS> {
    fn default() -> Self {
        Self {
            bytes: Buffer::default(),
            bounds: Buffer::zeroed(1),
            carries: Vec::new(),
        }
    }
}

impl<const BITS: u32> Texts<BITS> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "the texts are known to be UTF-8")]
    pub fn get(&self, index: usize) -> &str {
        // SAFETY: these are exactly the bytes of one `str` that was given to `push`.
        // Checking them again would take longer than most callers spend on a text.
        unsafe { str::from_utf8_unchecked(&self.bytes[self.bound(index)..self.bound(index + 1)]) }
    }

    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
        let end = self.bytes.len() as u64;
        while end >> BITS > self.carries.len() as u64 {
            self.carries.push(self.bounds.len());
        }
        self.bounds.push((end % (1 << BITS)) as u32);
    }

    pub fn upcoming(&mut self) -> [Option<Pages>; 2] {
        [self.bytes.upcoming(), self.bounds.upcoming()]
    }

    pub fn clear(&mut self) {
        self.bytes.truncate(0);
        self.bounds.truncate(1);
        self.carries.clear();
    }

    /// Starts to bring these texts into the cache, all at once.
    #[inline]
    pub fn prefetch(&self, indices: impl Iterator<Item = usize> + Clone) {
        self.prefetch_bounds(indices.clone());
        self.prefetch_bytes(indices);
    }

    /// The first step of a prefetch: fetches where the texts start. An index past the end does no harm.
    #[inline(always)]
    pub fn prefetch_bounds(&self, indices: impl Iterator<Item = usize>) {
        for index in indices {
            prefetch(&self.bounds, index.min(self.len()));
        }
    }

    /// The second step of a prefetch: reads where the texts start, and fetches their bytes.
    #[inline(always)]
    pub fn prefetch_bytes(&self, indices: impl Iterator<Item = usize>) {
        let Some(last) = self.len().checked_sub(1) else { return };
        for index in indices {
            let index = index.min(last);
            prefetch(&self.bytes, self.bound(index));
            prefetch(&self.bytes, self.bound(index + 1).wrapping_sub(1));
        }
    }

    /// The 16 bytes of a text after its first `skip`, as a number that sorts as they do, with zeros past the end.
    #[inline(always)]
    pub fn window(&self, index: usize, skip: usize) -> u128 {
        let end = self.bound(index + 1);
        let start = end.min(self.bound(index) + skip);
        // Reading on into the next texts, and masking them, beats a copy of unknown length.
        let rest = &self.bytes[start..];
        let window = match rest.first_chunk() {
            Some(&bytes) => u128::from_be_bytes(bytes),
            None => padded(rest),
        };
        if end - start < 16 {
            window & !(u128::MAX >> (8 * (end - start)))
        } else {
            window
        }
    }

    #[inline(always)]
    fn bound(&self, index: usize) -> usize {
        let low = self.bounds[index] as usize;
        if self.carries.is_empty() {
            return low;
        }
        let high = self.carries.partition_point(|&carry| carry <= index) as u64;
        (high << BITS) as usize + low
    }
}

/// Fewer than 16 bytes, as the high bytes of a number.
#[cold]
#[inline(never)]
fn padded(bytes: &[u8]) -> u128 {
    u128::from_be_bytes(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_go_on_past_their_low_bits() {
        let mut rng = fastrand::Rng::with_seed(1);
        let expected: Vec<_> = (0..500)
            .map(|index| format!("é{index}").repeat(rng.usize(..9)))
            .collect();
        let mut texts = Texts::<4>::default();
        for _ in 0..2 {
            texts.clear();
            for text in &expected {
                texts.push(text);
            }
            assert!((0..texts.len()).map(|index| texts.get(index)).eq(&expected));
        }
    }
}
