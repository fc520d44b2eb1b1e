//! What follows from the file: whose each page is, which capture counts, and who cites whom.
//!
//! The parts of a [`View`] are read from the file when they are first needed, and follow what other programs write.

pub mod boundaries;
pub mod categories;
mod citations;
mod column;
pub mod dates;
pub mod entities;
pub mod entity_filter;
pub mod entity_list;
mod index;
pub mod jobs;
pub mod judge;
pub mod link_list;
mod log;
pub mod network;
pub mod page_list;
pub mod pages;
pub mod past;
mod shared;
mod sites;
pub mod snapshot;
mod state;
pub mod texts;
pub mod tie_list;
mod ties;
mod urls;

pub use state::View;
