//! A network's nodes and links as tables.

use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, Int64Array, UInt32Array, UInt64Array};
use arrow_schema::DataType;
use arrow_select::take::take;
use linkweave_linkgraph::{Link, Node};

use super::columns::integers;
use super::{Network, PREFETCHED};
use crate::Result;
use crate::table::{Table, amounts};

/// The ends and the weights of all the links.
struct LinkLists<End> {
    sources: Vec<End>,
    targets: Vec<End>,
    weights: Vec<f64>,
}

impl<End: From<Node>> LinkLists<End> {
    fn of(network: &Network) -> Self {
        let count = network.graph.link_count();
        let mut lists = (
            Vec::with_capacity(count),
            Vec::with_capacity(count),
            Vec::with_capacity(count),
        );
        // The graph's iterator of links is a nested one, on which `extend` is faster than a `for` loop.
        let cells = |link: Link| (link.source.into(), link.target.into(), link.weight);
        match &network.link_attributes {
            Some(attributes) => lists.extend(attributes.links().map(cells)),
            None => lists.extend(network.graph.links().map(cells)),
        }
        let (sources, targets, weights) = lists;
        Self {
            sources,
            targets,
            weights,
        }
    }
}

impl Network {
    /// A row for each node: `id`, `indegree`, `outdegree`, then the attributes.
    ///
    /// # Errors
    ///
    /// Fails only if Arrow cannot build a column.
    pub fn nodes(&self) -> Result<Table> {
        let mut columns = vec![Table::field("id", self.ids(self.graph.nodes())?)];
        columns.push(Table::field("indegree", integers(self.graph.indegrees())));
        columns.push(Table::field("outdegree", integers(self.graph.outdegrees())));
        columns.extend(self.attributes.iter().cloned());
        Table::from_fields(columns)
    }

    /// A row for each link: `source`, `target`, `weight`, then the links' attributes.
    ///
    /// An undirected link has one row. Two nodes have a row for each distinct set of attributes.
    ///
    /// # Errors
    ///
    /// Fails only if Arrow cannot build a column.
    pub fn links(&self) -> Result<Table> {
        let lists = LinkLists::<Node>::of(self);
        let sources = self.ids(lists.sources.into_iter())?;
        let targets = self.ids(lists.targets.into_iter())?;
        self.link_table(sources, targets, lists.weights)
    }

    /// As [`links`](Self::links), with the nodes' positions in [`nodes`](Self::nodes) in place of their identifiers.
    ///
    /// # Errors
    ///
    /// Fails only if Arrow cannot build a column.
    pub fn numbered_links(&self) -> Result<Table> {
        let lists = LinkLists::<i64>::of(self);
        let sources = Arc::new(Int64Array::from(lists.sources));
        let targets = Arc::new(Int64Array::from(lists.targets));
        self.link_table(sources, targets, lists.weights)
    }

    /// A row for each node, with the one column `id`.
    ///
    /// # Errors
    ///
    /// Fails only if Arrow cannot build the column.
    pub fn id_table(&self) -> Result<Table> {
        Table::from_columns([("id", self.ids(self.graph.nodes())?)])
    }

    fn link_table(&self, sources: ArrayRef, targets: ArrayRef, weights: Vec<f64>) -> Result<Table> {
        let mut columns = vec![
            Table::field("source", sources),
            Table::field("target", targets),
            Table::field("weight", amounts(weights)),
        ];
        if let Some(attributes) = &self.link_attributes {
            columns.extend(attributes.columns()?);
        }
        Table::from_fields(columns)
    }

    /// The identifiers of some nodes, in the type that they came in.
    pub(super) fn ids(&self, nodes: impl Iterator<Item = Node>) -> Result<ArrayRef> {
        let ids = self.graph.ids();
        let array: ArrayRef = if !self.id_type.is_integer() {
            self.text_ids(&nodes.collect::<Vec<_>>())
        } else if self.id_type == DataType::UInt64 {
            let numbers = nodes.map(|node| u64::try_from(ids.integer(node)?).ok());
            Arc::new(numbers.collect::<UInt64Array>())
        } else {
            let numbers = nodes.map(|node| i64::try_from(ids.integer(node)?).ok());
            Arc::new(numbers.collect::<Int64Array>())
        };
        Ok(arrow_cast::cast(&array, &self.id_type)?)
    }

    fn text_ids(&self, nodes: &[Node]) -> ArrayRef {
        let ids = self.graph.ids();
        let mut texts = LargeStringBuilder::with_capacity(nodes.len(), 0);
        for run in nodes.chunks(PREFETCHED) {
            ids.prefetch(run.iter().copied());
            for &node in run {
                texts.append_value(ids.get(node));
            }
        }
        Arc::new(texts.finish())
    }

    /// An algorithm's result: `id`, then `values`, which are in the order of `nodes`, then `name` if the nodes have
    /// one.
    pub(super) fn result<const N: usize>(&self, nodes: Vec<Node>, values: [(&str, ArrayRef); N]) -> Result<Table> {
        let mut columns = vec![Table::field("id", self.ids(nodes.iter().copied())?)];
        for (name, array) in values {
            columns.push(Table::field(name, array));
        }
        if let Some((field, names)) = self.attached_in_any_case("name") {
            columns.push((field.clone(), take(names, &UInt32Array::from(nodes), None)?));
        }
        Table::from_fields(columns)
    }
}
