//! The rows in a block of delimited text.
//!
//! `csv-core` reads every row that has a quote. The others, which are nearly all, are split where they
//! lie; a property test holds the two equal.

use wide::u8x32;

use super::quotes::{BadQuote, QuotedRows};
use super::row::{Dialect, Row};

/// Calls `visit` with each row of a text that ends with a line end, and with the offset at which the row starts.
/// `bad_quote` makes the error for a quote that runs on from some line. With `is_cut`, the file itself stops
/// before the last line end.
#[inline(always)]
pub(super) fn for_each<E>(
    text: &str,
    first_line: u64,
    dialect: Dialect,
    is_cut: bool,
    bad_quote: impl Fn(u64, BadQuote) -> E,
    mut visit: impl FnMut(&Row<'_>, usize) -> Result<(), E>,
) -> Result<(), E> {
    let (bytes, delimiter) = (text.as_bytes(), dialect.delimiter_byte());
    let (mut ends, mut quoted) = (Vec::new(), None);
    let (mut line, mut start, mut window) = (first_line, 0, 0);
    let mut signs = signs_in(bytes, delimiter);
    loop {
        while signs == 0 {
            window += 64;
            if window >= bytes.len() {
                return Ok(());
            }
            signs = signs_in(&bytes[window..], delimiter);
        }
        let at = window + signs.trailing_zeros() as usize;
        signs &= signs - 1;
        ends.push(at - start);
        if bytes[at] == delimiter {
            continue;
        }
        let (row, next, lines) = if bytes[at] == b'"' {
            let quoted = quoted.get_or_insert_with(|| QuotedRows::new(dialect));
            let (row, length) = quoted
                .row(&text[start..], line, is_cut)
                .map_err(|cause| bad_quote(line, cause))?;
            let next = start + length;
            (window, signs) = (next, signs_in(&bytes[next..], delimiter));
            (row, next, dialect.count_lines(&bytes[start..next]))
        } else {
            let row = Row {
                text: &text[start..at],
                ends: &ends,
                written_with: Some(delimiter),
                number: line,
            };
            (row, at + 1, u64::from(bytes[at] == dialect.newline))
        };
        if !row.is_blank() {
            visit(&row, start)?;
        }
        (start, line) = (next, line + lines);
        ends.clear();
    }
}

/// A bit for each of the first 64 bytes that is the delimiter, a quote or a line end.
#[inline(always)]
fn signs_in(bytes: &[u8], delimiter: u8) -> u64 {
    let window: [u8; 64] = bytes
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|at| *bytes.get(at).unwrap_or(&0x80)));
    window.as_chunks().0.iter().rev().fold(0, |signs, &half| {
        let is = |sign| u8x32::new(half).simd_eq(u8x32::splat(sign));
        signs << 32 | u64::from((is(delimiter) | is(b'"') | is(b'\n') | is(b'\r')).to_bitmask())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Quoting;

    #[test]
    fn equals_the_csv_crate() {
        let mut rng = fastrand::Rng::with_seed(1);
        let pieces = [
            "a",
            "é",
            "a cell long enough to cross a window",
            ",",
            ",",
            "\n",
            "\r\n",
            "\r",
            "\"",
            "\"x\"",
            "\"\"",
            " ",
            ";",
        ];
        let mut compared = 0;
        for _ in 0..5000 {
            let text = (0..rng.usize(..30))
                .map(|_| pieces[rng.usize(..pieces.len())])
                .collect::<String>()
                + "\n";
            let mut ours = Vec::new();
            let outcome = for_each(
                &text,
                1,
                Dialect {
                    delimiter: Some(b','),
                    newline: b'\n',
                    quoting: Quoting::Double,
                    may_be_unquoted: false,
                },
                false,
                |_, _| (),
                |row, start| {
                    assert_eq!(row.number, 1 + text[..start].matches('\n').count() as u64);
                    ours.push(row.cells().map(String::from).collect::<Vec<_>>());
                    Ok(())
                },
            );
            let reader = csv::ReaderBuilder::new()
                .has_headers(false)
                .flexible(true)
                .from_reader(text.as_bytes());
            let theirs = reader
                .into_records()
                .map(|row| row.unwrap().iter().map(String::from).collect::<Vec<_>>());
            let theirs: Vec<_> = theirs.filter(|row| !row.concat().trim().is_empty()).collect();
            // We differ only in keeping stray quotes, and in refusing those that span lines.
            let is_alike = |(ours, theirs): (&String, &String)| {
                ours == theirs || (ours.starts_with('"') && ours.replace('"', "") == theirs.replace('"', ""))
            };
            assert!(outcome.is_err() || ours.len() == theirs.len(), "{text:?}");
            assert!(
                ours.iter()
                    .zip(&theirs)
                    .all(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(is_alike)),
                "{text:?}"
            );
            compared += usize::from(outcome.is_ok());
        }
        assert!(compared > 3000);
    }
}
