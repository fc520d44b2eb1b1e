//! A graph with typed attributes, read from tables and giving tables.

mod analysis;
#[cfg(feature = "dwca")]
mod archives;
mod attributes;
mod batches;
mod builder;
mod common_crawl;
mod computed;
pub(crate) mod entity_nodes;
#[cfg(feature = "formats")]
mod files;
mod groups;
mod kept;
mod link_attributes;
#[cfg(feature = "dwca")]
mod link_rows;
mod links;
mod lookup;
mod measures;
mod palette;
mod picture;
mod plain;
mod scales;
mod two_mode;
#[cfg(feature = "formats")]
mod xml;

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, Int64Array, UInt32Array, UInt64Array};
use arrow_schema::{DataType, FieldRef};
use arrow_select::take::take;
use linkweave_linkgraph::{Graph, Link, Node};

use crate::Result;
use crate::table::{Table, amounts};
#[cfg(feature = "dwca")]
pub use archives::{ArchiveCounts, ArchiveShare, Archives, is_archive};
pub use batches::{link_batches, link_columns};
pub use builder::NetworkBuilder;
pub use common_crawl::CommonCrawlGraph;
#[cfg(feature = "corpus")]
pub(crate) use computed::COMPUTED;
pub use groups::GroupTables;
use link_attributes::LinkAttributes;
pub use links::{LinkColumns, LinkOptions};
pub(crate) use lookup::Addresses;
pub use measures::{Assortativity, ConsensusTable};
pub use palette::{Color, PALETTE, Palette, STATUS_COLORS};
pub use picture::{Look, Picture};
pub use scales::{Coloring, Key};
pub use two_mode::TwoMode;

/// How many identifiers to bring into the cache at once.
const PREFETCHED: usize = 128;

/// A named, typed column with a value for each node.
type Column = (FieldRef, ArrayRef);

/// A [`Graph`], with the attributes of its nodes and its links. Cloning one is cheap, and no method changes it.
#[derive(Debug, Clone)]
pub struct Network {
    graph: Arc<Graph>,
    /// The type in which identifiers are given back: text, or the integers that they came as.
    id_type: DataType,
    attributes: Vec<Column>,
    link_attributes: Option<Arc<LinkAttributes>>,
    /// Attributes as they were in the network that this one was cut from, so that values keep their colours.
    origins: Vec<Column>,
    /// If the nodes are entities.
    addresses: Option<Arc<Addresses>>,
    two_mode: Option<TwoMode>,
    cache: Arc<computed::Cache>,
}

impl From<Graph> for Network {
    fn from(graph: Graph) -> Self {
        Self::new(graph, DataType::LargeUtf8, Vec::new())
    }
}

impl Network {
    pub(crate) fn new(graph: Graph, id_type: DataType, attributes: Vec<Column>) -> Self {
        Self {
            graph: Arc::new(graph),
            id_type,
            attributes,
            link_attributes: None,
            origins: Vec::new(),
            addresses: None,
            two_mode: None,
            cache: Arc::default(),
        }
    }

    pub(crate) fn with_addresses(self, addresses: Addresses) -> Self {
        Self {
            addresses: Some(Arc::new(addresses)),
            ..self
        }
    }

    /// The graph itself.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The names of the nodes' attributes.
    pub fn attribute_names(&self) -> Vec<String> {
        self.attributes.iter().map(|(field, _)| field.name().clone()).collect()
    }

    /// `id`, `indegree`, `outdegree`, then the attributes.
    pub fn nodes(&self) -> Result<Table> {
        let id = Table::field("id", self.ids(self.graph.nodes())?);
        Table::from_fields(
            [id].into_iter()
                .chain(self.degrees())
                .chain(self.attributes.iter().cloned()),
        )
    }

    /// `source`, `target`, `weight`, then the links' attributes. An undirected link has one row. Two nodes have a row
    /// for each distinct set of attributes.
    pub fn links(&self) -> Result<Table> {
        let (sources, targets, weights) = self.link_columns();
        self.link_table(self.ids(sources.into_iter())?, self.ids(targets.into_iter())?, weights)
    }

