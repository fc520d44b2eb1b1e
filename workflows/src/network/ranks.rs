//! PageRank, as a table or straight into a file.

use std::io::Write;

use linkweave_linkgraph::{Node, PageRank, Run};

use super::{Network, PREFETCHED};
use crate::table::{Output, Table, push_cell, send};
use crate::{Job, Result, pipeline};

/// Rows of ranks for a thread to encode at a time.
const PIECE_ROWS: usize = 1 << 14;

/// The rows that one thread sorts and encodes at a time.
#[derive(Default)]
struct Piece<'a> {
    runs: Vec<Run<'a>>,
    text: Vec<u8>,
}

impl Network {
    /// The nodes' PageRank, as `id` and `rank`. The best come first, and ties go by id. `top` keeps only the first
    /// rows.
    ///
    /// # Errors
    ///
    /// Fails if an option of `pagerank` is out of range, if it uses the weights and one is negative, or if the job is
    /// cancelled.
    pub fn pagerank(&self, pagerank: &PageRank, top: Option<usize>, job: &Job) -> Result<Table> {
        self.best_first("rank", &self.ranks(pagerank, job)?, top)
    }

    /// Writes the table of [`pagerank`](Self::pagerank). Delimited text is written without making the table first.
    ///
    /// # Errors
    ///
    /// As [`pagerank`](Self::pagerank), or if the output cannot be written.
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

        // Only one thread can write, so the others sort the next runs meanwhile.
        let mut runs = ranking.runs();
        pipeline::in_order(
            |piece: &mut Piece<'_>| {
                let mut rows = 0;
                while rows < PIECE_ROWS
                    && let Some(run) = runs.next()
                {
                    rows += run.node_count();
                    piece.runs.push(run);
                }
                Ok(rows > 0)
            },
            |piece| {
                let rows: usize = piece.runs.iter().map(Run::node_count).sum();
                for run in piece.runs.drain(..) {
                    self.push_ranks(&mut piece.text, run.sorted(), &ranks, delimiter);
                }
                Ok(job.progress().advance(rows as u64)?)
            },
            |piece| send(writer, &mut piece.text),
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

        // The end of a row, from the delimiter on, is formatted again only when the rank changes.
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
        self.check_weights_if(pagerank.is_weighted())?;
        let ranks = pagerank.run(&self.graph, job.progress())?;
        job.progress().begin("sorting ranks", "", None)?;
        Ok(ranks)
    }
}
