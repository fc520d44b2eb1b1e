//! A row of text, and the dialect that it is written in.

use super::Quoting;

/// How the rows of a text are written.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dialect {
    /// `None` for a list that has one value on each line.
    pub delimiter: Option<u8>,
    /// The byte by which lines are counted. Either of CR and LF ends a row.
    pub newline: u8,
    pub quoting: Quoting,
    /// Whether the text is a TSV whose quoting was not given. Many programs write those with no quoting at all.
    pub may_be_unquoted: bool,
}

impl Dialect {
    pub fn count_lines(&self, text: &[u8]) -> u64 {
        memchr::memchr_iter(self.newline, text).count() as u64
    }

    /// The delimiter. For a list, it is a byte that no UTF-8 text has.
    pub fn delimiter_byte(&self) -> u8 {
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
    /// The row's line in a file, or its position in a table in memory.
    pub number: u64,
}

impl<'a> Row<'a> {
    /// The cell at a position. It is empty if the row is too short.
    #[inline(always)]
    pub fn cell(&self, index: usize) -> &'a str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let delimiter_length = usize::from(self.written_with.is_some());
        let start = if index == 0 {
            0
        } else {
            self.ends[index - 1] + delimiter_length
        };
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
