//! The numbers by which a corpus knows things.

/// An entity's number. It is never given to another entity.
pub type EntityId = i64;
/// A crawl job's number.
pub type JobId = i64;
/// The number of a step in the history.
pub type StepId = i64;

/// An entity's position among all that the corpus has ever had. Unlike ids, slots have no gaps.
pub(crate) type Slot = u32;
/// A URL's number, from 0.
pub(crate) type PageId = u32;
/// A capture's number, from 1.
pub(crate) type CaptureId = u32;
