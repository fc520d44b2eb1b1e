//! One reader for both formats, which differ only in where they put the same things.

use std::io::Read;

use hashbrown::HashMap;

use super::{Attribute, Values};
use crate::xml::{Element, walk};
use crate::{Error, Graph, GraphBuilder, LinkBatch, Node};

const BATCH_LINKS: usize = 1 << 13;

/// Reads GEXF or GraphML, whichever it is, into a graph and its nodes' attributes.
///
/// A link's weight is its `weight`, else its `count` (Hyphe's), else 1; other link attributes are not
/// read. An undirected or mutual edge becomes a link each way. Labels become `name`, unless there is one already.
pub fn read(reader: impl Read) -> Result<(Graph, Vec<Attribute>), Error> {
    let mut document = Document::default();
    walk(reader, |element, ancestors| document.close(element, ancestors))?;
    document.builder.append(&mut document.links)?;
    Ok(document.finish())
}

#[derive(Default)]
struct Document {
    builder: GraphBuilder,
    /// Links wait here, since their ends are much sooner looked up many at once.
    links: LinkBatch,
    columns: Vec<Column>,
    /// Declared node attributes by their id in the file, and what GEXF's own elements give by its name.
    declared: HashMap<String, usize>,
    visual: HashMap<&'static str, usize>,
    /// The link attributes that may hold a weight: whether it is the `weight` proper, by id.
    weight_keys: HashMap<String, bool>,
    default_weight: Option<f64>,
    /// What the children of the open element have said.
    default: Option<String>,
    weight: Option<f64>,
    count: Option<f64>,
}

struct Column {
    name: String,
    declared_type: String,
    default: Option<String>,
    values: Vec<(Node, String)>,
}

impl Document {
    fn close(&mut self, element: &Element, ancestors: &[Element]) -> Result<(), String> {
        let root = ancestors.first().unwrap_or(element);
        if !matches!(root.name.as_str(), "gexf" | "graphml") {
            return Err(format!("this is neither GEXF nor GraphML: it begins with <{}>", root.name));
        }
        let nearest = |names: &[&str]| ancestors.iter().rev().find(|ancestor| names.contains(&ancestor.name.as_str()));
        let owner = nearest(&["node", "edge", "graph"]);
        let node = owner.filter(|owner| owner.name == "node");
        match (element.name.as_str(), node) {
            ("default", _) => self.default = Some(element.text.clone()),
            ("attribute", _) => {
                let class = nearest(&["attributes"]).and_then(|list| list.get("class"));
                self.declare(element, element.get("title"), element.get("type"), class.unwrap_or("node"))?;
            }
            ("key", _) => {
                let class = element.get("for").unwrap_or("all");
                self.declare(element, element.get("attr.name"), element.get("attr.type"), class)?;
            }
            ("attvalue", _) => {
                let key = element.get("for").map_or_else(|| element.require("id"), Ok)?;
                self.set(owner, key, element.require("value")?)?;
            }
            ("data", _) => self.set(owner, element.require("key")?, &element.text)?,
            ("position", Some(node)) => {
                self.set_visual(node, "x", "double", element.require("x")?)?;
                self.set_visual(node, "y", "double", element.require("y")?)?;
            }
            ("size", Some(node)) => self.set_visual(node, "size", "double", element.require("value")?)?,
            ("color", Some(node)) => {
                let channel = |name| Some(format!("{:02x}", element.get(name)?.parse::<u8>().ok()?));
                let channels = ["r", "g", "b"].into_iter().map(channel).collect::<Option<String>>();
                if let Some(color) = channels.map(|hex| format!("#{hex}")).or(element.get("hex").map(str::to_owned)) {
                    self.set_visual(node, "color", "string", &color)?;
                }
            }
            ("node", _) => {
                self.node(element)?;
                if let Some(label) = element.get("label").filter(|&label| Some(label) != element.get("id")) {
                    self.set_visual(element, "name", "string", label)?;
                }
            }
            ("edge", _) => self.add_edge(element, nearest(&["graph"]))?,
            ("hyperedge", _) => return Err("hyperedges cannot be read".to_owned()),
            _ => {}
        }
        Ok(())
    }

