//! Rows that have quotes.

use csv_core::ReadRecordResult;
use memchr::{memchr, memchr_iter, memchr2};

use super::Quoting;
use super::row::{Dialect, Row};
use crate::error::Fault;
use crate::{Advice, InputFault};

/// Why a row's quotes cannot be read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum BadQuote {
    /// A quote opens a cell and does not close it.
    Unclosed,
    /// A quote closes where a cell ends, but around what seem to be rows.
    AroundRows,
    /// A quote inside a cell has a backslash before it.
    AfterBackslash,
}

impl From<BadQuote> for Fault {
    fn from(bad_quote: BadQuote) -> Self {
        let (cause, advice) = match bad_quote {
            BadQuote::Unclosed => (
                "a quote opens here and is not closed in its row: the file is truncated, or the quote is a stray one",
                Advice::IgnoreQuotes,
            ),
            BadQuote::AroundRows => (
                "a quote opens here and closes some lines later, around what seem to be rows",
                Advice::ChooseQuoting,
            ),
            BadQuote::AfterBackslash => (
                "a quote inside a cell has a backslash before it, as Spark writes",
                Advice::UseBackslashQuoting,
            ),
        };
        Self::new(InputFault::BadQuoting, cause).with_advice(advice)
    }
}

impl BadQuote {
    /// The likeliest reason why a row's quote does not close.
    fn of_unclosed(written: &[u8], quoting: Quoting) -> Self {
        let line = &written[..memchr(b'\n', written).unwrap_or(written.len())];
        let has_backslash = quoting == Quoting::Double && memchr::memmem::find(line, b"\\\"").is_some();
        if has_backslash {
            Self::AfterBackslash
        } else {
            Self::Unclosed
        }
    }
}

/// Parses one row at a time with `csv-core`, into buffers that grow.
pub(super) struct QuotedRows {
    parser: csv_core::Reader,
    delimiter: u8,
    quoting: Quoting,
    may_be_unquoted: bool,
    /// The last row's cells, one after another. Only the first `length` bytes count.
    bytes: Vec<u8>,
    length: usize,
    /// Where each cell ends in `bytes`. Only the first `cells` count.
    ends: Vec<usize>,
    cells: usize,
}

impl QuotedRows {
    pub fn new(dialect: Dialect) -> Self {
        let parser = csv_core::ReaderBuilder::new()
            .delimiter(dialect.delimiter_byte())
            .quoting(dialect.quoting != Quoting::None)
            .escape((dialect.quoting == Quoting::Backslash).then_some(b'\\'))
            .build();
        Self {
            parser,
            delimiter: dialect.delimiter_byte(),
            quoting: dialect.quoting,
            may_be_unquoted: dialect.may_be_unquoted && dialect.delimiter.is_some(),
            bytes: vec![0; 256],
            ends: vec![0; 16],
            length: 0,
            cells: 0,
        }
    }

    /// Parses the row that `text` begins with. Returns its length with its line end, if it ends in `text`.
    fn read(&mut self, text: &[u8]) -> Option<usize> {
        self.parser.reset();
        self.length = 0;
        self.cells = 0;
        // The parser drops a byte order mark from its first input, so it is given a blank line first.
        self.parser.read_record(b"\n", &mut self.bytes, &mut self.ends);
        let mut taken = 0;
        while taken < text.len() {
            let (outcome, read, written, ended) = self.parser.read_record(
                &text[taken..],
                &mut self.bytes[self.length..],
                &mut self.ends[self.cells..],
            );
            taken += read;
            self.length += written;
            self.cells += ended;
            match outcome {
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::Record => return Some(taken),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => break,
            }
        }
        None
    }

    /// The length of the row that `text` begins with, if it ends in `text`.
    ///
    /// With `is_final`, a quote that is still open at the end of `text` is taken never to close.
    pub fn length(&mut self, text: &[u8], is_final: bool) -> Option<usize> {
        let context = Context {
            is_final,
            needs_next_line: true,
        };
        match self.unquoted_line(text, context) {
            Some(line) => Some(line.len() + 1),
            None => self.read(text),
        }
    }

    /// The row that `text` begins with, and its length with its line end.
    ///
    /// `is_cut` says that the file stops with no line end. A quote left open in its last line is then a sign of damage.
    pub fn row(&mut self, text: &str, number: u64, is_cut: bool) -> Result<(Row<'_>, usize), BadQuote> {
        let context = Context {
            is_final: true,
            needs_next_line: is_cut,
        };
        let length = if let Some(line) = self.unquoted_line(text.as_bytes(), context) {
            self.split_at_tabs(&text[..line.len()]);
            line.len() + 1
        } else {
            let length = self
                .read(text.as_bytes())
                .ok_or_else(|| BadQuote::of_unclosed(text.as_bytes(), self.quoting))?;
            self.restore_stray_quotes(&text[..length])?;
            if self.may_be_unquoted && self.seems_several_rows(&text[..length]) {
                return Err(BadQuote::AroundRows);
            }
            length
        };
        let text = str::from_utf8(&self.bytes[..self.length]).unwrap_or_default();
        let row = Row {
            text,
            ends: &self.ends[..self.cells],
            written_with: None,
            number,
        };
        Ok((row, length))
    }

