//! From links and nodes to a network.

use std::fmt;

use arrow_array::BooleanArray;
use arrow_schema::DataType;
use arrow_select::filter::filter;
use linkweave_linkgraph::{self as linkgraph, Graph, GraphBuilder, Link, LinkBatch};

use super::attributes::NodeTable;
use super::integer_links::IntegerLinks;
use super::kept::KeptColumns;
use super::link_reader::Sink;
use super::link_table::LinkTable;
use super::{LinkOptions, Network};
use crate::table::Input;
use crate::{ArgumentFault, Job, Result};

/// Collects the links of one or more tables, and perhaps a table of nodes.
#[derive(Default)]
pub struct NetworkBuilder {
    pub(super) graph: GraphBuilder,
    /// A type that holds every identifier so far. It is text unless all are integers.
    pub(super) id_type: Option<DataType>,
    nodes: Option<NodeTable>,
    kept: KeptColumns,
    /// Whether a source failed after it may have given some of its links.
    pub(super) is_incomplete: bool,
}

impl fmt::Debug for NetworkBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NetworkBuilder")
            .field("links", &self.graph.links().len())
            .finish_non_exhaustive()
    }
}

/// The links of one block of rows, in one form or the other.
#[derive(Default)]
struct Block {
    texts: LinkBatch,
    integers: Option<IntegerLinks>,
}

impl Sink for Block {
    #[inline(always)]
    fn push(&mut self, source: &str, target: &str, weight: f64) -> Result<(), linkgraph::Error> {
        self.texts.push(source, target, weight)
    }

    fn push_undirected(&mut self, one: &str, other: &str, weight: f64) -> Result<(), linkgraph::Error> {
        self.texts.push_undirected(one, other, weight)
    }

    fn integer_links(&mut self) -> Option<&mut Option<IntegerLinks>> {
        Some(&mut self.integers)
    }
}

impl NetworkBuilder {
    /// A builder with no node and no link.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts with the nodes of this table, linked or not, and gives them its other columns as attributes.
    ///
    /// # Errors
    ///
    /// Fails if the table cannot be read or has no column of ids, or if an id is empty or repeated.
    pub fn with_nodes(input: Input, id_column: Option<&str>, job: &Job) -> Result<Self> {
        let nodes = NodeTable::read(input, id_column, job)?;
        let mut builder = Self::new();
        // A CSV of nodes has only text. If its ids look like integers, the links' ends decide their type.
        if nodes.id_type.is_integer() || !nodes.ids.iter().all(is_written_integer) {
            builder.widen_id_type(&nodes.id_type);
        }
        builder.graph.add_nodes(nodes.ids.iter())?;
        Ok(Self {
            nodes: Some(nodes),
            ..builder
        })
    }

    /// Adds a table's links. Rows that lack an end are skipped, and reported in one warning.
    ///
    /// # Errors
    ///
    /// [`Error::ColumnNotFound`](crate::Error::ColumnNotFound) if a column is missing, and
    /// [`Error::Input`](crate::Error::Input) for a row or a weight that cannot be read. It also fails if the file
    /// cannot be read, or if the job is cancelled.
    ///
    /// If it fails after the table was opened, the builder may hold a part of the table, and will refuse to build.
    pub fn add_links(&mut self, input: Input, options: &LinkOptions, job: &Job) -> Result<()> {
        let table = LinkTable::open(input, options, job)?;
        for data_type in table.end_types() {
            self.widen_id_type(data_type);
        }
        let mut positions = Vec::new();
        for (name, data_type) in table.kept() {
            positions.push(self.kept.find_or_add(name, data_type));
        }

        let outcome = table.read(job, |block: &mut Block, cells| {
            self.kept.append(cells, &positions, self.graph.links().len());
            match block.integers.take() {
                Some(links) => links.add_to(&mut self.graph),
                None => Ok(self.graph.append(&mut block.texts)?),
            }
        });
        self.is_incomplete |= outcome.is_err();
        outcome
    }

    /// The finished network. It is undirected if all its rows were.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::IncompleteLinks`] if adding some links has failed. It also fails if the job is cancelled.
    pub fn build(self, job: &Job) -> Result<Network> {
        self.finish(GraphBuilder::build, job)
    }

    /// The finished network, in less memory, with a weight of 1 on every link.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::IncompleteLinks`] if adding some links has failed. It also fails if the job is cancelled.
    pub fn build_unweighted(self, job: &Job) -> Result<Network> {
        self.finish(GraphBuilder::build_unweighted, job)
    }

    fn finish(mut self, build: fn(GraphBuilder) -> Graph, job: &Job) -> Result<Network> {
        if self.is_incomplete {
            return Err(ArgumentFault::IncompleteLinks.into());
        }
        job.progress().begin("sorting links", "", None)?;
        let id_type = self.id_type.unwrap_or(DataType::LargeUtf8);
        self.graph.integer_ids(id_type.is_integer());
        let links: Vec<_> = if self.kept.is_empty() {
            Vec::new()
        } else {
            self.graph.links().collect()
        };
        let mut network = Network::new(build(self.graph), id_type, Vec::new());
        if !self.kept.is_empty() {
            network = with_kept(&network, links, self.kept)?;
        }
        let Some(nodes) = self.nodes else { return Ok(network) };
        // The table's nodes came first.
        let rows = network
            .graph
            .nodes()
            .map(|node| ((node as usize) < nodes.ids.len()).then_some(node));
        network.attach_rows(&nodes, rows.collect(), job)
    }

    /// Makes the type of the identifiers hold those of one more column too.
    pub(super) fn widen_id_type(&mut self, added: &DataType) {
        let id_type = common_id_type(self.id_type.as_ref().unwrap_or(added), added);
        // The graph is told early, so that integers which come as text are kept as numbers too.
        self.graph.integer_ids(id_type.is_integer());
        self.id_type = Some(id_type);
    }
}

/// Gives the links their kept columns and their minus signs.
///
/// `links` are as the builder had them: with no minus sign, and each way if they are undirected.
fn with_kept(network: &Network, mut links: Vec<Link>, kept: KeptColumns) -> Result<Network> {
    for &link in &kept.negative {
        links[link].weight = -links[link].weight;
    }
    let is_listed = |link: &Link| network.graph.is_directed() || link.source <= link.target;
    let listed: BooleanArray = links.iter().map(|link| Some(is_listed(link))).collect();
    let mut columns = kept.finish(links.len());
    for (_, values) in &mut columns {
        *values = filter(values, &listed)?;
    }
    links.retain(is_listed);
    network.with_link_table(links, columns)
}

fn common_id_type(one: &DataType, other: &DataType) -> DataType {
    if !one.is_integer() || !other.is_integer() {
        DataType::LargeUtf8
    } else if one == other {
        one.clone()
    } else {
        // No integer type holds both the largest unsigned numbers and negative ones.
        IntegerLinks::common_type(one, other).unwrap_or(DataType::LargeUtf8)
    }
}

/// Whether an id is an integer in its only plain spelling. `007` is not.
fn is_written_integer(id: &str) -> bool {
    let id = id.trim();
    id.parse::<i64>()
        .is_ok_and(|number| itoa::Buffer::new().format(number) == id)
}
