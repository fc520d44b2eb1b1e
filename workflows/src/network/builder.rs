//! From links and nodes to a network.

use arrow_array::BooleanArray;
use arrow_schema::DataType;
use arrow_select::filter::filter;
use linkweave_linkgraph::{self as linkgraph, Graph, GraphBuilder, Link, LinkBatch};

use super::Network;
use super::attributes::NodeTable;
use super::kept::KeptColumns;
use super::links::{LinkOptions, LinkTable, Sink};
use super::plain::IntegerLinks;
use crate::table::Input;
use crate::{Job, Result};

/// Collects the links of one or more tables, and perhaps a table of nodes.
#[derive(Default)]
pub struct NetworkBuilder {
    pub(super) graph: GraphBuilder,
    /// The type of every identifier column so far, if all are integers.
    pub(super) id_type: Option<DataType>,
    nodes: Option<NodeTable>,
    kept: KeptColumns,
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
    /// No node and no link.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts with the nodes of this table, linked or not, and gives them its other columns as attributes.
    pub fn with_nodes(input: Input, id_column: Option<&str>, job: &Job) -> Result<Self> {
        let nodes = NodeTable::read(input, id_column, job)?;
        let mut builder = Self::new();
        // A CSV of nodes has only text, and takes the type of the links' ends if it can.
        let is_integer = |id: &str| {
            id.trim()
                .parse::<i64>()
                .is_ok_and(|number| number.to_string() == id.trim())
        };
        if nodes.id_type.is_integer() || !nodes.ids.iter().all(is_integer) {
            builder.meet_ids(&nodes.id_type);
        }
        builder.graph.add_nodes(nodes.ids.iter())?;
        Ok(Self {
            nodes: Some(nodes),
            ..builder
        })
    }

    /// Adds a table's links. Rows that lack an end are skipped, and reported in one warning.
    pub fn add_links(&mut self, input: Input, options: &LinkOptions, job: &Job) -> Result<()> {
        let table = LinkTable::open(input, options, job)?;
        table.end_types().iter().for_each(|data_type| self.meet_ids(data_type));
        let positions: Vec<_> = table
            .kept()
            .map(|(name, data_type)| self.kept.position(name, data_type))
            .collect();
        table.read(job, |block: &mut Block, cells| {
            self.kept.append(cells, &positions, self.graph.links().len());
            match block.integers.take() {
                Some(links) => links.add_to(&mut self.graph),
                None => Ok(self.graph.append(&mut block.texts)?),
            }
        })
    }

    /// The finished network. It is undirected if all its rows were.
    pub fn build(self, job: &Job) -> Result<Network> {
        self.finish(GraphBuilder::build, job)
    }

    /// The finished network, in less memory, with a weight of 1 on every link.
    pub fn build_unweighted(self, job: &Job) -> Result<Network> {
        self.finish(GraphBuilder::build_unweighted, job)
    }

    fn finish(mut self, build: fn(GraphBuilder) -> Graph, job: &Job) -> Result<Network> {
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

    pub(super) fn meet_ids(&mut self, met: &DataType) {
        let id_type = match self.id_type.take().unwrap_or(met.clone()) {
            known if !known.is_integer() || !met.is_integer() => DataType::LargeUtf8,
            known if known == *met => known,
            known if known.is_unsigned_integer() && met.is_unsigned_integer() => DataType::UInt64,
            // No integer type holds both these and negative numbers.
            known if [&known, met].contains(&&DataType::UInt64) => DataType::LargeUtf8,
            _ => DataType::Int64,
        };
        // Said early, so that integers which come as text are kept as numbers too.
        self.graph.integer_ids(id_type.is_integer());
        self.id_type = Some(id_type);
    }
}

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
