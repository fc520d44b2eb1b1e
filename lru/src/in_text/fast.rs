//! The ordinary stretches of a URL, read 32 bytes at a time.

use wide::u8x32;

use crate::syntax::simd::{WINDOW, between};

/// The length of the host at the start of a text, if it is short, in lower-case ASCII, plainly valid, and followed
/// by a slash. `None` means that the slower reader must decide.
#[inline]
pub(super) fn ordinary_host(text: &str) -> Option<usize> {
    let window = window(text.as_bytes());
    let letters = between(window, b'a', b'z').to_bitmask();
    let digits = between(window, b'0', b'9').to_bitmask();
    let signs = between(window, b'-', b'.').to_bitmask();
    let length = (letters | digits | signs).trailing_ones() as usize;
    if length == WINDOW || text.as_bytes().get(length) != Some(&b'/') {
        return None;
    }

    let in_host = (1 << length) - 1;
    // A dot or a dash comes first, or comes next to another.
    let has_stray_sign = (signs & 1 | signs & (signs >> 1) & in_host) != 0;
    let last_non_letter = (!letters & in_host).checked_ilog2()? as usize;
    let has_suffix = text.as_bytes()[last_non_letter] == b'.' && length - last_non_letter > 2;
    (has_suffix && !has_stray_sign).then_some(length)
}

/// How many bytes at the start of a text belong to a path wherever they come in it: ASCII letters and digits,
/// and `/-_%=+`.
#[inline]
pub(super) fn ordinary_path(text: &str) -> usize {
    let mut length = 0;
    loop {
        let window = window(&text.as_bytes()[length..]);
        let mut ordinary = between(window, b'a', b'z') | between(window, b'A', b'Z') | between(window, b'0', b'9');
        for sign in *b"/-_%=+" {
            ordinary |= window.simd_eq(u8x32::splat(sign));
        }
        let run = ordinary.to_bitmask().trailing_ones() as usize;
        length += run;
        if run < WINDOW {
            return length;
        }
    }
}

/// The first bytes of a text, with spaces after its end.
#[inline]
fn window(bytes: &[u8]) -> u8x32 {
    u8x32::from(bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [b' '; WINDOW];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    }))
}
