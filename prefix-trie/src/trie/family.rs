//! Each node's children and stem. Only iteration and removal need them, so a trie gathers them when it first does
//! either.

use super::node::{Node, NodeId, ROOT};

/// The root is nobody's child or sibling, so its number can mean "none".
const NONE: NodeId = ROOT;

/// One member for each node, under the node's number.
#[derive(Clone)]
pub(super) struct Family {
    members: Vec<Member>,
}

/// A node's stem, and its links in a doubly linked list of siblings.
#[derive(Clone, Default)]
struct Member {
    stem: Box<[u8]>,
    first_child: NodeId,
    previous: NodeId,
    next: NodeId,
}

impl Family {
    /// Gathers the children of a trie from which no node has been removed yet.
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

    /// A node and all its descendants, in the lexicographic order of their keys.
    pub fn depth_first(&self, start: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        let mut pending = Vec::from_iter(start);
        std::iter::from_fn(move || {
            let id = pending.pop()?;
            let first_child = pending.len();
            pending.extend(self.children(id));
            // The last in the list is visited first.
            pending[first_child..].sort_unstable_by_key(|&child| std::cmp::Reverse(self.stem(child)));
            Some(id)
        })
    }

    pub fn add(&mut self, id: NodeId, parent: NodeId, stem: Box<[u8]>) {
        if id as usize == self.members.len() {
            self.members.push(Member::default());
        }

        // The new node goes before its siblings.
        let next = self.members[parent as usize].first_child;
        self.members[parent as usize].first_child = id;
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
