//! Rows that have quotes.

use csv_core::ReadRecordResult;
use memchr::{memchr, memchr_iter, memchr2};

use super::Quoting;
use super::row::{Dialect, Row};

/// Why a row's quotes cannot be read.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum BadQuote {
    Unclosed,
    /// It closes where a cell ends, but around what seem to be rows.
    AroundRows,
    AfterBackslash,
}

impl BadQuote {
    pub fn describe(self) -> &'static str {
        match self {
            Self::AroundRows => {
                "a quote opens here and closes some lines on, around what seem to be rows. If quotes are plain text \
                 in this file, give quoting=\"none\" or --quoting none; if the lines are one cell, give \"double\""
            }
            Self::Unclosed => {
                "a quote opens here and is not closed in its row: the file is truncated, or the quote is a stray one. \
                 If quotes are plain text in this file, give quoting=\"none\" or --quoting none"
            }
            Self::AfterBackslash => {
                "a quote inside a cell has a backslash before it, as Spark writes: \
                 give quoting=\"backslash\" or --quoting backslash"
            }
        }
    }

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

/// `csv-core`, with buffers that grow.
pub(super) struct QuotedRows {
    parser: csv_core::Reader,
    delimiter: u8,
    quoting: Quoting,
    may_be_unquoted: bool,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    length: usize,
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

    /// Reads the row that `text` begins with, and returns its length with its line end; `None` if it has no end there.
    fn read(&mut self, text: &[u8]) -> Option<usize> {
        self.parser.reset();
        (self.length, self.cells) = (0, 0);
        // A blank line first: on its first input, the parser would drop a byte order mark.
        self.parser.read_record(b"\n", &mut self.bytes, &mut self.ends);
        let mut taken = 0;
        while taken < text.len() {
            let (outcome, read, written, ended) = self.parser.read_record(
                &text[taken..],
                &mut self.bytes[self.length..],
                &mut self.ends[self.cells..],
            );
            (taken, self.length, self.cells) = (taken + read, self.length + written, self.cells + ended);
            match outcome {
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::Record => return Some(taken),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => break,
            }
        }
        None
    }

    /// The length of the row that `text` begins with, if it ends there. With `is_enough`, a quote that is still open at
    /// the end of the text will not close.
    pub fn length(&mut self, text: &[u8], is_enough: bool) -> Option<usize> {
        self.unquoted_line(text, is_enough, true)
            .map(|line| line.len() + 1)
            .or_else(|| self.read(text))
    }

    /// The row that `text` begins with, and its length with its line end.
    pub fn row(&mut self, text: &str, number: u64, is_cut: bool) -> Result<(Row<'_>, usize), BadQuote> {
        let length = if let Some(line) = self.unquoted_line(text.as_bytes(), true, is_cut) {
            self.split(&text[..line.len()]);
            line.len() + 1
        } else {
            let length = self
                .read(text.as_bytes())
                .ok_or_else(|| BadQuote::of_unclosed(text.as_bytes(), self.quoting))?;
            self.check(&text[..length])?;
            length
        };
        let text = str::from_utf8(&self.bytes[..self.length]).unwrap_or_default();
        Ok((
            Row {
                text,
                ends: &self.ends[..self.cells],
                written_with: None,
                number,
            },
            length,
        ))
    }

    /// The first line, if its quotes are plain text.
    ///
    /// Many programs write tab-separated text with no quoting at all. There, a quote that opens a cell and does not
    /// close it is part of the text, as long as its line is as wide as the next. `needs_next` asks for there to be one.
    fn unquoted_line<'t>(&self, text: &'t [u8], is_enough: bool, needs_next: bool) -> Option<&'t [u8]> {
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
                    .map_or(is_enough, |next| *next != b'\t' && !is_line_end(next));
                let fits = lines
                    .next()
                    .map_or(!needs_next, |next| count_tabs(next) == count_tabs(line));
                let has_backslash = BadQuote::of_unclosed(line, self.quoting) == BadQuote::AfterBackslash;
                return (is_stray && !has_backslash && fits).then_some(line);
            }
            start = end + 1 + memchr(b'\t', &line[end..])?;
        }
        None
    }

    fn split(&mut self, line: &str) {
        (self.length, self.cells) = (0, 0);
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

    /// Checks the row just read from `written`, in which a stray quote may have swallowed the rows after it.
    ///
    /// The parser forgives any use of quotes. Here, a cell such as `"Hi" she said` gets its own back.
    fn check(&mut self, written: &str) -> Result<(), BadQuote> {
        let (mut rest, delimiter) = (&written.as_bytes()[..written.len() - 1], self.delimiter);
        for cell in 0..self.cells {
            let quoted = quoted_length(rest, self.quoting);
            let length = quoted + memchr(delimiter, &rest[quoted..]).unwrap_or(rest.len() - quoted);
            if quoted > 0 && !rest[quoted..length].trim_ascii().is_empty() {
                if self.quoting == Quoting::Double && rest[..quoted].ends_with(b"\\\"") {
                    return Err(BadQuote::AfterBackslash);
                }
                if memchr2(b'\n', b'\r', &rest[..length]).is_some() {
                    return Err(BadQuote::of_unclosed(written.as_bytes(), self.quoting));
                }
                let parsed = cell.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[cell];
                let added = length - parsed.len();
                self.bytes.splice(parsed, rest[..length].iter().copied());
                self.ends[cell..self.cells].iter_mut().for_each(|end| *end += added);
                self.length += added;
            }
            rest = rest.get(length + 1..).unwrap_or_default();
        }
        // Cells seldom hold tabs: lines that each have a row's worth of them are rows.
        let mut tabs_by_line = written
            .as_bytes()
            .split(is_line_end)
            .filter(|line| !line.is_empty())
            .map(count_tabs)
            .peekable();
        if self.may_be_unquoted
            && let Some(first) = tabs_by_line.next()
            && first > 0
            && first + 1 >= self.cells
            && tabs_by_line.peek().is_some()
            && tabs_by_line.all(|tabs| tabs == first)
        {
            return Err(BadQuote::AroundRows);
        }
        Ok(())
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn count_tabs(line: &[u8]) -> usize {
    memchr_iter(b'\t', line).count()
}

/// How much of a cell as written is in its opening quotes: nothing, if it has none.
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
            length += 1;
        }
    }
    length
}
