//! Writing both formats.

use std::borrow::Cow;
use std::fmt::{self, Write as _};
use std::io::{BufWriter, Write};

use super::lines::{Edge, Escaped, write_edges, write_nodes};
use super::{Attribute, LinkTable, Values};
use crate::{Error, Graph};

/// Writes a graph and its nodes' attributes as [GEXF](Writer::gexf).
pub fn write_gexf(graph: &Graph, attributes: &[Attribute], writer: impl Write) -> Result<(), Error> {
    Writer::new(graph, attributes).gexf(writer)
}

/// Writes a graph and its nodes' attributes as [GraphML](Writer::graphml).
pub fn write_graphml(graph: &Graph, attributes: &[Attribute], writer: impl Write) -> Result<(), Error> {
    Writer::new(graph, attributes).graphml(writer)
}

/// A graph to write, with the attributes of its nodes and perhaps of its links.
#[derive(Debug, Clone, Copy)]
pub struct Writer<'a> {
    graph: &'a Graph,
    nodes: &'a [Attribute],
    looks: &'a [Attribute],
    links: Option<&'a LinkTable>,
}

impl<'a> Writer<'a> {
    /// With the graph's own links.
    pub fn new(graph: &'a Graph, nodes: &'a [Attribute]) -> Self {
        Self {
            graph,
            nodes,
            looks: &[],
            links: None,
        }
    }

    /// Gephi is to draw these `x`, `y`, `color` and `size`. The nodes' own attributes of those names are then only data.
    pub fn looks(self, looks: &'a [Attribute]) -> Self {
        Self { looks, ..self }
    }

    /// Writes these links in place of the graph's own.
    pub fn links(self, links: &'a LinkTable) -> Self {
        Self {
            links: Some(links),
            ..self
        }
    }

