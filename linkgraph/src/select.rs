//! Parts of a graph, and its nodes with other links.

use hashbrown::HashSet;

use crate::adjacency::Adjacency;
use crate::builder::LIMIT;
use crate::link_list::{LinkList, check_weight};
use crate::{Error, Graph, Link, Node};

/// Which links of a node to follow.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Back to the nodes that cite it.
    In,
    /// On to the nodes that it cites.
    Out,
    /// Both.
    Both,
}

/// One end of the links.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Where they start.
    Source,
    /// Where they lead.
    Target,
}

impl Graph {
    /// The nodes that are on this side of some link.
    pub fn nodes_on(&self, side: Side) -> Vec<Node> {
        let degrees = if side == Side::Source {
            self.outdegrees()
        } else {
            self.indegrees()
        };
        self.nodes().filter(|&node| degrees[node as usize] > 0).collect()
    }

    /// These nodes, in this order, and the links among them. A node that is repeated counts once.
    pub fn subgraph(&self, nodes: &[Node]) -> Graph {
        // A kept node's new number plus one, so that the pages of the others are never touched.
        let mut places = vec![0; self.node_count()];
        let mut kept = Vec::new();
        for &node in nodes {
            if places[node as usize] == 0 {
                kept.push(node);
                places[node as usize] = kept.len() as Node;
            }
        }
        let links_of = |source: Node| {
            let entries = self.outgoing.entries(kept[source as usize], true);
            entries.filter_map(|(target, weight)| Some((places[target as usize].checked_sub(1)?, weight)))
        };
        Graph::with_direction(
            self.ids().select(&kept),
            Adjacency::from_rows(kept.len(), links_of),
            self.is_directed(),
        )
    }

    /// The same nodes with other links, whose repeats add up. Panics on an end that is no node.
    pub fn with_links(&self, links: impl IntoIterator<Item = Link>, directed: bool) -> Result<Graph, Error> {
        let mut list = LinkList::default();
        for Link { source, target, weight } in links {
            assert!(
                (source.max(target) as usize) < self.node_count(),
                "a link has an end that is no node"
            );
            check_weight(weight)?;
            if list.len() + 2 > LIMIT {
                return Err(Error::TooLarge("links"));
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
    pub fn to_undirected(&self) -> Result<Graph, Error> {
        self.with_links(self.links(), false)
    }

    /// The graph with a link each way for each undirected one.
    pub fn to_directed(&self) -> Graph {
        Graph::new(self.ids().clone(), self.outgoing.clone())
    }

    /// A node, then those one link away, then two, up to `hops`.
    ///
    /// With a cap of `(limit, scores)`, the first ring that does not fit gives its best-scoring nodes and
    /// ends the search, so that every node kept is still joined to the centre.
    pub fn neighbourhood(
        &self,
        centre: Node,
        hops: usize,
        direction: Direction,
        cap: Option<(usize, &[f64])>,
    ) -> Vec<Node> {
        let (mut found, mut seen, mut ring_start) = (vec![centre], HashSet::<_>::from([centre]), 0);
        for _ in 0..hops {
            let mut ring = Vec::new();
            for &node in &found[ring_start..] {
                let sources = if direction == Direction::Out {
                    &[]
                } else {
                    self.sources(node)
                };
                let targets = if direction == Direction::In {
                    &[]
                } else {
                    self.targets(node)
                };
                ring.extend(targets.iter().chain(sources).filter(|&&next| seen.insert(next)));
            }
            if let Some((limit, scores)) = cap.filter(|(limit, _)| found.len() + ring.len() > *limit) {
                let ring_scores: Vec<_> = ring.iter().map(|&node| scores[node as usize]).collect();
                let best = self
                    .subgraph(&ring)
                    .best_first(&ring_scores, Some(limit.saturating_sub(found.len())));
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

    /// Every node but the `count` with the highest scores, in order.
    pub fn without_best(&self, scores: &[f64], count: usize) -> Vec<Node> {
        let mut is_best = vec![false; self.node_count()];
        for node in self.best_first(scores, Some(count)) {
            is_best[node as usize] = true;
        }
        self.nodes().filter(|&node| !is_best[node as usize]).collect()
    }
}
