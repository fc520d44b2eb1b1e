//! One reader for both formats, which differ only in where they put the same things.

use std::io::Read;

use super::columns::Columns;
use super::declaration::Declaration;
use super::weights::{Role, Weights};
use super::{Attribute, LinkTable, Values, looks};
use crate::xml::{Element, nearest, walk};
use crate::{Cause, Error, Graph, GraphBuilder, Link, LinkBatch, Node};

const BATCH_LINKS: usize = 1 << 13;

/// Reads GEXF or GraphML, whichever it is, into a graph and its nodes' attributes. [`Document::read`] says how.
///
/// # Errors
///
/// [`Error::Malformed`], with the line, if the file is neither GEXF nor GraphML, is truncated, has a bad weight or a
/// hyperedge, or cannot be read.
pub fn read(reader: impl Read) -> Result<(Graph, Vec<Attribute>), Error> {
    Document::read(reader).map(|document| (document.graph, document.nodes))
}

/// All that a GEXF or GraphML file says of a graph.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Document {
    /// The graph. It is undirected if all the file's edges are. Otherwise an undirected or mutual edge becomes a link
    /// each way. A negative weight is positive here, and keeps its sign in `links`.
    pub graph: Graph,
    /// The nodes' attributes. Their labels are the attribute `name`, unless the file has one of that name.
    pub nodes: Vec<Attribute>,
    /// The links as the file has them, if any has an attribute or a negative weight.
    pub links: Option<LinkTable>,
}

impl Document {
    /// Reads GEXF or GraphML, whichever it is, as Gephi, Hyphe, yEd, Neo4j, igraph and networkx write them.
    ///
    /// A link's weight is its `weight`, else its `count` (Hyphe's), else 1. The id of an edge in the file is
    /// not read.
    ///
    /// # Errors
    ///
    /// The same as for [`read`].
    pub fn read(reader: impl Read) -> Result<Self, Error> {
        let mut parser = Parser::default();
        walk(reader, |element, ancestors| parser.close(element, ancestors))?;
        parser.finish()
    }
}

#[derive(Default)]
struct Parser {
    builder: GraphBuilder,
    /// Links wait here, because looking up many ends at once is much faster.
    batch: LinkBatch,
    nodes: Columns,
    /// With a row for each edge of the file.
    edges: Columns,
    edge_count: u32,
    /// The edge that each of the builder's links comes from.
    edge_of_links: Vec<u32>,
    /// The edges whose weight is negative, in order.
    negative_edges: Vec<u32>,
    weights: Weights,
    is_undirected_by_default: bool,
    /// The default value that a child of the open declaration has given.
    default: Option<String>,
}

impl Parser {
    /// Takes in an element that has just closed. Its children have closed before it.
    fn close(&mut self, element: &Element, ancestors: &[Element]) -> Result<(), Cause> {
        let root = ancestors.first().unwrap_or(element);
        if !matches!(root.name.as_str(), "gexf" | "graphml") {
            return Err(Cause::NotAGraph {
                root: root.name.clone(),
            });
        }

        let owner = nearest(ancestors, &["node", "edge", "graph", "port"]);
        match element.name.as_str() {
            "default" => self.default = Some(element.text.clone()).filter(|text| !text.trim().is_empty()),
            "attribute" => self.declare(&Declaration::of_gexf(element, ancestors)?)?,
            "key" => self.declare(&Declaration::of_graphml(element)?)?,
            "attvalue" => {
                let key = match element.get("for") {
                    Some(key) => key,
                    None => element.require("id")?,
                };
                self.set(owner, key, element.require("value")?)?;
            }
            "data" => self.set(owner, element.require("key")?, &element.text)?,
            "node" => self.add_node(element)?,
            "edge" => self.add_edge(element, nearest(ancestors, &["graph"]))?,
            "graph" => self.is_undirected_by_default = !is_directed(element, Some(element)),
            "hyperedge" => return Err(Cause::Hyperedge),
            _ => self.set_look(element, owner, root)?,
        }
        Ok(())
    }

    fn declare(&mut self, declaration: &Declaration<'_>) -> Result<(), Cause> {
        let Declaration { key, name, kind, .. } = *declaration;
        let default = self.default.take();
        if matches!(declaration.class, "edge" | "all") {
            self.declare_for_edges(declaration, default.clone())?;
        }
        if matches!(declaration.class, "node" | "all") {
            if declaration.holds_a_drawing {
                self.nodes.ignore(key);
            } else {
                self.nodes.declare(key, name, kind, default)?;
            }
        }
        Ok(())
    }

    fn declare_for_edges(&mut self, declaration: &Declaration<'_>, mut default: Option<String>) -> Result<(), Cause> {
        let Declaration { key, name, kind, .. } = *declaration;
        let role = Role::of(name);
        if let Some(role) = role {
            // The default is one for the weights, and not for the attribute.
            self.weights.declare(key, role, default.as_deref())?;
            default = None;
        }

        // Under a key such as `d4`, networkx writes the ids that the edges had in the file that it read.
        let is_old_id = name == "networkx_key" || (name == "id" && key.starts_with('d'));
        if declaration.holds_a_drawing || role == Some(Role::Weight) || is_old_id {
            self.edges.ignore(key);
            return Ok(());
        }
        self.edges.declare(key, name, kind, default)
    }

