//! The saved index.

use super::db::{Db, blob, bytes_of, numbers};
use crate::error::Result;
use crate::ids::Slot;

/// A row's id has its column's number above these bits, and its chunk's number in them.
const CHUNK_BITS: u32 = 32;

fn chunk_id(column: u8, chunk: usize) -> i64 {
    (i64::from(column) << CHUNK_BITS) + chunk as i64
}

/// A column's chunks, end to end.
pub fn read_column(db: Db<'_>, column: u8, length: usize) -> Result<Vec<u32>> {
    let mut values = Vec::with_capacity(length);
    let query = "SELECT numbers FROM index_columns WHERE id >= ? AND id < ? ORDER BY id";
    db.each_row(query, (chunk_id(column, 0), chunk_id(column + 1, 0)), |row| {
        values.extend(numbers(blob(row, 0)?.unwrap_or_default()));
        Ok(())
    })?;
    Ok(values)
}

pub fn write_chunk(db: Db<'_>, column: u8, chunk: usize, values: &[u32]) -> Result<()> {
    db.execute(
        "REPLACE INTO index_columns VALUES (?, ?)",
        (chunk_id(column, chunk), bytes_of(values)),
    )
}

pub fn read_citations(db: Db<'_>, slot: Slot) -> Result<Vec<u8>> {
    Ok(db
        .value("SELECT pages FROM index_citations WHERE slot = ?", [slot])?
        .unwrap_or_default())
}

pub fn each_citations(db: Db<'_>, mut visit: impl FnMut(Slot, &[u8])) -> Result<()> {
    db.each_row("SELECT slot, pages FROM index_citations", [], |row| {
        visit(row.get(0)?, blob(row, 1)?.unwrap_or_default());
        Ok(())
    })
}

pub fn write_citations(db: Db<'_>, slot: Slot, bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() {
        db.execute("DELETE FROM index_citations WHERE slot = ?", [slot])
    } else {
        db.execute("REPLACE INTO index_citations VALUES (?, ?)", (slot, bytes))
    }
}

pub fn clear(db: Db<'_>) -> Result<()> {
    db.execute("DELETE FROM index_columns", [])?;
    db.execute("DELETE FROM index_citations", [])
}
