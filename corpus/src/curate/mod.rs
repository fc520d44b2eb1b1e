//! The user's decisions, and undoing them. Each is a function on an [`Edit`](edit::Edit), which is one transaction.

pub mod add;
pub mod decisions;
pub mod edit;
pub mod pasted;
pub mod permission;
pub mod proposal;
pub mod seed;
mod settle;
pub mod tags;
pub mod undo;
