//! A whole crawl with no I/O: the frontier, robots.txt and redirects.

mod inspection;
mod levels;
mod machine;
mod policy;
mod request;
mod returns;
mod robots;
mod rules;
mod tasks;

pub use machine::Crawl;
pub use policy::{Budget, Lead, Policy, Recalled, Tally, Task, TaskId, Visit, usual_reach};
#[cfg(feature = "http")]
pub(crate) use request::Received;
pub use request::{Reply, Request};
