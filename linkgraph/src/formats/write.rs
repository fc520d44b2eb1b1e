//! Writing both formats.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{BufWriter, Write};

use super::lines::{Escaped, write_edges, write_nodes};
use super::{Attribute, Values};
use crate::{Error, Graph};

/// Writes GEXF 1.2, with weights, attributes, and the labels, positions, sizes and colours that Gephi draws.
pub fn write_gexf(graph: &Graph, attributes: &[Attribute], writer: impl Write) -> Result<(), Error> {
    let find =
        |name: &str| attributes.iter().find(|attribute| attribute.name == name).map(|attribute| &attribute.values);
    let numeric = |name| find(name).filter(|values| values.is_numeric());
    let (labels, size, position) = (find("name"), numeric("size"), numeric("x").zip(numeric("y")));
    let colors = find("color")
        .filter(|values| (0..graph.node_count()).filter_map(|n| values.text(n)).all(|c| rgb(&c).is_some()));
    let is_visual = |attribute: &&Attribute| match attribute.name.as_str() {
        "x" | "y" => position.is_some(),
        "color" => colors.is_some(),
        _ => false,
    };
    let attributes: Vec<_> = attributes.iter().filter(|attribute| !is_visual(attribute)).collect();

    let mut out = BufWriter::new(writer);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        out,
        r#"<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">"#
    )?;
    writeln!(out, r#"<graph defaultedgetype="directed" mode="static">"#)?;
    writeln!(out, r#"<attributes class="node" mode="static">"#)?;
    for (key, Attribute { name, values }) in attributes.iter().enumerate() {
        writeln!(out, r#"  <attribute id="{key}" title="{}" type="{}"/>"#, Escaped(name), values.type_name())?;
    }
    writeln!(out, "</attributes>\n<nodes>")?;
    write_nodes(graph, &mut out, |out, node| {
        let id = graph.ids().get(node);
        let node = node as usize;
        let label = labels.and_then(|labels| labels.text(node));
        write!(out, r#"  <node id="{}" label="{}">"#, Escaped(id), Escaped(label.as_deref().unwrap_or(id)))?;
        let mut values = filled(attributes.iter().map(|attribute| &attribute.values), node).peekable();
        if values.peek().is_some() {
            write!(out, "<attvalues>")?;
            values
                .try_for_each(|(key, value)| write!(out, r#"<attvalue for="{key}" value="{}"/>"#, Escaped(&value)))?;
            write!(out, "</attvalues>")?;
        }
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
    write_edges(graph, &mut out, |out, edge| {
        out.push_str("  <edge id=\"");
        out.push_str(itoa::Buffer::new().format(edge.number));
        out.push_str("\" source=\"");
        out.push_str(edge.source);
        out.push_str("\" target=\"");
        out.push_str(edge.target);
        out.push_str("\" weight=\"");
        out.push_str(edge.weight);
        out.push_str("\"/>\n");
    })?;
    writeln!(out, "</edges>\n</graph>\n</gexf>")?;
    Ok(out.flush()?)
}

/// Writes GraphML, with weights and attributes.
pub fn write_graphml(graph: &Graph, attributes: &[Attribute], writer: impl Write) -> Result<(), Error> {
    let mut out = BufWriter::new(writer);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (key, Attribute { name, values }) in attributes.iter().enumerate() {
        writeln!(
            out,
            r#"<key id="d{key}" for="node" attr.name="{}" attr.type="{}"/>"#,
            Escaped(name),
            values.type_name()
        )?;
    }
    writeln!(out, r#"<key id="weight" for="edge" attr.name="weight" attr.type="double"/>"#)?;
    writeln!(out, r#"<graph edgedefault="directed">"#)?;
    write_nodes(graph, &mut out, |out, node| {
        write!(out, r#"  <node id="{}">"#, Escaped(graph.ids().get(node)))?;
        for (key, value) in filled(attributes.iter().map(|attribute| &attribute.values), node as usize) {
            write!(out, r#"<data key="d{key}">{}</data>"#, Escaped(&value))?;
        }
        writeln!(out, "</node>")
    })?;
    write_edges(graph, &mut out, |out, edge| {
        out.push_str("  <edge source=\"");
        out.push_str(edge.source);
        out.push_str("\" target=\"");
        out.push_str(edge.target);
        out.push_str("\"><data key=\"weight\">");
        out.push_str(edge.weight);
        out.push_str("</data></edge>\n");
    })?;
    writeln!(out, "</graph>\n</graphml>")?;
    Ok(out.flush()?)
}

/// The values that a node has, each with its column's position.
fn filled<'a>(columns: impl Iterator<Item = &'a Values>, node: usize) -> impl Iterator<Item = (usize, Cow<'a, str>)> {
    columns.enumerate().filter_map(move |(key, values)| Some((key, values.text(node)?)))
}

fn rgb(color: &str) -> Option<[u8; 3]> {
    let digits = color.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, r, g, b] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([r, g, b])
}
