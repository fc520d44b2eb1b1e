//! A host's labels, from the right.

use wide::u8x32;

use super::simd::{WINDOW, bits, equal, window};

/// Where the dots are in the last 64 bytes of a host. The top bit stands for the last byte, so that
/// labels come off the right end without a loop over bytes.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Dots(pub u64);

impl Dots {
    /// How many bytes of a host it describes.
    pub const BYTES: usize = u64::BITS as usize;
    /// Makes a whole host one label.
    pub const NONE: Self = Self(0);

    /// For a host that takes the first `length` bytes of a window.
    #[inline(always)]
    pub fn of_padded(host: &[u8; WINDOW], length: usize) -> Self {
        Self(bits(equal(u8x32::from(*host), b'.')).unbounded_shl(u64::BITS - length as u32))
    }

    pub fn of(host: &str) -> Self {
        if (1..=WINDOW).contains(&host.len()) {
            return Self::of_padded(&window(host.as_bytes(), 0).to_array(), host.len());
        }
        let mut dots = 0;
        for (from_end, byte) in host.bytes().rev().take(Self::BYTES).enumerate() {
            dots |= u64::from(byte == b'.') << (Self::BYTES - 1 - from_end);
        }
        Self(dots)
    }
}

/// The labels of a host, from the right.
#[derive(Debug, Clone)]
pub(crate) struct Labels<'a> {
    rest: Option<&'a [u8]>,
    dots: Dots,
}

impl<'a> Labels<'a> {
    #[inline(always)]
    pub(crate) fn new(host: &'a str, dots: Dots) -> Self {
        Self {
            rest: Some(host.as_bytes()),
            dots,
        }
    }

    pub(crate) fn of(host: &'a str) -> Self {
        Self::new(host, Dots::of(host))
    }

    /// Takes a label off a host that is longer than `Dots` can describe.
    #[cold]
    fn next_of_long_host(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let dot = memchr::memrchr(b'.', rest);
        self.rest = dot.map(|dot| &rest[..dot]);
        self.dots = Dots::of(self.rest.and_then(|rest| str::from_utf8(rest).ok()).unwrap_or_default());
        &rest[dot.map_or(0, |dot| dot + 1)..]
    }
}

impl<'a> Iterator for Labels<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest?;
        if rest.len() >= Dots::BYTES {
            return Some(self.next_of_long_host(rest));
        }
        let length = (self.dots.0.leading_zeros() as usize).min(rest.len());
        let (before, label) = rest.split_at(rest.len() - length);
        self.rest = before.split_last().map(|(_, before)| before);
        // The label and its dot go in two shifts, because one shift of 64 would overflow.
        self.dots.0 = self.dots.0 << length << 1;
        Some(label)
    }
}
