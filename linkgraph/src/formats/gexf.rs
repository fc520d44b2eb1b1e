//! Writing GEXF.

use std::fmt::{self, Write as _};
use std::io::{self, BufWriter, Write};

use super::lines::{Edge, Escaped, write_nodes};
use super::write::{filled, find};
use super::{Attribute, Values, Writer};
use crate::{Error, Node};

impl Writer<'_> {
    /// Writes GEXF 1.2, with weights, attributes, and the labels, positions, sizes and colours that Gephi draws.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if `writer` fails.
    pub fn gexf(&self, writer: impl Write) -> Result<(), Error> {
        let drawing = Drawing::of(self);
        let labels = Values::names_among(self.nodes);
        // Positions and colours that Gephi draws are not written a second time as data.
        let is_data = |attribute: &&Attribute| find(self.looks, &attribute.name).is_some() || !drawing.shows(attribute);
        let of_nodes: Vec<_> = self.nodes.iter().filter(is_data).collect();
        let of_links = self.link_attributes();

        let mut out = BufWriter::new(writer);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(
            out,
            r#"<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">"#
        )?;
        writeln!(out, r#"<graph defaultedgetype="{}" mode="static">"#, self.direction())?;
        declare_attributes(&mut out, "node", &of_nodes)?;
        declare_attributes(&mut out, "edge", &of_links)?;

        writeln!(out, "<nodes>")?;
        write_nodes(self.graph, &mut out, |out, node| {
            let id = Escaped(self.graph.ids().get(node));
            let label = Values::label(labels, self.graph, node);
            write!(out, r#"  <node id="{id}" label="{}">"#, Escaped(&label))?;
            push_attvalues(out, &of_nodes, node as usize)?;
            drawing.push(out, node)?;
            writeln!(out, "</node>")
        })?;
        writeln!(out, "</nodes>\n<edges>")?;
        self.write_edges(&mut out, |out, edge| push_edge(out, &edge, &of_links))?;
        writeln!(out, "</edges>\n</graph>\n</gexf>")?;
        Ok(out.flush()?)
    }
}

/// The attributes by which Gephi draws the nodes. One whose values do not suit that is `None`.
struct Drawing<'a> {
    colors: Option<&'a Values>,
    /// The x and the y.
    positions: Option<(&'a Values, &'a Values)>,
    sizes: Option<&'a Values>,
}

impl<'a> Drawing<'a> {
    fn of(writer: &Writer<'a>) -> Self {
        let look = |name| find(writer.looks, name).or_else(|| find(writer.nodes, name));
        let numeric = |name| look(name).filter(|values| values.is_numeric());
        let are_colors = |values: &&Values| {
            let mut texts = (0..writer.graph.node_count()).filter_map(|node| values.text(node));
            texts.all(|text| rgb(&text).is_some())
        };
        Self {
            colors: look("color").filter(are_colors),
            positions: numeric("x").zip(numeric("y")),
            sizes: numeric("size"),
        }
    }

    /// Whether the drawing has a position or a colour of this attribute's name.
    fn shows(&self, attribute: &Attribute) -> bool {
        match attribute.name.as_str() {
            "x" | "y" => self.positions.is_some(),
            "color" => self.colors.is_some(),
            _ => false,
        }
    }

    /// Appends the elements that say how to draw a node.
    fn push(&self, out: &mut String, node: Node) -> fmt::Result {
        let row = node as usize;
        if let Some([r, g, b]) = self.colors.and_then(|colors| rgb(&colors.text(row)?)) {
            write!(out, r#"<viz:color r="{r}" g="{g}" b="{b}"/>"#)?;
        }
        if let Some((x, y)) = self.positions.and_then(|(x, y)| x.text(row).zip(y.text(row))) {
            write!(out, r#"<viz:position x="{x}" y="{y}" z="0.0"/>"#)?;
        }
        if let Some(size) = self.sizes.and_then(|sizes| sizes.text(row)) {
            write!(out, r#"<viz:size value="{size}"/>"#)?;
        }
        Ok(())
    }
}

fn declare_attributes(out: &mut impl Write, class: &str, attributes: &[&Attribute]) -> io::Result<()> {
    writeln!(out, r#"<attributes class="{class}" mode="static">"#)?;
    for (key, attribute) in attributes.iter().enumerate() {
        let name = Escaped(&attribute.name);
        let kind = attribute.values.type_name();
        writeln!(out, r#"  <attribute id="{key}" title="{name}" type="{kind}"/>"#)?;
    }
    writeln!(out, "</attributes>")
}

/// This runs for every link, so it avoids `write!`, which is slower than `push_str`.
#[inline]
fn push_edge(out: &mut String, edge: &Edge<'_>, attributes: &[&Attribute]) -> fmt::Result {
    out.push_str("  <edge id=\"");
    out.push_str(itoa::Buffer::new().format(edge.number));
    out.push_str("\" source=\"");
    out.push_str(edge.source);
    out.push_str("\" target=\"");
    out.push_str(edge.target);
    out.push_str("\" weight=\"");
    out.push_str(edge.weight);
    if attributes.is_empty() {
        out.push_str("\"/>\n");
    } else {
        out.push_str("\">");
        push_attvalues(out, attributes, edge.number)?;
        out.push_str("</edge>\n");
    }
    Ok(())
}

fn push_attvalues(out: &mut String, attributes: &[&Attribute], row: usize) -> fmt::Result {
    let mut values = filled(attributes, row).peekable();
    if values.peek().is_none() {
        return Ok(());
    }
    out.push_str("<attvalues>");
    for (key, value) in values {
        write!(out, r#"<attvalue for="{key}" value="{}"/>"#, Escaped(&value))?;
    }
    out.push_str("</attvalues>");
    Ok(())
}

/// The channels of a colour that is written as `#rrggbb`.
fn rgb(color: &str) -> Option<[u8; 3]> {
    let digits = color.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, r, g, b] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([r, g, b])
}
