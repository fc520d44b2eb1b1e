//! The lines of a graph's nodes and links, spelt on all threads and written in order.

use std::fmt::{self, Write as _};
use std::io::{self, Write};

use crate::waves::in_waves;
use crate::{Error, Graph, Ids, Link, Node};

/// Some hundreds of kilobytes of text.
const PIECE_LINES: usize = 2048;
/// Links whose targets' identifiers are fetched from memory together.
const PREFETCH_RUN: usize = 64;

/// Writes what `spell` appends for each node.
pub(super) fn write_nodes(
    graph: &Graph,
    out: &mut impl Write,
    spell: impl Fn(&mut String, Node) -> fmt::Result + Sync,
) -> Result<(), Error> {
    write_lines(graph.nodes(), out, |text, nodes| {
        nodes.iter().try_for_each(|&node| spell(text, node))
    })
}

/// A link, ready for XML.
pub(super) struct Edge<'a> {
    pub number: usize,
    pub source: &'a str,
    pub target: &'a str,
    pub weight: &'a str,
}

/// Writes what `spell` appends for each link.
pub(super) fn write_edges(
    graph: &Graph,
    links: impl Iterator<Item = Link>,
    out: &mut impl Write,
    spell: impl Fn(&mut String, Edge<'_>) -> fmt::Result + Sync,
) -> Result<(), Error> {
    let ids = graph.ids();
    // An identifier is written once for each of its links, and few need any change.
    let needs_escape: Vec<_> = ids.iter().map(needs_escape).collect();
    let needs_escape = if needs_escape.contains(&true) {
        &needs_escape[..]
    } else {
        &[]
    };
    write_lines(links.enumerate(), out, |text, links: &[(usize, Link)]| {
        let mut buffers = [String::new(), String::new()];
        let mut weight = String::new();
        let mut spelt_weight = None;
        for run in links.chunks(PREFETCH_RUN) {
            ids.prefetch(run.iter().map(|(_, link)| link.target));
            for &(number, link) in run {
                if spelt_weight != Some(link.weight.to_bits()) {
                    spelt_weight = Some(link.weight.to_bits());
                    weight.clear();
                    write!(weight, "{:?}", link.weight)?;
                }
                let [source, target] = &mut buffers;
                let source = escaped_id(ids, link.source, needs_escape, source)?;
                let target = escaped_id(ids, link.target, needs_escape, target)?;
                spell(
                    text,
                    Edge {
                        number,
                        source,
                        target,
                        weight: &weight,
                    },
                )?;
            }
        }
        Ok(())
    })
}

#[inline(always)]
fn escaped_id<'a>(
    ids: &'a Ids,
    node: Node,
    needs_escape: &[bool],
    buffer: &'a mut String,
) -> Result<&'a str, fmt::Error> {
    if needs_escape.get(node as usize) != Some(&true) {
        return Ok(ids.get(node));
    }
    buffer.clear();
    write!(buffer, "{}", Escaped(ids.get(node)))?;
    Ok(buffer)
}

fn write_lines<T: Send>(
    mut items: impl Iterator<Item = T>,
    out: &mut impl Write,
    spell: impl Fn(&mut String, &[T]) -> fmt::Result + Sync,
) -> Result<(), Error> {
    in_waves(
        |(piece, _, _): &mut (Vec<T>, String, Option<fmt::Error>)| {
            piece.clear();
            piece.extend(items.by_ref().take(PIECE_LINES));
            Ok(!piece.is_empty())
        },
        |(piece, text, failure)| {
            text.clear();
            *failure = spell(text, piece).err();
        },
        |(_, text, failure)| match failure {
            Some(failure) => Err(io::Error::other(*failure).into()),
            None => Ok(out.write_all(text.as_bytes())?),
        },
    )
}

/// Text that stays text in an element or an attribute.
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

/// It also says so of the other characters that begin with the same byte as U+FFFE, which are rare.
fn needs_escape(text: &str) -> bool {
    // No early exit, so that the compiler tests many bytes at once.
    text.bytes().fold(false, |found, byte| {
        found | matches!(byte, b'<' | b'>' | b'&' | b'"' | ..b' ' | 0xef)
    })
}
