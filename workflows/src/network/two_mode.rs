//! Who shares what: entities at one end of the links, and the projection on either end.

use arrow_array::{Array, ArrayRef, UInt32Array};
use arrow_schema::DataType;
use arrow_select::take::take;
use hashbrown::HashSet;
use linkweave_linkgraph::{self as linkgraph, Graph, GraphBuilder, Node, Projection, Side};

use super::Network;
use super::columns::{integers, keep_where_absent};
use super::entity_nodes::EntityNodes;
use super::link_attributes::Directedness;
use crate::join::Entities;
use crate::table::{Table, free_name, text_array};
use crate::warning::Cases;
use crate::{ArgumentFault, Case, Error, Job, Result, WarningKind};

/// What a projection needs, to give each end of a two-mode network the identifiers that it had.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(
    clippy::exhaustive_structs,
    reason = "callers store it field by field, and a projection needs them all"
)]
pub struct TwoMode {
    /// The end that is entities.
    pub entities: Side,
    /// Whether their ids were integers before they had to share a column with texts.
    pub has_integer_ids: bool,
}

/// The attribute that tells entities from the other nodes.
const NODE_TYPE: &str = "node_type";

impl Network {
    /// As [`group_by`](Self::group_by) for one end of the links. The nodes at the other end stay as they are.
    ///
    /// All ids are then text, and the attribute `node_type` is `entity`, or else `source` or `target`. A node that has
    /// the id of an entity stays apart from it, as `ID (source)` or `ID (target)`.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if the graph is undirected, if a link has a negative weight, or if an entity already has an
    /// id such as `ID (source)`. It also fails if the job is cancelled.
    pub fn group_side(&self, entities: &Entities, side: Side, job: &Job) -> Result<(Self, f64)> {
        if !self.graph.is_directed() {
            return Err(ArgumentFault::SideOfUndirectedLinks.into());
        }
        self.check_weights()?;
        self.with_urls_apart(Some(side))?.group_urls_at(entities, side, job)
    }

    fn group_urls_at(&self, entities: &Entities, side: Side, job: &Job) -> Result<(Self, f64)> {
        let mut nodes = EntityNodes::new(entities, job)?;
        let two_mode = TwoMode {
            entities: side,
            has_integer_ids: nodes.has_integer_ids(),
        };
        nodes.use_text_ids();
        let entity_of = self.entities_of(entities, &self.graph.nodes_on(side), job)?;

        // Nodes with no link at all came from a table of nodes, and stay too.
        let mut stays: Vec<_> = self.graph.degrees().into_iter().map(|degree| degree == 0).collect();
        for node in self.graph.nodes_on(opposite(side)) {
            stays[node as usize] = true;
        }
        let staying: Vec<_> = self.graph.nodes().filter(|&node| stays[node as usize]).collect();
        let mut builder = nodes.builder()?;
        let new_numbers = self.add_beside_entities(&staying, &nodes, &mut builder, opposite(side), job)?;

        let mut network = nodes.with_cells(builder.build())?;
        network.copy_attributes(self, &staying, nodes.ids.len(), opposite(side))?;
        network.two_mode = Some(two_mode);
        let ends = |link: linkgraph::Link| match side {
            Side::Source => Some([entity_of[link.source as usize]?, new_numbers[link.target as usize]]),
            Side::Target => Some([new_numbers[link.source as usize], entity_of[link.target as usize]?]),
        };
        let mut dropped = 0.0;
        for link in self.graph.links() {
            if ends(link).is_none() {
                dropped += link.weight;
            }
        }
        Ok((
            network.with_links_of(self, Directedness::Directed, |_, link| ends(link))?,
            dropped,
        ))
    }

    /// Adds these nodes after the entities, and gives each one's new number, by its old number.
    fn add_beside_entities(
        &self,
        nodes: &[Node],
        entities: &EntityNodes,
        builder: &mut GraphBuilder,
        side: Side,
        job: &Job,
    ) -> Result<Vec<Node>> {
        let taken: HashSet<_> = entities.ids.iter().map(str::trim).collect();
        let mark = mark_of(side);
        let mut renamed = Cases::default();
        let mut numbers = vec![0; self.graph.node_count()];
        for &node in nodes {
            let id = self.graph.ids().get(node);
            // An id that already ends in the mark gets one more, so that taking one off always gives it back.
            if !taken.contains(id) && !id.ends_with(mark) {
                numbers[node as usize] = builder.add_node(id)?;
                continue;
            }
            let marked = format!("{id}{mark}");
            if taken.contains(marked.as_str()) {
                return Err(ArgumentFault::IdTaken(marked).into());
            }
            renamed.add(|| Case::quoted(&marked));
            numbers[node as usize] = builder.add_node(&marked)?;
        }
        renamed.report_under(
            job,
            WarningKind::Renamed,
            "the links",
            name_of(side),
            "renamed, to stay apart from an entity with the same id",
        );
        Ok(numbers)
    }

