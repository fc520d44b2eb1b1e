//! The user's decisions, and taking them back. Each is a function on an [`Edit`](edit::Edit), which is one transaction.

pub mod add;
pub mod decisions;
pub mod edit;
pub mod leave;
pub mod proposal;
pub mod seed;
mod settle;
pub mod tags;
pub mod undo;
