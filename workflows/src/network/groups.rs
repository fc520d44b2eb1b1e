//! Nodes in groups: pages into entities, and statistics by attribute.

use arrow_array::{ArrayRef, UInt32Array};
use arrow_select::take::take;
use hashbrown::HashMap;
use linkweave_linkgraph::Node;
use rayon::prelude::*;

use super::analysis::floats;
use super::entity_nodes::EntityNodes;
use super::{Network, integers};
use crate::join::Entities;
use crate::table::{Table, amounts, as_text};
use crate::{Job, Result};

/// The links within and between the groups that an attribute makes.
#[derive(Debug, Clone)]
pub struct GroupTables {
    /// `group`, `size`, `share`, `inside`, `inbound`, `outbound`: largest first.
    pub groups: Table,
    /// `source`, `target`, `observed`, `expected`, `density`.
    pub links: Table,
    /// Standard modularity, directed if the graph is.
    pub modularity: f64,
}

impl Network {
    /// The graph between the entities that this graph's nodes, taken as URLs, belong to; and the weight of
    /// the links that were dropped because an end belongs to none.
    ///
    /// A node's identifier is its entity's id, or else the position of the entity's first row. Its
    /// attributes are that row's cells, and `internal_links`.
    pub fn group_by(&self, entities: &Entities, job: &Job) -> Result<(Self, f64)> {
        self.check_weights(true)?;
        let nodes = EntityNodes::new(entities, job)?;
        let entity_of = self.entities_of(entities, &self.graph.nodes().collect::<Vec<_>>(), job)?;
        let grouped = self.graph.group_by(nodes.builder()?, &entity_of)?;
        let mut network = nodes.network(grouped.graph, grouped.internal)?;
        if self.link_attributes.is_some() {
            network = network.with_links_of(self, self.graph.is_directed(), |_, link| {
                let ends = [entity_of[link.source as usize]?, entity_of[link.target as usize]?];
                (ends[0] != ends[1]).then_some(ends)
            })?;
        }
        Ok((network, grouped.dropped))
    }

    /// For each node, its entity, if it is among these and has one.
    pub(super) fn entities_of(&self, entities: &Entities, nodes: &[Node], job: &Job) -> Result<Vec<Option<Node>>> {
        job.progress().begin("matching pages", "", None)?;
        let urls: Vec<_> = nodes.iter().map(|&node| self.graph.ids().get(node)).collect();
        let entities_of = |urls| {
            entities
                .matcher()
                .find_each(urls)
                .map(|row| Some(entities.entity_of_rows()[row?]))
        };
        let found: Vec<_> = urls.par_chunks(1 << 12).flat_map_iter(entities_of).collect();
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
    pub fn modularity_p_value(
        &self,
        attribute: &str,
        weighted: bool,
        permutations: usize,
        seed: u64,
        job: &Job,
    ) -> Result<f64> {
        self.check_weights(weighted)?;
        let (group_of, _) = number_by_size(&self.attribute(attribute, job)?.1)?;
        Ok(self
            .graph
            .modularity_p_value(&group_of, weighted, permutations, seed, job.progress())?)
    }

    /// Compares the groups that an attribute's values make. Nodes with no value form a group too.
    pub fn group_stats(&self, attribute: &str, weighted: bool, job: &Job) -> Result<GroupTables> {
        self.check_weights(weighted)?;
        let (_, values) = self.attribute(attribute, job)?;
        let (group_of, labels) = number_by_size(&values)?;
        let stats = self.graph.group_stats(&group_of, weighted);
        let (groups, pairs) = (stats.groups.iter(), stats.pairs.iter());
        let label = |numbers: Vec<u32>| take(&labels, &UInt32Array::from(numbers), None);
        Ok(GroupTables {
            groups: Table::from_columns([
                ("group", labels.clone()),
                ("size", integers(groups.clone().map(|group| group.size as u32))),
                ("share", floats(groups.clone().map(|group| group.share))),
                ("inside", amounts(groups.clone().map(|group| group.inside))),
                ("inbound", amounts(groups.clone().map(|group| group.inbound))),
                ("outbound", amounts(groups.map(|group| group.outbound))),
            ])?,
            links: Table::from_columns([
                ("source", label(pairs.clone().map(|pair| pair.source).collect())?),
                ("target", label(pairs.clone().map(|pair| pair.target).collect())?),
                ("observed", amounts(pairs.clone().map(|pair| pair.observed))),
                ("expected", floats(pairs.clone().map(|pair| pair.expected))),
                ("density", floats(pairs.map(|pair| pair.density))),
            ])?,
            modularity: stats.modularity,
        })
    }
}

/// Numbers a column's distinct values, most frequent first. Gives each row's number, and each number's
/// value, which is null for blank cells.
pub(super) fn number_by_size(values: &ArrayRef) -> Result<(Vec<u32>, ArrayRef)> {
    let texts = as_text(values)?;
    let mut found = HashMap::<&str, (u32, u32)>::new();
    texts
        .iter()
        .zip(0..)
        .for_each(|(text, row)| found.entry(text.trim()).or_insert((0, row)).0 += 1);
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_unstable_by_key(|&(text, (size, _))| (std::cmp::Reverse(size), text.is_empty(), text));
    let numbers: HashMap<_, _> = found.iter().map(|&(text, _)| text).zip(0..).collect();
    let first_rows: UInt32Array = found
        .iter()
        .map(|&(text, (_, row))| (!text.is_empty()).then_some(row))
        .collect();
    Ok((
        texts.iter().map(|text| numbers[text.trim()]).collect(),
        take(values, &first_rows, None)?,
    ))
}
