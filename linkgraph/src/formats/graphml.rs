//! Writing GraphML.

use std::fmt::{self, Write as _};
use std::io::{self, BufWriter, Write};

use super::lines::{Edge, Escaped, write_nodes};
use super::write::{filled, find};
use super::{Attribute, Values, Writer};
use crate::Error;

impl Writer<'_> {
    /// Writes GraphML, with weights and attributes. Unless the nodes have a `label`, each gets its `name` or its id as
    /// one, for Gephi to show.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if `writer` fails.
    pub fn graphml(&self, writer: impl Write) -> Result<(), Error> {
        let graph = self.graph;
        let of_nodes: Vec<_> = self.nodes.iter().collect();
        let of_links = self.link_attributes();
        let names = Values::names_among(self.nodes);
        let needs_labels = find(self.nodes, "label").is_none();

        let mut out = BufWriter::new(writer);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
        if needs_labels {
            writeln!(
                out,
                r#"<key id="label" for="node" attr.name="label" attr.type="string"/>"#
            )?;
        }
        declare_keys(&mut out, "node", &of_nodes)?;
        declare_keys(&mut out, "edge", &of_links)?;
        writeln!(
            out,
            r#"<key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#
        )?;

        writeln!(out, r#"<graph edgedefault="{}">"#, self.direction())?;
        write_nodes(graph, &mut out, |out, node| {
            write!(out, r#"  <node id="{}">"#, Escaped(graph.ids().get(node)))?;
            if needs_labels {
                let label = Values::label(names, graph, node);
                write!(out, r#"<data key="label">{}</data>"#, Escaped(&label))?;
            }
            push_data(out, "node", &of_nodes, node as usize)?;
            writeln!(out, "</node>")
        })?;
        self.write_edges(&mut out, |out, edge| push_edge(out, &edge, &of_links))?;
        writeln!(out, "</graph>\n</graphml>")?;
        Ok(out.flush()?)
    }
}

/// The keys are `node0`, `edge0` and so on. The usual `d0` will not do: Gephi takes `d3` for the labels of nodes, and
/// `d7` for those of edges.
fn declare_keys(out: &mut impl Write, class: &str, attributes: &[&Attribute]) -> io::Result<()> {
    for (key, attribute) in attributes.iter().enumerate() {
        let name = Escaped(&attribute.name);
        let kind = attribute.values.type_name();
        writeln!(
            out,
            r#"<key id="{class}{key}" for="{class}" attr.name="{name}" attr.type="{kind}"/>"#
        )?;
    }
    Ok(())
}

/// This runs for every link, so it avoids `write!`, which is slower than `push_str`.
#[inline]
fn push_edge(out: &mut String, edge: &Edge<'_>, attributes: &[&Attribute]) -> fmt::Result {
    out.push_str("  <edge source=\"");
    out.push_str(edge.source);
    out.push_str("\" target=\"");
    out.push_str(edge.target);
    out.push_str("\"><data key=\"weight\">");
    out.push_str(edge.weight);
    out.push_str("</data>");
    push_data(out, "edge", attributes, edge.number)?;
    out.push_str("</edge>\n");
    Ok(())
}

fn push_data(out: &mut String, class: &str, attributes: &[&Attribute], row: usize) -> fmt::Result {
    for (key, value) in filled(attributes, row) {
        write!(out, r#"<data key="{class}{key}">{}</data>"#, Escaped(&value))?;
    }
    Ok(())
}
