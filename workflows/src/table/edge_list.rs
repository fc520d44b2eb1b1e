//! Edge lists as SNAP and KONECT publish them: comments, then two numbers to a line, and no header.
//!
//! ```text
//! # Undirected graph: com-dblp.ungraph.txt
//! # FromNodeId    ToNodeId
//! 0 1
//! ```
//!
//! They are turned into delimited text with a header, so that they are read as any other table is.

use std::io::{self, BufRead, BufReader, Read};

use super::Role;
use super::bytes::Bytes;

/// The names that a comment may give the first two columns.
const END_NAMES: [[&str; 2]; 4] = [
    ["fromnodeid", "tonodeid"],
    ["srcnid", "dstnid"],
    ["source", "target"],
    ["from", "to"],
];
/// Each side of a bipartite list is numbered from 1, so its ids need these to stay apart.
const SIDE_MARKS: [&[u8]; 2] = [b" (source)", b" (target)"];
const CHUNK_BYTES: usize = 1 << 16;
/// A longer line is passed on in pieces, for the reader of tables to refuse.
const MAX_LINE_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Comma,
    /// One tab, so that a cell can be empty or have spaces.
    Tab,
    /// Any run of spaces and tabs.
    Space,
}

impl Separator {
    fn of(line: &str) -> Self {
        // KONECT mixes spaces and tabs between numbers.
        let is_spaced = (line.contains(' ') || !are_numbers(line.split('\t')))
            && line.split_whitespace().all(|cell| cell.parse::<f64>().is_ok());
        if line.contains('\t') {
            if is_spaced { Self::Space } else { Self::Tab }
        } else if line.contains(',') {
            Self::Comma
        } else {
            Self::Space
        }
    }

    fn cells(self, line: &str) -> Vec<&str> {
        match self {
            Self::Comma => line.split(',').map(str::trim).collect(),
            Self::Tab => line.split('\t').map(str::trim).collect(),
            Self::Space => line.split_whitespace().collect(),
        }
    }
}

/// The comments at the start of a text, and the first line after them.
struct FirstLines<'a> {
    comments: Vec<&'a str>,
    /// The names of the columns, if the last comment gives them.
    names: Option<Vec<&'a str>>,
    line: &'a str,
    separator: Separator,
    cells: Vec<&'a str>,
}

impl<'a> FirstLines<'a> {
    fn of(sample: &'a str) -> Option<Self> {
        let mut lines = sample
            .split(['\n', '\r'])
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .peekable();
        let mut comments = Vec::new();
        while let Some(comment) = lines.next_if(|line| is_comment(line.as_bytes())) {
            comments.push(comment);
        }
        let line = lines.next()?;
        let separator = Separator::of(line);
        Some(Self {
            names: comments.last().and_then(|comment| column_names(comment[1..].trim())),
            comments,
            line,
            separator,
            cells: separator.cells(line),
        })
    }

    /// Whether the text is an ordinary table after all. Its header may look like a link or like a comment.
    fn has_header(&self, given_names: &[&str]) -> bool {
        if column_names(self.line).is_some() {
            return true;
        }
        if self.names.is_some() {
            // A user who asks for a column such as `#source` takes the comment for the header.
            return given_names.iter().any(|name| is_comment(name.as_bytes()));
        }
        // A user who names columns knows of a header.
        if given_names.iter().any(|name| !name.starts_with("column_")) {
            return true;
        }

        let Some(comment) = self.comments.last() else {
            // pandas calls columns 0, 1, 2.
            let is_numbering = (0..).zip(&self.cells).all(|(number, cell)| cell.parse() == Ok(number));
            return self.separator == Separator::Comma && is_numbering;
        };
        // In a header such as `#,source,target`, the first column only counts the rows.
        let width = self.cells.len();
        let fits_cells = self.separator != Separator::Space && self.separator.cells(comment).len() == width;
        fits_cells && width > 2 && given_names.is_empty()
    }
}

/// How the lines of an edge list are written.
pub(super) struct EdgeList {
    columns: Vec<String>,
    separator: Separator,
    /// Whether the ids of the first link are whole numbers.
    has_numbers: bool,
    is_undirected: bool,
    is_bipartite: bool,
}

