//! The fast path: recognises text that the `url` crate would leave as it is, 32 bytes at a time.

use wide::{u8x16, u8x32};

use super::labels::{Dots, Labels};
use super::parse::Scheme;
use super::simd::{WINDOW, between, bits, equal, for_each_pair, window};
use crate::error::MAX_URL_BYTES;

/// A URL whose host needs no work: lower-case ASCII labels, no port, no user, not an address.
pub(crate) struct Plain<'a> {
    pub scheme: Option<Scheme>,
    pub host: &'a str,
    pub dots: Dots,
    /// What follows the host.
    pub tail: &'a str,
}

impl<'a> Plain<'a> {
    #[inline(always)]
    pub fn labels(&self) -> Labels<'a> {
        Labels::new(self.host, self.dots)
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
    if !(1..Dots::BYTES).contains(&length) || text.len() > MAX_URL_BYTES {
        return None;
    }

    // After these shifts, the top bit stands for the host's last byte.
    let dots = masks.dots << (Dots::BYTES - length);
    let dashes = masks.dashes << (Dots::BYTES - length);
    let ends_well = matches!(tail.as_bytes().first(), None | Some(b'/' | b'?' | b'#'));
    let leading_dot = masks.dots & 1;
    let doubled_dots = dots & (dots << 1);
    let final_dot = dots >> (Dots::BYTES - 1);
    let has_empty_label = (leading_dot | doubled_dots | final_dot) != 0;
    if !ends_well || dots == 0 || has_empty_label {
        return None;
    }

    // A last label that starts with a digit may make the host an address, and punycode must be validated.
    let last_label_start = host.as_bytes()[length - dots.leading_zeros() as usize];
    let has_doubled_dash = dashes & (dashes << 1) != 0;
    if last_label_start.is_ascii_digit() || (has_doubled_dash && host.contains("xn--")) {
        return None;
    }
    Some(Plain {
        scheme,
        host,
        dots: Dots(dots),
        tail,
    })
}

/// Splits off `http://` or `https://` in lower case, if the text begins with one.
#[inline(always)]
pub(crate) fn without_scheme(text: &str) -> Option<(Option<Scheme>, &str)> {
    let bytes = text.as_bytes();
    let is_secure = bytes.get("http".len()) == Some(&b's');
    let colon = "http".len() + usize::from(is_secure);
    let host_start = colon + "://".len();
    let has_scheme = bytes.starts_with(b"http") && bytes.get(colon..host_start) == Some(b"://");
    let scheme = has_scheme.then_some(if is_secure { Scheme::Https } else { Scheme::Http });
    Some((scheme, text.get(if has_scheme { host_start } else { 0 }..)?))
}

/// The length of the host that begins a text, and the host padded with slashes to 32 bytes.
///
/// The host ends at the first `/`, `?` or `#`. One of 32 bytes or more gives `None`.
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

/// Masks with one bit for each byte, and the first byte lowest.
struct HostMasks {
    /// The bytes that a plain host may have.
    allowed: u64,
    dots: u64,
    dashes: u64,
}

impl HostMasks {
    #[inline(always)]
    fn of(bytes: &[u8]) -> Self {
        let window = window(bytes, 0);
        let dots = equal(window, b'.');
        let dashes = equal(window, b'-');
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

/// How much work the text after a host needs before it can be matched.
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
    let mut needs_parsing = u8x16::splat(0);
    let mut escapes = u8x16::splat(0);
    for_each_pair(bytes, |before, window| {
        let is = |byte| window.simd_eq(u8x16::splat(byte));
        let is_control = window.min(u8x16::splat(0x1f)).simd_eq(window);
        needs_parsing |= is_control | is(b'\\') | before.simd_eq(u8x16::splat(b'/')) & is(b'.');
        escapes |= is(b'%') | is(b';') | is(b'(');
    });
    match (needs_parsing.to_bitmask(), escapes.to_bitmask()) {
        (0, 0) => TailKind::Literal,
        (0, _) if !has_escaped_dot(bytes) => TailKind::Escaped,
        _ => TailKind::NeedsParsing,
    }
}

/// What a tail holds, if parsing would not change it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct UnchangedTail {
    pub has_query_or_fragment: bool,
}

/// `None` means that parsing may change the tail.
#[inline(always)]
pub(crate) fn unchanged_tail(tail: &str) -> Option<UnchangedTail> {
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
    if changed.to_bitmask() != 0 || (escapes.to_bitmask() != 0 && has_escaped_dot(bytes)) {
        return None;
    }
    // The loop above does not visit the first byte.
    let has_query_or_fragment = ends.to_bitmask() != 0 || matches!(bytes, [b'?' | b'#', ..]);
    Some(UnchangedTail { has_query_or_fragment })
}

fn has_escaped_dot(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b'%', bytes).any(|at| matches!(bytes[at..], [_, b'2', b'e' | b'E', ..]))
}
