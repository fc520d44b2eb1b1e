//! Finding a few cells in a row that may have hundreds, 64 bytes at a time.
//!
//! The rules are those of the `csv` crate, and a test holds the two equal. A quote opens a cell only at its start, two
//! quotes inside stand for one, and any other quote is plain text.

use std::ops::Range;

use wide::u8x32;

use super::table::Dialect;

const WINDOW: usize = 64;

/// Splits one row after another, and remembers the last.
pub(super) struct Splitter<'a> {
    dialect: &'a Dialect,
    /// The columns whose ends are needed, in order.
    bounds: Vec<usize>,
    /// By column, where it ends in the row. Only those in `bounds` are kept up to date.
    ends: Vec<usize>,
    /// The row's length, without its terminator.
    pub length: usize,
    /// How many cells it has.
    pub cells: usize,
    /// How many terminators it has between quotes.
    pub inner_lines: u64,
}

/// Why a row stops.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Terminator,
    EndOfText,
    EndOfTextInQuotes,
}

impl<'a> Splitter<'a> {
    /// For these columns of rows that have at most `longest` bytes.
    pub fn new(dialect: &'a Dialect, columns: &[usize], longest: usize) -> Self {
        let mut bounds: Vec<_> = columns
            .iter()
            .flat_map(|&column| [column.saturating_sub(1), column])
            .collect();
        bounds.retain(|&column| column < longest);
        bounds.sort_unstable();
        bounds.dedup();
        let ends = vec![0; bounds.last().map_or(0, |last| last + 1)];
        Self {
            dialect,
            bounds,
            ends,
            length: 0,
            cells: 0,
            inner_lines: 0,
        }
    }

    /// Splits the row that `text` begins with.
    #[inline]
    pub fn split(&mut self, text: &[u8]) -> Ending {
        let mut quoting = Quoting {
            is_open: false,
            may_open: true,
        };
        let mut bounds = &self.bounds[..];
        let mut delimiters_before = 0;
        self.inner_lines = 0;
        for start in (0..text.len()).step_by(WINDOW) {
            let window = Window::of(&text[start..]);
            let mut delimiters = window.find(self.dialect.delimiter);
            let all_terminators = window.find(self.dialect.terminator);
            let quoted = match self.dialect.quote {
                Some(quote) => quoting.advance(window.find(quote), delimiters | all_terminators),
                None => 0,
            };
            let terminators = all_terminators & !quoted;
            // The bits below the first terminator, or all bits if there is none.
            let in_row = terminators.wrapping_sub(1) & !terminators;
            delimiters &= in_row & !quoted;
            if all_terminators & in_row != 0 {
                self.inner_lines += u64::from((all_terminators & in_row).count_ones());
            }

            // For each wanted column that ends in this window, clear the delimiters before its own.
            let delimiters_after = delimiters_before + delimiters.count_ones() as usize;
            while let [column, later @ ..] = bounds
                && *column < delimiters_after
            {
                for _ in delimiters_before..*column {
                    delimiters &= delimiters - 1;
                }
                delimiters_before = *column;
                self.ends[*column] = start + delimiters.trailing_zeros() as usize;
                bounds = later;
            }
            delimiters_before = delimiters_after;
            if terminators != 0 {
                self.length = start + terminators.trailing_zeros() as usize;
                self.cells = delimiters_before + 1;
                return Ending::Terminator;
            }
        }
        self.length = text.len();
        self.cells = delimiters_before + 1;
        if quoting.is_open {
            Ending::EndOfTextInQuotes
        } else {
            Ending::EndOfText
        }
    }

    /// Where one of the columns asked for is in the row, quotes included, if the row has it.
    #[inline(always)]
    pub fn cell(&self, column: usize) -> Option<Range<usize>> {
        if column >= self.cells {
            return None;
        }
        let start = if column == 0 { 0 } else { self.ends[column - 1] + 1 };
        let is_last = column + 1 == self.cells;
        let end = if is_last { self.length } else { self.ends[column] };
        Some(start..end)
    }
}

/// What one or more cells hold, end to end, without the quotes and delimiters around them.
pub(super) fn unquoted(written: &[u8], dialect: &Dialect) -> Vec<u8> {
    #[derive(Clone, Copy)]
    enum State {
        Start,
        Plain,
        Quoted,
        AfterQuote,
    }
    let mut content = Vec::with_capacity(written.len());
    let mut state = State::Start;
    for &byte in written {
        let is_quote = Some(byte) == dialect.quote;
        state = match state {
            State::Start if is_quote => State::Quoted,
            State::Quoted if is_quote => State::AfterQuote,
            State::Quoted => {
                content.push(byte);
                State::Quoted
            }
            State::AfterQuote if is_quote => {
                content.push(byte);
                State::Quoted
            }
            _ if byte == dialect.delimiter => State::Start,
            _ => {
                content.push(byte);
                State::Plain
            }
        };
    }
    content
}

