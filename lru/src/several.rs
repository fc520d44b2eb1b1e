//! Several URLs in one cell.

use wide::i8x16;

use crate::syntax::ascii::strip_scheme;

/// Splits a cell into its URLs, wherever `|` or white space comes before `http://` or `https://`.
///
/// A cell that holds one URL, or none, is given as it is.
///
/// ```
/// let urls: Vec<_> = linkweave_lru::split_urls("https://a.example/x|y|https://b.example").collect();
/// assert_eq!(urls, ["https://a.example/x|y", "https://b.example"]);
/// ```
#[inline]
pub fn split_urls(cell: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(cell);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let Some(next) = second_url(text) else {
            let is_whole_cell = text.len() == cell.len();
            return Some(if is_whole_cell {
                text
            } else {
                text.trim_end_matches(is_separator)
            });
        };
        rest = Some(&text[next..]);
        Some(text[..next].trim_matches(is_padding))
    })
}

/// Whether [`split_urls`] gives more than one URL.
#[inline]
pub fn holds_several_urls(cell: &str) -> bool {
    second_url(cell).is_some()
}

fn is_separator(sign: char) -> bool {
    sign == '|' || sign.is_whitespace()
}

/// A comma before a separator, as in `a.example, https://b.example`, is no part of a URL.
fn is_padding(sign: char) -> bool {
    is_separator(sign) || matches!(sign, ',' | ';')
}

/// Where the second URL of a text begins.
#[inline]
fn second_url(text: &str) -> Option<usize> {
    if may_have_separator(text.as_bytes()) {
        second_url_after_separator(text)
    } else {
        None
    }
}

/// Every URL of a join goes through this, so it tests 16 bytes at once.
#[inline]
fn may_have_separator(text: &[u8]) -> bool {
    // As signed numbers, the bytes past ASCII are below `!` too, so Unicode's spaces are caught.
    let separators = |chunk: &[u8; 16]| {
        let bytes = i8x16::from(chunk.map(u8::cast_signed));
        bytes.simd_lt(i8x16::splat(b'!'.cast_signed())) | bytes.simd_eq(i8x16::splat(b'|'.cast_signed()))
    };
    let Some(last) = text.last_chunk() else {
        return text.len() > "|http://".len();
    };
    let mut found = separators(last);
    for chunk in text.as_chunks().0 {
        found |= separators(chunk);
    }
    found.any()
}

fn second_url_after_separator(text: &str) -> Option<usize> {
    let first = text.len() - text.trim_start_matches(is_padding).len();
    for (at, separator) in text[first..].match_indices(is_separator) {
        let start = first + at + separator.len();
        if strip_scheme(&text[start..]).is_some() {
            return Some(start);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_splits_only_before_a_scheme() {
        let cases: &[(&str, &[&str])] = &[
            ("", &[""]),
            (" https://a.fr/ ", &[" https://a.fr/ "]),
            ("https://a.fr/my file|2", &["https://a.fr/my file|2"]),
            ("https://a.fr/?u=https://b.fr", &["https://a.fr/?u=https://b.fr"]),
            (
                "a.fr | HTTP://b.fr\nhttps://c.fr|",
                &["a.fr", "HTTP://b.fr", "https://c.fr"],
            ),
            (
                "|https://a.fr, https://b.fr/é\u{a0}https://c.fr",
                &["https://a.fr", "https://b.fr/é", "https://c.fr"],
            ),
        ];
        for (cell, urls) in cases {
            assert_eq!(split_urls(cell).collect::<Vec<_>>(), *urls);
            assert_eq!(holds_several_urls(cell), urls.len() > 1);
        }
    }
}
