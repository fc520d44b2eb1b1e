//! Moving nodes between communities. Joining one gains, in modularity, twice
//! `ties to the community − γ × the node's degree × the community's degree`.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use prefetch_index::prefetch_index;

use super::leeway::Leeways;
use super::level::Level;
use super::rows::{CACHED_NODES, FAR, NEAR};
use super::tally::Tally;
use crate::{Error, Node, Progress};

/// A move must gain this share of the node's degree. Otherwise rounding errors could move a node back and forth for
/// ever.
const MARGIN: f64 = 1e-6;

/// Moves each node to the community that gains most, then looks again at the neighbours that it left behind.
pub(super) fn move_nodes(
    level: &Level,
    communities: &mut [u32],
    rng: &mut fastrand::Rng,
    progress: &Progress,
) -> Result<(), Error> {
    let mut mover = Mover::new(level, communities, rng);
    while let Some(node) = mover.queue.pop_front() {
        progress.check()?;
        mover.look_ahead();
        mover.visit(node);
    }
    Ok(())
}

struct Mover<'a> {
    level: &'a Level,
    communities: &'a mut [u32],
    /// Its values are the degrees of the communities.
    tally: Tally<f64>,
    sizes: Vec<u32>,
    /// The communities that have no node.
    unused: Vec<u32>,
    queue: VecDeque<Node>,
    /// The nodes that are not in the queue. As bits, they stay in the cache.
    resting: FixedBitSet,
    leeways: Leeways,
}

impl<'a> Mover<'a> {
    fn new(level: &'a Level, communities: &'a mut [u32], rng: &mut fastrand::Rng) -> Self {
        let totals = level.degrees_by_set(communities, level.len());
        let mut sizes = vec![0u32; level.len()];
        for &community in communities.iter() {
            sizes[community as usize] += 1;
        }
        let unused: Vec<_> = (0..level.len() as u32)
            .filter(|&community| sizes[community as usize] == 0)
            .collect();
        let leeways = match sizes.iter().rposition(|&size| size > 0) {
            // Leeways pay only once there are few communities. While most nodes are alone, most will move.
            Some(last) if last < level.len() / 2 => Leeways::of(level, communities, &totals[..=last]),
            _ => Leeways::default(),
        };
        Self {
            level,
            communities,
            tally: Tally::with_values(totals.into_iter()),
            sizes,
            unused,
            queue: level.shuffled(rng).into(),
            resting: FixedBitSet::with_capacity(level.len()),
            leeways,
        }
    }

    /// Starts to fetch what the next visits will read.
    #[inline(always)]
    fn look_ahead(&self) {
        let upcoming = self.queue.as_slices().0;
        let Some(&far) = upcoming.get(FAR) else { return };
        prefetch_index(&self.level.degrees, far as usize);
        prefetch_index(&*self.communities, far as usize);
        self.leeways.prefetch(far);
        self.level
            .rows
            .look_ahead(upcoming, self.communities, |node| !self.leeways.stays(node));
        if self.level.len() - self.unused.len() > CACHED_NODES {
            let own = self.communities[upcoming[NEAR] as usize];
            prefetch_index(&self.sizes, own as usize);
            self.tally.prefetch(own);
            for &(other, _) in self.level.rows.first_of(upcoming[NEAR]) {
                self.tally.prefetch(self.communities[other as usize]);
            }
        }
    }

    /// Moves a node to its best community, and queues the neighbours that may now want to follow.
    #[inline(always)]
    fn visit(&mut self, node: Node) {
        self.resting.insert(node as usize);
        let degree = self.level.degrees[node as usize];
        let current = self.communities[node as usize];
        *self.tally.value_mut(current) -= degree;
        let chosen = if self.leeways.stays(node) {
            current
        } else {
            self.best_community(node, current, degree)
        };
        *self.tally.value_mut(chosen) += degree;
        if chosen == current {
            return;
        }

        self.unused.pop_if(|community| *community == chosen);
        self.communities[node as usize] = chosen;
        self.sizes[chosen as usize] += 1;
        self.sizes[current as usize] -= 1;
        if self.sizes[current as usize] == 0 {
            self.unused.push(current);
        }

        let ties = self.level.rows.of(node);
        let totals = [current, chosen].map(|community| (community, *self.tally.value_mut(community)));
        self.leeways.note_move(node, ties, totals);
        for &(other, _) in ties {
            if self.resting.contains(other as usize) && self.communities[other as usize] != chosen {
                self.resting.remove(other as usize);
                self.queue.push_back(other);
            }
        }
    }

    /// The community that gains most from a node. The node's degree must already be taken out of its current
    /// community's.
    #[inline(always)]
    fn best_community(&mut self, node: Node, current: u32, degree: f64) -> u32 {
        self.tally.add(self.level.rows.of(node), self.communities);
        let cost = self.level.resolution * degree;
        let mut best = current;
        let mut best_gain = self.tally.sum(current) - cost * *self.tally.value_mut(current) + MARGIN * degree;
        for entry in self.tally.drain() {
            let gain = entry.sum - cost * entry.value;
            if gain > best_gain {
                best = entry.label;
                best_gain = gain;
            }
        }

        // If every community loses, the node is better off alone.
        if best_gain < 0.0
            && self.sizes[current as usize] > 1
            && let Some(&empty) = self.unused.last()
        {
            return empty;
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::GraphBuilder;

    #[test]
    fn passing_over_nodes_that_stay_changes_nothing() {
        let mut passed_over = 0;
        for seed in 0..40 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut builder = GraphBuilder::new();
            for _ in 0..1200 {
                let source = rng.u32(..300);
                let target = if rng.bool() {
                    source / 30 * 30 + rng.u32(..30)
                } else {
                    rng.u32(..300)
                };
                builder
                    .add_link(&source.to_string(), &target.to_string(), rng.f64())
                    .unwrap();
            }
            let graph = builder.build();
            let level = Level::of(&graph, seed % 2 == 0, [0.5, 1.0, 8.0][seed as usize % 3]);
            let planted: Vec<_> = graph.ids().iter().map(|id| id.parse::<u32>().unwrap() / 30).collect();
            let mut outcomes = [planted.clone(), planted];
            for (communities, has_leeways) in outcomes.iter_mut().zip([true, false]) {
                let mut mover = Mover::new(&level, communities, &mut rng.clone());
                if !has_leeways {
                    mover.leeways = Leeways::default();
                }
                while let Some(node) = mover.queue.pop_front() {
                    passed_over += usize::from(mover.leeways.stays(node));
                    mover.visit(node);
                }
            }
            assert_eq!(outcomes[0], outcomes[1]);
        }
        assert!(passed_over > 1000);
    }
}
