//! Upgrades a file of an older format. It takes one transaction, so a kill or a full disk leaves the file as it was.

use hashbrown::HashMap;
use linkweave_lru::page_url;
use linkweave_pages::{Outcome, Url};
use rusqlite::{Row, params};

use super::compression::compress;
use super::db::{Db, blob, numbers, text};
use super::error::SqlResult;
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
        return db.execute_batch(include_str!("from_format_2.sql"));
    }
    for table in REPLACED {
        db.execute(&format!("ALTER TABLE {table} RENAME TO old_{table}"), [])?;
    }
    file::create_tables(db.connection)?;
    db.execute_batch(include_str!("from_format_1.sql"))?;
    copy_visits(db)?;
    for table in REPLACED {
        db.execute(&format!("DROP TABLE old_{table}"), [])?;
    }
    find_respelt_pages(db)
}

/// Makes a capture of each of format 1's visits.
fn copy_visits(db: Db<'_>) -> Result<()> {
    let total: Option<i64> = db.value("SELECT count(*) FROM old_visits", [])?;
    db.progress
        .begin("upgrading the corpus", "pages", Some(total.unwrap_or_default() as u64))?;

    let mut is_seen = vec![false; pages::count(db)?];
    let query = "SELECT page, targets, outcome, job, entry, time, status, rendered, depth, error, title, anchors, text
        FROM old_visits LEFT JOIN old_contents ON visit = id ORDER BY id";
    db.each_row(query, [], |row| {
        let visit = Visit::read(row)?;
        for page in numbers(visit.targets).chain([visit.page]) {
            match is_seen.get_mut(page as usize) {
                Some(is_seen) => *is_seen = true,
                None => return Err(Error::damaged("a link leads to no page").into()),
            }
        }
        visit.add_as_capture(db)?;
        db.progress.advance(1).map_err(Error::from)?;
        Ok(())
    })?;

    // A page with no visit and no link to it must still count as seen.
    for page in db.values::<PageId>("SELECT id FROM pages", [])? {
        if !is_seen[page as usize] {
            pages::note(db, page)?;
        }
    }
    Ok(())
}

/// A capture as format 1 kept it.
struct Visit<'r> {
    page: PageId,
    targets: &'r [u8],
    outcome: Outcome,
    job: Option<i64>,
    step: Option<i64>,
    time: i64,
    status: Option<u16>,
    rendered: bool,
    depth: Option<u32>,
    error: Option<String>,
    title: Option<String>,
    anchors: Option<String>,
    text: Option<String>,
}

impl<'r> Visit<'r> {
    fn read(row: &'r Row<'_>) -> SqlResult<Self> {
        let mut error = row.get(9)?;
        let outcome = match text(row, 2)? {
            "discarded" => {
                error = Some("it does not redirect".to_owned());
                Outcome::HttpError
            }
            name => Outcome::from_name(name).ok_or_else(|| Error::damaged("a capture's outcome is unknown"))?,
        };
        Ok(Self {
            page: row.get(0)?,
            targets: blob(row, 1)?.unwrap_or_default(),
            outcome,
            job: row.get(3)?,
            step: row.get(4)?,
            time: row.get(5)?,
            status: row.get(6)?,
            rendered: row.get(7)?,
            depth: row.get(8)?,
            error,
            title: row.get(10)?,
            anchors: row.get(11)?,
            text: row.get(12)?,
        })
    }

    fn add_as_capture(self, db: Db<'_>) -> Result<()> {
        let source = if self.job.is_some() { "live" } else { "saved" };
        let redirect = if self.outcome == Outcome::Redirect {
            numbers(self.targets).next()
        } else {
            None
        };
        let link_count = if self.outcome.is_read() {
            numbers(self.targets).len()
        } else {
            0
        };
        let id = db.insert(
            "INSERT INTO captures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, 0, ?, NULL, ?)",
            params![
                self.page,
                self.time,
                source,
                self.job,
                self.step,
                self.outcome.name(),
                self.status,
                redirect,
                self.rendered,
                link_count as i64,
                self.text.is_some(),
                self.depth,
                self.error,
            ],
        )?;

        if self.outcome.is_read() {
            let anchors = compress(&self.anchors.unwrap_or_default())?;
            let text = self.text.as_deref().map(compress).transpose()?;
            db.execute("INSERT INTO links VALUES (?, ?, NULL)", (id, self.targets))?;
            db.execute(
                "INSERT INTO contents VALUES (?, ?, ?, ?, NULL)",
                (id, self.title, anchors, text),
            )?;
        }
        Ok(())
    }
}

/// Records the pages that format 1 read under a URL with a session id. Such a copy must stop counting once the page is
/// read under its present URL.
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

    // Each old page's successor is the page with its present URL, which is added if it is new.
    let count = pages::count(db)? as PageId;
    let mut successors = Vec::new();
    pages::each(db, 0..count, |successor, url| {
        if let Some(pages) = by_present_url.remove(url) {
            successors.push((successor, pages));
        }
    })?;
    let mut unknown: Vec<_> = by_present_url.into_iter().collect();
    unknown.sort_unstable();
    for (successor, (url, pages)) in (count..).zip(unknown) {
        pages::add(db, successor, &url)?;
        successors.push((successor, pages));
    }

    for (successor, pages) in successors {
        for page in pages {
            db.execute("INSERT INTO respelt_pages VALUES (?, ?)", (page, successor))?;
        }
    }
    Ok(())
}
