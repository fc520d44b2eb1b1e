//! One reader for both formats, which differ only in where they put the same things.

use std::io::Read;

use hashbrown::HashMap;

use super::columns::Columns;
use super::{Attribute, LinkTable, Values, looks};
use crate::xml::{Element, walk};
use crate::{Error, Graph, GraphBuilder, LinkBatch, Node};

const BATCH_LINKS: usize = 1 << 13;

/// Reads GEXF or GraphML, whichever it is, into a graph and its nodes' attributes. [`Document::read`] says how.
pub fn read(reader: impl Read) -> Result<(Graph, Vec<Attribute>), Error> {
    Document::read(reader).map(|document| (document.graph, document.nodes))
}

/// All that a GEXF or GraphML file says of a graph.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Document {
    /// Undirected if all the file's edges are. Otherwise an undirected or mutual edge is a link each way. A negative
    /// weight has lost its sign here, and keeps it in `links`.
    pub graph: Graph,
    /// The nodes' attributes. Labels are `name`, unless there is one already.
    pub nodes: Vec<Attribute>,
    /// The links as the file has them, if any has an attribute or a negative weight.
    pub links: Option<LinkTable>,
}

impl Document {
    /// Reads GEXF or GraphML, whichever it is, as Gephi, Hyphe, yEd, Neo4j, igraph and networkx write them.
    ///
    /// A link's weight is its `weight`, else its `count` (Hyphe's), else 1. The id of an edge in the file is
    /// not read.
    pub fn read(reader: impl Read) -> Result<Self, Error> {
        let mut parser = Parser::default();
        walk(reader, |element, ancestors| parser.close(element, ancestors))?;
        parser.finish()
    }
}

#[derive(Default)]
struct Parser {
    builder: GraphBuilder,
    /// Links wait here, since their ends are much sooner looked up many at once.
    batch: LinkBatch,
    nodes: Columns,
    /// With a row for each edge of the file.
    edges: Columns,
    edge_count: u32,
    /// The edge that each of the builder's links comes from.
    edge_of_links: Vec<u32>,
    negative_edges: Vec<u32>,
    /// The link attributes that may hold a weight: whether it is the `weight` proper, by id.
    weight_keys: HashMap<String, bool>,
    default_weight: Option<f64>,
    default_count: Option<f64>,
    is_undirected_by_default: bool,
    /// What the children of the open element have said.
    default: Option<String>,
    weight: Option<f64>,
    /// With its key and its text.
    count: Option<(f64, String, String)>,
}

