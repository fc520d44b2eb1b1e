//! Nodes in groups: pages into entities, and statistics by attribute.

use arrow_array::UInt32Array;
use arrow_select::take::take;
use linkweave_linkgraph::{Node, Weights};
use rayon::prelude::*;

use super::Network;
use super::columns::{ValueGroups, floats, integers};
use super::entity_nodes::EntityNodes;
use crate::join::Entities;
use crate::table::{Table, amounts};
use crate::{Job, Result};

/// How many URLs a thread matches at a time.
const URLS_IN_A_TASK: usize = 1 << 12;

/// The links within and between the groups that an attribute makes.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct GroupTables {
    /// A row for each group, largest first: `group`, `size`, `share`, `inside`, `inbound` and `outbound`.
    pub groups: Table,
    /// The links between two groups: `source`, `target`, `observed`, `expected` and `density`.
    pub links: Table,
    /// Standard modularity, directed if the graph is.
    pub modularity: f64,
}

impl Network {
    /// Takes the nodes as URLs, and gives the network between the entities that they belong to. It also gives the
    /// weight of the links that were dropped because an end belongs to no entity.
    ///
    /// A node's identifier is its entity's id, or else the position of the entity's first row. Its attributes are that
    /// row's cells, and `internal_links`. If a node's id holds several URLs, its links count for each of them.
    ///
    /// # Errors
    ///
    /// Fails if a link has a negative weight, or if the job is cancelled.
    pub fn group_by(&self, entities: &Entities, job: &Job) -> Result<(Self, f64)> {
        self.check_weights()?;
        self.with_urls_apart(None)?.group_urls(entities, job)
    }

    fn group_urls(&self, entities: &Entities, job: &Job) -> Result<(Self, f64)> {
        let nodes = EntityNodes::new(entities, job)?;
        let entity_of = self.entities_of(entities, &self.graph.nodes().collect::<Vec<_>>(), job)?;
        let grouped = self.graph.group_by(nodes.builder()?, &entity_of)?;
        let mut network = nodes.network(grouped.graph, grouped.internal)?;
        if self.link_attributes.is_some() {
            network = network.with_links_of(self, self.directedness(), |_, link| {
                let ends = [entity_of[link.source as usize]?, entity_of[link.target as usize]?];
                (ends[0] != ends[1]).then_some(ends)
            })?;
        }
        Ok((network, grouped.dropped))
    }

    /// For each node of the graph, its entity. It is `None` for a node that has none, or that is not among `nodes`.
    pub(super) fn entities_of(&self, entities: &Entities, nodes: &[Node], job: &Job) -> Result<Vec<Option<Node>>> {
        job.progress().begin("matching pages", "", None)?;
        let urls: Vec<_> = nodes.iter().map(|&node| self.graph.ids().get(node)).collect();
        let entities_of = |urls| {
            entities
                .matcher()
                .find_each(urls)
                .map(|row| Some(entities.entity_of_rows()[row?]))
        };
        let found: Vec<_> = urls.par_chunks(URLS_IN_A_TASK).flat_map_iter(entities_of).collect();
        drop(urls);
        job.progress().check()?;
        let mut entity_of = vec![None; self.graph.node_count()];
        for (&node, entity) in nodes.iter().zip(found) {
            entity_of[node as usize] = entity;
        }
        Ok(entity_of)
    }

    /// The share of [shuffles](linkweave_linkgraph::Graph::modularity_p_value) of an attribute among the nodes whose
    /// groups have as high a modularity as the real ones.
    ///
    /// # Errors
    ///
    /// As [`group_stats`](Self::group_stats), or if the job is cancelled.
    pub fn modularity_p_value(
        &self,
        attribute: &str,
        weights: Weights,
        permutations: usize,
        seed: u64,
        job: &Job,
    ) -> Result<f64> {
        self.check_weights_if(weights.are_used())?;
        let (_, values) = self.attribute(attribute, job)?;
        let group_of = ValueGroups::of(&values)?.group_of;
        Ok(self
            .graph
            .modularity_p_value(&group_of, weights, permutations, seed, job.progress())?)
    }

    /// Compares the groups that an attribute's values make. Nodes with no value form a group too.
    ///
    /// # Errors
    ///
    /// As [`attribute`](Self::attribute), or if the weights are used and one is negative.
    pub fn group_stats(&self, attribute: &str, weights: Weights, job: &Job) -> Result<GroupTables> {
        self.check_weights_if(weights.are_used())?;
        let (_, values) = self.attribute(attribute, job)?;
        let ValueGroups {
            group_of,
            values: labels,
        } = ValueGroups::of(&values)?;
        let stats = self.graph.group_stats(&group_of, weights);
        let groups = || stats.groups.iter();
        let pairs = || stats.pairs.iter();
        let label = |numbers: Vec<u32>| take(&labels, &UInt32Array::from(numbers), None);
        Ok(GroupTables {
            groups: Table::from_columns([
                ("group", labels.clone()),
                ("size", integers(groups().map(|group| group.size as u32))),
                ("share", floats(groups().map(|group| group.share))),
                ("inside", amounts(groups().map(|group| group.inside))),
                ("inbound", amounts(groups().map(|group| group.inbound))),
                ("outbound", amounts(groups().map(|group| group.outbound))),
            ])?,
            links: Table::from_columns([
                ("source", label(pairs().map(|pair| pair.source).collect())?),
                ("target", label(pairs().map(|pair| pair.target).collect())?),
                ("observed", amounts(pairs().map(|pair| pair.observed))),
                ("expected", floats(pairs().map(|pair| pair.expected))),
                ("density", floats(pairs().map(|pair| pair.density))),
            ])?,
            modularity: stats.modularity,
        })
    }
}
