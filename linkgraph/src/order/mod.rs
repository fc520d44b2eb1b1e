//! Nodes by score, then by identifier.
//!
//! Millions of nodes can tie, and a comparison sort would fetch each identifier from memory some twenty times. So a
//! sample sort first deals the nodes into short runs, reading memory in order. Each run is then sorted in the cache.

mod deal;
mod keys;
mod sort;

use std::collections::BinaryHeap;

use rayon::prelude::*;

use crate::{Graph, Node};
use deal::Extent;
use keys::{Keys, Level, descending};

/// A top list is short if the graph has this many times as many nodes.
const SHORT_LIST: usize = 16;

/// A ranking that is not yet fully sorted, from [`Graph::ranking`].
///
/// Its nodes are dealt into runs. The runs are in order, but the nodes inside a run are not. So a program that writes a
/// long ranking can sort each run just before it needs it, on any thread.
#[derive(Debug)]
pub struct Ranking<'a> {
    keys: Keys<'a>,
    nodes: Vec<Node>,
    runs: Vec<Extent>,
    top: usize,
}

/// Some nodes that follow one another in a [`Ranking`].
#[derive(Debug)]
pub struct Run<'a> {
    keys: Keys<'a>,
    nodes: &'a mut [Node],
    level: Level,
    /// How many of the nodes are among the top ones that were asked for.
    len: usize,
}

impl Graph {
    /// The nodes from the highest score down. Nodes with equal scores are sorted by identifier.
    ///
    /// With `top`, only that many nodes are returned.
    pub fn best_first(&self, scores: &[f64], top: Option<usize>) -> Vec<Node> {
        let mut ranking = self.ranking(scores, top);
        let runs: Vec<_> = ranking.runs().collect();
        runs.into_par_iter().for_each(|run| {
            run.sorted();
        });
        ranking.nodes.truncate(ranking.top);
        ranking.nodes
    }

    /// The nodes of [`best_first`](Self::best_first), to be sorted one run at a time.
    pub fn ranking<'a>(&'a self, scores: &'a [f64], top: Option<usize>) -> Ranking<'a> {
        let scores = &scores[..self.node_count()];
        let top = top.unwrap_or(usize::MAX).min(scores.len());
        let mut nodes: Vec<_> = match threshold(scores, top) {
            Some(last) => self
                .nodes()
                .filter(|&node| descending(scores[node as usize]) <= last)
                .collect(),
            None => self.nodes().collect(),
        };
        let keys = Keys {
            scores,
            ids: self.ids(),
        };
        let runs = deal::into_runs(&mut nodes, keys, Level::Score, top, 0);
        Ranking { keys, nodes, runs, top }
    }
}

impl Ranking<'_> {
    /// The runs, best first. None is empty.
    pub fn runs(&mut self) -> impl Iterator<Item = Run<'_>> {
        let keys = self.keys;
        let mut rest = &mut self.nodes[..];
        let mut wanted = self.top;
        self.runs.iter().map_while(move |&Extent { length, level }| {
            let nodes = rest.split_off_mut(..length)?;
            let len = length.min(wanted);
            wanted -= len;
            (len > 0).then_some(Run {
                keys,
                nodes,
                level,
                len,
            })
        })
    }
}

impl<'a> Run<'a> {
    /// The number of nodes in the run.
    pub fn node_count(&self) -> usize {
        self.len
    }

    /// Sorts the run, and returns its nodes, best first.
    pub fn sorted(self) -> &'a [Node] {
        sort::sort(self.nodes, self.keys, self.level);
        &self.nodes[..self.len]
    }
}

/// The key of the last node of a short top list, found in one pass and little memory. It is `None` for a long list.
fn threshold(scores: &[f64], top: usize) -> Option<u64> {
    if top > scores.len() / SHORT_LIST {
        return None;
    }
    let mut best = BinaryHeap::from(vec![u64::MAX; top]);
    for key in scores.iter().map(|&score| descending(score)) {
        if let Some(mut worst) = best.peek_mut()
            && key < *worst
        {
            *worst = key;
        }
    }
    Some(best.pop().unwrap_or(0))
}
