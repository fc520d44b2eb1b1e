//! A graph with typed attributes, which is read from tables and gives its results as tables.
//!
//! Make a [`Network`] with a [`NetworkBuilder`], from one or more tables of links.
//!
//! ```
//! use linkweave::linkgraph::PageRank;
//! use linkweave::network::{LinkOptions, NetworkBuilder};
//! use linkweave::{Job, table::Input};
//!
//! let job = Job::new();
//! let links = Input::reader("links.csv", &b"citing,cited\na,b\nc,b\n"[..]);
//! let mut builder = NetworkBuilder::new();
//! builder.add_links(links, &LinkOptions::new().source("citing").target("cited"), &job)?;
//! let ranks = builder.build(&job)?.pagerank(&PageRank::new(), None, &job)?;
//! assert_eq!(ranks.len(), 3);
//! # Ok::<(), linkweave::Error>(())
//! ```

#[cfg(feature = "dwca")]
mod archive_checks;
#[cfg(feature = "dwca")]
mod archive_rows;
#[cfg(feature = "dwca")]
mod archives;
mod attributes;
mod batches;
mod builder;
mod columns;
mod common_crawl;
mod computed;
pub(crate) mod entity_nodes;
#[cfg(feature = "formats")]
mod files;
mod groups;
mod integer_links;
mod kept;
mod labels;
mod link_attributes;
mod link_cells;
mod link_options;
mod link_reader;
mod link_table;
mod look;
mod lookup;
mod measures;
mod palette;
mod picture;
mod ranks;
mod scales;
mod subgraphs;
mod tables;
mod two_mode;
mod url_lists;
#[cfg(feature = "formats")]
mod xml;

use std::sync::Arc;

use arrow_array::{ArrayRef, UInt32Array};
use arrow_schema::DataType;
use arrow_select::take::take;
use linkweave_linkgraph::{Graph, Node};

use crate::{ArgumentFault, Result};
#[cfg(feature = "dwca")]
pub use archive_checks::is_archive;
#[cfg(feature = "dwca")]
pub use archives::{ArchiveCounts, ArchiveShare, Archives};
pub use batches::{link_batches, link_columns};
pub use builder::NetworkBuilder;
use columns::Column;
pub use common_crawl::CommonCrawlGraph;
#[cfg(feature = "corpus")]
pub(crate) use computed::COMPUTED;
pub use groups::GroupTables;
use link_attributes::LinkAttributes;
pub use link_cells::{link_weights, parse_weight, undirected_rows};
pub use link_options::{LinkColumns, LinkOptions};
pub use look::Look;
pub(crate) use lookup::Addresses;
pub use measures::{Assortativity, ConsensusTable};
pub use palette::{Color, PALETTE, Palette, STATUS_COLORS};
pub use picture::Picture;
pub use scales::{Coloring, Key};
pub use two_mode::TwoMode;

/// How many identifiers to bring into the cache at once.
const PREFETCHED: usize = 128;

/// A [`Graph`], with the attributes of its nodes and its links. Cloning one is cheap, and no method changes it.
///
/// A measure gives a table. If the nodes have the attribute `name`, the table has that column too.
///
/// A [`Node`] is a node's number, and not its id. [`node`](Self::node) finds the number. A method that is given a
/// number that no node has fails with [`ArgumentFault::NodeOutOfRange`].
#[derive(Debug, Clone)]
pub struct Network {
    graph: Arc<Graph>,
    /// The type in which identifiers are given back: text, or the integers that they came as.
    id_type: DataType,
    attributes: Vec<Column>,
    link_attributes: Option<Arc<LinkAttributes>>,
    /// Attributes as they were in the network that this one was cut from, so that values keep their colours.
    origins: Vec<Column>,
    /// The nodes' URL prefixes, if the nodes are entities.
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

    /// The graph, with no attributes.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The names of the nodes' attributes.
    pub fn attribute_names(&self) -> Vec<String> {
        self.attributes.iter().map(|(field, _)| field.name().clone()).collect()
    }

    /// Fails if one of these numbers is not a node's.
    fn check_nodes(&self, nodes: &[Node]) -> Result<()> {
        match nodes.iter().find(|&&node| node as usize >= self.graph.node_count()) {
            Some(&node) => Err(ArgumentFault::NodeOutOfRange(node).into()),
            None => Ok(()),
        }
    }

    /// The same nodes with another graph, whose links have no attributes.
    fn with_graph(&self, graph: Graph) -> Self {
        Self {
            graph: Arc::new(graph),
            link_attributes: None,
            cache: Arc::default(),
            ..self.clone()
        }
    }

    /// Some of the nodes, with a graph of their own.
    fn with_graph_of_nodes(&self, graph: Graph, nodes: &[Node]) -> Result<Self> {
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

    /// All the values that an attribute had before any node was cut away, if one was.
    fn origin(&self, name: &str) -> Option<&ArrayRef> {
        let (_, values) = self.origins.iter().find(|(field, _)| field.name() == name)?;
        Some(values)
    }

    /// The attribute of exactly this name. It is never a computed one.
    fn attached(&self, name: &str) -> Option<&Column> {
        self.attributes.iter().find(|(field, _)| field.name() == name)
    }

    /// The attribute of this name, or else of this name in another letter case.
    fn attached_in_any_case(&self, name: &str) -> Option<&Column> {
        let in_other_case = || {
            self.attributes
                .iter()
                .find(|(field, _)| field.name().eq_ignore_ascii_case(name))
        };
        self.attached(name).or_else(in_other_case)
    }
}
