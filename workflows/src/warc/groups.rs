//! The group that each page belongs to, as a number.

use hashbrown::HashMap;
use linkweave_linkgraph::Node;

use crate::join::Entities;

/// The group of a page that is in none.
pub(super) const NO_GROUP: Node = Node::MAX;

/// What the nodes of a graph of archive files are.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Grouping<'a> {
    /// Accounts, blogs and otherwise registered domains, as [`actor`](linkweave_lru::actor) names them.
    Actor,
    /// Registered domains.
    Domain,
    /// These entities. A link with an end in none is dropped.
    Entities(&'a Entities),
}

/// Names, numbered in the order in which they were first met.
#[derive(Default)]
pub(super) struct Names {
    numbers: HashMap<String, Node>,
}

impl Names {
    /// The number of a name, which is added if it is new.
    pub fn number(&mut self, name: &str) -> Node {
        let next = self.numbers.len() as Node;
        *self.numbers.entry_ref(name).or_insert(next)
    }

    /// The names, in the order of their numbers.
    pub fn into_list(self) -> Vec<String> {
        let mut list = vec![String::new(); self.numbers.len()];
        for (name, number) in self.numbers {
            list[number as usize] = name;
        }
        list
    }
}

/// Finds the groups of one run of records. Entities have their own numbers, and the other groups get theirs in `names`.
pub(super) struct Grouper<'a> {
    grouping: Grouping<'a>,
    pub names: Names,
    /// Room to write a name in.
    name: String,
}

impl<'a> Grouper<'a> {
    pub fn new(grouping: Grouping<'a>) -> Self {
        Self {
            grouping,
            names: Names::default(),
            name: String::new(),
        }
    }

    pub fn group_of(&mut self, url: &str) -> Node {
        self.name.clear();
        let is_named = match self.grouping {
            Grouping::Actor => linkweave_lru::write_actor(url, &mut self.name).is_ok(),
            Grouping::Domain => linkweave_lru::write_domain(url, &mut self.name).is_ok(),
            Grouping::Entities(entities) => {
                return entities
                    .matcher()
                    .find(url)
                    .map_or(NO_GROUP, |row| entities.entity_of_rows()[row]);
            }
        };
        if is_named && !self.name.is_empty() {
            self.names.number(&self.name)
        } else {
            NO_GROUP
        }
    }
}
