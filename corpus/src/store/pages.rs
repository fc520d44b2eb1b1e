//! The URLs that a corpus has met.

use std::ops::Range;

use super::db::{Db, text};
use crate::error::{Error, Result};
use crate::ids::PageId;

/// Each page takes some 16 bytes of memory, so a damaged id must not be believed.
const MAX_PAGES: i64 = 1 << 30;

/// One more than the highest id. Format 1 left some ids unused.
pub fn count(db: Db<'_>) -> Result<usize> {
    match db.value("SELECT coalesce(max(id), -1) + 1 FROM pages", [])? {
        Some(count @ 0..=MAX_PAGES) => Ok(count as usize),
        _ => Err(Error::damaged("a page's id is out of range")),
    }
}

pub fn add(db: Db<'_>, page: PageId, url: &str) -> Result<()> {
    if i64::from(page) >= MAX_PAGES {
        return Err(Error::TooManyUrls {
            limit: MAX_PAGES as u64,
        });
    }
    db.execute("INSERT INTO pages VALUES (?, ?)", (page, url))
}

/// Visits the pages of a range, by id.
pub fn each(db: Db<'_>, pages: Range<PageId>, mut visit: impl FnMut(PageId, &str)) -> Result<()> {
    db.each_row(
        "SELECT id, url FROM pages WHERE id >= ? AND id < ? ORDER BY id",
        (pages.start, pages.end),
        |row| {
            visit(row.get(0)?, text(row, 1)?);
            Ok(())
        },
    )
}

/// Records that a page is known, though it has no capture and no link to it.
pub fn note(db: Db<'_>, page: PageId) -> Result<()> {
    db.execute("INSERT OR IGNORE INTO noted_pages VALUES (?)", [page])
}

pub fn noted(db: Db<'_>) -> Result<Vec<PageId>> {
    db.values("SELECT id FROM noted_pages JOIN pages ON id = page", [])
}

/// The pages that format 1 read under a URL with a session id, each with its successor, which has the present URL.
pub fn respelt(db: Db<'_>) -> Result<Vec<(PageId, PageId)>> {
    db.rows("SELECT page, heir FROM respelt_pages", [], |row| Ok(row.try_into()?))
}
