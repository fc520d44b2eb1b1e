//! Centralities, paths and mixing, with tables for results.

use arrow_array::ArrayRef;
use linkweave_linkgraph::{Betweenness, Leiden, Node, PageRank};

use super::analysis::floats;
use super::groups::number_by_size;
use super::scales::Kind;
use super::{Network, integers};
use crate::WarningKind;
use crate::table::{Table, amounts, as_text};
use crate::{Job, Result};

/// The communities that several runs agree on.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ConsensusTable {
    /// `id`, `community`, `stability`.
    pub table: Table,
    /// Each run's adjusted Rand index with those communities.
    pub agreement: Vec<f64>,
}

/// How alike linked nodes are in an attribute.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Assortativity {
    /// From −1 to 1, unless the attribute does not vary.
    pub coefficient: Option<f64>,
    /// Whether the values were taken as numbers, and not as groups.
    pub is_numeric: bool,
    /// Whether that was a guess: a few whole numbers, or mostly numbers as text, could be either.
    pub is_a_guess: bool,
}

impl Network {
    /// `id`, `betweenness`: best first, ties by id; only the first `top` if given.
    pub fn betweenness(&self, betweenness: &Betweenness, top: Option<usize>, job: &Job) -> Result<Table> {
        self.check_weights(betweenness.is_weighted())?;
        self.best_first("betweenness", &betweenness.run(&self.graph, job.progress())?, top)
    }

    /// `id`, `harmonic`, in the same order.
    pub fn harmonic(&self, weighted: bool, top: Option<usize>, job: &Job) -> Result<Table> {
        self.check_weights(weighted)?;
        self.best_first("harmonic", &self.graph.harmonic(weighted, job.progress())?, top)
    }

    /// `id`, `hub`, `authority`: the best authorities first.
    pub fn hits(&self, weighted: bool, top: Option<usize>, job: &Job) -> Result<Table> {
        self.check_weights(weighted)?;
        let hits = self.graph.hits(weighted, job.progress())?;
        let nodes = self.graph.best_first(&hits.authorities, top);
        let columns = [
            ("hub", of_nodes(&hits.hubs, &nodes)),
            ("authority", of_nodes(&hits.authorities, &nodes)),
        ];
        self.result(nodes, columns)
    }

    /// `id`, `core`: in the nodes' order, or else the `top` ones, highest first.
    pub fn cores(&self, top: Option<usize>, job: &Job) -> Result<Table> {
        let cores = self.graph.cores(job.progress())?;
        let nodes = match top {
            Some(_) => self
                .graph
                .best_first(&cores.iter().copied().map(f64::from).collect::<Vec<_>>(), top),
            None => self.graph.nodes().collect(),
        };
        let cores = integers(nodes.iter().map(|&node| cores[node as usize]));
        self.result(nodes, [("core", cores)])
    }

    /// `id`, `distance`: the nodes of a shortest path, from its start. There is no row if there is no path.
    pub fn shortest_path(&self, source: Node, target: Node, weighted: bool) -> Result<Table> {
        self.check_weights(weighted)?;
        let path = self.graph.shortest_path(source, target, weighted).unwrap_or_default();
        let (nodes, distances): (Vec<_>, Vec<_>) = path.into_iter().unzip();
        self.result(
            nodes,
            [(
                "distance",
                if weighted {
                    floats(distances)
                } else {
                    amounts(distances)
                },
            )],
        )
    }

    /// `id`, `contribution`, `share`: the nodes that link to one, the rank that each gives it, and the share of its
    /// rank that this is. Those that give most come first.
    pub fn explain(&self, node: Node, pagerank: &PageRank, top: Option<usize>, job: &Job) -> Result<Table> {
        let ranks = self.ranks(pagerank, job)?;
        let (givers, given): (Vec<_>, Vec<_>) = pagerank.contributions(&self.graph, &ranks, node).into_iter().unzip();
        let order = self.graph.subgraph(&givers).best_first(&given, top);
        let shares = floats(order.iter().map(|&at| given[at as usize] / ranks[node as usize]));
        let nodes = order.iter().map(|&at| givers[at as usize]).collect();
        self.result(nodes, [("contribution", of_nodes(&given, &order)), ("share", shares)])
    }

    /// The consensus of several runs, and each node's stability in it.
    pub fn consensus(&self, leiden: &Leiden, runs: usize, job: &Job) -> Result<ConsensusTable> {
        self.check_weights(leiden.is_weighted())?;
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
    pub fn assortativity(&self, name: &str, numeric: Option<bool>, weighted: bool, job: &Job) -> Result<Assortativity> {
        self.check_weights(weighted)?;
        let (field, values) = self.attribute(name, job)?;
        let name = field.name();
        let kind = Kind::of(name, self.origin(name).unwrap_or(&values))?;
        let is_numeric = numeric.unwrap_or(kind != Kind::Groups);
        let is_users = self.attached(name).is_some() && name != "community";
        let is_a_guess = numeric.is_none() && is_users && kind != Kind::Amounts && are_mostly_numbers(&values)?;
        let coefficient = if is_numeric {
            self.numeric_assortativity(name, weighted, job)?
        } else {
            self.graph.group_assortativity(&number_by_size(&values)?.0, weighted)
        };
        Ok(Assortativity {
            coefficient,
            is_numeric,
            is_a_guess,
        })
    }

    fn numeric_assortativity(&self, name: &str, weighted: bool, job: &Job) -> Result<Option<f64>> {
        if name == "degree" && self.attached(name).is_none() && self.graph.is_directed() {
            let as_floats = |degrees: Vec<u32>| degrees.into_iter().map(f64::from).collect::<Vec<_>>();
            let [leaving, arriving] = [self.graph.outdegrees(), self.graph.indegrees()].map(as_floats);
            return Ok(self.graph.numeric_assortativity(&leaving, &arriving, weighted));
        }
        let numbers = self.scores(name, job)?;
        Ok(self.graph.numeric_assortativity(&numbers, &numbers, weighted))
    }

    /// All the nodes, with the links that pass the [disparity filter](linkweave_linkgraph::Graph::backbone).
    pub fn backbone(&self, alpha: f64, job: &Job) -> Result<Self> {
        self.check_weights(true)?;
        let backbone = self.graph.backbone(alpha)?;
        let mut weights = self.graph.links().map(|link| link.weight);
        if backbone.link_count() == 0
            && weights
                .next()
                .is_some_and(|first| weights.all(|weight| weight == first))
        {
            job.warn(
                WarningKind::Empty,
                "the backbone is empty, since all the links have the same weight".to_owned(),
            );
        }
        if self.link_attributes.is_none() {
            return Ok(self.with_graph(backbone));
        }
        self.with_links_of(self, backbone.is_directed(), |_, link| {
            backbone
                .weight(link.source, link.target)
                .map(|_| [link.source, link.target])
        })
    }

    pub(super) fn best_first(&self, name: &str, scores: &[f64], top: Option<usize>) -> Result<Table> {
        let nodes = self.graph.best_first(scores, top);
        let scores = of_nodes(scores, &nodes);
        self.result(nodes, [(name, scores)])
    }
}

fn are_mostly_numbers(values: &ArrayRef) -> Result<bool> {
    let texts = as_text(values)?;
    let filled = || texts.iter().map(str::trim).filter(|text| !text.is_empty());
    Ok(2 * filled().filter(|text| text.parse::<f64>().is_ok()).count() > filled().count())
}

fn of_nodes(scores: &[f64], nodes: &[Node]) -> ArrayRef {
    floats(nodes.iter().map(|&node| scores[node as usize]))
}
