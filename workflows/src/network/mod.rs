//! A graph with typed node attributes, read from tables and giving tables.

mod analysis;
#[cfg(feature = "dwca")]
mod archives;
mod attributes;
mod batches;
mod builder;
mod common_crawl;
pub(crate) mod entity_nodes;
#[cfg(feature = "formats")]
mod files;
mod groups;
#[cfg(feature = "dwca")]
mod link_rows;
mod links;
mod plain;
#[cfg(feature = "formats")]
mod xml;

use std::sync::{Arc, OnceLock};

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, Int64Array, UInt32Array, UInt64Array};
use arrow_schema::{DataType, FieldRef};
use arrow_select::take::take;
use linkweave_linkgraph::{Graph, Node};

use crate::job::quoted;
use crate::table::{Table, Texts, amounts, as_text};
use crate::{Error, Result};
#[cfg(feature = "dwca")]
pub use archives::{ArchiveCounts, ArchiveShare, Archives, is_archive};
#[cfg(feature = "corpus")]
pub(crate) use attributes::COMPUTED;
pub use batches::{link_batches, link_columns};
pub use builder::NetworkBuilder;
pub use common_crawl::CommonCrawlGraph;
#[cfg(feature = "formats")]
pub use files::{Look, PALETTE};
pub use groups::GroupTables;
pub use links::{LinkColumns, LinkOptions};

/// How many identifiers to bring into the cache at once.
const PREFETCHED: usize = 128;

/// A named, typed column with a value for each node.
type Column = (FieldRef, ArrayRef);

/// A [`Graph`] and its nodes' attributes. Cloning one is cheap, and no method changes it.
#[derive(Debug, Clone)]
pub struct Network {
    graph: Arc<Graph>,
    /// The type in which identifiers are given back: text, or the integers that they came as.
    id_type: DataType,
    attributes: Vec<Column>,
    default_ranks: Arc<OnceLock<Vec<f64>>>,
}

impl From<Graph> for Network {
    fn from(graph: Graph) -> Self {
        Self::new(graph, DataType::LargeUtf8, Vec::new())
    }
}

impl Network {
    pub(crate) fn new(graph: Graph, id_type: DataType, attributes: Vec<Column>) -> Self {
        Self { graph: Arc::new(graph), id_type, attributes, default_ranks: Arc::default() }
    }

    /// The graph itself.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The names of the nodes' attributes.
    pub fn attribute_names(&self) -> Vec<String> {
        self.attributes.iter().map(|(field, _)| field.name().clone()).collect()
    }

    /// The node with this identifier.
    pub fn node(&self, id: &str) -> Result<Node> {
        self.graph.ids().find(id).ok_or_else(|| no_such_node(id))
    }

    /// The nodes with the identifiers in a column.
    pub fn nodes_named(&self, chunks: &[ArrayRef]) -> Result<Vec<Node>> {
        let texts = chunks.iter().map(|chunk| as_text(chunk)).collect::<Result<Vec<_>>>()?;
        self.nodes_with_ids(texts.iter().flat_map(Texts::iter))
    }

    /// The nodes with these identifiers.
    pub fn nodes_with_ids<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Result<Vec<Node>> {
        let ids: Vec<_> = ids.into_iter().collect();
        let found = self.graph.ids().find_all(ids.iter().copied());
        found.into_iter().zip(ids).map(|(node, id)| node.ok_or_else(|| no_such_node(id))).collect()
    }

    /// `id`, `indegree`, `outdegree`, then the attributes.
    pub fn nodes(&self) -> Result<Table> {
        let id = Table::field("id", self.ids(self.graph.nodes())?);
        Table::from_fields([id].into_iter().chain(self.degrees()).chain(self.attributes.iter().cloned()))
    }

    /// `source`, `target`, `weight`.
    pub fn links(&self) -> Result<Table> {
        let (sources, targets, weights) = self.link_columns();
        Table::from_columns([
            ("source", self.ids(sources.into_iter())?),
            ("target", self.ids(targets.into_iter())?),
            ("weight", amounts(weights)),
        ])
    }

