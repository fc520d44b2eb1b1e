//! Entities as the first nodes of a graph.

use arrow_array::{ArrayRef, RecordBatch, UInt32Array};
use arrow_schema::DataType;
use arrow_select::take::{take, take_record_batch};
use linkweave_linkgraph::{Graph, GraphBuilder};

use super::columns::{integers, padded};
use super::{Addresses, Network};
use crate::join::{Entities, EntityOptions};
use crate::table::{Table, Texts, amounts, as_text};
use crate::{Job, Result, WarningKind};

/// The ids and the cells of some entities, from which their nodes are made.
pub(crate) struct EntityNodes {
    /// Each entity's id, or else the position of its first row.
    pub ids: Texts,
    id_type: DataType,
    /// Each entity's first row.
    rows: RecordBatch,
    /// For every row, its entity's id.
    ids_of_rows: ArrayRef,
    /// For every row, its cell of prefixes.
    prefixes: ArrayRef,
    prefix_options: EntityOptions,
}

impl EntityNodes {
    /// Warns of what makes the entities doubtful as nodes.
    pub fn new(entities: &Entities, job: &Job) -> Result<Self> {
        if let Some(conflicts) = entities.conflicts() {
            job.warn(WarningKind::Conflict, conflicts.message("Their pages go to the first"));
        }
        if let Some(warning) = entities.describe_rows_kept_apart() {
            job.warn(WarningKind::UnclearEntities, warning);
        }
        let rows = take_record_batch(entities.rows(), &UInt32Array::from(entities.first_rows().to_vec()))?;
        let ids = match entities.id_column() {
            Some(column) => rows.column(column).clone(),
            None => integers(entities.first_rows().iter().copied()),
        };
        let id_type = if ids.data_type().is_integer() {
            ids.data_type().clone()
        } else {
            DataType::LargeUtf8
        };
        Ok(Self {
            ids: as_text(&ids)?,
            id_type,
            rows,
            ids_of_rows: take(&ids, &UInt32Array::from(entities.entity_of_rows().to_vec()), None)?,
            prefixes: entities.rows().column(entities.prefix_column()).clone(),
            prefix_options: entities.prefix_options(),
        })
    }

    pub fn has_integer_ids(&self) -> bool {
        self.id_type.is_integer()
    }

    /// Makes the ids text, for a graph that will also have other nodes.
    pub fn use_text_ids(&mut self) {
        self.id_type = DataType::LargeUtf8;
    }

    /// A builder with a node for each entity, in their order, and no link.
    pub fn builder(&self) -> Result<GraphBuilder> {
        let mut builder = GraphBuilder::new();
        builder.integer_ids(self.id_type.is_integer());
        for id in self.ids.iter() {
            builder.add_node(id)?;
        }
        Ok(builder)
    }

    /// Gives the entities their cells and their `internal_links`. The nodes after them get nulls.
    pub fn network(&self, graph: Graph, internal: impl IntoIterator<Item = f64>) -> Result<Network> {
        let mut network = self.with_cells(graph)?;
        let (field, internal) = Table::field("internal_links", amounts(internal));
        let internal = padded(&internal, self.rows.num_rows(), network.graph().node_count())?;
        network.set_attribute(field.as_ref().clone(), internal)?;
        Ok(network)
    }

    /// Gives the entities their cells only.
    pub fn with_cells(&self, graph: Graph) -> Result<Network> {
        let addresses = Addresses::new(
            self.ids_of_rows.clone(),
            self.prefixes.clone(),
            self.prefix_options.clone(),
        );
        let mut network = Network::new(graph, self.id_type.clone(), Vec::new()).with_addresses(addresses);
        for (field, values) in self.rows.schema_ref().fields().iter().zip(self.rows.columns()) {
            if field.name() == "id" && as_text(values)?.iter().eq(self.ids.iter()) {
                continue;
            }
            let values = padded(values, self.rows.num_rows(), network.graph().node_count())?;
            network.set_attribute(field.as_ref().clone(), values)?;
        }
        Ok(network)
    }
}
