//! Shortest paths, and the measures that rest on them.

mod betweenness;
mod harmonic;
mod search;
mod shortest;

pub use betweenness::Betweenness;