    /// Writes GEXF 1.2, with weights, attributes, and the labels, positions, sizes and colours that Gephi draws.
    pub fn gexf(&self, writer: impl Write) -> Result<(), Error> {
        let graph = self.graph;
        let look = |name| find(self.looks, name).or_else(|| find(self.nodes, name));
        let numeric = |name| look(name).filter(|values| values.is_numeric());
        let labels = Values::names_among(self.nodes);
        let size = numeric("size");
        let position = numeric("x").zip(numeric("y"));
        let colors = look("color").filter(|values| {
            (0..graph.node_count())
                .filter_map(|n| values.text(n))
                .all(|c| rgb(&c).is_some())
        });
        let is_visual = |attribute: &&Attribute| match attribute.name.as_str() {
            name if find(self.looks, name).is_some() => false,
            "x" | "y" => position.is_some(),
            "color" => colors.is_some(),
            _ => false,
        };
        let of_nodes: Vec<_> = self.nodes.iter().filter(|attribute| !is_visual(attribute)).collect();
        let of_links = self.link_attributes();

        let mut out = BufWriter::new(writer);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(
            out,
            r#"<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">"#
        )?;
        writeln!(out, r#"<graph defaultedgetype="{}" mode="static">"#, self.direction())?;
        for (class, attributes) in [("node", &of_nodes), ("edge", &of_links)] {
            writeln!(out, r#"<attributes class="{class}" mode="static">"#)?;
            for (key, Attribute { name, values }) in attributes.iter().enumerate() {
                writeln!(
                    out,
                    r#"  <attribute id="{key}" title="{}" type="{}"/>"#,
                    Escaped(name),
                    values.type_name()
                )?;
            }
            writeln!(out, "</attributes>")?;
        }
        writeln!(out, "<nodes>")?;
        write_nodes(graph, &mut out, |out, node| {
            let label = Values::label(labels, graph, node);
            write!(
                out,
                r#"  <node id="{}" label="{}">"#,
                Escaped(graph.ids().get(node)),
                Escaped(&label)
            )?;
            let node = node as usize;
            push_attvalues(out, &of_nodes, node)?;
            if let Some([r, g, b]) = colors.and_then(|colors| rgb(&colors.text(node)?)) {
                write!(out, r#"<viz:color r="{r}" g="{g}" b="{b}"/>"#)?;
            }
            if let Some((x, y)) = position.and_then(|(x, y)| x.text(node).zip(y.text(node))) {
                write!(out, r#"<viz:position x="{x}" y="{y}" z="0.0"/>"#)?;
            }
            if let Some(size) = size.and_then(|size| size.text(node)) {
                write!(out, r#"<viz:size value="{size}"/>"#)?;
            }
            writeln!(out, "</node>")
        })?;
        writeln!(out, "</nodes>\n<edges>")?;
        self.write_edges(&mut out, |out, edge| {
            out.push_str("  <edge id=\"");
            out.push_str(itoa::Buffer::new().format(edge.number));
            out.push_str("\" source=\"");
            out.push_str(edge.source);
            out.push_str("\" target=\"");
            out.push_str(edge.target);
            out.push_str("\" weight=\"");
            out.push_str(edge.weight);
            if of_links.is_empty() {
                out.push_str("\"/>\n");
            } else {
                out.push_str("\">");
                push_attvalues(out, &of_links, edge.number)?;
                out.push_str("</edge>\n");
            }
            Ok(())
        })?;
        writeln!(out, "</edges>\n</graph>\n</gexf>")?;
        Ok(out.flush()?)
    }

    /// Writes GraphML, with weights and attributes. Unless the nodes have a `label`, each gets its `name` or its id as
    /// one, for Gephi to show.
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
        // The usual ids will not do: Gephi takes the key `d3` for the nodes' labels, and `d7` for the edges'.
        for (class, attributes) in [("node", &of_nodes), ("edge", &of_links)] {
            for (key, Attribute { name, values }) in attributes.iter().enumerate() {
                let (name, kind) = (Escaped(name), values.type_name());
                writeln!(
                    out,
                    r#"<key id="{class}{key}" for="{class}" attr.name="{name}" attr.type="{kind}"/>"#
                )?;
            }
        }
        writeln!(
            out,
            r#"<key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#
        )?;
        writeln!(out, r#"<graph edgedefault="{}">"#, self.direction())?;
        write_nodes(graph, &mut out, |out, node| {
            write!(out, r#"  <node id="{}">"#, Escaped(graph.ids().get(node)))?;
            if needs_labels {
                write!(
                    out,
                    r#"<data key="label">{}</data>"#,
                    Escaped(&Values::label(names, graph, node))
                )?;
            }
            push_data(out, "node", &of_nodes, node as usize)?;
            writeln!(out, "</node>")
        })?;
        self.write_edges(&mut out, |out, edge| {
            out.push_str("  <edge source=\"");
            out.push_str(edge.source);
            out.push_str("\" target=\"");
            out.push_str(edge.target);
            out.push_str("\"><data key=\"weight\">");
            out.push_str(edge.weight);
            out.push_str("</data>");
            push_data(out, "edge", &of_links, edge.number)?;
            out.push_str("</edge>\n");
            Ok(())
        })?;
        writeln!(out, "</graph>\n</graphml>")?;
        Ok(out.flush()?)
    }

    fn link_attributes(&self) -> Vec<&'a Attribute> {
        self.links.into_iter().flat_map(|table| &table.attributes).collect()
    }

    fn direction(&self) -> &'static str {
        if self.graph.is_directed() {
            "directed"
        } else {
            "undirected"
        }
    }

    fn write_edges(
        &self,
        out: &mut impl Write,
        spell: impl Fn(&mut String, Edge<'_>) -> fmt::Result + Sync,
    ) -> Result<(), Error> {
        match self.links {
            Some(table) => write_edges(self.graph, table.links.iter().copied(), out, spell),
            None => write_edges(self.graph, self.graph.links(), out, spell),
        }
    }
}

fn find<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Values> {
    attributes
        .iter()
        .find(|attribute| attribute.name == name)
        .map(|attribute| &attribute.values)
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

fn push_data(out: &mut String, class: &str, attributes: &[&Attribute], row: usize) -> fmt::Result {
    for (key, value) in filled(attributes, row) {
        write!(out, r#"<data key="{class}{key}">{}</data>"#, Escaped(&value))?;
    }
    Ok(())
}

/// The values that a node or a link has, each with its column's position.
fn filled<'a>(columns: &[&'a Attribute], row: usize) -> impl Iterator<Item = (usize, Cow<'a, str>)> {
    columns
        .iter()
        .enumerate()
        .filter_map(move |(key, column)| Some((key, column.values.text(row)?)))
}

fn rgb(color: &str) -> Option<[u8; 3]> {
    let digits = color.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, r, g, b] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([r, g, b])
}
