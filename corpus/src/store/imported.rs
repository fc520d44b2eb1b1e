//! Links between entities that came from an export.

use super::db::Db;
use crate::error::Result;
use crate::ids::{EntityId, StepId};
use crate::period::Period;

pub struct ImportedRow {
    pub step: StepId,
    pub source: EntityId,
    pub target: EntityId,
    pub weight: u32,
}

pub fn add(db: Db<'_>, link: &ImportedRow) -> Result<()> {
    db.execute(
        "INSERT INTO imported_links VALUES (?, ?, ?, ?)",
        (link.step, link.source, link.target, link.weight),
    )
}

const IN_FORCE: &str =
    "FROM imported_links WHERE step IN (SELECT id FROM history WHERE undone_by ISNULL AND time BETWEEN ? AND ?)";

/// Whether [`in_force`] would return any link.
pub fn any_in_force(db: Db<'_>, period: Period) -> Result<bool> {
    db.exists(&format!("SELECT 1 {IN_FORCE}"), (period.first, period.last))
}

/// The links of the imports that were made in a period and are not undone, oldest first.
pub fn in_force(db: Db<'_>, period: Period) -> Result<Vec<ImportedRow>> {
    let query = format!("SELECT step, source, target, weight {IN_FORCE} ORDER BY rowid");
    db.rows(&query, (period.first, period.last), |row| {
        Ok(ImportedRow {
            step: row.get(0)?,
            source: row.get(1)?,
            target: row.get(2)?,
            weight: row.get(3)?,
        })
    })
}