    /// As [`links`](Self::links), with the nodes' positions in [`nodes`](Self::nodes) in place of their identifiers.
    pub fn numbered_links(&self) -> Result<Table> {
        let (sources, targets, weights) = self.link_columns::<i64>();
        Table::from_columns([
            ("source", Arc::new(Int64Array::from(sources)) as ArrayRef),
            ("target", Arc::new(Int64Array::from(targets))),
            ("weight", amounts(weights)),
        ])
    }

    /// `id` alone.
    pub fn id_table(&self) -> Result<Table> {
        Table::from_columns([("id", self.ids(self.graph.nodes())?)])
    }

    /// These nodes, in this order, with their attributes and the links among them.
    pub fn subgraph(&self, nodes: &[Node]) -> Result<Self> {
        let mut seen = vec![false; self.graph.node_count()];
        let mut distinct = Vec::with_capacity(nodes.len());
        for &node in nodes {
            if !seen[node as usize] {
                seen[node as usize] = true;
                distinct.push(node);
            }
        }
        let nodes = UInt32Array::from(distinct);
        let attributes = self.attributes.iter().map(|(field, array)| Ok((field.clone(), take(array, &nodes, None)?)));
        Ok(Self::new(self.graph.subgraph(nodes.values()), self.id_type.clone(), attributes.collect::<Result<_>>()?))
    }

    /// The sources, the targets and the weights.
    fn link_columns<T: From<Node>>(&self) -> (Vec<T>, Vec<T>, Vec<f64>) {
        let count = self.graph.link_count();
        let mut columns = (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
        columns.extend(self.graph.links().map(|link| (link.source.into(), link.target.into(), link.weight)));
        columns
    }

    fn degrees(&self) -> [Column; 2] {
        [
            Table::field("indegree", integers(self.graph.indegrees())),
            Table::field("outdegree", integers(self.graph.outdegrees())),
        ]
    }

    fn ids(&self, nodes: impl Iterator<Item = Node>) -> Result<ArrayRef> {
        let ids = self.graph.ids();
        let array: ArrayRef = if !self.id_type.is_integer() {
            let nodes: Vec<_> = nodes.collect();
            let mut texts = LargeStringBuilder::with_capacity(nodes.len(), 0);
            for run in nodes.chunks(PREFETCHED) {
                ids.prefetch(run.iter().copied());
                for &node in run {
                    texts.append_value(ids.get(node));
                }
            }
            Arc::new(texts.finish())
        } else if self.id_type == DataType::UInt64 {
            Arc::new(nodes.map(|node| u64::try_from(ids.integer(node)?).ok()).collect::<UInt64Array>())
        } else {
            Arc::new(nodes.map(|node| i64::try_from(ids.integer(node)?).ok()).collect::<Int64Array>())
        };
        Ok(arrow_cast::cast(&array, &self.id_type)?)
    }

    /// `id`, then these columns, which follow the order of `nodes`, then `name` if the nodes have one.
    fn result<const N: usize>(&self, nodes: Vec<Node>, columns: [(&str, ArrayRef); N]) -> Result<Table> {
        let id = Table::field("id", self.ids(nodes.iter().copied())?);
        let nodes = UInt32Array::from(nodes);
        let name = self
            .names()
            .map(|(field, names)| take(names, &nodes, None).map(|names| (field.clone(), names)))
            .transpose()?;
        Table::from_fields([id].into_iter().chain(columns.map(|(name, array)| Table::field(name, array))).chain(name))
    }

    fn names(&self) -> Option<&Column> {
        let called = |fits: fn(&str) -> bool| self.attributes.iter().find(|(field, _)| fits(field.name()));
        called(|name| name == "name").or_else(|| called(|name| name.eq_ignore_ascii_case("name")))
    }
}

fn no_such_node(id: &str) -> Error {
    Error::Argument(format!("the graph has no node {}", quoted(id)))
}

fn integers(values: impl IntoIterator<Item = u32>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.into_iter().map(i64::from)))
}
