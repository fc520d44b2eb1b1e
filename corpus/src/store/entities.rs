//! Entities and rules.

use std::collections::BTreeMap;

use linkweave_lru::Boundary;
use rusqlite::{Row, params};

use super::db::{Db, text};
use crate::error::{Error, Result};
use crate::ids::{EntityId, Slot};
use crate::record::{Held, Record};

/// The entities that changed after a revision, or all of them, by id.
pub fn read(db: Db<'_>, after: Option<i64>) -> Result<Vec<(Slot, Record)>> {
    // One pass over a whole table is far quicker than looking each entity up.
    let only = |column: &str| match after {
        Some(_) => format!("WHERE {column} IN (SELECT id FROM entities WHERE revision > ?)"),
        None => "WHERE ? ISNULL".to_owned(),
    };
    let mut entities = db.rows(
        &format!("SELECT * FROM entities {} ORDER BY id", only("id")),
        [after],
        entity,
    )?;
    let ids: Vec<EntityId> = entities.iter().map(|(_, record)| record.id).collect();
    let owner = |row: &Row<'_>| {
        ids.binary_search(&row.get(0)?)
            .map_err(|_| Error::damaged("an entity is missing"))
    };
    let of_them = only("entity");

    let query = format!("SELECT entity, prefix, by_rule FROM prefixes {of_them} ORDER BY entity, position");
    db.each_row(&query, [after], |row| {
        let prefixes = &mut entities[owner(row)?].1.prefixes;
        // Most entities have one, and a list would make room for four.
        prefixes.reserve_exact(usize::from(prefixes.is_empty()));
        prefixes.push(Held {
            text: row.get(1)?,
            by_rule: row.get(2)?,
        });
        Ok(())
    })?;
    let query = format!("SELECT entity, url FROM start_pages {of_them} ORDER BY entity, position");
    db.each_row(&query, [after], |row| {
        entities[owner(row)?].1.start_pages.push(row.get(1)?);
        Ok(())
    })?;
    db.each_row(
        &format!("SELECT entity, category, value FROM tags {of_them}"),
        [after],
        |row| {
            entities[owner(row)?].1.tags.insert((row.get(1)?, row.get(2)?));
            Ok(())
        },
    )?;
    Ok(entities)
}

fn entity(row: &Row<'_>) -> Result<(Slot, Record)> {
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

/// Writes what differs from `before`.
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
    let rules = db.rows("SELECT prefix, boundary FROM rules", [], |row| {
        Ok((
            row.get(0)?,
            text(row, 1)?.parse().map_err(|_| Error::damaged("a rule is unknown"))?,
        ))
    })?;
    Ok(rules.into_iter().collect())
}

/// With no boundary, removes the rule.
pub fn write_rule(db: Db<'_>, trigger: &str, boundary: Option<Boundary>) -> Result<()> {
    match boundary {
        Some(boundary) => db.execute("REPLACE INTO rules VALUES (?, ?)", (trigger, boundary.to_string()))?,
        None => db.execute("DELETE FROM rules WHERE prefix = ?", [trigger])?,
    };
    Ok(())
}
