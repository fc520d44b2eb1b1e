//! Centralities, communities, paths and mixing, with tables for results.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array};
use linkweave_linkgraph::{Betweenness, ForceAtlas2, Leiden, Node, PageRank, Weights};

use super::Network;
use super::columns::{ValueGroups, floats, integers};
use super::scales::Kind;
use crate::table::{Table, amounts, as_text};
use crate::{Job, Result};

/// The communities that several runs agree on.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ConsensusTable {
    /// A row for each node: `id`, `community` and `stability`.
    pub table: Table,
    /// Each run's adjusted Rand index with those communities.
    pub agreement: Vec<f64>,
}

/// How alike linked nodes are in an attribute.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Assortativity {
    /// From −1 to 1. It is `None` if the attribute does not vary.
    pub coefficient: Option<f64>,
    /// Whether the values were taken as numbers, and not as groups.
    pub is_numeric: bool,
    /// Whether that was a guess: a few whole numbers, or mostly numbers as text, could be either.
    pub is_a_guess: bool,
}

impl Network {
    /// The nodes' betweenness, as `id` and `betweenness`. The best come first, and ties go by id. `top` keeps only the
    /// first rows.
    ///
    /// # Errors
    ///
    /// Fails if an option is out of range, if the weights are used and one is negative, or if the job is cancelled.
    pub fn betweenness(&self, betweenness: &Betweenness, top: Option<usize>, job: &Job) -> Result<Table> {
        self.check_weights_if(betweenness.is_weighted())?;
        self.best_first("betweenness", &betweenness.run(&self.graph, job.progress())?, top)
    }

    /// The nodes' harmonic centrality, as `id` and `harmonic`, in the order of [`betweenness`](Self::betweenness).
    ///
    /// # Errors
    ///
    /// Fails if the weights are used and one is negative, or if the job is cancelled.
    pub fn harmonic(&self, weights: Weights, top: Option<usize>, job: &Job) -> Result<Table> {
        self.check_weights_if(weights.are_used())?;
        self.best_first("harmonic", &self.graph.harmonic(weights, job.progress())?, top)
    }

    /// The nodes' HITS scores, as `id`, `hub` and `authority`. The best authorities come first.
    ///
    /// # Errors
    ///
    /// As [`harmonic`](Self::harmonic).
    pub fn hits(&self, weights: Weights, top: Option<usize>, job: &Job) -> Result<Table> {
        self.check_weights_if(weights.are_used())?;
        let hits = self.graph.hits(weights, job.progress())?;
        let nodes = self.graph.best_first(&hits.authorities, top);
        let columns = [
            ("hub", scores_of(&hits.hubs, &nodes)),
            ("authority", scores_of(&hits.authorities, &nodes)),
        ];
        self.result(nodes, columns)
    }

    /// The nodes' core numbers, as `id` and `core`, in the nodes' order. With `top`, only the highest are given,
    /// highest first.
    ///
    /// # Errors
    ///
    /// Fails if the job is cancelled.
    pub fn cores(&self, top: Option<usize>, job: &Job) -> Result<Table> {
        let cores = self.graph.cores(job.progress())?;
        let nodes = if top.is_some() {
            let scores: Vec<_> = cores.iter().copied().map(f64::from).collect();
            self.graph.best_first(&scores, top)
        } else {
            self.graph.nodes().collect()
        };
        let cores = integers(nodes.iter().map(|&node| cores[node as usize]));
        self.result(nodes, [("core", cores)])
    }

    /// The nodes of a shortest path from its start, as `id` and `distance`. There is no row if there is no path.
    ///
    /// With [`Weights::Used`], a link's length is 1 / its weight, so that a strong link is a short one.
    ///
    /// # Errors
    ///
    /// Fails if the weights are used and one is negative.
    pub fn shortest_path(&self, source: Node, target: Node, weights: Weights) -> Result<Table> {
        self.check_weights_if(weights.are_used())?;
        self.check_nodes(&[source, target])?;
        let path = self.graph.shortest_path(source, target, weights).unwrap_or_default();
        let (nodes, distances): (Vec<_>, Vec<_>) = path.into_iter().unzip();
        let distances = if weights.are_used() {
            floats(distances)
        } else {
            amounts(distances)
        };
        self.result(nodes, [("distance", distances)])
    }

    /// Where a node's rank comes from: a row for each node that links to it, with those that give most first.
    ///
    /// The columns are `id`, the `contribution` that it gives, and the `share` of the node's rank that this is.
    ///
    /// # Errors
    ///
    /// As [`pagerank`](Self::pagerank).
    pub fn explain(&self, node: Node, pagerank: &PageRank, top: Option<usize>, job: &Job) -> Result<Table> {
        self.check_nodes(&[node])?;
        let ranks = self.ranks(pagerank, job)?;
        let (citing, contributions): (Vec<_>, Vec<_>) =
            pagerank.contributions(&self.graph, &ranks, node).into_iter().unzip();

        // The subgraph has the citing nodes in the same order, and breaks ties by their ids.
        let order = self.graph.subgraph(&citing).best_first(&contributions, top);
        let nodes = order.iter().map(|&position| citing[position as usize]).collect();
        let shares = order
            .iter()
            .map(|&position| contributions[position as usize] / ranks[node as usize]);
        self.result(
            nodes,
            [
                ("contribution", scores_of(&contributions, &order)),
                ("share", floats(shares)),
            ],
        )
    }

    /// The weak components, as `id` and `component`. They are numbered from 0, from the largest.
    ///
    /// # Errors
    ///
    /// Fails only if Arrow cannot build a column.
    pub fn weak_components(&self) -> Result<Table> {
        let components = integers(self.graph.weak_components());
        self.result(self.graph.nodes().collect(), [("component", components)])
    }

