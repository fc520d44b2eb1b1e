//! One row of vertices or of edges.

use wide::u8x32;

use crate::job::quoted;

/// Each line, with no line end and no space around it.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', text).map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line.trim_ascii()
    })
}

pub(super) struct Vertex<'a> {
    pub id: u32,
    /// A host with its labels reversed, or a URL.
    pub name: &'a [u8],
    /// Only a graph of domains has this third column.
    pub has_host_count: bool,
}

/// The ids of a source and of a target.
pub(super) type Edge = (u32, u32);

/// Any number of this many digits fits in 64 bits.
const MAX_DIGITS: usize = 19;

#[inline]
pub(super) fn vertex(line: &[u8]) -> Result<Vertex<'_>, String> {
    let (id, rest) = cell(line);
    let (name, host_count) = cell(rest.unwrap_or_default());
    let bad = || {
        format!(
            "a row of vertices has an id, a tab and a reversed name, but this is {}",
            shown(line)
        )
    };
    let Some(id) = number(id) else {
        return Err(too_large(id).unwrap_or_else(bad));
    };
    if matches!(name, [] | [b'"' | b' ', ..]) || host_count.is_some_and(|count| !is_digits(count)) {
        return Err(bad());
    }
    if is_digits(name) {
        return Err(format!(
            "{} is an edge, not a vertex: give the vertices first, and then the edges",
            shown(line)
        ));
    }
    Ok(Vertex {
        id,
        name,
        has_host_count: host_count.is_some(),
    })
}

pub(super) fn edge(line: &[u8]) -> Result<Edge, String> {
    let (source, target) = cell(line);
    let target = target.unwrap_or_default();
    if let (Some(source), Some(target)) = (number(source), number(target)) {
        return Ok((source, target));
    }
    if vertex(line).is_ok_and(|vertex| vertex.name.contains(&b'.') && vertex.name[0].is_ascii_alphabetic()) {
        return Err(format!(
            "{} is a vertex, not an edge: give the vertices first, and then the edges",
            shown(line)
        ));
    }
    let bad = || {
        format!(
            "a row of edges has two ids with a tab between them, but this is {}",
            shown(line)
        )
    };
    Err(too_large(source).or_else(|| too_large(target)).unwrap_or_else(bad))
}

/// The [`edge`] that a text begins with, and the length of its line. It gives `None` unless the line is as Common
/// Crawl writes it, with ids of at most nine digits.
///
/// The lengths of ids follow no pattern, so this code never branches on them.
#[inline(always)]
pub(super) fn usual_edge(text: &[u8]) -> Option<(Edge, usize)> {
    let window: &[u8; 32] = text.first_chunk()?;
    let values = u8x32::from(*window) - u8x32::splat(b'0');
    // A bit for each byte that is no digit. The first must be the tab, and the second the end of the line.
    let non_digits = !values.min(u8x32::splat(9)).simd_eq(values).to_bitmask();
    let tab = non_digits.trailing_zeros() as usize;
    let end = (non_digits & non_digits.wrapping_sub(1)).trailing_zeros() as usize;
    let target_digits = end.wrapping_sub(tab + 1);
    if !(1..=9).contains(&tab) || !(1..=9).contains(&target_digits) || window[tab] != b'\t' || window[end] != b'\n' {
        return None;
    }
    let source = short_number(window, tab)?;
    let target = short_number(&window[tab + 1..], target_digits)?;
    Some(((source, target), end + 1))
}

/// The value of the first one to nine bytes, which are digits. Eight of them are added up at once, by pairs.
#[inline(always)]
fn short_number(text: &[u8], digits: usize) -> Option<u32> {
    let ninth = usize::from(digits == 9);
    let word = u64::from_le_bytes(*text[ninth..].first_chunk()?) << (8 * (8 + ninth - digits));
    let twos = (word & 0x0f0f_0f0f_0f0f_0f0f).wrapping_mul(10 << 8 | 1) >> 8;
    let fours = (twos & 0x00ff_00ff_00ff_00ff).wrapping_mul(100 << 16 | 1) >> 16;
    let eight = (fours & 0x0000_ffff_0000_ffff).wrapping_mul(10_000 << 32 | 1) >> 32;
    Some(eight as u32 + ninth as u32 * u32::from(text[0] & 0x0f) * 100_000_000)
}

/// The first cell, and what follows its tab.
#[inline(always)]
fn cell(text: &[u8]) -> (&[u8], Option<&[u8]>) {
    match memchr::memchr(b'\t', text) {
        Some(tab) => (&text[..tab], Some(&text[tab + 1..])),
        None => (text, None),
    }
}

#[inline(always)]
fn number(cell: &[u8]) -> Option<u32> {
    if cell.is_empty() || cell.len() > MAX_DIGITS {
        return None;
    }
    let mut value = 0;
    for &byte in cell {
        if !byte.is_ascii_digit() {
            return None;
        }
        value = value * 10 + u64::from(byte - b'0');
    }
    u32::try_from(value).ok()
}

#[inline(always)]
fn is_digits(cell: &[u8]) -> bool {
    !cell.is_empty() && cell.iter().all(u8::is_ascii_digit)
}

fn too_large(id: &[u8]) -> Option<String> {
    (is_digits(id) && number(id).is_none()).then(|| format!("the id {} is past the limit of 4,294,967,295", shown(id)))
}

fn shown(text: &[u8]) -> String {
    quoted(&String::from_utf8_lossy(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_reading_of_an_edge_equals_the_plain_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut read_fast = 0;
        for _ in 0..20_000 {
            let mut id = || -> String { (0..rng.usize(0..12)).map(|_| rng.digit(10)).collect() };
            let mut text = format!("{}\t{}\n{}", id(), id(), "12\t345\n".repeat(5)).into_bytes();
            if rng.bool() {
                text[rng.usize(..20)] = rng.choice(*b"\t\n\r /:a-\xb5").unwrap();
            }
            if let Some((fast, length)) = usual_edge(&text) {
                assert_eq!(memchr::memchr(b'\n', &text), Some(length - 1));
                assert_eq!(edge(&text[..length - 1]), Ok(fast));
                read_fast += 1;
            }
        }
        assert!(read_fast > 5_000);
    }
}
