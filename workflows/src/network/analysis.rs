//! The graph algorithms, with tables for results.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array};
use linkweave_linkgraph::{Direction, ForceAtlas2, Leiden, Node, PageRank};

use super::{Network, RUN, integers};
use crate::table::{Output, Table, push_cell};
use crate::{Job, Result, pipeline};

pub(super) fn floats(values: impl IntoIterator<Item = f64>) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values(values))
}

impl Network {
    /// `id`, `rank`: best first, ties by id; only the first `top` if given.
    pub fn pagerank(&self, pagerank: &PageRank, top: Option<usize>, job: &Job) -> Result<Table> {
        let (nodes, ranks) = self.ranking(pagerank, top, job)?;
        let ranks = floats(nodes.iter().map(|&node| ranks[node as usize]));
        self.result(nodes, [("rank", ranks)])
    }

    /// Writes the same table. For delimited text, the table is not made first.
    pub fn write_pagerank(&self, pagerank: &PageRank, top: Option<usize>, output: Output, job: &Job) -> Result<()> {
        output.fill(|out, format| match format.plain_delimiter() {
            Some(delimiter) => self.write_delimited_ranks(pagerank, top, out, delimiter, job),
            None => format.write_table(&self.pagerank(pagerank, top, job)?, out),
        })
    }

    fn write_delimited_ranks(
        &self,
        pagerank: &PageRank,
        top: Option<usize>,
        writer: &mut (impl Write + Send),
        delimiter: u8,
        job: &Job,
    ) -> Result<()> {
        let (nodes, ranks) = self.ranking(pagerank, top, job)?;
        job.progress().begin("writing ranks", "rows", Some(nodes.len() as u64))?;
        Output::send(writer, &mut [&b"id"[..], &[delimiter], b"rank\n"].concat())?;
        let (ids, mut pieces) = (self.graph.ids(), nodes.chunks(1 << 14));
        pipeline::in_order(
            |(piece, _): &mut (&[Node], Vec<u8>)| Ok(pieces.next().map(|next| *piece = next).is_some()),
            |(piece, out)| {
                let mut ending = Vec::new();
                let mut ending_rank = f64::NAN;
                // Ties fill most pieces, and then no rank need be fetched from its far place in memory.
                let is_one_tie = ranks[piece[0] as usize] == ranks[piece[piece.len() - 1] as usize];
                let mut run_ranks = [ranks[piece[0] as usize]; RUN];
                for run in piece.chunks(RUN) {
                    if !is_one_tie {
                        for (rank, &node) in run_ranks.iter_mut().zip(run) {
                            *rank = ranks[node as usize];
                        }
                    }
                    ids.prefetch(run.iter().copied());
                    for (&node, &rank) in run.iter().zip(&run_ranks) {
                        if rank != ending_rank {
                            ending_rank = rank;
                            ending.clear();
                            ending.push(delimiter);
                            ending.extend_from_slice(zmij::Buffer::new().format(rank).as_bytes());
                            ending.push(b'\n');
                        }
                        push_cell(out, ids.get(node), delimiter);
                        out.extend_from_slice(&ending);
                    }
                }
                Ok(job.progress().advance(piece.len() as u64)?)
            },
            |(_, out)| Output::send(writer, out),
        )
    }

    fn ranking(&self, pagerank: &PageRank, top: Option<usize>, job: &Job) -> Result<(Vec<Node>, Vec<f64>)> {
        let ranks = pagerank.run(&self.graph, job.progress())?;
        job.progress().begin("sorting ranks", "", None)?;
        Ok((self.graph.best_first(&ranks, top), ranks))
    }

    /// `id`, `component`: weak or strong, numbered from 0 by falling size.
    pub fn components(&self, strong: bool) -> Result<Table> {
        let components = if strong { self.graph.strong_components() } else { self.graph.weak_components() };
        self.result(self.graph.nodes().collect(), [("component", integers(components))])
    }

    /// `id`, `community`: numbered from 0 by falling size.
    pub fn communities(&self, leiden: &Leiden, job: &Job) -> Result<Table> {
        self.result(self.graph.nodes().collect(), [("community", integers(leiden.run(&self.graph, job.progress())?))])
    }

    /// `id`, `x`, `y`.
    pub fn layout(&self, layout: &ForceAtlas2, job: &Job) -> Result<Table> {
        let positions = layout.run(&self.graph, job.progress())?;
        let [x, y] = [0, 1].map(|axis| floats(positions.iter().map(|position| position[axis])));
        self.result(self.graph.nodes().collect(), [("x", x), ("y", y)])
    }

    /// One row: `nodes`, `links`, `density`, `components`, `isolated`, `reciprocity`.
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

    /// A node and those within `hops` links. Past `limit` nodes, the nearest and then the best ranked are kept.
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
        if let Some(limit) = limit.filter(|&limit| nodes.len() > limit) {
            nodes = self.graph.neighbourhood(centre, hops, direction, Some((limit, self.default_ranks(job)?)));
        }
        self.subgraph(&nodes)
    }

    /// The `count` nodes that are highest by a numeric attribute, in that order, and the links among them.
    pub fn top(&self, count: usize, by: &str, job: &Job) -> Result<Self> {
        self.subgraph(&self.graph.best_first(&self.scores(by, job)?, Some(count)))
    }

    /// The graph less the `count` nodes that are highest by a numeric attribute, ties by id.
    pub fn without_hubs(&self, count: usize, by: &str, job: &Job) -> Result<Self> {
        self.subgraph(&self.graph.without_best(&self.scores(by, job)?, count))
    }
}
