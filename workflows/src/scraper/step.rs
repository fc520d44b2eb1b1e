//! What each step gives back.

use crate::table::Table;

/// What a step did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Step {
    /// A row for each page or passage.
    pub table: Table,
    /// The counts, in one line.
    pub summary: String,
}
