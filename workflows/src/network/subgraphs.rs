//! Networks of some of the nodes, or of some of the links.

use linkweave_linkgraph::{Direction, Link, Node};

use super::Network;
use super::columns::as_numbers;
use crate::{Job, Result, WarningKind};

impl Network {
    /// These nodes, in this order, with their attributes and the links among them. A repeated node counts once.
    ///
    /// # Errors
    ///
    /// Fails if a number is not a node's.
    pub fn subgraph(&self, nodes: &[Node]) -> Result<Self> {
        self.check_nodes(nodes)?;
        let mut new_numbers = vec![None; self.graph.node_count()];
        let mut distinct = Vec::with_capacity(nodes.len());
        for &node in nodes {
            if new_numbers[node as usize].is_none() {
                new_numbers[node as usize] = Some(distinct.len() as Node);
                distinct.push(node);
            }
        }

        let part = self.with_graph_of_nodes(self.graph.subgraph(&distinct), &distinct)?;
        if self.link_attributes.is_none() {
            return Ok(part);
        }
        let ends = |_, link: Link| Some([new_numbers[link.source as usize]?, new_numbers[link.target as usize]?]);
        part.with_links_of(self, self.directedness(), ends)
    }

    /// A node and those within `hops` links. Past `limit` nodes, the nearest and then the best ranked are kept.
    ///
    /// # Errors
    ///
    /// As [`node`](Self::node), or if the job is cancelled.
    pub fn neighbourhood(
        &self,
        id: &str,
        hops: usize,
        direction: Direction,
        limit: Option<usize>,
        job: &Job,
    ) -> Result<Self> {
        let centre = self.node(id)?;
        let mut nodes = self.graph.neighbourhood(centre, hops, direction, None);
        if let Some(limit) = limit
            && nodes.len() > limit
        {
            let ranks = as_numbers("rank", &self.computed("rank", job)?)?;
            nodes = self.graph.neighbourhood(centre, hops, direction, Some((limit, &ranks)));
        }
        self.subgraph(&nodes)
    }

    /// The `count` nodes that are highest by a numeric attribute, in that order, and the links among them.
    ///
    /// # Errors
    ///
    /// As [`numeric_attribute_table`](Self::numeric_attribute_table).
    pub fn top(&self, count: usize, by: &str, job: &Job) -> Result<Self> {
        self.subgraph(&self.graph.best_first(&self.scores(by, job)?, Some(count)))
    }

    /// The network without the `count` nodes that are highest by a numeric attribute. Ties go by id.
    ///
    /// # Errors
    ///
    /// As [`numeric_attribute_table`](Self::numeric_attribute_table).
    pub fn without_hubs(&self, count: usize, by: &str, job: &Job) -> Result<Self> {
        self.subgraph(&self.graph.without_best(&self.scores(by, job)?, count))
    }

    /// All the nodes, with the links that pass the [disparity filter](linkweave_linkgraph::Graph::backbone).
    ///
    /// If no link passes, the job gets one warning that says why.
    ///
    /// # Errors
    ///
    /// Fails if `alpha` is out of range, or if a link has a negative weight.
    pub fn backbone(&self, alpha: f64, job: &Job) -> Result<Self> {
        self.check_weights()?;
        let backbone = self.graph.backbone(alpha)?;
        if backbone.link_count() == 0 {
            self.warn_of_empty_backbone(alpha, job);
        }
        if self.link_attributes.is_none() {
            return Ok(self.with_graph(backbone));
        }
        self.with_links_of(self, self.directedness(), |_, link| {
            let has_passed = backbone.weight(link.source, link.target).is_some();
            has_passed.then_some([link.source, link.target])
        })
    }

    fn warn_of_empty_backbone(&self, alpha: f64, job: &Job) {
        let mut weights = self.graph.links().map(|link| link.weight);
        let Some(first) = weights.next() else { return };
        if weights.all(|weight| weight == first) {
            job.warn(
                WarningKind::Empty,
                "the backbone is empty, since all the links have the same weight",
            );
        } else {
            let higher = (4.0 * alpha).min(0.9);
            let advice = format!("Where weights are even, try {higher} or more");
            job.warn(
                WarningKind::Empty,
                format!("no link stands out with an alpha of {alpha}. {advice}"),
            );
        }
    }
}