impl EdgeList {
    /// Returns `None` unless the first lines are those of an edge list. `roles` are the source and the target.
    pub fn recognise(sample: &str, roles: &[Role<'_>]) -> Option<Self> {
        // In Matrix Market, the first row of numbers is the size of the matrix, and not a link.
        if sample.starts_with("%%MatrixMarket") {
            return None;
        }
        let start = FirstLines::of(sample)?;
        let has_numbers = are_numbers(start.cells.iter().copied());
        let given_names: Vec<_> = roles.iter().filter_map(|role| role.named).collect();
        if start.cells.len() < 2 || !(has_numbers || start.names.is_some()) || start.has_header(&given_names) {
            return None;
        }

        let mut columns: Vec<_> = (1..=start.cells.len())
            .map(|number| format!("column_{number}"))
            .collect();
        for (column, name) in columns.iter_mut().zip(start.names.iter().flatten()) {
            *column = (*name).to_owned();
        }
        if given_names.is_empty() {
            columns.splice(..2, ["source".to_owned(), "target".to_owned()]);
        }

        // SNAP begins with `# Undirected`, and KONECT with `% sym` or `% bip`.
        let first_comment = start.comments.first().map_or("", |comment| &comment[1..]);
        let first_word = first_comment.split_whitespace().next().unwrap_or_default();
        Some(Self {
            columns,
            separator: start.separator,
            has_numbers,
            is_undirected: first_word.eq_ignore_ascii_case("undirected") || first_word == "sym",
            is_bipartite: first_word == "bip",
        })
    }

    /// The delimiter of the text that [`into_table`](Self::into_table) gives.
    pub fn delimiter(&self) -> u8 {
        if self.separator == Separator::Comma {
            b','
        } else {
            b'\t'
        }
    }

    /// The edge list as delimited text with a header. Comments become empty lines, to keep the line numbers.
    pub fn into_table(mut self, text: Bytes, newline: u8) -> Bytes {
        if self.is_undirected {
            self.columns.insert(0, "Type".to_owned());
        }
        let mut header = self
            .columns
            .join(&char::from(self.delimiter()).to_string())
            .into_bytes();
        header.push(newline);
        let text = BufReader::with_capacity(CHUNK_BYTES, text);
        Box::new(Lines {
            list: self,
            text,
            newline,
            has_begun: false,
            line: Vec::new(),
            ready: io::Cursor::new(header),
        })
    }

    /// Appends one link as delimited text, with no line end.
    fn convert(&self, row: &[u8], out: &mut Vec<u8>) {
        let delimiter = self.delimiter();
        if self.is_undirected {
            out.extend_from_slice(b"Undirected");
            out.push(delimiter);
        }
        let is_spaced = self.separator == Separator::Space;
        let cells = row.split(|&byte| byte == delimiter || is_spaced && byte == b' ');
        for (column, cell) in cells.filter(|cell| !(is_spaced && cell.is_empty())).enumerate() {
            if column > 0 {
                out.push(delimiter);
            }
            out.extend_from_slice(cell);
            if self.is_bipartite && column < 2 && !cell.is_empty() {
                out.extend_from_slice(SIDE_MARKS[column]);
            }
        }
    }
}

fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%', ..])
}

/// Whether the first two cells are whole numbers.
fn are_numbers<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    cells
        .take(2)
        .all(|cell| !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The cells of a line, if the first two name a link's ends.
fn column_names(line: &str) -> Option<Vec<&str>> {
    let names = Separator::of(line).cells(line);
    let ends = [names.first()?, names.get(1)?].map(|name| name.to_lowercase());
    END_NAMES.iter().any(|usual| ends == *usual).then_some(names)
}

/// An edge list, converted as it is read.
struct Lines {
    list: EdgeList,
    text: BufReader<Bytes>,
    newline: u8,
    /// Whether a link has been read. From then on, a text id such as `#metoo` is no comment.
    has_begun: bool,
    line: Vec<u8>,
    ready: io::Cursor<Vec<u8>>,
}

impl Lines {
    /// Converts the next chunk of lines into `ready`, which is left empty at the end of the text.
    fn refill(&mut self) -> io::Result<()> {
        self.ready.set_position(0);
        let out = self.ready.get_mut();
        out.clear();
        while out.len() < CHUNK_BYTES {
            self.line.clear();
            let mut text = self.text.by_ref().take(MAX_LINE_BYTES);
            if text.read_until(self.newline, &mut self.line)? == 0 {
                break;
            }

            let content = self.line.trim_ascii();
            let may_be_comment = self.list.has_numbers || !self.has_begun;
            let is_skipped = content.is_empty() || (may_be_comment && is_comment(content));
            if !is_skipped {
                self.has_begun = true;
                self.list.convert(self.line.trim_ascii_end(), out);
            }
            if self.line.last() == Some(&self.newline) {
                out.push(self.newline);
            }
        }
        Ok(())
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.fill_buf()?.is_empty() {
            self.refill()?;
        }
        self.ready.read(buffer)
    }
}
