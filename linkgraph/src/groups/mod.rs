//! Groups of nodes: how they link to one another, and the graph between them.

mod assortativity;
mod merge;
mod permutation;
mod stats;

pub use merge::Grouped;
pub use stats::{Group, GroupPair, GroupStats};
