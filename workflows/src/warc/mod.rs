//! WARC, ARC, WAT and WACZ files as tables and as networks.

mod census;
mod ends;
mod files;
mod graph;
mod groups;
mod tables;
mod tally;

pub use files::WarcFiles;
pub use graph::GraphOptions;
pub use groups::Grouping;
pub use tables::Rows;