    /// Gives the nodes after the entities the attributes that they had in another network, and all their type.
    fn copy_attributes(&mut self, other: &Self, staying: &[Node], entity_count: usize, side: Side) -> Result<()> {
        let rows: UInt32Array = std::iter::repeat_n(None, entity_count)
            .chain(staying.iter().map(|&node| Some(node)))
            .collect();
        for (field, values) in &other.attributes {
            let mut values = take(values, &rows, None)?;
            if let Some((_, of_entities)) = self.attached(field.name()) {
                values = keep_where_absent(of_entities, values, &rows)?;
            }
            self.set_attribute(field.as_ref().clone(), values)?;
        }
        let types = (0..rows.len()).map(|node| if node < entity_count { "entity" } else { name_of(side) });
        self.add_attribute(NODE_TYPE, text_array(types));
        Ok(())
    }

    /// The undirected network of the nodes at one end of the links, joined where they have neighbours in common.
    ///
    /// They keep their attributes, and gain `sources` or `targets`: how many nodes each had at the other end.
    ///
    /// # Errors
    ///
    /// Fails if the projection would have more links than its limit, if one of its options is out of range, or if the
    /// job is cancelled.
    pub fn project(&self, projection: &Projection, job: &Job) -> Result<Self> {
        let side = projection.side();
        let projected = projection
            .run(&self.graph, job.progress())
            .map_err(|error| self.explain_projection_error(error))?;
        let (graph, id_type) = self.restore_ids(projected.graph, side)?;

        let mut network = self.with_graph_of_nodes(graph, &projected.nodes)?;
        network.id_type = id_type;
        network.two_mode = None;
        if let Some(two_mode) = self.two_mode {
            if two_mode.entities != side {
                network.addresses = None;
            }
            // An attribute that is all nulls belongs to the nodes at the other end.
            network
                .attributes
                .retain(|(field, values)| field.name() != NODE_TYPE && values.null_count() < values.len());
        }
        let name = if side == Side::Source { "targets" } else { "sources" };
        network.add_attribute(name, integers(projected.degrees));
        Ok(network)
    }

    /// Gives a projection's nodes the ids that they had before [`group_side`](Self::group_side), and tells their type.
    fn restore_ids(&self, graph: Graph, side: Side) -> Result<(Graph, DataType)> {
        let Some(two_mode) = self.two_mode else {
            return Ok((graph, self.id_type.clone()));
        };
        let mut ids = GraphBuilder::new();
        if two_mode.entities != side {
            ids.add_nodes(
                graph
                    .ids()
                    .iter()
                    .map(|id| id.strip_suffix(mark_of(side)).unwrap_or(id)),
            )?;
            Ok((ids.rename(graph)?, self.id_type.clone()))
        } else if two_mode.has_integer_ids {
            ids.integer_ids(true).add_nodes(graph.ids().iter())?;
            let fits_signed = graph.ids().iter().all(|id| id.parse::<i64>().is_ok());
            let id_type = if fits_signed { DataType::Int64 } else { DataType::UInt64 };
            Ok((ids.rename(graph)?, id_type))
        } else {
            Ok((graph, self.id_type.clone()))
        }
    }

    /// Which end is entities, if [`group_side`](Self::group_side) made this network.
    pub fn two_mode(&self) -> Option<TwoMode> {
        self.two_mode
    }

    /// The same network with its [`two_mode`](Self::two_mode) set again, after it was stored as tables.
    #[must_use]
    pub fn with_two_mode(&self, two_mode: TwoMode) -> Self {
        Self {
            two_mode: Some(two_mode),
            ..self.clone()
        }
    }

    /// Adds an attribute. It gets another name if the user has an attribute of this one.
    fn add_attribute(&mut self, name: &str, values: ArrayRef) {
        let name = free_name(name, "", |name| self.attached(name).is_some());
        self.attributes.push(Table::field(&name, values));
    }

    fn explain_projection_error(&self, error: linkgraph::Error) -> Error {
        let linkgraph::Error::TooManyPairs { limit, hub, degree } = error else {
            return error.into();
        };
        let hub = self.graph.ids().get(hub).to_owned();
        ArgumentFault::ProjectionTooLarge { limit, hub, degree }.into()
    }
}

fn opposite(side: Side) -> Side {
    if side == Side::Source {
        Side::Target
    } else {
        Side::Source
    }
}

fn name_of(side: Side) -> &'static str {
    if side == Side::Source { "source" } else { "target" }
}

fn mark_of(side: Side) -> &'static str {
    if side == Side::Source { " (source)" } else { " (target)" }
}
