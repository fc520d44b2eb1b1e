//! Edge lists as SNAP and KONECT publish them: comments, then two numbers to a line, and no header.
//!
//! ```text
//! # Undirected graph: com-dblp.ungraph.txt
//! # FromNodeId    ToNodeId
//! 0 1
//! ```
//!
//! They are turned into tab-separated text with a header, so that they are read as any other table is.

use std::io::{self, BufRead, BufReader, Read};

use super::Role;
use super::bytes::Bytes;

/// The names that a comment may give the first column.
const SOURCE_NAMES: [&str; 4] = ["fromnodeid", "srcnid", "source", "from"];
const CHUNK_BYTES: usize = 1 << 16;
/// A longer line is passed on in pieces, for the reader of tables to refuse.
const MAX_LINE_BYTES: u64 = 64 << 20;

pub(super) struct EdgeList {
    columns: Vec<String>,
    has_commas: bool,
    is_undirected: bool,
}

impl EdgeList {
    /// Gives nothing unless the first lines are those of an edge list. `roles` are the source and the target.
    pub fn recognise(sample: &str, roles: &[Role<'_>]) -> Option<Self> {
        let mut lines = sample.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
        let mut comments = Vec::new();
        while let Some(comment) = lines.next_if(|line| is_comment(line.as_bytes())) {
            comments.push(comment[1..].trim());
        }
        let first = lines.next()?;
        let has_commas = first.contains(',') && !first.contains('\t');
        let cells = cells_of(first, has_commas);
        let said = comments.last().map(|comment| cells_of(comment, comment.contains(','))).unwrap_or_default();
        let names_ends = said.len() >= 2 && SOURCE_NAMES.contains(&said[0].to_lowercase().as_str());
        let are_numbered = cells.iter().take(2).all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()));
        if cells.len() < 2 || cells[0].is_empty() || !(are_numbered || names_ends) {
            return None;
        }
        // pandas calls columns 0, 1, 2, and a user who names columns knows of a header.
        let is_header_of_pandas = has_commas && (0..).zip(&cells).all(|(number, cell)| cell.parse() == Ok(number));
        let are_ends_named = roles.iter().any(|role| role.named.is_some());
        if comments.is_empty() && (is_header_of_pandas || are_ends_named) {
            return None;
        }

        let mut columns: Vec<_> = (1..=cells.len()).map(|number| format!("column_{number}")).collect();
        if names_ends {
            for (column, name) in columns.iter_mut().zip(&said) {
                *column = (*name).to_owned();
            }
        }
        if !are_ends_named {
            columns.splice(..2, ["source".to_owned(), "target".to_owned()]);
        }
        let first_word = comments.first().and_then(|comment| comment.split_whitespace().next()).unwrap_or_default();
        Some(Self {
            columns,
            has_commas,
            // SNAP's word, and KONECT's.
            is_undirected: first_word.eq_ignore_ascii_case("undirected") || first_word == "sym",
        })
    }

    /// The header, and then a line for each of the file's. A comment leaves an empty one.
    pub fn into_tab_separated(self, text: Bytes) -> Bytes {
        let header = format!("{}{}\n", if self.is_undirected { "Type\t" } else { "" }, self.columns.join("\t"));
        let text = BufReader::with_capacity(CHUNK_BYTES, text);
        Box::new(Lines { list: self, text, line: Vec::new(), ready: io::Cursor::new(header.into_bytes()) })
    }

    fn convert(&self, line: &[u8], out: &mut Vec<u8>) {
        let cells = line.trim_ascii();
        if !cells.is_empty() && !is_comment(cells) {
            if self.is_undirected {
                out.extend_from_slice(b"Undirected\t");
            }
            let mut previous = b'\t';
            for &byte in cells {
                let is_space = !self.has_commas && matches!(byte, b' ' | b'\t');
                if is_space && previous != b'\t' || self.has_commas && byte == b',' {
                    previous = b'\t';
                    out.push(previous);
                } else if !is_space {
                    previous = byte;
                    out.push(byte);
                }
            }
        }
        if line.ends_with(b"\n") {
            out.push(b'\n');
        }
    }
}

fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'%', ..])
}

fn cells_of(line: &str, has_commas: bool) -> Vec<&str> {
    if has_commas { line.split(',').map(str::trim).collect() } else { line.split_whitespace().collect() }
}

struct Lines {
    list: EdgeList,
    text: BufReader<Bytes>,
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
                if self.text.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)? == 0 {
                    break;
                }
                self.list.convert(&self.line, out);
            }
        }
        self.ready.read(buffer)
    }
}
