//! A row of text, and the dialect that it is written in.

use super::Quoting;

#[derive(Debug, Clone, Copy)]
pub(super) struct Dialect {
    /// None for a list with one value to a line.
    pub delimiter: Option<u8>,
    /// The byte by which lines are counted. Either of CR and LF ends a row.
    pub newline: u8,
    pub quoting: Quoting,
    /// Whether it is a TSV of which nobody has said that it is quoted.
    pub may_be_unquoted: bool,
}

impl Dialect {
    pub fn count_lines(&self, text: &[u8]) -> u64 {
        memchr::memchr_iter(self.newline, text).count() as u64
    }

    pub fn delimiter_byte(&self) -> u8 {
        // No UTF-8 text has this byte.
        self.delimiter.unwrap_or(0xff)
    }
}

/// One row's cells.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(super) text: &'a str,
    /// Where each cell ends in `text`.
    pub(super) ends: &'a [usize],
    /// The delimiter between the cells, if `text` is the row as written and has no quote.
    pub(super) written_with: Option<u8>,
    /// Its line in the file, or its row in a frame.
    pub number: u64,
}

impl<'a> Row<'a> {
    /// The cell, or nothing if the row is too short to have it.
    #[inline(always)]
    pub fn cell(&self, index: usize) -> &'a str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.ends[before] + usize::from(self.written_with.is_some()));
        self.text.get(start..end).unwrap_or_default()
    }

    pub fn cells(&self) -> impl Iterator<Item = &'a str> {
        (0..self.ends.len()).map(|index| self.cell(index))
    }

    /// Appends `width` cells with no line end, by a plain copy where the row is already written that way.
    #[inline(always)]
    pub fn write(&self, out: &mut Vec<u8>, width: usize, delimiter: u8) {
        if self.written_with == Some(delimiter) && self.ends.len() == width {
            out.extend_from_slice(self.text.as_bytes());
        } else {
            super::push_row(out, (0..width).map(|index| self.cell(index)), delimiter);
        }
    }

    #[inline(always)]
    pub(super) fn is_blank(&self) -> bool {
        self.text
            .bytes()
            .all(|byte| byte.is_ascii_whitespace() || Some(byte) == self.written_with)
    }
}
