//! The two ways in which nodes change sets. Joining a set gains, in modularity, twice
//! `ties to the set − γ × the node's degree × the set's degree`.

use std::collections::VecDeque;

use super::level::{Level, Tally};
use crate::{Error, Node, Progress};

/// Relative to a node's degree: keeps rounding errors from moving it back and forth for ever.
const MARGIN: f64 = 1e-6;

/// Moves each node to the community that gains most, then looks again at the neighbours that it left behind.
pub(super) fn move_nodes(
    level: &Level,
    communities: &mut [u32],
    rng: &mut fastrand::Rng,
    progress: &Progress,
) -> Result<(), Error> {
    let mut totals = degrees_by_set(level, communities);
    let mut sizes = vec![0u32; level.len()];
    communities.iter().for_each(|&community| sizes[community as usize] += 1);
    let mut unused: Vec<_> = (0..level.len() as u32).filter(|&community| sizes[community as usize] == 0).collect();
    let mut queue = VecDeque::from(shuffled(level, rng));
    let mut queued = vec![true; level.len()];
    let mut tally = Tally::new(level.len());

    while let Some(node) = queue.pop_front() {
        progress.check()?;
        queued[node as usize] = false;
        let (degree, current) = (level.degrees[node as usize], communities[node as usize]);
        level.ties(node).iter().for_each(|&(other, weight)| tally.add(communities[other as usize], weight));
        totals[current as usize] -= degree;
        let gain = |community: u32, ties: f64| ties - level.resolution * degree * totals[community as usize];
        let mut best = (current, gain(current, tally.get(current)) + MARGIN * degree);
        let alone = unused.last().filter(|_| sizes[current as usize] > 1).map(|&community| (community, 0.0));
        for option in tally.drain().map(|(community, ties)| (community, gain(community, ties))).chain(alone) {
            if option.1 > best.1 {
                best = option;
            }
        }
        let chosen = best.0;
        totals[chosen as usize] += degree;
        if chosen == current {
            continue;
        }
        unused.pop_if(|community| *community == chosen);
        communities[node as usize] = chosen;
        sizes[chosen as usize] += 1;
        sizes[current as usize] -= 1;
        unused.extend((sizes[current as usize] == 0).then_some(current));
        for &(other, _) in level.ties(node) {
            if !queued[other as usize] && communities[other as usize] != chosen {
                queued[other as usize] = true;
                queue.push_back(other);
            }
        }
    }
    Ok(())
}

/// Splits each community into well-connected parts, by merging lone nodes into the best part beside them.
pub(super) fn refine(level: &Level, communities: &[u32], rng: &mut fastrand::Rng) -> Vec<u32> {
    let community_totals = degrees_by_set(level, communities);
    let inner_ties = |node: Node| {
        level.ties(node).iter().filter(move |&&(other, _)| communities[other as usize] == communities[node as usize])
    };
    let mut parts: Vec<_> = (0..level.len() as u32).collect();
    let mut totals = level.degrees.clone();
    let mut alone = vec![true; level.len()];
    // The weight between each part and the rest of its community.
    let mut cuts: Vec<f64> =
        parts.iter().map(|&node| inner_ties(node).map(|&(_, weight)| f64::from(weight)).sum()).collect();
    let mut tally = Tally::new(level.len());

    for node in shuffled(level, rng) {
        let (degree, community_total) =
            (level.degrees[node as usize], community_totals[communities[node as usize] as usize]);
        let well_connected = |part: u32| {
            cuts[part as usize] >= level.resolution * totals[part as usize] * (community_total - totals[part as usize])
        };
        if !alone[node as usize] || !well_connected(node) {
            continue;
        }
        inner_ties(node).for_each(|&(other, weight)| tally.add(parts[other as usize], weight));
        let (mut best, mut best_gain) = (None, 0.0);
        for (part, ties) in tally.drain() {
            let gain = ties - level.resolution * degree * totals[part as usize];
            if gain > best_gain && well_connected(part) {
                (best, best_gain) = (Some((part, ties)), gain);
            }
        }
        if let Some((part, ties)) = best {
            parts[node as usize] = part;
            alone[part as usize] = false;
            totals[part as usize] += degree;
            cuts[part as usize] += cuts[node as usize] - 2.0 * ties;
        }
    }
    parts
}

fn degrees_by_set(level: &Level, sets: &[u32]) -> Vec<f64> {
    let mut totals = vec![0.0; level.len()];
    sets.iter().zip(&level.degrees).for_each(|(&set, degree)| totals[set as usize] += degree);
    totals
}

fn shuffled(level: &Level, rng: &mut fastrand::Rng) -> Vec<Node> {
    let mut nodes: Vec<_> = (0..level.len() as Node).collect();
    rng.shuffle(&mut nodes);
    nodes
}
