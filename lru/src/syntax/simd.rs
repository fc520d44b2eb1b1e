//! Searching and comparing 16 or 32 bytes at a time.

use wide::{u8x16, u8x32};

/// How many bytes the widest vector holds.
pub(crate) const WINDOW: usize = 32;
const HALF_WINDOW: usize = WINDOW / 2;

/// The position of a byte. On a short text this is faster than `memchr`, which takes a while to start.
#[inline(always)]
pub(crate) fn find(bytes: &[u8], wanted: u8) -> Option<usize> {
    match half_window(bytes, !wanted).simd_eq(u8x16::splat(wanted)).to_bitmask() {
        0 if bytes.len() <= HALF_WINDOW => None,
        0 => memchr::memchr(wanted, bytes),
        found => Some(found.trailing_zeros() as usize),
    }
}

/// Calls `visit(before, window)` for each 16 bytes after the first byte. `before` is the window moved one byte back,
/// so that pairs of bytes can be tested. Some bytes are visited twice, and a short text is padded with letters.
#[inline(always)]
pub(crate) fn for_each_pair(bytes: &[u8], mut visit: impl FnMut(u8x16, u8x16)) {
    let Some(last) = bytes.last_chunk::<{ HALF_WINDOW + 1 }>() else {
        let before = padded(bytes, b'a');
        let window = before >> 8 | u128::from(b'a') << (u128::BITS - 8);
        visit(u8x16::from(before.to_le_bytes()), u8x16::from(window.to_le_bytes()));
        return;
    };
    for (before, window) in bytes.as_chunks().0.iter().zip(bytes[1..].as_chunks().0) {
        visit(u8x16::from(*before), u8x16::from(*window));
    }

    // The last window overlaps the one before it.
    let [before @ .., _] = last;
    let [_, window @ ..] = last;
    visit(u8x16::from(*before), u8x16::from(*window));
}

/// How many bytes come before the next `/`, `?` or `#`.
#[inline(always)]
pub(crate) fn segment_length(bytes: &[u8]) -> usize {
    let window = half_window(bytes, b'/');
    let is = |byte| window.simd_eq(u8x16::splat(byte));
    match (is(b'/') | is(b'?') | is(b'#')).to_bitmask() {
        0 => memchr::memchr3(b'/', b'?', b'#', bytes).unwrap_or(bytes.len()),
        ends => ends.trailing_zeros() as usize,
    }
}

/// The first 16 bytes, padded if there are fewer.
#[inline(always)]
fn half_window(bytes: &[u8], padding: u8) -> u8x16 {
    u8x16::from(match bytes.first_chunk() {
        Some(&whole) => whole,
        None => padded(bytes, padding).to_le_bytes(),
    })
}

/// Up to 16 bytes, then padding. It is put together in registers: reading back a copy would stall the processor.
#[inline(always)]
fn padded(bytes: &[u8], padding: u8) -> u128 {
    let length = bytes.len();
    // Two overlapping reads of eight bytes, or else of four, cover any length from four up.
    let text = if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << (8 * (length - 8))
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4)))
    } else {
        bytes.iter().rfold(0, |text, &byte| text << 8 | u128::from(byte))
    };
    text | u128::from_le_bytes([padding; HALF_WINDOW]).unbounded_shl(8 * length as u32)
}

/// The first 32 bytes, padded if there are fewer.
#[inline(always)]
pub(crate) fn window(bytes: &[u8], padding: u8) -> u8x32 {
    if let Some(&whole) = bytes.first_chunk() {
        return u8x32::from(whole);
    }
    let second = bytes.get(HALF_WINDOW..).unwrap_or_default();
    bytemuck::cast([half_window(bytes, padding), half_window(second, padding)])
}

/// Marks the bytes that equal `byte`.
#[inline(always)]
pub(crate) fn equal(window: u8x32, byte: u8) -> u8x32 {
    window.simd_eq(u8x32::splat(byte))
}

/// Marks the bytes from `low` to `high`, both included.
#[inline(always)]
pub(crate) fn between(window: u8x32, low: u8, high: u8) -> u8x32 {
    let offset = window - u8x32::splat(low);
    offset.min(u8x32::splat(high - low)).simd_eq(offset)
}

/// One bit for each marked byte, with the first byte lowest.
#[inline(always)]
pub(crate) fn bits(mask: u8x32) -> u64 {
    u64::from(mask.to_bitmask())
}
