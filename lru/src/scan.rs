//! The fast path: recognises text that the `url` crate would leave as it is, 32 bytes at a time.

use wide::u8x32;

use crate::{MAX_URL_BYTES, Scheme};

const WINDOW: usize = 32;

/// A URL whose host needs no work: lower-case ASCII labels, no port, no user, not an address.
pub(crate) struct Plain<'a> {
    pub scheme: Option<Scheme>,
    pub host: &'a str,
    pub dots: Dots,
    pub tail: &'a str,
}

/// Where the dots are in the last 64 bytes of a host. The top bit stands for the last byte, so that
/// labels come off the right end without a loop over bytes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dots(pub u64);

impl Dots {
    pub fn of(host: &str) -> Self {
        if (1..=WINDOW).contains(&host.len()) {
            return Self(bits(equal(window(host.as_bytes(), 0), b'.')) << (64 - host.len()));
        }
        let from_end = host.bytes().rev().take(64).enumerate();
        Self(from_end.fold(0, |dots, (at, byte)| dots | u64::from(byte == b'.') << (63 - at)))
    }
}

/// Splits trimmed text if it is plain. `None` means "ask the `url` crate", not "invalid".
#[inline(always)]
pub(crate) fn plain(text: &str) -> Option<Plain<'_>> {
    let bytes = text.as_bytes();
    let secure = bytes.get(4) == Some(&b's');
    let colon = 4 + usize::from(secure);
    let has_scheme = bytes.starts_with(b"http") && bytes.get(colon..colon + 3) == Some(b"://");
    let scheme = has_scheme.then_some(if secure { Scheme::Https } else { Scheme::Http });
    let rest = text.get(if has_scheme { colon + 3 } else { 0 }..)?;

    let mut masks = HostMasks::of(rest.as_bytes());
    if masks.allowed == u64::from(u32::MAX) {
        masks = masks.followed_by(HostMasks::of(&rest.as_bytes()[WINDOW..]));
    }
    let length = masks.allowed.trailing_ones() as usize;
    let (host, tail) = rest.split_at_checked(length)?;
    if !(1..64).contains(&length) || text.len() > MAX_URL_BYTES {
        return None;
    }
    let dots = masks.dots << (64 - length);
    let dashes = masks.dashes << (64 - length);
    let ends_well = matches!(tail.as_bytes().first(), None | Some(b'/' | b'?' | b'#'));
    let empty_label = (masks.dots & 1 | dots & (dots << 1) | dots >> 63) != 0;
    if !ends_well || dots == 0 || empty_label {
        return None;
    }
    // A last label that starts with a digit may make the host an address; punycode must be validated.
    let last_label_start = host.as_bytes()[length - dots.leading_zeros() as usize];
    if last_label_start.is_ascii_digit() || (dashes & (dashes << 1) != 0 && host.contains("xn--")) {
        return None;
    }
    Some(Plain { scheme, host, dots: Dots(dots), tail })
}

/// One bit for each byte, the first byte lowest.
struct HostMasks {
    allowed: u64,
    dots: u64,
    dashes: u64,
}

impl HostMasks {
    #[inline(always)]
    fn of(bytes: &[u8]) -> Self {
        let window = window(bytes, 0);
        let (dots, dashes) = (equal(window, b'.'), equal(window, b'-'));
        let allowed = between(window, b'a', b'z') | between(window, b'0', b'9') | equal(window, b'_') | dots | dashes;
        Self { allowed: bits(allowed), dots: bits(dots), dashes: bits(dashes) }
    }

    fn followed_by(self, next: Self) -> Self {
        Self {
            allowed: self.allowed | next.allowed << WINDOW,
            dots: self.dots | next.dots << WINDOW,
            dashes: self.dashes | next.dashes << WINDOW,
        }
    }
}

/// What follows the host, as far as matching cares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TailKind {
    /// Its bytes are its stems.
    Literal,
    /// It has percent-escapes or the signs of a session id, but parsing would not move its segments.
    Escaped,
    /// It may have dot segments, backslashes, tabs or line breaks.
    NeedsParsing,
}

#[inline]
pub(crate) fn tail_kind(tail: &str) -> TailKind {
    let bytes = tail.as_bytes();
    let last_start = bytes.len().saturating_sub(WINDOW);
    // Signs are gathered in vectors, and turned into bits once.
    let mut odd = u8x32::splat(0);
    let mut escapes = u8x32::splat(0);
    let mut dot_segments = 0;
    let mut start = 0;
    loop {
        let window = window(&bytes[start..], b'a');
        odd |= between(window, 0, 0x1f) | equal(window, b'\\');
        dot_segments |= bits(equal(window, b'/')) << 1 & bits(equal(window, b'.'));
        escapes |= equal(window, b'%') | equal(window, b';') | equal(window, b'(');
        if start == last_start {
            break;
        }
        // Windows overlap, so that no `/.` falls between two.
        start = (start + WINDOW - 1).min(last_start);
    }
    let escaped_dot = || memchr::memchr_iter(b'%', bytes).any(|at| matches!(bytes[at..], [_, b'2', b'e' | b'E', ..]));
    match (bits(odd) | dot_segments, bits(escapes)) {
        (0, 0) => TailKind::Literal,
        (0, _) if !escaped_dot() => TailKind::Escaped,
        _ => TailKind::NeedsParsing,
    }
}

/// How many bytes come before the next `/`, `?` or `#`.
#[inline(always)]
pub(crate) fn segment_length(bytes: &[u8]) -> usize {
    let window = window(bytes, b'/');
    match bits(equal(window, b'/') | equal(window, b'?') | equal(window, b'#')) {
        0 => memchr::memchr3(b'/', b'?', b'#', bytes).unwrap_or(bytes.len()),
        ends => ends.trailing_zeros() as usize,
    }
}

#[inline(always)]
fn window(bytes: &[u8], padding: u8) -> u8x32 {
    u8x32::from(bytes.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [padding; WINDOW];
        padded[..bytes.len()].copy_from_slice(bytes);
        padded
    }))
}

#[inline(always)]
fn equal(window: u8x32, byte: u8) -> u8x32 {
    window.simd_eq(u8x32::splat(byte))
}

#[inline(always)]
fn between(window: u8x32, low: u8, high: u8) -> u8x32 {
    let offset = window - u8x32::splat(low);
    offset.min(u8x32::splat(high - low)).simd_eq(offset)
}

#[inline(always)]
fn bits(mask: u8x32) -> u64 {
    u64::from(mask.to_bitmask())
}
