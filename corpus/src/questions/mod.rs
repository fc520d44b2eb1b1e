//! What a corpus says, and what changed in it.
//!
//! These read many texts, so they take a short transaction for each batch. A capture never changes, so the answer is
//! still that of the moment at which the question was asked.

mod candidates;
pub mod changes;
mod excerpts;
mod filter;
pub mod passages;
mod ranking;
mod reader;
mod repeats;
pub mod search;

pub use filter::TextFilter;
