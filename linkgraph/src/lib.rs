#![doc = include_str!("../README.md")]

mod adjacency;
mod backbone;
mod batch;
mod buffer;
mod builder;
mod communities;
mod components;
mod cores;
#[cfg(feature = "dwca")]
pub mod dwca;
mod error;
#[cfg(feature = "formats")]
pub mod formats;
mod graph;
mod groups;
mod hits;
mod ids;
mod labels;
mod layout;
mod link_list;
mod order;
mod pagerank;
mod paths;
mod progress;
mod projection;
mod scores;
mod select;
mod summary;
#[cfg(any(feature = "dwca", feature = "formats"))]
mod waves;
mod weights;
#[cfg(any(feature = "dwca", feature = "formats"))]
mod xml;

pub use batch::LinkBatch;
pub use builder::GraphBuilder;
pub use communities::{Consensus, Leiden};
pub use error::{BadOption, Cause, Error, Place};
pub use graph::{Graph, Link};
pub use groups::{Group, GroupPair, GroupStats, Grouped};
pub use hits::Hits;
pub use ids::{Ids, trim_id};
pub use layout::{ForceAtlas2, node_radii};
pub use link_list::{MAX_WEIGHT, is_weight};
pub use order::{Ranking, Run};
pub use pagerank::PageRank;
pub use paths::Betweenness;
pub use progress::{Progress, Status};
pub use projection::{Projected, Projection, Similarity};
pub use select::{Direction, Side};
pub use summary::Summary;
pub use weights::Weights;

/// A node's number. Nodes are numbered from 0, in the order in which they were first added.
pub type Node = u32;

/// The attributes by which people know a node, in order of preference. Their letter case does not matter.
pub const NAME_ATTRIBUTES: [&str; 3] = ["name", "label", "title"];
