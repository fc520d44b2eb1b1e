use std::fmt;
use std::io::{BufWriter, Write};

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
    for (node, id) in graph.ids().iter().enumerate() {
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
        writeln!(out, "</node>")?;
    }
    writeln!(out, "</nodes>\n<edges>")?;
    for (index, link) in graph.links().enumerate() {
        let [source, target] = [link.source, link.target].map(|node| Escaped(graph.ids().get(node)));
        writeln!(out, r#"  <edge id="{index}" source="{source}" target="{target}" weight="{:?}"/>"#, link.weight)?;
    }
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
    for (node, id) in graph.ids().iter().enumerate() {
        write!(out, r#"  <node id="{}">"#, Escaped(id))?;
        for (key, value) in filled(attributes.iter().map(|attribute| &attribute.values), node) {
            write!(out, r#"<data key="d{key}">{}</data>"#, Escaped(&value))?;
        }
        writeln!(out, "</node>")?;
    }
    for link in graph.links() {
        let [source, target] = [link.source, link.target].map(|node| Escaped(graph.ids().get(node)));
        writeln!(
            out,
            r#"  <edge source="{source}" target="{target}"><data key="weight">{:?}</data></edge>"#,
            link.weight
        )?;
    }
    writeln!(out, "</graph>\n</graphml>")?;
    Ok(out.flush()?)
}

/// The values that a node has, each with its column's position.
fn filled<'a>(columns: impl Iterator<Item = &'a Values>, node: usize) -> impl Iterator<Item = (usize, String)> {
    columns.enumerate().filter_map(move |(key, values)| Some((key, values.text(node)?)))
}

fn rgb(color: &str) -> Option<[u8; 3]> {
    let digits = color.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, r, g, b] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([r, g, b])
}

/// Text that stays text in an element or an attribute.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_special = |c| matches!(c, '<' | '>' | '&' | '"' | ..' ' | '\u{fffe}' | '\u{ffff}');
        self.0.split_inclusive(is_special).try_for_each(|piece| {
            f.write_str(piece.trim_end_matches(is_special))?;
            match piece.chars().next_back().filter(|&c| is_special(c)) {
                Some(c @ ('<' | '>' | '&' | '"' | '\t' | '\n' | '\r')) => write!(f, "&#{};", u32::from(c)),
                // XML 1.0 has no way to write these. Spelling them out keeps identifiers distinct.
                Some(c) => write!(f, "\\u{:04x}", u32::from(c)),
                None => Ok(()),
            }
        })
    }
}
