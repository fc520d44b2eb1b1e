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

pub(super) struct EdgeList {
    columns: Vec<String>,
    separator: Separator,
    has_numbers: bool,
    is_undirected: bool,
    is_bipartite: bool,
}

impl EdgeList {
    /// Gives nothing unless the first lines are those of an edge list. `roles` are the source and the target.
    pub fn recognise(sample: &str, roles: &[Role<'_>]) -> Option<Self> {
        // Its first row of numbers is the matrix's size, and no link.
        if sample.starts_with("%%MatrixMarket") {
            return None;
        }
        let mut lines = sample
            .split(['\n', '\r'])
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .peekable();
        let mut comments = Vec::new();
        while let Some(comment) = lines.next_if(|line| is_comment(line.as_bytes())) {
            comments.push(comment);
        }
        let first = lines.next()?;
        let separator = Separator::of(first);
        let cells = separator.cells(first);
        let names = comments.last().and_then(|comment| column_names(comment[1..].trim()));
        let has_numbers = are_numbers(cells.iter().copied());
        let is_header = column_names(first).is_some();
        if cells.len() < 2 || is_header || !(has_numbers || names.is_some()) {
            return None;
        }
        let named: Vec<_> = roles.iter().filter_map(|role| role.named).collect();
        let are_ends_named = !named.is_empty();
        // A user who names columns knows of a header.
        let knows_names = named.iter().any(|name| !name.starts_with("column_"));
        let has_header = match comments.last() {
            None => {
                // pandas calls columns 0, 1, 2.
                let is_numbering = (0..).zip(&cells).all(|(number, cell)| cell.parse() == Ok(number));
                knows_names || separator == Separator::Comma && is_numbering
            }
            Some(_) if names.is_some() => named.iter().any(|name| is_comment(name.as_bytes())),
            Some(comment) => {
                // Such as `#,source,target`, where the first column only counts the rows.
                let fits_cells = separator != Separator::Space && separator.cells(comment).len() == cells.len();
                knows_names || fits_cells && cells.len() > 2 && !are_ends_named
            }
        };
        if has_header {
            return None;
        }

        let mut columns: Vec<_> = (1..=cells.len()).map(|number| format!("column_{number}")).collect();
        for (column, name) in columns.iter_mut().zip(names.unwrap_or_default()) {
            *column = name.to_owned();
        }
        if !are_ends_named {
            columns.splice(..2, ["source".to_owned(), "target".to_owned()]);
        }
        // SNAP's word, and KONECT's two.
        let first_word = comments
            .first()
            .and_then(|comment| comment[1..].split_whitespace().next())
            .unwrap_or_default();
        let is_undirected = first_word.eq_ignore_ascii_case("undirected") || first_word == "sym";
        Some(Self {
            columns,
            separator,
            has_numbers,
            is_undirected,
            is_bipartite: first_word == "bip",
        })
    }

    /// That of [`into_table`](Self::into_table).
    pub fn delimiter(&self) -> u8 {
        if self.separator == Separator::Comma {
            b','
        } else {
            b'\t'
        }
    }

    /// The header, and then a line for each of the file's. A comment leaves an empty one.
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

struct Lines {
    list: EdgeList,
    text: BufReader<Bytes>,
    newline: u8,
    /// Whether a link has been read. From then on, a text id such as `#metoo` is no comment.
    has_begun: bool,
    line: Vec<u8>,
    ready: io::Cursor<Vec<u8>>,
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.fill_buf()?.is_empty() {
            self.ready.set_position(0);
            let out = self.ready.get_mut();
            out.clear();
            while out.len() < CHUNK_BYTES {
                self.line.clear();
                if self
                    .text
                    .by_ref()
                    .take(MAX_LINE_BYTES)
                    .read_until(self.newline, &mut self.line)?
                    == 0
                {
                    break;
                }
                let content = self.line.trim_ascii();
                let may_be_comment = self.list.has_numbers || !self.has_begun;
                if !(content.is_empty() || may_be_comment && is_comment(content)) {
                    self.has_begun = true;
                    self.list.convert(self.line.trim_ascii_end(), out);
                }
                if self.line.last() == Some(&self.newline) {
                    out.push(self.newline);
                }
            }
        }
        self.ready.read(buffer)
    }
}
