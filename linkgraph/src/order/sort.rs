//! Sorts one run, on one thread.

use super::keys::{Keys, Level, MAX_DEPTH};
use crate::{Node, ids};

/// For up to this many nodes, comparing them in place is faster than copying out their keys.
const FEW: usize = 12;
/// The bytes of a key that fit in a `u128` beside a node.
const KEY_BYTES: usize = 12;

pub(super) fn sort(nodes: &mut [Node], keys: Keys<'_>, level: Level) {
    sort_from(nodes, keys, level, 0);
}

fn sort_from(nodes: &mut [Node], keys: Keys<'_>, level: Level, depth: usize) {
    if nodes.len() <= FEW || depth == MAX_DEPTH || !keys.exist_at(level) {
        nodes.sort_unstable_by(|&a, &b| keys.compare(a, b, level));
        return;
    }

    // Each node replaces the lowest bits of its key, so that one number holds both.
    let mut keyed = Vec::with_capacity(nodes.len());
    for nodes in nodes.chunks(ids::RUN) {
        if let Level::Id(_) = level {
            keys.ids.prefetch(nodes.iter().copied());
        }
        let with_key = |&node: &Node| (keys.get(node, level) >> Node::BITS << Node::BITS) | u128::from(node);
        keyed.extend(nodes.iter().map(with_key));
    }
    keyed.sort_unstable();
    for (node, &keyed) in nodes.iter_mut().zip(&keyed) {
        *node = keyed as Node;
    }

    // Nodes with equal keys are sorted again, at the next level.
    let mut start = 0;
    for tied in keyed.chunk_by(|a, b| a >> Node::BITS == b >> Node::BITS) {
        let nodes = &mut nodes[start..start + tied.len()];
        start += tied.len();
        if nodes.len() > 1 {
            sort_from(nodes, keys, keys.level_after(level, KEY_BYTES, nodes), depth + 1);
        }
    }
}
