//! Each node's children and stem. Only iteration and removal need them, so a trie gathers them at the first of those.

use super::node::{Node, NodeId, ROOT};

/// The root is nobody's child or sibling, so its number can mean "none".
const NONE: NodeId = ROOT;

#[derive(Clone)]
pub(super) struct Family {
    members: Vec<Member>,
}

#[derive(Clone, Default)]
struct Member {
    stem: Box<[u8]>,
    first_child: NodeId,
    previous: NodeId,
    next: NodeId,
}

impl Family {
    /// No node may have been removed yet.
    pub fn of<V>(nodes: &[Node<V>], long_stems: &[u8]) -> Self {
        let mut family = Self {
            members: vec![Member::default(); nodes.len()],
        };
        for (id, node) in nodes.iter().enumerate().skip(1) {
            family.add(id as NodeId, node.parent, node.stem(long_stems));
        }
        family
    }

    pub fn stem(&self, id: NodeId) -> &[u8] {
        &self.members[id as usize].stem
    }

    pub fn children(&self, parent: NodeId) -> impl Iterator<Item = NodeId> {
        let some = |id| (id != NONE).then_some(id);
        let first = some(self.members[parent as usize].first_child);
        std::iter::successors(first, move |&child| some(self.members[child as usize].next))
    }

    pub fn add(&mut self, id: NodeId, parent: NodeId, stem: Box<[u8]>) {
        if id as usize == self.members.len() {
            self.members.push(Member::default());
        }
        let next = std::mem::replace(&mut self.members[parent as usize].first_child, id);
        if next != NONE {
            self.members[next as usize].previous = id;
        }
        self.members[id as usize] = Member {
            stem,
            first_child: NONE,
            previous: NONE,
            next,
        };
    }

    pub fn remove_leaf(&mut self, id: NodeId, parent: NodeId) {
        let leaf = std::mem::take(&mut self.members[id as usize]);
        match leaf.previous {
            NONE => self.members[parent as usize].first_child = leaf.next,
            previous => self.members[previous as usize].next = leaf.next,
        }
        if leaf.next != NONE {
            self.members[leaf.next as usize].previous = leaf.previous;
        }
    }
}
