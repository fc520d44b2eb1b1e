//! The fast path: recognises text that the `url` crate would leave as it is, 32 bytes at a time.

use wide::{u8x16, u8x32};

use crate::sites::Known;
use crate::{Labels, MAX_URL_BYTES, Scheme};

const WINDOW: usize = 32;

/// A URL whose host needs no work: lower-case ASCII labels, no port, no user, not an address.
pub(crate) struct Plain<'a> {
    pub scheme: Option<Scheme>,
    pub host: &'a str,
    pub dots: Dots,
    pub tail: &'a str,
}

impl Plain<'_> {
    #[inline(always)]
    pub fn site(&self) -> Option<Known> {
        Known::find(self.host, Labels::new(self.host, self.dots))
    }
}

/// Where the dots are in the last 64 bytes of a host. The top bit stands for the last byte, so that
/// labels come off the right end without a loop over bytes.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Dots(pub u64);

impl Dots {
    #[inline(always)]
    pub fn of_padded(host: &[u8; WINDOW], length: usize) -> Self {
        Self(bits(equal(u8x32::new(*host), b'.')).unbounded_shl(64 - length as u32))
    }

    pub fn of(host: &str) -> Self {
        if (1..=WINDOW).contains(&host.len()) {
            return Self::of_padded(&window(host.as_bytes(), 0).to_array(), host.len());
        }
        let from_end = host.bytes().rev().take(64).enumerate();
        Self(from_end.fold(0, |dots, (at, byte)| dots | u64::from(byte == b'.') << (63 - at)))
    }
}

/// Splits trimmed text if it is plain. `None` means "ask the `url` crate", not "invalid".
#[inline(always)]
pub(crate) fn plain(text: &str) -> Option<Plain<'_>> {
    let (scheme, rest) = without_scheme(text)?;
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
    Some(Plain {
        scheme,
        host,
        dots: Dots(dots),
        tail,
    })
}

#[inline(always)]
pub(crate) fn without_scheme(text: &str) -> Option<(Option<Scheme>, &str)> {
    let bytes = text.as_bytes();
    let secure = bytes.get(4) == Some(&b's');
    let colon = 4 + usize::from(secure);
    let has_scheme = bytes.starts_with(b"http") && bytes.get(colon..colon + 3) == Some(b"://");
    let scheme = has_scheme.then_some(if secure { Scheme::Https } else { Scheme::Http });
    Some((scheme, text.get(if has_scheme { colon + 3 } else { 0 }..)?))
}

