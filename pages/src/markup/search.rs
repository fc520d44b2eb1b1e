//! Searches that mostly end within a few bytes, where `memchr` would take longer to start than they take.

use wide::u8x16;

const WINDOW_BYTES: usize = 16;

/// Sixteen bytes of the markup. Its tests set all the bits of each byte that passes.
#[derive(Clone, Copy)]
pub(super) struct Window(u8x16);

impl Window {
    #[inline(always)]
    pub fn is(self, byte: u8) -> u8x16 {
        self.0.simd_eq(u8x16::splat(byte))
    }

    /// Tests for the range `low..=high`. A smaller byte wraps round in the subtraction, and fails too.
    #[inline(always)]
    pub fn is_between(self, low: u8, high: u8) -> u8x16 {
        let offset = self.0 - u8x16::splat(low);
        offset.min(u8x16::splat(high - low)).simd_eq(offset)
    }

    #[inline(always)]
    pub fn is_space(self) -> u8x16 {
        self.is(b' ') | self.is(b'\n') | self.is(b'\t') | self.is(b'\r') | self.is(b'\x0c')
    }

    /// Tests for a byte that may not stand for itself.
    #[inline(always)]
    pub fn is_escape(self) -> u8x16 {
        self.is(b'&') | self.is(b'\r') | self.is(0)
    }
}

/// The position of the first byte from `start` on that passes the test, or else the length.
#[inline(always)]
pub(super) fn find(bytes: &[u8], start: usize, test: impl Fn(Window) -> u8x16) -> usize {
    find_by::<1>(bytes, start, test)
}

/// As [`find`], for runs that are often longer than a window.
///
/// It takes four windows in a step, because the processor mispredicts the end of a loop with many steps.
#[inline(always)]
pub(super) fn find_far(bytes: &[u8], start: usize, test: impl Fn(Window) -> u8x16) -> usize {
    find_by::<4>(bytes, start, test)
}

#[inline(always)]
fn find_by<const WINDOWS: usize>(bytes: &[u8], start: usize, test: impl Fn(Window) -> u8x16) -> usize {
    let mut rest = &bytes[start..];
    while let Some((step, after)) = rest.split_at_checked(WINDOW_BYTES * WINDOWS) {
        let mut passed = 0_u64;
        for (number, window) in step.as_chunks().0.iter().enumerate() {
            passed |= u64::from(test(Window(u8x16::from(*window))).to_bitmask()) << (WINDOW_BYTES * number);
        }
        if passed != 0 {
            return bytes.len() - rest.len() + passed.trailing_zeros() as usize;
        }
        rest = after;
    }
    bytes.len() - rest.len() + find_in_last(rest, &test)
}

/// Tests, one by one, the last bytes of the markup, which are too few for a step.
#[cold]
fn find_in_last(rest: &[u8], test: &dyn Fn(Window) -> u8x16) -> usize {
    rest.iter()
        .position(|&byte| test(Window(u8x16::splat(byte))).to_bitmask() != 0)
        .unwrap_or(rest.len())
}
