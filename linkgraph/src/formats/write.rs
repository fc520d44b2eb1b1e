//! What the writers of both formats share.

use std::borrow::Cow;
use std::fmt;
use std::io::Write;

use super::lines::{Edge, write_edges};
use super::{Attribute, LinkTable, Values};
use crate::{Error, Graph};

/// Writes a graph and its nodes' attributes as [GEXF](Writer::gexf).
///
/// # Errors
///
/// [`Error::Io`] if `writer` fails.
pub fn write_gexf(graph: &Graph, attributes: &[Attribute], writer: impl Write) -> Result<(), Error> {
    Writer::new(graph, attributes).gexf(writer)
}

/// Writes a graph and its nodes' attributes as [GraphML](Writer::graphml).
///
/// # Errors
///
/// [`Error::Io`] if `writer` fails.
pub fn write_graphml(graph: &Graph, attributes: &[Attribute], writer: impl Write) -> Result<(), Error> {
    Writer::new(graph, attributes).graphml(writer)
}

/// A graph to write, with the attributes of its nodes and perhaps of its links.
#[derive(Debug, Clone, Copy)]
pub struct Writer<'a> {
    pub(super) graph: &'a Graph,
    pub(super) nodes: &'a [Attribute],
    pub(super) looks: &'a [Attribute],
    links: Option<&'a LinkTable>,
}

impl<'a> Writer<'a> {
    /// A writer of a graph with its own links, and these attributes of its nodes.
    pub fn new(graph: &'a Graph, nodes: &'a [Attribute]) -> Self {
        Self {
            graph,
            nodes,
            looks: &[],
            links: None,
        }
    }

    /// Sets the `x`, `y`, `color` and `size` that Gephi draws from a GEXF file. The nodes' own attributes of those
    /// names are then written only as data.
    #[must_use]
    pub fn looks(self, looks: &'a [Attribute]) -> Self {
        Self { looks, ..self }
    }

    /// Writes these links in place of the graph's own.
    #[must_use]
    pub fn links(self, links: &'a LinkTable) -> Self {
        Self {
            links: Some(links),
            ..self
        }
    }

    pub(super) fn link_attributes(&self) -> Vec<&'a Attribute> {
        self.links.into_iter().flat_map(|table| &table.attributes).collect()
    }

    pub(super) fn direction(&self) -> &'static str {
        if self.graph.is_directed() {
            "directed"
        } else {
            "undirected"
        }
    }

    pub(super) fn write_edges(
        &self,
        out: &mut impl Write,
        format_line: impl Fn(&mut String, Edge<'_>) -> fmt::Result + Sync,
    ) -> Result<(), Error> {
        match self.links {
            Some(table) => write_edges(self.graph, table.links.iter().copied(), out, format_line),
            None => write_edges(self.graph, self.graph.links(), out, format_line),
        }
    }
}

pub(super) fn find<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a Values> {
    attributes
        .iter()
        .find(|attribute| attribute.name == name)
        .map(|attribute| &attribute.values)
}

/// The values that a node or a link has, each with its column's position.
pub(super) fn filled<'a>(columns: &[&'a Attribute], row: usize) -> impl Iterator<Item = (usize, Cow<'a, str>)> {
    columns
        .iter()
        .enumerate()
        .filter_map(move |(key, column)| Some((key, column.values.text(row)?)))
}
