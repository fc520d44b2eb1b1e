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
    )?;
    Ok(())
}

const STANDING: &str =
    "FROM imported_links WHERE step IN (SELECT id FROM history WHERE undone_by ISNULL AND time BETWEEN ? AND ?)";

pub fn any_stands(db: Db<'_>, period: Period) -> Result<bool> {
    Ok(db
        .value::<i64>(&format!("SELECT 1 {STANDING}"), (period.first, period.last))?
        .is_some())
}

/// Those of the imports that stand and were made in a period, oldest first.
pub fn standing(db: Db<'_>, period: Period) -> Result<Vec<ImportedRow>> {
    let query = format!("SELECT step, source, target, weight {STANDING} ORDER BY rowid");
    db.rows(&query, (period.first, period.last), |row| {
        let (step, source, target, weight) = row.try_into()?;
        Ok(ImportedRow {
            step,
            source,
            target,
            weight,
        })
    })
}
