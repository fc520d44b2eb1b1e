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
use keys::{Keys, Level, descending};

/// Nodes on their way to the order of [`Graph::best_first`]: in runs that are in order, but not yet sorted inside.
///
/// A program that writes a long ranking can thus sort each run just before it needs it.
#[derive(Debug)]
pub struct Ranking<'a> {
    keys: Keys<'a>,
    nodes: Vec<Node>,
    /// Each run's length, and what tells its nodes apart.
    runs: Vec<(usize, Level)>,
    top: usize,
}

/// Some nodes that follow one another in a [`Ranking`].
#[derive(Debug)]
pub struct Run<'a> {
    keys: Keys<'a>,
    nodes: &'a mut [Node],
    level: Level,
    len: usize,
}

impl Graph {
    /// Nodes from the highest score down, ties by identifier; only the first `top` if given.
    pub fn best_first(&self, scores: &[f64], top: Option<usize>) -> Vec<Node> {
        let mut ranking = self.ranking(scores, top);
        ranking.runs().collect::<Vec<_>>().into_par_iter().for_each(|run| {
            run.sorted();
        });
        ranking.nodes.truncate(ranking.top);
        ranking.nodes
    }

    /// The same nodes, to be sorted a run at a time.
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
        self.runs.iter().map_while(move |&(length, level)| {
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
    /// How many nodes it has.
    pub fn node_count(&self) -> usize {
        self.len
    }

    /// Its nodes, best first.
    pub fn sorted(self) -> &'a [Node] {
        sort::sort(self.nodes, self.keys, self.level);
        &self.nodes[..self.len]
    }
}

/// The key of the last node of a short top list, found in one pass and little memory.
fn threshold(scores: &[f64], top: usize) -> Option<u64> {
    if top > scores.len() / 16 {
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
