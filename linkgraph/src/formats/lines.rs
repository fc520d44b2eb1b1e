//! The lines of a graph's nodes and links, formatted on all threads and written in order.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use crate::waves::in_waves;
use crate::{Error, Graph, Ids, Link, Node};

/// A thread formats this many lines at a time, which is a few hundred kilobytes.
const PIECE_LINES: usize = 2048;
/// Links whose targets' identifiers are fetched from memory together.
const PREFETCH_RUN: usize = 64;

/// Writes what `format_line` appends for each node.
pub(super) fn write_nodes(
    graph: &Graph,
    out: &mut impl Write,
    format_line: impl Fn(&mut String, Node) -> fmt::Result + Sync,
) -> Result<(), Error> {
    write_lines(graph.nodes(), out, |text, nodes| {
        for &node in nodes {
            format_line(text, node)?;
        }
        Ok(())
    })
}

/// A link whose ends and weight are ready to be written as XML.
pub(super) struct Edge<'a> {
    pub number: usize,
    pub source: &'a str,
    pub target: &'a str,
    pub weight: &'a str,
}

/// Writes what `format_line` appends for each link.
pub(super) fn write_edges(
    graph: &Graph,
    links: impl Iterator<Item = Link>,
    out: &mut impl Write,
    format_line: impl Fn(&mut String, Edge<'_>) -> fmt::Result + Sync,
) -> Result<(), Error> {
    let ids = EscapedIds::new(graph.ids());
    write_lines(links.enumerate(), out, |text, links| {
        format_edges(text, links, &ids, &format_line)
    })
}

/// Appends the lines of some numbered links.
#[inline]
fn format_edges(
    text: &mut String,
    links: &[(usize, Link)],
    ids: &EscapedIds<'_>,
    format_line: impl Fn(&mut String, Edge<'_>) -> fmt::Result,
) -> fmt::Result {
    let mut source_buffer = String::new();
    let mut target_buffer = String::new();
    // Most links have the weight of the link before, so its text is kept.
    let mut weight = String::new();
    let mut weight_bits = None;
    for run in links.chunks(PREFETCH_RUN) {
        ids.ids.prefetch(run.iter().map(|(_, link)| link.target));
        for &(number, link) in run {
            if weight_bits != Some(link.weight.to_bits()) {
                weight_bits = Some(link.weight.to_bits());
                weight.clear();
                write!(weight, "{:?}", link.weight)?;
            }
            let edge = Edge {
                number,
                source: ids.get(link.source, &mut source_buffer)?,
                target: ids.get(link.target, &mut target_buffer)?,
                weight: &weight,
            };
            format_line(text, edge)?;
        }
    }
    Ok(())
}

/// Identifiers for XML. Each is written once for each of its links, so which need escaping is found only once.
struct EscapedIds<'a> {
    ids: &'a Ids,
    /// For each node. It is empty in the usual case that no identifier needs escaping.
    needs_escape: Vec<bool>,
}

impl<'a> EscapedIds<'a> {
    fn new(ids: &'a Ids) -> Self {
        let mut needs_escape: Vec<_> = ids.iter().map(needs_escape).collect();
        if !needs_escape.contains(&true) {
            needs_escape.clear();
        }
        Self { ids, needs_escape }
    }

    #[inline(always)]
    fn get<'b>(&'b self, node: Node, buffer: &'b mut String) -> Result<&'b str, fmt::Error> {
        if self.needs_escape.get(node as usize) != Some(&true) {
            return Ok(self.ids.get(node));
        }
        buffer.clear();
        write!(buffer, "{}", Escaped(self.ids.get(node)))?;
        Ok(buffer)
    }
}

/// Some nodes or links, and their lines.
struct Piece<T> {
    items: Vec<T>,
    text: String,
    outcome: fmt::Result,
}

impl<T> Default for Piece<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            text: String::new(),
            outcome: Ok(()),
        }
    }
}

fn write_lines<T: Send>(
    mut items: impl Iterator<Item = T>,
    out: &mut impl Write,
    format_lines: impl Fn(&mut String, &[T]) -> fmt::Result + Sync,
) -> Result<(), Error> {
    let fill = |piece: &mut Piece<T>| {
        piece.items.clear();
        piece.items.extend(items.by_ref().take(PIECE_LINES));
        Ok(!piece.items.is_empty())
    };
    let format = |piece: &mut Piece<T>| {
        piece.text.clear();
        piece.outcome = format_lines(&mut piece.text, &piece.items);
    };
    let write = |piece: &mut Piece<T>| {
        piece.outcome.map_err(io::Error::other)?;
        Ok(out.write_all(piece.text.as_bytes())?)
    };
    in_waves(fill, format, write)
}

/// Displays a text so that it is safe inside an XML element or attribute.
pub(super) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !needs_escape(self.0) {
            return f.write_str(self.0);
        }
        for c in self.0.chars() {
            match c {
                '<' | '>' | '&' | '"' | '\t' | '\n' | '\r' => write!(f, "&#{};", u32::from(c))?,
                // XML 1.0 has no way to write these. Spelling them out keeps identifiers distinct.
                ..' ' | '\u{fffe}' | '\u{ffff}' => write!(f, "\\u{:04x}", u32::from(c))?,
                _ => f.write_char(c)?,
            }
        }
        Ok(())
    }
}

/// Whether a text may need escaping. It is also true for the rare other characters that begin with the byte 0xef, as
/// U+FFFE does.
fn needs_escape(text: &str) -> bool {
    // No early exit, so that the compiler tests many bytes at once.
    text.bytes().fold(false, |found, byte| {
        found | matches!(byte, b'<' | b'>' | b'&' | b'"' | ..b' ' | 0xef)
    })
}
