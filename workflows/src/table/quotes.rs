//! Rows that have quotes.

use csv_core::ReadRecordResult;
use memchr::{memchr, memchr_iter, memchr2};

use super::Quoting;
use super::rows::{Dialect, Row};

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
            Self::Unclosed | Self::AroundRows => {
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
        if has_backslash { Self::AfterBackslash } else { Self::Unclosed }
    }
}

/// `csv-core`, with buffers that grow.
pub(super) struct QuotedRows {
    parser: csv_core::Reader,
    delimiter: u8,
    quoting: Quoting,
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
            bytes: vec![0; 256],
            ends: vec![0; 16],
            length: 0,
            cells: 0,
        }
    }

    /// Reads the row that `text` begins with, and returns its length with its line end; `None` if it has no end there.
    pub fn read(&mut self, text: &[u8]) -> Option<usize> {
        self.parser.reset();
        (self.length, self.cells) = (0, 0);
        // A blank line first: on its first input, the parser would drop a byte order mark.
        self.parser.read_record(b"\n", &mut self.bytes, &mut self.ends);
        let mut taken = 0;
        while taken < text.len() {
            let (outcome, read, written, ended) =
                self.parser.read_record(&text[taken..], &mut self.bytes[self.length..], &mut self.ends[self.cells..]);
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

    /// The row that `text` begins with, and its length with its line end.
    ///
    /// Many programs write tab-separated text with no quoting at all. There, a quote that does not close its cell is
    /// part of the text, as long as its line is as wide as the next.
    pub fn row(&mut self, text: &str, number: u64, is_cut: bool) -> Result<(Row<'_>, usize), BadQuote> {
        let read = self.read(text.as_bytes()).ok_or_else(|| BadQuote::of_unclosed(text.as_bytes(), self.quoting));
        let length = match read.and_then(|length| self.check(&text[..length]).map(|()| length)) {
            Err(BadQuote::Unclosed) if self.delimiter == b'\t' => {
                self.read_line(text, is_cut).ok_or(BadQuote::Unclosed)?
            }
            other => other?,
        };
        let text = str::from_utf8(&self.bytes[..self.length]).unwrap_or_default();
        Ok((Row { text, ends: &self.ends[..self.cells], written_with: None, number }, length))
    }

    fn read_line(&mut self, text: &str, is_cut: bool) -> Option<usize> {
        let (line, rest) = text.split_once(['\r', '\n'])?;
        let next = rest.split(['\r', '\n']).find(|line| !line.is_empty());
        if !next.map_or(!is_cut, |next| count_tabs(next) == count_tabs(line)) {
            return None;
        }
        (self.length, self.cells) = (0, 0);
        self.bytes.resize(self.bytes.len().max(line.len()), 0);
        self.ends.resize(self.ends.len().max(count_tabs(line) + 1), 0);
        for cell in line.split('\t') {
            self.bytes[self.length..self.length + cell.len()].copy_from_slice(cell.as_bytes());
            self.length += cell.len();
            self.ends[self.cells] = self.length;
            self.cells += 1;
        }
        Some(line.len() + 1)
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
        // Cells seldom hold tabs: lines that each have as many are rows.
        let mut tabs_by_line = written.trim_end_matches(['\r', '\n']).split('\n').map(count_tabs).peekable();
        if delimiter == b'\t'
            && let Some(first) = tabs_by_line.next()
            && first > 0
            && tabs_by_line.peek().is_some()
            && tabs_by_line.all(|tabs| tabs == first)
        {
            return Err(BadQuote::AroundRows);
        }
        Ok(())
    }
}

fn count_tabs(line: &str) -> usize {
    memchr_iter(b'\t', line.as_bytes()).count()
}

/// How much of a cell as written is in its opening quotes: nothing, if it has none.
fn quoted_length(cell: &[u8], quoting: Quoting) -> usize {
    let escape = if quoting == Quoting::Backslash { b'\\' } else { b'"' };
    let mut length = 0;
    while quoting != Quoting::None && cell.get(length) == Some(&b'"') {
        length += 1;
        loop {
            let Some(at) = memchr2(b'"', escape, cell.get(length..).unwrap_or_default()) else { return cell.len() };
            length += at + 1;
            if cell[length - 1] == b'"' {
                break;
            }
            length += 1;
        }
    }
    length
}
