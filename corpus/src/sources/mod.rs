//! The ways in which pages and entities come into a corpus.

pub mod import;
pub mod live;
pub mod saved;
pub mod warc;
