//! WARC, ARC, WAT and WACZ files as tables and as networks.
//!
//! Open the files as [`WarcFiles`]. Then ask for a [table](WarcFiles::table) of their pages or links, or for the
//! [network](WarcFiles::network) between their sites.

mod captures;
mod ends;
mod files;
mod graph;
mod groups;
mod tables;
mod tally;

pub use files::WarcFiles;
pub use graph::GraphOptions;
pub use groups::Grouping;
pub use tables::{Rows, WarcCounts};