    /// As [`links`](Self::links), with the nodes' positions in [`nodes`](Self::nodes) in place of their identifiers.
    pub fn numbered_links(&self) -> Result<Table> {
        let (sources, targets, weights) = self.link_columns::<i64>();
        self.link_table(
            Arc::new(Int64Array::from(sources)),
            Arc::new(Int64Array::from(targets)),
            weights,
        )
    }

    /// `id` alone.
    pub fn id_table(&self) -> Result<Table> {
        Table::from_columns([("id", self.ids(self.graph.nodes())?)])
    }

    /// These nodes, in this order, with their attributes and the links among them.
    pub fn subgraph(&self, nodes: &[Node]) -> Result<Self> {
        let mut places = vec![None; self.graph.node_count()];
        let mut distinct = Vec::with_capacity(nodes.len());
        for &node in nodes {
            if places[node as usize].is_none() {
                places[node as usize] = Some(distinct.len() as Node);
                distinct.push(node);
            }
        }
        let part = self.of_nodes(self.graph.subgraph(&distinct), &distinct)?;
        if self.link_attributes.is_none() {
            return Ok(part);
        }
        let ends = |_, link: Link| Some([places[link.source as usize]?, places[link.target as usize]?]);
        part.with_links_of(self, self.graph.is_directed(), ends)
    }

    /// Another graph of the same nodes, whose links have no attributes.
    fn with_graph(&self, graph: Graph) -> Self {
        Self {
            graph: Arc::new(graph),
            link_attributes: None,
            cache: Arc::default(),
            ..self.clone()
        }
    }

    /// The same for a graph of some of the nodes.
    fn of_nodes(&self, graph: Graph, nodes: &[Node]) -> Result<Self> {
        let rows = UInt32Array::from(nodes.to_vec());
        let mut part = self.with_graph(graph);
        for (field, values) in &mut part.attributes {
            if self.origin(field.name()).is_none() {
                part.origins.push((field.clone(), values.clone()));
            }
            *values = take(values, &rows, None)?;
        }
        Ok(part)
    }

    fn origin(&self, name: &str) -> Option<&ArrayRef> {
        self.origins
            .iter()
            .find(|(field, _)| field.name() == name)
            .map(|(_, values)| values)
    }

    /// The sources, the targets and the weights.
    fn link_columns<T: From<Node>>(&self) -> (Vec<T>, Vec<T>, Vec<f64>) {
        let count = self.graph.link_count();
        let mut columns = (
            Vec::with_capacity(count),
            Vec::with_capacity(count),
            Vec::with_capacity(count),
        );
        let cells = |link: Link| (link.source.into(), link.target.into(), link.weight);
        match &self.link_attributes {
            Some(attributes) => columns.extend(attributes.links().map(cells)),
            None => columns.extend(self.graph.links().map(cells)),
        }
        columns
    }

    fn link_table(&self, sources: ArrayRef, targets: ArrayRef, weights: Vec<f64>) -> Result<Table> {
        let own = [("source", sources), ("target", targets), ("weight", amounts(weights))];
        let attributes = self
            .link_attributes
            .as_ref()
            .map(|attributes| attributes.columns())
            .transpose()?;
        Table::from_fields(
            own.map(|(name, array)| Table::field(name, array))
                .into_iter()
                .chain(attributes.unwrap_or_default()),
        )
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
            Arc::new(
                nodes
                    .map(|node| u64::try_from(ids.integer(node)?).ok())
                    .collect::<UInt64Array>(),
            )
        } else {
            Arc::new(
                nodes
                    .map(|node| i64::try_from(ids.integer(node)?).ok())
                    .collect::<Int64Array>(),
            )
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
        Table::from_fields(
            [id].into_iter()
                .chain(columns.map(|(name, array)| Table::field(name, array)))
                .chain(name),
        )
    }

    fn names(&self) -> Option<&Column> {
        self.called("name")
    }

    /// The attribute by which people know the nodes.
    fn labels(&self) -> Option<&Column> {
        ["name", "label", "title"]
            .into_iter()
            .find_map(|name| self.called(name))
    }

    /// The attribute of this name, or else of this name in other letter case.
    fn called(&self, name: &str) -> Option<&Column> {
        self.attached(name).or_else(|| {
            self.attributes
                .iter()
                .find(|(field, _)| field.name().eq_ignore_ascii_case(name))
        })
    }
}

fn integers(values: impl IntoIterator<Item = u32>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.into_iter().map(i64::from)))
}