    fn declare(
        &mut self,
        element: &Element,
        name: Option<&str>,
        kind: Option<&str>,
        class: &str,
    ) -> Result<(), String> {
        let (id, default) = (element.require("id")?, self.default.take());
        let name = name.unwrap_or(id);
        let is_weight = name.eq_ignore_ascii_case("weight");
        if matches!(class, "edge" | "all") && (is_weight || name.eq_ignore_ascii_case("count")) {
            self.weight_keys.insert(id.to_owned(), is_weight);
            self.default_weight = default.as_deref().map(number).transpose()?.or(self.default_weight);
        }
        if matches!(class, "node" | "all") {
            // networkx declares a name once for each type that its values have.
            let column = self.columns.iter().position(|column| column.name == name).unwrap_or(self.columns.len());
            let declared_type = kind.unwrap_or("string").to_owned();
            match self.columns.get_mut(column) {
                Some(same) if [&same.declared_type, &declared_type].iter().any(|kind| *kind == "string") => {
                    same.declared_type = "string".to_owned();
                }
                Some(same) => same.declared_type = "double".to_owned(),
                None => self.columns.push(Column { name: name.to_owned(), declared_type, default, values: Vec::new() }),
            }
            self.declared.insert(id.to_owned(), column);
        }
        Ok(())
    }

    fn node(&mut self, element: &Element) -> Result<Node, String> {
        // Nodes are numbered in the order in which the file names them.
        self.add_links()?;
        self.builder.add_node(element.require("id")?).map_err(|error| error.to_string())
    }

    fn set(&mut self, owner: Option<&Element>, key: &str, value: &str) -> Result<(), String> {
        match (owner, self.weight_keys.get(key)) {
            (Some(owner), _) if owner.name == "node" => {
                let column =
                    *self.declared.get(key).ok_or_else(|| format!("the node attribute `{key}` is not declared"))?;
                let node = self.node(owner)?;
                self.columns[column].values.push((node, value.to_owned()));
            }
            (Some(owner), Some(&is_weight)) if owner.name == "edge" => {
                *if is_weight { &mut self.weight } else { &mut self.count } = Some(number(value)?);
            }
            _ => {}
        }
        Ok(())
    }

    fn set_visual(&mut self, node: &Element, name: &'static str, kind: &str, value: &str) -> Result<(), String> {
        let node = self.node(node)?;
        let column = *self.visual.entry(name).or_insert_with(|| {
            let column =
                Column { name: name.to_owned(), declared_type: kind.to_owned(), default: None, values: Vec::new() };
            self.columns.push(column);
            self.columns.len() - 1
        });
        self.columns[column].values.push((node, value.to_owned()));
        Ok(())
    }

    fn add_edge(&mut self, edge: &Element, graph: Option<&Element>) -> Result<(), String> {
        let (source, target) = (edge.require("source")?, edge.require("target")?);
        let own = edge.get("weight").map(number).transpose()?;
        let weight = own.or(self.weight.take()).or(self.count.take()).or(self.default_weight).unwrap_or(1.0);
        self.links.push(source, target, weight).map_err(|error| error.to_string())?;
        if !is_directed(edge, graph) && source.trim() != target.trim() {
            self.links.push(target, source, weight).map_err(|error| error.to_string())?;
        }
        if self.links.len() >= BATCH_LINKS { self.add_links() } else { Ok(()) }
    }

    fn add_links(&mut self) -> Result<(), String> {
        if self.links.is_empty() {
            return Ok(());
        }
        self.builder.append(&mut self.links).map_err(|error| error.to_string())
    }

    fn finish(self) -> (Graph, Vec<Attribute>) {
        let graph = self.builder.build();
        let has_name = self.columns.iter().any(|column| column.name == "name");
        let mut attributes = Vec::<Attribute>::new();
        for Column { name, declared_type, default, values } in self.columns {
            let name = if name == "label" && !has_name { "name".to_owned() } else { name };
            // Declared attributes come first, and win over a label or a position of the same name.
            if attributes.iter().all(|attribute| attribute.name != name) {
                let mut texts = vec![default; graph.node_count()];
                values.into_iter().for_each(|(node, value)| texts[node as usize] = Some(value));
                attributes.push(Attribute { name, values: Values::parse(&declared_type, texts) });
            }
        }
        (graph, attributes)
    }
}

/// The edge's own word on its direction, or else its graph's.
fn is_directed(edge: &Element, graph: Option<&Element>) -> bool {
    let default = graph.and_then(|graph| graph.get("defaultedgetype").or(graph.get("edgedefault")));
    let is_one_of = |word: &str, known: &[&str]| known.iter().any(|known| word.trim().eq_ignore_ascii_case(known));
    if let Some(flag) = edge.get("directed") {
        if is_one_of(flag, &["true", "1"]) {
            return true;
        }
        if is_one_of(flag, &["false", "0"]) {
            return false;
        }
    }
    // Any other `type` says nothing of direction: networkx writes the user's own attribute of that name there.
    let own = edge.get("type").filter(|word| is_one_of(word, &["directed", "undirected", "mutual"]));
    // With no word on it, GEXF's edges are undirected.
    own.or(default).is_some_and(|word| is_one_of(word, &["directed"]))
}

fn number(text: &str) -> Result<f64, String> {
    text.trim().parse().map_err(|_| format!("the weight {text:?} is not a number"))
}