/// How many bytes come before the first `/`, `?` or `#`, if fewer than 32; and those bytes, followed by slashes.
#[inline(always)]
pub(crate) fn padded_host(text: &str) -> Option<(usize, [u8; WINDOW])> {
    const SET_THEN_CLEAR: &[u8] = [[0xff; WINDOW], [0; WINDOW]].as_flattened();
    let start = window(text.as_bytes(), b'/');
    let length = bits(equal(start, b'/') | equal(start, b'?') | equal(start, b'#')).trailing_zeros() as usize;
    if length >= WINDOW {
        return None;
    }
    let in_host = window(&SET_THEN_CLEAR[WINDOW - length..], 0);
    Some((length, (start & in_host | u8x32::splat(b'/') & !in_host).to_array()))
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
        Self {
            allowed: bits(allowed),
            dots: bits(dots),
            dashes: bits(dashes),
        }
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

#[inline(always)]
pub(crate) fn tail_kind(tail: &str) -> TailKind {
    let bytes = tail.as_bytes();
    // Signs are gathered in vectors, and turned into bits once.
    let mut odd = u8x16::splat(0);
    let mut escapes = u8x16::splat(0);
    for_each_pair(bytes, |before, window| {
        let is = |byte| window.simd_eq(u8x16::splat(byte));
        let is_control = window.min(u8x16::splat(0x1f)).simd_eq(window);
        odd |= is_control | is(b'\\') | before.simd_eq(u8x16::splat(b'/')) & is(b'.');
        escapes |= is(b'%') | is(b';') | is(b'(');
    });
    match (odd.to_bitmask(), escapes.to_bitmask()) {
        (0, 0) => TailKind::Literal,
        (0, _) if !has_escaped_dot(bytes) => TailKind::Escaped,
        _ => TailKind::NeedsParsing,
    }
}

/// If parsing would leave a tail as it is, whether that has a query or a fragment.
#[inline(always)]
pub(crate) fn unchanged_tail(tail: &str) -> Option<bool> {
    let bytes = tail.as_bytes();
    let mut changed = u8x16::splat(0);
    let mut escapes = u8x16::splat(0);
    let mut ends = u8x16::splat(0);
    for_each_pair(bytes, |before, window| {
        let is = |byte| window.simd_eq(u8x16::splat(byte));
        let is_between = |low: u8, high: u8| {
            let offset = window - u8x16::splat(low);
            offset.min(u8x16::splat(high - low)).simd_eq(offset)
        };
        // These are all that the standard escapes in any of the three parts, or reads as a slash.
        changed |= !is_between(b'#', b'~') & !is(b'!') | is_between(b'{', b'}');
        changed |= is(b'\'') | is(b'<') | is(b'>') | is(b'\\') | is(b'^') | is(b'`');
        changed |= before.simd_eq(u8x16::splat(b'/')) & is(b'.');
        escapes |= is(b'%');
        ends |= is(b'?') | is(b'#');
    });
    let is_changed = changed.to_bitmask() != 0 || (escapes.to_bitmask() != 0 && has_escaped_dot(bytes));
    (!is_changed).then(|| ends.to_bitmask() != 0 || matches!(bytes, [b'?' | b'#', ..]))
}

/// As `memchr`, which takes longer to start than a short search takes.
#[inline(always)]
pub(crate) fn find(bytes: &[u8], wanted: u8) -> Option<usize> {
    match half_window(bytes, !wanted).simd_eq(u8x16::splat(wanted)).to_bitmask() {
        0 if bytes.len() <= 16 => None,
        0 => memchr::memchr(wanted, bytes),
        found => Some(found.trailing_zeros() as usize),
    }
}

fn has_escaped_dot(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b'%', bytes).any(|at| matches!(bytes[at..], [_, b'2', b'e' | b'E', ..]))
}

/// Shows `visit` every byte but the first, 16 at a time and some twice, beside the bytes that come just before them.
/// A short text is padded with letters.
#[inline(always)]
fn for_each_pair(bytes: &[u8], mut visit: impl FnMut(u8x16, u8x16)) {
    let Some(last) = bytes.last_chunk::<17>() else {
        let padded = padded(bytes, b'a');
        let next = padded >> 8 | u128::from(b'a') << 120;
        return visit(u8x16::new(padded.to_le_bytes()), u8x16::new(next.to_le_bytes()));
    };
    for (before, window) in bytes.as_chunks().0.iter().zip(bytes[1..].as_chunks().0) {
        visit(u8x16::new(*before), u8x16::new(*window));
    }
    let [before @ .., _] = last;
    let [_, window @ ..] = last;
    visit(u8x16::new(*before), u8x16::new(*window));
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

#[inline(always)]
fn half_window(bytes: &[u8], padding: u8) -> u8x16 {
    u8x16::new(
        bytes
            .first_chunk()
            .copied()
            .unwrap_or_else(|| padded(bytes, padding).to_le_bytes()),
    )
}

/// Up to 16 bytes, then padding. It is put together in registers: reading back a copy would stall the processor.
#[inline(always)]
fn padded(bytes: &[u8], padding: u8) -> u128 {
    let length = bytes.len();
    let text = if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << (8 * (length - 8))
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u128::from(u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (length - 4)))
    } else {
        bytes.iter().rfold(0, |text, &byte| text << 8 | u128::from(byte))
    };
    text | u128::from_le_bytes([padding; 16]).unbounded_shl(8 * length as u32)
}

#[inline(always)]
fn window(bytes: &[u8], padding: u8) -> u8x32 {
    if let Some(&whole) = bytes.first_chunk() {
        return u8x32::new(whole);
    }
    let second = bytes.get(16..).unwrap_or_default();
    bytemuck::cast([half_window(bytes, padding), half_window(second, padding)])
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