    /// The first line, if its quotes are plain text.
    ///
    /// Many programs write tab-separated text with no quoting at all. There, a quote that opens a cell and does not
    /// close it is part of the text, as long as its line is as wide as the next.
    fn unquoted_line<'t>(&self, text: &'t [u8], context: Context) -> Option<&'t [u8]> {
        if !self.may_be_unquoted {
            return None;
        }
        let mut lines = text.split(is_line_end).filter(|line| !line.is_empty());
        let line = lines.next()?;
        let mut start = 0;
        while start < line.len() {
            let end = start + quoted_length(&text[start..], self.quoting);
            if end > line.len() {
                let is_stray = text
                    .get(end)
                    .map_or(context.is_final, |next| *next != b'\t' && !is_line_end(next));
                let fits = lines
                    .next()
                    .map_or(!context.needs_next_line, |next| count_tabs(next) == count_tabs(line));
                let has_backslash = BadQuote::of_unclosed(line, self.quoting) == BadQuote::AfterBackslash;
                return (is_stray && !has_backslash && fits).then_some(line);
            }
            start = end + 1 + memchr(b'\t', &line[end..])?;
        }
        None
    }

    /// Takes a line whose quotes are plain text as the last row.
    fn split_at_tabs(&mut self, line: &str) {
        self.length = 0;
        self.cells = 0;
        self.bytes.resize(self.bytes.len().max(line.len()), 0);
        self.ends
            .resize(self.ends.len().max(count_tabs(line.as_bytes()) + 1), 0);
        for cell in line.split('\t') {
            self.bytes[self.length..self.length + cell.len()].copy_from_slice(cell.as_bytes());
            self.length += cell.len();
            self.ends[self.cells] = self.length;
            self.cells += 1;
        }
    }

    /// Compares the last row with the way it is `written`, because the parser accepts any use of quotes.
    ///
    /// A cell such as `"Hi" she said` gets its quotes back. If such a cell spans lines, a stray quote has swallowed the
    /// rows after it, which is an error.
    fn restore_stray_quotes(&mut self, written: &str) -> Result<(), BadQuote> {
        let mut rest = &written.as_bytes()[..written.len() - 1];
        for cell in 0..self.cells {
            let quoted = quoted_length(rest, self.quoting);
            let length = quoted + memchr(self.delimiter, &rest[quoted..]).unwrap_or(rest.len() - quoted);
            if quoted > 0 && !rest[quoted..length].trim_ascii().is_empty() {
                if self.quoting == Quoting::Double && rest[..quoted].ends_with(b"\\\"") {
                    return Err(BadQuote::AfterBackslash);
                }
                if memchr2(b'\n', b'\r', &rest[..length]).is_some() {
                    return Err(BadQuote::of_unclosed(written.as_bytes(), self.quoting));
                }
                self.replace_cell(cell, &rest[..length]);
            }
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        Ok(())
    }

    /// Puts a longer text in place of one of the last row's cells.
    fn replace_cell(&mut self, cell: usize, text: &[u8]) {
        let start = if cell == 0 { 0 } else { self.ends[cell - 1] };
        let old = start..self.ends[cell];
        let added = text.len() - old.len();
        self.bytes.splice(old, text.iter().copied());
        for end in &mut self.ends[cell..self.cells] {
            *end += added;
        }
        self.length += added;
    }

    /// Whether the last row is `written` on several lines that each have the tabs of a whole row. Cells seldom do that.
    fn seems_several_rows(&self, written: &str) -> bool {
        let lines = written.as_bytes().split(is_line_end).filter(|line| !line.is_empty());
        let mut tabs_by_line = lines.map(count_tabs).peekable();
        let Some(first) = tabs_by_line.next() else { return false };
        first > 0 && first + 1 >= self.cells && tabs_by_line.peek().is_some() && tabs_by_line.all(|tabs| tabs == first)
    }
}

/// What to assume at the end of a text, when judging whether a line's quotes are plain text.
#[derive(Clone, Copy)]
struct Context {
    /// A quote that is still open at the end will never close.
    is_final: bool,
    /// A line counts as unquoted only if another follows it.
    needs_next_line: bool,
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn count_tabs(line: &[u8]) -> usize {
    memchr_iter(b'\t', line).count()
}

/// The length of the quoted part that a cell begins with. It is 0 if the cell does not begin with a quote.
fn quoted_length(cell: &[u8], quoting: Quoting) -> usize {
    let escape = if quoting == Quoting::Backslash { b'\\' } else { b'"' };
    let mut length = 0;
    while quoting != Quoting::None && cell.get(length) == Some(&b'"') {
        length += 1;
        loop {
            let Some(at) = memchr2(b'"', escape, cell.get(length..).unwrap_or_default()) else {
                return cell.len();
            };
            length += at + 1;
            if cell[length - 1] == b'"' {
                break;
            }
            // The byte after a backslash is skipped.
            length += 1;
        }
    }
    length
}