/// The next 64 bytes of a text. Each is a bit in the masks that describe them.
struct Window {
    halves: [u8x32; 2],
    /// A bit for each byte that is not past the end of the text.
    in_text: u64,
}

impl Window {
    #[inline(always)]
    fn of(text: &[u8]) -> Self {
        if let Some(&bytes) = text.first_chunk::<WINDOW>() {
            return Self {
                halves: wide::bytemuck::cast(bytes),
                in_text: u64::MAX,
            };
        }
        let mut bytes = [0; WINDOW];
        bytes[..text.len()].copy_from_slice(text);
        Self {
            halves: wide::bytemuck::cast(bytes),
            in_text: (1 << text.len()) - 1,
        }
    }

    /// A bit for each byte that has this value.
    #[inline(always)]
    fn find(&self, sign: u8) -> u64 {
        let low = self.halves[0].simd_eq(u8x32::splat(sign)).to_bitmask();
        let high = self.halves[1].simd_eq(u8x32::splat(sign)).to_bitmask();
        (u64::from(low) | u64::from(high) << 32) & self.in_text
    }
}

/// What a window needs to know of those before it.
struct Quoting {
    /// Whether the window starts between quotes.
    is_open: bool,
    /// Whether a quote at the window's first byte could open a cell, or be the second of two.
    may_open: bool,
}

impl Quoting {
    /// The bytes of the next window that are between quotes. `separators` are its delimiters and terminators.
    #[inline(always)]
    fn advance(&mut self, mut quotes: u64, separators: u64) -> u64 {
        let before = if self.is_open { u64::MAX } else { 0 };
        let mut quoted = before;
        while quotes != 0 {
            // First suppose that every quote opens or closes a cell. `plain` has the quotes that would then open a cell
            // in a place where none can start.
            let by_parity = before ^ running_parity(quotes);
            let may_open = (separators | quotes) << 1 | u64::from(self.may_open);
            let plain = quotes & by_parity & !may_open;
            if plain == 0 {
                quoted = by_parity;
                break;
            }
            // The first quote in the middle of a cell is text, which changes what the later ones are.
            quotes ^= 1 << plain.trailing_zeros();
        }
        self.is_open = quoted >> 63 == 1;
        self.may_open = (separators | quotes) >> 63 == 1;
        quoted
    }
}

/// Sets each bit at or below which an odd number of bits are set.
#[inline(always)]
fn running_parity(mut bits: u64) -> u64 {
    for shift in [1, 2, 4, 8, 16, 32] {
        bits ^= bits << shift;
    }
    bits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_those_of_the_csv_crate() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let mut signs = b"\"\n".to_vec();
            for sign in *b"\",a" {
                signs.extend(vec![sign; 1 << rng.u32(0..7)]);
            }
            let text: Vec<_> = (0..rng.usize(..400)).map(|_| signs[rng.usize(..signs.len())]).collect();
            let dialect = Dialect {
                quote: (rng.u8(..4) > 0).then_some(b'"'),
                ..Dialect::default()
            };
            let columns: Vec<_> = (0..rng.usize(..6)).map(|_| rng.usize(..80) >> rng.u32(..5)).collect();

            let mut builder = csv::ReaderBuilder::new();
            builder
                .has_headers(false)
                .flexible(true)
                .quoting(dialect.quote.is_some());
            let mut records = builder.from_reader(&text[..]).into_byte_records().map(Result::unwrap);
            let mut splitter = Splitter::new(&dialect, &columns, text.len());
            let mut start = 0;
            while start < text.len() {
                splitter.split(&text[start..]);
                let row = &text[start..start + splitter.length];
                start += row.len() + 1;
                if row.is_empty() {
                    continue;
                }
                let record = records.next().unwrap();
                assert_eq!(splitter.cells, record.len());
                assert_eq!(unquoted(row, &dialect), record.as_slice());
                assert_eq!(
                    splitter.inner_lines as usize,
                    row.iter().filter(|&&byte| byte == b'\n').count()
                );
                for &column in &columns {
                    let cell = splitter.cell(column).map(|cell| unquoted(&row[cell], &dialect));
                    assert_eq!(cell.as_deref(), record.get(column));
                }
            }
            assert!(records.next().is_none());
        }
    }
}
