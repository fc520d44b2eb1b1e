//! The graph algorithms, with tables for results.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array};
use linkweave_linkgraph::{Direction, ForceAtlas2, Leiden, Node, PageRank, Run};

use super::attributes::as_numbers;
use super::{Network, PREFETCHED, integers};
use crate::table::{Output, Table, push_cell, send};
use crate::{Job, Result, pipeline};

/// Rows of ranks for a thread to encode at a time.
const PIECE_ROWS: usize = 1 << 14;

pub(super) fn floats(values: impl IntoIterator<Item = f64>) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values(values))
}

impl Network {
    /// `id`, `rank`: best first, ties by id; only the first `top` if given.
    pub fn pagerank(&self, pagerank: &PageRank, top: Option<usize>, job: &Job) -> Result<Table> {
        self.best_first("rank", &self.ranks(pagerank, job)?, top)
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
        let ranks = self.ranks(pagerank, job)?;
        let mut ranking = self.graph.ranking(&ranks, top);
        let rows = top.unwrap_or(usize::MAX).min(ranks.len());
        job.progress().begin("writing ranks", "rows", Some(rows as u64))?;
        send(writer, &mut [&b"id"[..], &[delimiter], b"rank\n"].concat())?;
        // Runs are sorted beside the writing of those before them, which only one thread can do.
        let mut runs = ranking.runs();
        pipeline::in_order(
            |(piece, _): &mut (Vec<Run<'_>>, Vec<u8>)| {
                let mut rows = 0;
                while rows < PIECE_ROWS
                    && let Some(run) = runs.next()
                {
                    rows += run.node_count();
                    piece.push(run);
                }
                Ok(rows > 0)
            },
            |(piece, out)| {
                let rows: usize = piece.iter().map(Run::node_count).sum();
                for run in piece.drain(..) {
                    self.push_ranks(out, run.sorted(), &ranks, delimiter);
                }
                Ok(job.progress().advance(rows as u64)?)
            },
            |(_, out)| send(writer, out),
        )
    }

    /// Appends a row for each of some nodes, which are best first.
    fn push_ranks(&self, out: &mut Vec<u8>, nodes: &[Node], ranks: &[f64], delimiter: u8) {
        let ids = self.graph.ids();
        let rank_of = |&node: &Node| ranks[node as usize];
        // Ties fill most runs, and then no other rank need be fetched from its far place in memory.
        let own_ranks = match nodes.first().map(rank_of) {
            Some(rank) if Some(rank) == nodes.last().map(rank_of) => vec![rank; nodes.len()],
            _ => nodes.iter().map(rank_of).collect(),
        };
        let mut ending = Vec::new();
        let mut ending_rank = f64::NAN;
        for (nodes, ranks) in nodes.chunks(PREFETCHED).zip(own_ranks.chunks(PREFETCHED)) {
            ids.prefetch(nodes.iter().copied());
            for (&node, &rank) in nodes.iter().zip(ranks) {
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
    }

    /// The ranks, which the caller is about to sort.
    pub(super) fn ranks(&self, pagerank: &PageRank, job: &Job) -> Result<Vec<f64>> {
        self.check_weights(pagerank.is_weighted())?;
        let ranks = pagerank.run(&self.graph, job.progress())?;
        job.progress().begin("sorting ranks", "", None)?;
        Ok(ranks)
    }

    /// `id`, `component`: weak or strong, numbered from 0 by falling size.
    pub fn components(&self, strong: bool) -> Result<Table> {
        let components = if strong {
            self.graph.strong_components()
        } else {
            self.graph.weak_components()
        };
        self.result(self.graph.nodes().collect(), [("component", integers(components))])
    }

    /// `id`, `community`: numbered from 0 by falling size.
    pub fn communities(&self, leiden: &Leiden, job: &Job) -> Result<Table> {
        self.check_weights(leiden.is_weighted())?;
        self.result(
            self.graph.nodes().collect(),
            [("community", integers(leiden.run(&self.graph, job.progress())?))],
        )
    }

    /// `id`, `x`, `y`.
    pub fn layout(&self, layout: &ForceAtlas2, job: &Job) -> Result<Table> {
        self.check_weights(layout.is_weighted())?;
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
            let ranks = as_numbers("rank", &self.computed("rank", job)?)?;
            nodes = self.graph.neighbourhood(centre, hops, direction, Some((limit, &ranks)));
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
