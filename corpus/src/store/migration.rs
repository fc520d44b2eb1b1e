//! From an older format to the present one. It is one transaction, so a kill or a full disk leaves the file as it was.

use hashbrown::HashMap;
use linkweave_lru::page_url;
use linkweave_pages::{Outcome, Url};
use rusqlite::{Row, params};

use super::compression::compress;
use super::db::{Db, blob, numbers, text};
use super::{file, pages};
use crate::error::{Error, Result};
use crate::ids::PageId;

/// The tables that change their shape.
const REPLACED: [&str; 6] = ["entities", "history", "jobs", "visits", "contents", "imported_links"];

pub fn is_needed(db: Db<'_>) -> Result<bool> {
    Ok(file::format(db.connection)? < file::FORMAT)
}

pub fn run(db: Db<'_>) -> Result<()> {
    if file::format(db.connection)? == 2 {
        return Ok(db.connection.execute_batch(include_str!("from_format_2.sql"))?);
    }
    for table in REPLACED {
        db.execute(&format!("ALTER TABLE {table} RENAME TO old_{table}"), [])?;
    }
    file::create_tables(db.connection)?;
    db.connection.execute_batch(include_str!("from_format_1.sql"))?;
    copy_visits(db)?;
    for table in REPLACED {
        db.execute(&format!("DROP TABLE old_{table}"), [])?;
    }
    find_respelt_pages(db)
}

fn copy_visits(db: Db<'_>) -> Result<()> {
    let total = db
        .value::<i64>("SELECT count(*) FROM old_visits", [])?
        .unwrap_or_default();
    db.progress.begin("upgrading the corpus", "pages", Some(total as u64))?;
    let mut is_met = vec![false; pages::count(db)?];
    let query = "SELECT page, targets, outcome, job, entry, time, status, rendered, depth, error, title, anchors, text
        FROM old_visits LEFT JOIN old_contents ON visit = id ORDER BY id";
    db.each_row(query, [], |row| {
        for page in numbers(blob(row, 1)?.unwrap_or_default()).chain([row.get(0)?]) {
            *is_met
                .get_mut(page as usize)
                .ok_or_else(|| Error::damaged("a link leads to no page"))? = true;
        }
        copy_visit(db, row)?;
        Ok(db.progress.advance(1)?)
    })?;
    for page in db.values::<PageId>("SELECT id FROM pages", [])? {
        if !is_met[page as usize] {
            pages::note(db, page)?;
        }
    }
    Ok(())
}

fn copy_visit(db: Db<'_>, row: &Row<'_>) -> Result<()> {
    let targets = blob(row, 1)?.unwrap_or_default();
    let job: Option<i64> = row.get(3)?;
    let page_text: Option<String> = row.get(12)?;
    let mut error: Option<String> = row.get(9)?;
    let outcome = match text(row, 2)? {
        "discarded" => {
            error = Some("it does not redirect".to_owned());
            Outcome::HttpError
        }
        name => Outcome::from_name(name).ok_or_else(|| Error::damaged("a capture's outcome is unknown"))?,
    };
    let id = db.insert(
        "INSERT INTO captures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, 0, ?, NULL, ?)",
        params![
            row.get::<_, PageId>(0)?,
            row.get::<_, i64>(5)?,
            if job.is_some() { "live" } else { "saved" },
            job,
            row.get::<_, Option<i64>>(4)?,
            outcome.name(),
            row.get::<_, Option<u16>>(6)?,
            numbers(targets).next().filter(|_| outcome == Outcome::Redirect),
            row.get::<_, bool>(7)?,
            if outcome.is_read() {
                numbers(targets).len() as i64
            } else {
                0
            },
            page_text.is_some(),
            row.get::<_, Option<u32>>(8)?,
            error,
        ],
    )?;
    if outcome.is_read() {
        let title: Option<String> = row.get(10)?;
        let anchors = compress(&row.get::<_, Option<String>>(11)?.unwrap_or_default())?;
        let page_text = page_text.as_deref().map(compress).transpose()?;
        db.execute("INSERT INTO links VALUES (?, ?, NULL)", (id, targets))?;
        db.execute(
            "INSERT INTO contents VALUES (?, ?, ?, ?, NULL)",
            (id, title, anchors, page_text),
        )?;
    }
    Ok(())
}

/// Session ids were part of a page's URL at first. Such a copy must give way once its page is read again.
fn find_respelt_pages(db: Db<'_>) -> Result<()> {
    let mut by_present_url = HashMap::<String, Vec<PageId>>::new();
    let query =
        "SELECT DISTINCT page, url FROM links JOIN captures ON captures.id = capture JOIN pages ON pages.id = page
        WHERE url GLOB '*[=(]*'";
    db.each_row(query, [], |row| {
        let url = text(row, 1)?;
        if let Ok(present) = Url::parse(url).map(page_url)
            && present.as_str() != url
        {
            by_present_url.entry(present.into()).or_default().push(row.get(0)?);
        }
        Ok(())
    })?;
    if by_present_url.is_empty() {
        return Ok(());
    }
    let count = pages::count(db)? as PageId;
    let mut heirs = Vec::new();
    pages::each(db, 0..count, |heir, url| {
        heirs.extend(by_present_url.remove(url).map(|pages| (heir, pages)))
    })?;
    let mut unknown: Vec<_> = by_present_url.into_iter().collect();
    unknown.sort_unstable();
    for (heir, (url, pages)) in (count..).zip(unknown) {
        pages::add(db, heir, &url)?;
        heirs.push((heir, pages));
    }
    for (heir, pages) in heirs {
        for page in pages {
            db.execute("INSERT INTO respelt_pages VALUES (?, ?)", (page, heir))?;
        }
    }
    Ok(())
}