    /// The strong components, as `id` and `component`. They are numbered from 0, from the largest.
    ///
    /// # Errors
    ///
    /// Fails only if Arrow cannot build a column.
    pub fn strong_components(&self) -> Result<Table> {
        let components = integers(self.graph.strong_components());
        self.result(self.graph.nodes().collect(), [("component", components)])
    }

    /// The communities, as `id` and `community`. They are numbered from 0, from the largest.
    ///
    /// # Errors
    ///
    /// Fails if an option is out of range, if the weights are used and one is negative, or if the job is cancelled.
    pub fn communities(&self, leiden: &Leiden, job: &Job) -> Result<Table> {
        self.check_weights_if(leiden.is_weighted())?;
        let communities = integers(leiden.run(&self.graph, job.progress())?);
        self.result(self.graph.nodes().collect(), [("community", communities)])
    }

    /// The nodes' positions in a layout, as `id`, `x` and `y`.
    ///
    /// # Errors
    ///
    /// As [`communities`](Self::communities).
    pub fn layout(&self, layout: &ForceAtlas2, job: &Job) -> Result<Table> {
        self.check_weights_if(layout.is_weighted())?;
        let positions = layout.run(&self.graph, job.progress())?;
        let x = floats(positions.iter().map(|&[x, _]| x));
        let y = floats(positions.iter().map(|&[_, y]| y));
        self.result(self.graph.nodes().collect(), [("x", x), ("y", y)])
    }

    /// One row of figures: `nodes`, `links`, `density`, `components`, `isolated` and `reciprocity`.
    ///
    /// # Errors
    ///
    /// Fails only if Arrow cannot build the table.
    pub fn summary(&self) -> Result<Table> {
        let summary = self.graph.summary();
        let count = |count: usize| Arc::new(Int64Array::from(vec![count as i64])) as ArrayRef;
        Table::from_columns([
            ("nodes", count(summary.nodes)),
            ("links", count(summary.links)),
            ("density", floats([summary.density])),
            ("components", count(summary.components)),
            ("isolated", count(summary.isolated)),
            ("reciprocity", floats([summary.reciprocity])),
        ])
    }

    /// The consensus of several runs, and each node's stability in it.
    ///
    /// # Errors
    ///
    /// As [`communities`](Self::communities).
    pub fn consensus(&self, leiden: &Leiden, runs: usize, job: &Job) -> Result<ConsensusTable> {
        self.check_weights_if(leiden.is_weighted())?;
        let found = leiden.consensus(&self.graph, runs, job.progress())?;
        let columns = [
            ("community", integers(found.communities)),
            ("stability", floats(found.stability)),
        ];
        Ok(ConsensusTable {
            table: self.result(self.graph.nodes().collect(), columns)?,
            agreement: found.agreement,
        })
    }

    /// How alike linked nodes are in an attribute.
    ///
    /// Unless `numeric` says, the values are taken as numbers where a picture would colour them in order, and
    /// otherwise as groups. For `degree` in a directed graph, sources count by their outdegrees and targets by their
    /// indegrees, as in networkx.
    ///
    /// # Errors
    ///
    /// As [`attribute`](Self::attribute). It also fails if a value that is taken as a number is none, or if the
    /// weights are used and one is negative.
    pub fn assortativity(
        &self,
        name: &str,
        numeric: Option<bool>,
        weights: Weights,
        job: &Job,
    ) -> Result<Assortativity> {
        self.check_weights_if(weights.are_used())?;
        let (field, values) = self.attribute(name, job)?;
        let name = field.name();
        let kind = Kind::of(name, self.origin(name).unwrap_or(&values))?;
        let is_numeric = numeric.unwrap_or(kind != Kind::Groups);
        let is_from_user = self.attached(name).is_some() && name != "community";
        let is_a_guess = numeric.is_none() && is_from_user && kind != Kind::Amounts && are_mostly_numbers(&values)?;
        let coefficient = if is_numeric {
            self.numeric_assortativity(name, weights, job)?
        } else {
            self.graph
                .group_assortativity(&ValueGroups::of(&values)?.group_of, weights)
        };
        Ok(Assortativity {
            coefficient,
            is_numeric,
            is_a_guess,
        })
    }

    fn numeric_assortativity(&self, name: &str, weights: Weights, job: &Job) -> Result<Option<f64>> {
        if name == "degree" && self.attached(name).is_none() && self.graph.is_directed() {
            let as_floats = |degrees: Vec<u32>| degrees.into_iter().map(f64::from).collect::<Vec<_>>();
            let leaving = as_floats(self.graph.outdegrees());
            let arriving = as_floats(self.graph.indegrees());
            return Ok(self.graph.numeric_assortativity(&leaving, &arriving, weights));
        }
        let numbers = self.scores(name, job)?;
        Ok(self.graph.numeric_assortativity(&numbers, &numbers, weights))
    }

    pub(super) fn best_first(&self, name: &str, scores: &[f64], top: Option<usize>) -> Result<Table> {
        let nodes = self.graph.best_first(scores, top);
        let scores = scores_of(scores, &nodes);
        self.result(nodes, [(name, scores)])
    }
}

fn are_mostly_numbers(values: &ArrayRef) -> Result<bool> {
    let texts = as_text(values)?;
    let filled = || texts.iter().map(str::trim).filter(|text| !text.is_empty());
    Ok(2 * filled().filter(|text| text.parse::<f64>().is_ok()).count() > filled().count())
}

fn scores_of(scores: &[f64], nodes: &[Node]) -> ArrayRef {
    floats(nodes.iter().map(|&node| scores[node as usize]))
}
