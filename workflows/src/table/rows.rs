//! The rows in a block of delimited text.
//!
//! `csv-core` reads every row that has a quote. The others, which are nearly all, are split where they
//! lie; a property test holds the two equal.

use wide::u8x32;

use super::quotes::{BadQuote, QuotedRows};
use super::row::{Dialect, Row};

/// How many bytes are searched at once. Each has one bit in a `u64`.
const WINDOW_BYTES: usize = 64;
/// Fills the last window. It is a continuation byte of UTF-8, which is never a delimiter.
const PADDING: u8 = 0x80;

/// Some whole lines of a file.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    /// It ends with a line end.
    pub text: &'a str,
    pub first_line: u64,
    /// Whether the last line end was added, because the file stops without one.
    pub is_cut: bool,
}

/// Calls `visit` with each row that is not blank, and with the offset at which the row starts.
///
/// `bad_quote` makes the error for a line whose quotes cannot be read.
#[inline(always)]
pub(super) fn for_each<E>(
    lines: Lines<'_>,
    dialect: Dialect,
    bad_quote: impl Fn(u64, BadQuote) -> E,
    mut visit: impl FnMut(&Row<'_>, usize) -> Result<(), E>,
) -> Result<(), E> {
    let Lines {
        text,
        first_line,
        is_cut,
    } = lines;
    let bytes = text.as_bytes();
    let delimiter = dialect.delimiter_byte();
    let mut quoted = None;

    // The current row: its line, its offset, and the ends of its cells so far.
    let mut line = first_line;
    let mut start = 0;
    let mut ends = Vec::new();
    // The offset of the current window, and a bit for each delimiter, quote or line end in it that is still to come.
    let mut window = 0;
    let mut signs = signs_in(bytes, delimiter);
    loop {
        while signs == 0 {
            window += WINDOW_BYTES;
            if window >= bytes.len() {
                return Ok(());
            }
            signs = signs_in(&bytes[window..], delimiter);
        }
        let at = window + signs.trailing_zeros() as usize;
        // This clears the lowest bit that is set.
        signs &= signs - 1;
        ends.push(at - start);
        if bytes[at] == delimiter {
            continue;
        }

        let row_start = start;
        let row = if bytes[at] == b'"' {
            // The whole row is read again by the parser, and the search goes on after it.
            let quoted = quoted.get_or_insert_with(|| QuotedRows::new(dialect));
            let (row, length) = quoted
                .row(&text[start..], line, is_cut)
                .map_err(|cause| bad_quote(line, cause))?;
            start += length;
            line += dialect.count_lines(&bytes[row_start..start]);
            window = start;
            signs = signs_in(&bytes[start..], delimiter);
            row
        } else {
            let row = Row {
                text: &text[start..at],
                ends: &ends,
                written_with: Some(delimiter),
                number: line,
            };
            start = at + 1;
            line += u64::from(bytes[at] == dialect.newline);
            row
        };
        if !row.is_blank() {
            visit(&row, row_start)?;
        }
        ends.clear();
    }
}

/// A bit for each of the first 64 bytes that is the delimiter, a quote or a line end.
#[inline(always)]
fn signs_in(bytes: &[u8], delimiter: u8) -> u64 {
    let window: [u8; WINDOW_BYTES] = bytes
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|at| *bytes.get(at).unwrap_or(&PADDING)));
    window.as_chunks().0.iter().rev().fold(0, |signs, &half| {
        let is = |sign| u8x32::from(half).simd_eq(u8x32::splat(sign));
        signs << 32 | u64::from((is(delimiter) | is(b'"') | is(b'\n') | is(b'\r')).to_bitmask())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Quoting;

    /// The rows up to the first bad quote, and whether there is none.
    fn our_rows(text: &str) -> (Vec<Vec<String>>, bool) {
        let dialect = Dialect {
            delimiter: Some(b','),
            newline: b'\n',
            quoting: Quoting::Double,
            may_be_unquoted: false,
        };
        let lines = Lines {
            text,
            first_line: 1,
            is_cut: false,
        };
        let mut rows = Vec::new();
        let visit = |row: &Row<'_>, start: usize| {
            assert_eq!(row.number, 1 + text[..start].matches('\n').count() as u64);
            rows.push(row.cells().map(String::from).collect());
            Ok(())
        };
        let outcome = for_each(lines, dialect, |_, _| (), visit);
        (rows, outcome.is_ok())
    }

    /// The rows that are not blank.
    fn rows_of_csv_crate(text: &str) -> Vec<Vec<String>> {
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let rows = reader
            .into_records()
            .map(|row| row.unwrap().iter().map(String::from).collect::<Vec<_>>());
        rows.filter(|row| !row.concat().trim().is_empty()).collect()
    }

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
            let (ours, is_whole) = our_rows(&text);
            let theirs = rows_of_csv_crate(&text);
            // We differ only in keeping stray quotes, and in refusing those that span lines.
            let is_alike = |(ours, theirs): (&String, &String)| {
                ours == theirs || (ours.starts_with('"') && ours.replace('"', "") == theirs.replace('"', ""))
            };
            assert!(!is_whole || ours.len() == theirs.len(), "{text:?}");
            assert!(
                ours.iter()
                    .zip(&theirs)
                    .all(|(a, b)| a.len() == b.len() && a.iter().zip(b).all(is_alike)),
                "{text:?}"
            );
            compared += usize::from(is_whole);
        }
        assert!(compared > 3000);
    }
}