    fn add_node(&mut self, element: &Element) -> Result<(), Cause> {
        let node = self.node(element)?;
        if let Some(label) = element.get("label")
            && Some(label) != element.get("id")
        {
            self.nodes.set_built_in("name", "string", node, label)?;
        }
        if let Some(labels) = element.get("labels") {
            self.nodes.set("labels", node, labels)?;
        }
        Ok(())
    }

    /// The node of a `<node>` element, which is added if it is new.
    fn node(&mut self, element: &Element) -> Result<Node, Cause> {
        // The waiting links go first, so that nodes are numbered in the order in which the file names them.
        self.flush_links()?;
        Ok(self.builder.add_node(element.require("id")?)?)
    }

    /// Sets an attribute of the node or the edge that is open. Other owners are ignored.
    fn set(&mut self, owner: Option<&Element>, key: &str, value: &str) -> Result<(), Cause> {
        let Some(owner) = owner else { return Ok(()) };
        if owner.name == "node" {
            let node = self.node(owner)?;
            return self.nodes.set(key, node, value);
        }
        if owner.name != "edge" || value.trim().is_empty() {
            return Ok(());
        }
        let is_weight = self.weights.accept(key, value, &self.edges)?;
        if !is_weight {
            self.edges.set(key, self.edge_count, value)?;
        }
        Ok(())
    }

    /// Takes the label, position, size or colour that an element gives, if any.
    fn set_look(&mut self, element: &Element, owner: Option<&Element>, root: &Element) -> Result<(), Cause> {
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

    fn add_edge(&mut self, edge: &Element, graph: Option<&Element>) -> Result<(), Cause> {
        let source = edge.require("source")?;
        let target = edge.require("target")?;
        let weight = self.weights.take(edge, &mut self.edges, self.edge_count)?;
        if weight < 0.0 {
            self.negative_edges.push(self.edge_count);
        }
        for name in ["label", "kind"] {
            if let Some(text) = edge.get(name).filter(|text| !text.is_empty()) {
                self.edges.set_built_in(name, "string", self.edge_count, text)?;
            }
        }

        let links_before = self.batch.len();
        if is_directed(edge, graph) {
            self.batch.push(source, target, weight.abs())?;
        } else {
            self.batch.push_undirected(source, target, weight.abs())?;
        }
        let new_links = self.batch.len() - links_before;
        self.edge_of_links
            .extend(std::iter::repeat_n(self.edge_count, new_links));
        self.edge_count += 1;
        if self.batch.len() >= BATCH_LINKS {
            self.flush_links()?;
        }
        Ok(())
    }

    fn flush_links(&mut self) -> Result<(), Error> {
        if self.batch.is_empty() {
            return Ok(());
        }
        self.builder.append(&mut self.batch)
    }

    fn finish(mut self) -> Result<Document, Error> {
        self.flush_links()?;
        self.edges.drop_unused();
        let edge_attributes = self.edges.finish(self.edge_count as usize);
        let needs_table = self.edge_count > 0 && !(edge_attributes.is_empty() && self.negative_edges.is_empty());
        let added = needs_table.then(|| self.builder.links().zip(self.edge_of_links).collect());

        let mut graph = self.builder.build();
        if self.edge_count == 0 && self.is_undirected_by_default {
            graph = graph.to_undirected()?;
        }
        let links = added.map(|added| link_table(&graph, added, &self.negative_edges, edge_attributes));

        let has_gephi_labels = self.nodes.name_of("label") == Some("label");
        let mut nodes = self.nodes.finish(graph.node_count());
        settle_labels(&graph, &mut nodes, has_gephi_labels);
        Ok(Document { graph, nodes, links })
    }
}

/// The links as the file has them. `added` has each link that was added to the graph, with the edge that it came from.
fn link_table(
    graph: &Graph,
    added: Vec<(Link, u32)>,
    negative_edges: &[u32],
    mut attributes: Vec<Attribute>,
) -> LinkTable {
    let mut links = Vec::new();
    let mut edges = Vec::new();
    for (mut link, edge) in added {
        if negative_edges.binary_search(&edge).is_ok() {
            link.weight = -link.weight;
        }
        if graph.is_directed() || link.source <= link.target {
            links.push(link);
            edges.push(edge);
        }
    }
    for attribute in &mut attributes {
        attribute.values = attribute.values.select(&edges);
    }
    LinkTable { links, attributes }
}

/// Renames the attribute `label` to `name`, unless there is a `name`.
///
/// Labels that were written for Gephi are dropped if they only repeat the names or the ids.
fn settle_labels(graph: &Graph, nodes: &mut Vec<Attribute>, are_from_gephi: bool) {
    let Some(position) = nodes.iter().position(|attribute| attribute.name == "label") else {
        return;
    };
    let mut labels = nodes.remove(position);
    let names = Values::names_among(nodes);
    let repeats = |node: Node| labels.values.text(node as usize) == Some(Values::label(names, graph, node));
    if are_from_gephi && graph.nodes().all(repeats) {
        return;
    }
    if !nodes.iter().any(|attribute| attribute.name == "name") {
        labels.name = "name".to_owned();
    }
    nodes.insert(position, labels);
}

/// Whether an edge is directed. If the edge does not say, its graph's default counts.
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
    // If neither says, the edge is undirected, which is GEXF's default.
    own.or(default).is_some_and(|word| is_one_of(word, &["directed"]))
}
