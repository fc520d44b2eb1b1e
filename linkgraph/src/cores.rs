//! The k-cores.

use crate::adjacency::Adjacency;
use crate::buffer::prefetch;
use crate::{Error, Graph, Node, Progress};

/// A node's row is prefetched this many turns before the node is removed.
const AHEAD: usize = 4;

impl Graph {
    /// Each node's core number: the largest k for which it is in a subgraph where every node has k links or more
    /// (Seidman, 1983, "Network structure and minimum degree").
    ///
    /// Links count whichever way they go, so a reciprocal link counts twice, as in networkx. Self-links do not count.
    /// For each k in turn, nodes with k links or fewer are removed until none is left. The time grows as the
    /// number of links.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`] if `progress` is cancelled.
    pub fn cores(&self, progress: &Progress) -> Result<Vec<u32>, Error> {
        progress.begin("finding cores", "nodes", Some(self.node_count() as u64))?;
        let both_ways = [&self.outgoing, self.incoming()];
        let sides = if self.is_directed() {
            &both_ways[..]
        } else {
            &both_ways[..1]
        };
        // A node's degree stops falling at its core number.
        let mut degrees = self.degrees_without_self_links(sides);

        let mut left: Vec<Node> = self.nodes().collect();
        // The queue of nodes to remove. Every candidate is written to it, and the count grows only for the real ones.
        // That avoids a branch which cannot be predicted, and needs one spare place.
        let mut removed = vec![0; self.node_count() + 1];
        while let Some(core) = left.iter().map(|&node| degrees[node as usize]).min() {
            let mut count = 0;
            for &node in &left {
                removed[count] = node;
                count += usize::from(degrees[node as usize] == core);
            }

            let mut done = 0;
            while done < count {
                for side in sides {
                    if done + AHEAD < count {
                        prefetch(side.all_neighbours(), side.row(removed[done + AHEAD]).start);
                    }
                    for &other in side.neighbours(removed[done]) {
                        let degree = degrees[other as usize];
                        degrees[other as usize] = degree - u32::from(degree > core);
                        removed[count] = other;
                        count += usize::from(degree == core + 1);
                    }
                }
                done += 1;
            }

            left.retain(|&node| degrees[node as usize] > core);
            progress.advance(count as u64)?;
        }
        Ok(degrees)
    }

    /// For each node, how many other nodes are in its rows of `sides`.
    fn degrees_without_self_links(&self, sides: &[&Adjacency]) -> Vec<u32> {
        let mut degrees = vec![0; self.node_count()];
        for (degree, node) in degrees.iter_mut().zip(self.nodes()) {
            let mut links: usize = sides.iter().map(|side| side.row(node).len()).sum();
            if self.targets(node).contains(&node) {
                links -= sides.len();
            }
            *degree = links as u32;
        }
        degrees
    }
}
