//! Sorts one run, on one thread.

use super::keys::{Keys, Level, MAX_DEPTH};
use crate::Node;

/// Up to here, comparing nodes in place beats copying keys out of them.
const FEW: usize = 12;
/// What is left of 16 bytes beside a node.
const KEY_BYTES: usize = 12;

pub(super) fn sort(nodes: &mut [Node], keys: Keys<'_>, level: Level) {
    sort_from(nodes, keys, level, 0);
}

fn sort_from(nodes: &mut [Node], keys: Keys<'_>, level: Level, depth: usize) {
    if nodes.len() <= FEW || depth == MAX_DEPTH || !keys.exist_at(level) {
        return nodes.sort_unstable_by(|&a, &b| keys.compare(a, b, level));
    }
    let mut keyed = Vec::with_capacity(nodes.len());
    for nodes in nodes.chunks(128) {
        if let Level::Id(_) = level {
            keys.ids.prefetch(nodes.iter().copied());
        }
        keyed.extend(
            nodes
                .iter()
                .map(|&node| keys.get(node, level) >> Node::BITS << Node::BITS | u128::from(node)),
        );
    }
    keyed.sort_unstable();
    for (node, &keyed) in nodes.iter_mut().zip(&keyed) {
        *node = keyed as Node;
    }
    let mut start = 0;
    for tied in keyed.chunk_by(|a, b| a >> Node::BITS == b >> Node::BITS) {
        let nodes = &mut nodes[start..start + tied.len()];
        start += tied.len();
        if nodes.len() > 1 {
            sort_from(nodes, keys, keys.level_after(level, KEY_BYTES, nodes), depth + 1);
        }
    }
}
