//! Several prefixes in one cell.

use crate::domain::has_real_suffix;
use crate::lru::Lru;
use crate::syntax::ascii::starts_with_any_case;
use crate::syntax::parse::MAX_HOST_BYTES;

/// The signs that may separate prefixes, besides white space.
const SIGNS: [char; 3] = ['|', ',', ';'];

/// Splits a cell into the prefixes that it holds.
///
/// With no `separator`, the cell is split at white space and at `|`, `,` and `;`. Inside a path, those three signs
/// split it only before a scheme, a host under a real suffix, an IP address or the end of the cell. An LRU is never
/// split at its own `|`. An empty `separator` splits nothing.
///
/// ```
/// let cell = "spiegel.de/0,1518,826540,00.html,lemonde.fr; s:http|h:fr|h:lefigaro|";
/// assert_eq!(
///     linkweave_lru::split_prefixes(cell, None),
///     ["spiegel.de/0,1518,826540,00.html", "lemonde.fr", "s:http|h:fr|h:lefigaro|"],
/// );
/// ```
pub fn split_prefixes<'a>(cell: &'a str, separator: Option<&str>) -> Vec<&'a str> {
    prefixes_in(cell, separator).collect()
}

/// What [`split_prefixes`] gives, with no allocation.
#[inline]
pub fn prefixes_in<'a>(cell: &'a str, separator: Option<&str>) -> impl Iterator<Item = &'a str> {
    let separator = separator.filter(|&separator| !(separator == "|" && Lru::looks_like(cell.trim())));
    let mut rest = cell;
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let (prefix, after) = first_and_rest(rest, separator);
            rest = after;
            if !prefix.is_empty() {
                return Some(prefix);
            }
        }
        None
    })
}

fn first_and_rest<'a>(text: &'a str, separator: Option<&str>) -> (&'a str, &'a str) {
    match separator {
        Some("") => (text.trim(), ""),
        Some(separator) => {
            let (first, rest) = text.split_once(separator).unwrap_or((text, ""));
            (first.trim(), rest)
        }
        None if !may_have_separator(text) => (text, ""),
        None => {
            let text = text.trim_start_matches(is_separator);
            text.split_at(prefix_length(text))
        }
    }
}

fn may_have_separator(text: &str) -> bool {
    // Unlike `any`, a fold never stops early, so the compiler can test many bytes at once.
    text.bytes().fold(false, |found, byte| {
        found | !byte.is_ascii_graphic() | matches!(byte, b'|' | b',' | b';')
    })
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || SIGNS.contains(&c)
}

/// The length of the prefix that begins a text.
fn prefix_length(text: &str) -> usize {
    let is_lru = Lru::looks_like(text);
    let mut in_path = false;
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let rest = &text[at..];
        if c.is_whitespace() {
            return at;
        }
        if !is_lru && SIGNS.contains(&c) {
            // Only the first sign of a run needs to look at what follows the run.
            let is_first_sign = !SIGNS.contains(&previous);
            if !in_path || (is_first_sign && begins_prefix(rest)) {
                return at;
            }
        }

        let opens_host = c == '/' && (previous == '/' || (matches!(previous, ':' | ' ') && rest.starts_with("//")));
        in_path |= matches!(c, '/' | '?' | '#') && !opens_host;
        previous = c;
    }
    text.len()
}

/// Whether a new prefix, or the end of the cell, comes after these separators.
fn begins_prefix(text: &str) -> bool {
    let text = text.trim_start_matches(is_separator);
    let has_start = |start| starts_with_any_case(text, start);
    if text.is_empty() || has_start("http://") || has_start("https://") || has_start("s:http") {
        return true;
    }

    let host = text
        .split(|c| is_separator(c) || matches!(c, '/' | '?' | '#' | ':'))
        .next()
        .unwrap_or_default();
    let well_formed = host.len() <= MAX_HOST_BYTES && host.chars().all(|c| c.is_alphanumeric() || "-._*".contains(c));
    if host.parse::<std::net::Ipv4Addr>().is_ok() {
        return true;
    }
    well_formed && host.trim_end_matches('.').contains('.') && has_real_suffix(&host.to_lowercase())
}
