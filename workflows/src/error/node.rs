//! The nodes that an error names.

use std::fmt;

use linkweave_linkgraph::Node;

use crate::job::quoted;

/// A message lists at most this many nodes.
const MAX_LISTED: usize = 5;

/// A node that the user may have meant. It displays as its id, and then its name if it has one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Candidate {
    /// Its number in the graph.
    pub node: Node,
    /// Its id.
    pub id: String,
    /// Its name, if it has one.
    pub name: Option<String>,
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{} ({})", quoted(&self.id), quoted(name)),
            None => f.write_str(&quoted(&self.id)),
        }
    }
}

pub(super) fn listed(candidates: &[Candidate]) -> String {
    super::list_first(candidates.iter().map(Candidate::to_string), MAX_LISTED)
}

/// The end of the message for an unknown node.
pub(super) fn nearest(candidates: &[Candidate]) -> String {
    if candidates.is_empty() {
        return String::new();
    }
    format!("; the nearest: {}", listed(candidates))
}
