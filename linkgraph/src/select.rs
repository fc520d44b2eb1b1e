//! New graphs from a graph: a part of it, or its nodes with other links.

use hashbrown::HashSet;

use crate::adjacency::Adjacency;
use crate::builder::MAX_COUNT;
use crate::link_list::{LinkList, check_weight};
use crate::{Error, Graph, Link, Node};

/// Which links of a node to follow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(
    clippy::exhaustive_enums,
    reason = "a link can only be followed forwards or backwards"
)]
pub enum Direction {
    /// Follow the links backwards, to the nodes that cite a node.
    In,
    /// Follow the links forwards, to the nodes that a node cites.
    Out,
    /// Follow the links both ways.
    Both,
}

/// One end of the links.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_enums, reason = "a link has two ends")]
pub enum Side {
    /// The end where links start.
    Source,
    /// The end that links lead to.
    Target,
}

impl Graph {
    /// The nodes that are on this side of some link.
    pub fn nodes_on(&self, side: Side) -> Vec<Node> {
        let degrees = match side {
            Side::Source => self.outdegrees(),
            Side::Target => self.indegrees(),
        };
        self.nodes().filter(|&node| degrees[node as usize] > 0).collect()
    }

    /// These nodes, in this order, and the links among them. A node that is repeated counts once.
    #[must_use]
    pub fn subgraph(&self, nodes: &[Node]) -> Graph {
        // A kept node has its new number plus one. The others have 0, so their memory is never written to.
        let mut places = vec![0; self.node_count()];
        let mut kept = Vec::new();
        for &node in nodes {
            if places[node as usize] == 0 {
                kept.push(node);
                places[node as usize] = kept.len() as Node;
            }
        }

        let links_of = |source: Node| {
            let entries = self.outgoing.weighted_entries(kept[source as usize]);
            entries.filter_map(|(target, weight)| Some((places[target as usize].checked_sub(1)?, weight)))
        };
        Graph::with_direction(
            self.ids().select(&kept),
            Adjacency::from_rows(kept.len(), links_of),
            self.is_directed(),
        )
    }

    /// A graph of the same nodes, with other links. The weights of repeated links add up.
    ///
    /// # Errors
    ///
    /// [`Error::BadWeight`] unless every weight is from 0 to 1e100. [`Error::TooManyLinks`] if the links do not fit in
    /// a graph.
    ///
    /// # Panics
    ///
    /// If an end of a link is not a node of this graph.
    pub fn with_links(&self, links: impl IntoIterator<Item = Link>, directed: bool) -> Result<Graph, Error> {
        let mut list = LinkList::default();
        for Link { source, target, weight } in links {
            assert!(
                (source.max(target) as usize) < self.node_count(),
                "an end of a link is not a node of the graph"
            );
            check_weight(weight)?;
            if list.len() + 2 > MAX_COUNT {
                return Err(Error::TooManyLinks);
            }
            list.push(source, target, weight);
            if !directed && source != target {
                list.push(target, source, weight);
            }
        }
        Ok(Graph::with_direction(
            self.ids().clone(),
            Adjacency::from_links(self.node_count(), list),
            directed,
        ))
    }

    /// The graph with no directions. The weights of two opposite links add up.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyLinks`] if twice the links do not fit in a graph. [`Error::BadWeight`] if the repeats of a link
    /// have added up to over 1e100.
    pub fn to_undirected(&self) -> Result<Graph, Error> {
        self.with_links(self.links(), false)
    }

    /// The graph with a link each way for each undirected one.
    #[must_use]
    pub fn to_directed(&self) -> Graph {
        Graph::directed(self.ids().clone(), self.outgoing.clone())
    }

    /// The nodes within `hops` links of `centre`: first the centre, then the ring of nodes one link away, and so on.
    ///
    /// With a `cap` of `(limit, scores)`, the search ends at the first ring that would take it past `limit` nodes. The
    /// nodes of that ring with the highest scores fill the places that are left. So every node in the result is still
    /// joined to the centre.
    pub fn neighbourhood(
        &self,
        centre: Node,
        hops: usize,
        direction: Direction,
        cap: Option<(usize, &[f64])>,
    ) -> Vec<Node> {
        let mut found = vec![centre];
        let mut seen = HashSet::from([centre]);
        let mut ring_start = 0;
        for _ in 0..hops {
            let mut ring = self.next_ring(&found[ring_start..], direction, &mut seen);
            if let Some((limit, scores)) = cap
                && found.len() + ring.len() > limit
            {
                let room = limit.saturating_sub(found.len());
                let ring_scores: Vec<_> = ring.iter().map(|&node| scores[node as usize]).collect();
                let best = self.subgraph(&ring).best_first(&ring_scores, Some(room));
                found.extend(best.iter().map(|&at| ring[at as usize]));
                break;
            }
            if ring.is_empty() {
                break;
            }
            ring_start = found.len();
            found.append(&mut ring);
        }
        found
    }

    /// The nodes one link away from `ring` that are not yet in `seen`. They are added to `seen`.
    fn next_ring(&self, ring: &[Node], direction: Direction, seen: &mut HashSet<Node>) -> Vec<Node> {
        let mut next = Vec::new();
        for &node in ring {
            let rows = match direction {
                Direction::In => [self.sources(node), &[]],
                Direction::Out => [self.targets(node), &[]],
                Direction::Both => [self.targets(node), self.sources(node)],
            };
            for &neighbour in rows.into_iter().flatten() {
                if seen.insert(neighbour) {
                    next.push(neighbour);
                }
            }
        }
        next
    }

    /// Every node but the `count` with the highest scores, in order.
    pub fn without_best(&self, scores: &[f64], count: usize) -> Vec<Node> {
        let mut is_best = vec![false; self.node_count()];
        for node in self.best_first(scores, Some(count)) {
            is_best[node as usize] = true;
        }
        self.nodes().filter(|&node| !is_best[node as usize]).collect()
    }
}
