//! Workloads for the Rust benchmarks, and a way to measure any URL matcher beside linkweave's.
//!
//! To add a matcher, implement [`Matcher`] and give it to a [`Comparison`]. `examples/own_matcher.rs` shows how.

mod comparison;
mod matcher;
mod report;
mod workload;

pub use comparison::{Comparison, Disagreement};
pub use matcher::Matcher;
pub use report::{Measurement, Report};
pub use workload::{Workload, generated_prefixes, generated_urls, read_column};
