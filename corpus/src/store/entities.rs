//! Entities and rules.

use std::collections::BTreeMap;

use linkweave_lru::Boundary;
use rusqlite::{Row, params};

use super::db::{Db, text};
use super::error::SqlResult;
use crate::error::{Error, Result};
use crate::ids::{EntityId, Slot};
use crate::record::{HeldPrefix, Record};

/// The entities that changed after a revision, or all of them, sorted by id.
pub fn read(db: Db<'_>, after: Option<i64>) -> Result<Vec<(Slot, Record)>> {
    // With no revision, one pass over a whole table is far quicker than looking each entity up.
    let only_changed = |column: &str| match after {
        Some(_) => format!("WHERE {column} IN (SELECT id FROM entities WHERE revision > ?)"),
        None => "WHERE ? ISNULL".to_owned(),
    };
    let query = format!("SELECT * FROM entities {} ORDER BY id", only_changed("id"));
    let mut entities = db.rows(&query, [after], read_entity)?;

    let ids: Vec<EntityId> = entities.iter().map(|(_, record)| record.id).collect();
    let position = |id| {
        ids.binary_search(&id)
            .map_err(|_| Error::damaged("an entity is missing"))
    };
    let condition = only_changed("entity");

    let query = format!("SELECT entity, prefix, by_rule FROM prefixes {condition} ORDER BY entity, position");
    db.each_row(&query, [after], |row| {
        let (_, record) = &mut entities[position(row.get(0)?)?];
        // Most entities have one prefix, and the first push would make room for four.
        if record.prefixes.is_empty() {
            record.prefixes.reserve_exact(1);
        }
        record.prefixes.push(HeldPrefix {
            text: row.get(1)?,
            by_rule: row.get(2)?,
        });
        Ok(())
    })?;

    let query = format!("SELECT entity, url FROM start_pages {condition} ORDER BY entity, position");
    db.each_row(&query, [after], |row| {
        let (_, record) = &mut entities[position(row.get(0)?)?];
        record.start_pages.push(row.get(1)?);
        Ok(())
    })?;

    let query = format!("SELECT entity, category, value FROM tags {condition}");
    db.each_row(&query, [after], |row| {
        let (_, record) = &mut entities[position(row.get(0)?)?];
        record.tags.insert((row.get(1)?, row.get(2)?));
        Ok(())
    })?;
    Ok(entities)
}

fn read_entity(row: &Row<'_>) -> SqlResult<(Slot, Record)> {
    let record = Record {
        id: row.get(0)?,
        name: row.get(1)?,
        status: text(row, 2)?
            .parse()
            .map_err(|_| Error::damaged("a status is unknown"))?,
        pinned: row.get(3)?,
        gone: row.get(4)?,
        merged_into: row.get(5)?,
        home_page: row.get(6)?,
        crawled_elsewhere: row.get(7)?,
        created: row.get(8)?,
        modified: row.get(9)?,
        retired_prefix: row.get(10)?,
        ..Record::default()
    };
    Ok((row.get(11)?, record))
}

/// Writes an entity. `before` is what the file has now.
pub fn write(db: Db<'_>, slot: Slot, record: &Record, before: &Record, revision: i64) -> Result<()> {
    let id = record.id;
    db.execute(
        "REPLACE INTO entities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            id,
            record.name,
            record.status.name(),
            record.pinned,
            record.gone,
            record.merged_into,
            record.home_page,
            record.crawled_elsewhere,
            record.created,
            record.modified,
            record.retired_prefix,
            slot,
            revision,
        ],
    )?;
    write_lists(db, record, before)
}

/// Writes the prefixes, the start pages and the tags, where they differ from `before`.
fn write_lists(db: Db<'_>, record: &Record, before: &Record) -> Result<()> {
    let id = record.id;
    if record.prefixes != before.prefixes {
        db.execute("DELETE FROM prefixes WHERE entity = ?", [id])?;
        for (position, held) in (0_i64..).zip(&record.prefixes) {
            db.execute(
                "INSERT INTO prefixes VALUES (?, ?, ?, ?)",
                (id, position, &held.text, held.by_rule),
            )?;
        }
    }
    if record.start_pages != before.start_pages {
        db.execute("DELETE FROM start_pages WHERE entity = ?", [id])?;
        for (position, url) in (0_i64..).zip(&record.start_pages) {
            db.execute("INSERT INTO start_pages VALUES (?, ?, ?)", (id, position, url))?;
        }
    }
    for (category, value) in before.tags.difference(&record.tags) {
        db.execute(
            "DELETE FROM tags WHERE entity = ? AND category = ? AND value = ?",
            (id, category, value),
        )?;
    }
    for (category, value) in record.tags.difference(&before.tags) {
        db.execute("INSERT INTO tags VALUES (?, ?, ?)", (id, category, value))?;
    }
    Ok(())
}

pub fn read_rules(db: Db<'_>) -> Result<BTreeMap<String, Boundary>> {
    let mut rules = BTreeMap::new();
    db.each_row("SELECT prefix, boundary FROM rules", [], |row| {
        let boundary = text(row, 1)?.parse().map_err(|_| Error::damaged("a rule is unknown"))?;
        rules.insert(row.get(0)?, boundary);
        Ok(())
    })?;
    Ok(rules)
}

/// Sets the rule for a prefix. With no boundary, removes the rule.
pub fn write_rule(db: Db<'_>, trigger: &str, boundary: Option<Boundary>) -> Result<()> {
    match boundary {
        Some(boundary) => db.execute("REPLACE INTO rules VALUES (?, ?)", (trigger, boundary.to_string())),
        None => db.execute("DELETE FROM rules WHERE prefix = ?", [trigger]),
    }
}