impl Parser {
    fn close(&mut self, element: &Element, ancestors: &[Element]) -> Result<(), String> {
        let root = ancestors.first().unwrap_or(element);
        if !matches!(root.name.as_str(), "gexf" | "graphml") {
            return Err(format!(
                "this is neither GEXF nor GraphML: it begins with <{}>",
                root.name
            ));
        }
        let nearest = |names: &[&str]| {
            ancestors
                .iter()
                .rev()
                .find(|ancestor| names.contains(&ancestor.name.as_str()))
        };
        let owner = nearest(&["node", "edge", "graph", "port"]);
        match element.name.as_str() {
            "default" => self.default = Some(element.text.clone()).filter(|text| !text.trim().is_empty()),
            "attribute" => {
                let class = nearest(&["attributes"]).and_then(|list| list.get("class"));
                self.declare(
                    element,
                    element.get("title"),
                    element.get("type"),
                    class.unwrap_or("node"),
                )?;
            }
            "key" => {
                let kind = element.get("attr.type").filter(|_| element.get("attr.list").is_none());
                self.declare(
                    element,
                    element.get("attr.name"),
                    kind,
                    element.get("for").unwrap_or("all"),
                )?;
            }
            "attvalue" => {
                let key = element.get("for").map_or_else(|| element.require("id"), Ok)?;
                self.set(owner, key, element.require("value")?)?;
            }
            "data" => self.set(owner, element.require("key")?, &element.text)?,
            "node" => {
                let node = self.node(element)?;
                if let Some(label) = element.get("label").filter(|&label| Some(label) != element.get("id")) {
                    self.nodes.set_built_in("name", "string", node, label)?;
                }
                if let Some(labels) = element.get("labels") {
                    self.nodes.set("labels", node, labels)?;
                }
            }
            "edge" => self.add_edge(element, nearest(&["graph"]))?,
            "graph" => self.is_undirected_by_default = !is_directed(element, Some(element)),
            "hyperedge" => return Err("hyperedges cannot be read".to_owned()),
            _ => self.set_look(element, owner, root)?,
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
        let key = element.require("id")?;
        let default = self.default.take();
        let name = name.unwrap_or(key);
        let kind = kind.unwrap_or("string");
        let holds_a_drawing = element.get("yfiles.type").or(element.get("attr.uri")).is_some();
        if matches!(class, "edge" | "all") {
            let is_weight = name.eq_ignore_ascii_case("weight");
            let may_be_weight = is_weight || name.eq_ignore_ascii_case("count");
            if may_be_weight {
                self.weight_keys.insert(key.to_owned(), is_weight);
                let known = if is_weight {
                    &mut self.default_weight
                } else {
                    &mut self.default_count
                };
                *known = default.as_deref().map(number).transpose()?.or(*known);
            }
            // Under a key such as `d4`, networkx writes the ids that the edges had in the file that it read.
            let is_files_id = name == "networkx_key" || name == "id" && key.starts_with('d');
            if holds_a_drawing || is_weight || is_files_id {
                self.edges.ignore(key);
            } else {
                self.edges
                    .declare(key, name, kind, default.clone().filter(|_| !may_be_weight))?;
            }
        }
        if matches!(class, "node" | "all") {
            if holds_a_drawing {
                self.nodes.ignore(key);
            } else {
                self.nodes.declare(key, name, kind, default)?;
            }
        }
        Ok(())
    }

    fn node(&mut self, element: &Element) -> Result<Node, String> {
        // Nodes are numbered in the order in which the file names them.
        self.add_links()?;
        self.builder
            .add_node(element.require("id")?)
            .map_err(|error| error.to_string())
    }

    fn set(&mut self, owner: Option<&Element>, key: &str, value: &str) -> Result<(), String> {
        let Some(owner) = owner else { return Ok(()) };
        if owner.name == "node" {
            let node = self.node(owner)?;
            return self.nodes.set(key, node, value);
        }
        if owner.name != "edge" || value.trim().is_empty() {
            return Ok(());
        }
        let undeclared_weight = (key == "weight" && self.edges.name_of(key).is_none()).then_some(true);
        match (
            self.weight_keys.get(key).copied().or(undeclared_weight),
            value.trim().parse(),
        ) {
            (Some(true), _) => self.weight = Some(number(value)?),
            (Some(false), Ok(count)) => self.count = Some((count, key.to_owned(), value.to_owned())),
            _ => self.edges.set(key, self.edge_count, value)?,
        }
        Ok(())
    }

    fn set_look(&mut self, element: &Element, owner: Option<&Element>, root: &Element) -> Result<(), String> {
        match owner {
            Some(owner) if owner.name == "node" => {
                let set = |name, kind: &str, value: &str| {
                    let node = self.node(owner)?;
                    self.nodes.set_built_in(name, kind, node, value)
                };
                if root.name == "gexf" {
                    looks::of_gephi(element, set)
                } else {
                    looks::of_yed(element, set)
                }
            }
            Some(owner) if owner.name == "edge" => match looks::yed_label(element) {
                Some(label) => self.edges.set_built_in("label", "string", self.edge_count, label),
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    fn add_edge(&mut self, edge: &Element, graph: Option<&Element>) -> Result<(), String> {
        let source = edge.require("source")?;
        let target = edge.require("target")?;
        let weight = self.take_weight(edge)?;
        if weight < 0.0 {
            self.negative_edges.push(self.edge_count);
        }
        for name in ["label", "kind"] {
            if let Some(text) = edge.get(name).filter(|text| !text.is_empty()) {
                self.edges.set_built_in(name, "string", self.edge_count, text)?;
            }
        }
        let links_before = self.batch.len();
        let pushed = match is_directed(edge, graph) {
            true => self.batch.push(source, target, weight.abs()),
            false => self.batch.push_undirected(source, target, weight.abs()),
        };
        pushed.map_err(|error| error.to_string())?;
        self.edge_of_links
            .extend(std::iter::repeat_n(self.edge_count, self.batch.len() - links_before));
        self.edge_count += 1;
        if self.batch.len() >= BATCH_LINKS {
            self.add_links()
        } else {
            Ok(())
        }
    }

    /// The weight of the edge that has just closed. Beside a weight proper, a count is one more attribute.
    fn take_weight(&mut self, edge: &Element) -> Result<f64, String> {
        let mut weight = edge.get("weight").map(number).transpose()?.or(self.weight.take());
        if let Some((count, key, text)) = self.count.take() {
            match weight {
                Some(_) => self.edges.set(&key, self.edge_count, &text)?,
                None => weight = Some(count),
            }
        }
        // igraph writes NaN where a number is missing.
        Ok(weight
            .filter(|weight| !weight.is_nan())
            .or(self.default_weight)
            .or(self.default_count)
            .unwrap_or(1.0))
    }

    fn add_links(&mut self) -> Result<(), String> {
        if self.batch.is_empty() {
            return Ok(());
        }
        self.builder.append(&mut self.batch).map_err(|error| error.to_string())
    }

    fn finish(mut self) -> Result<Document, Error> {
        self.builder.append(&mut self.batch)?;
        self.edges.drop_unused();
        let edge_attributes = self.edges.finish(self.edge_count as usize);
        let has_table = self.edge_count > 0 && !(edge_attributes.is_empty() && self.negative_edges.is_empty());
        let added: Vec<_> = if has_table {
            self.builder.links().collect()
        } else {
            Vec::new()
        };
        let mut graph = self.builder.build();
        if self.edge_count == 0 && self.is_undirected_by_default {
            graph = graph.to_undirected()?;
        }

        let mut links = Vec::new();
        let mut edges = Vec::new();
        for (mut link, edge) in added.into_iter().zip(self.edge_of_links) {
            if self.negative_edges.binary_search(&edge).is_ok() {
                link.weight = -link.weight;
            }
            if graph.is_directed() || link.source <= link.target {
                links.push(link);
                edges.push(edge);
            }
        }
        let of_links = |Attribute { name, values }| Attribute {
            name,
            values: values.select(&edges),
        };
        let attributes = edge_attributes.into_iter().map(of_links).collect();

        let has_plain_labels = self.nodes.name_of("label") == Some("label");
        let mut nodes = self.nodes.finish(graph.node_count());
        settle_labels(&graph, &mut nodes, has_plain_labels);
        Ok(Document {
            graph,
            nodes,
            links: has_table.then_some(LinkTable { links, attributes }),
        })
    }
}

/// Makes labels the `name`, unless there is one. Gephi's own labels go if they only repeat the names or the ids.
fn settle_labels(graph: &Graph, nodes: &mut Vec<Attribute>, are_gephis: bool) {
    let Some(position) = nodes.iter().position(|attribute| attribute.name == "label") else {
        return;
    };
    let mut labels = nodes.remove(position);
    let names = Values::names_among(nodes);
    let repeats = |node: Node| labels.values.text(node as usize) == Some(Values::label(names, graph, node));
    if are_gephis && graph.nodes().all(repeats) {
        return;
    }
    if !nodes.iter().any(|attribute| attribute.name == "name") {
        labels.name = "name".to_owned();
    }
    nodes.insert(position, labels);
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
    let own = edge
        .get("type")
        .filter(|word| is_one_of(word, &["directed", "undirected", "mutual"]));
    // With no word on it, GEXF's edges are undirected.
    own.or(default).is_some_and(|word| is_one_of(word, &["directed"]))
}

fn number(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .map_err(|_| format!("the weight {text:?} is not a number"))
}
