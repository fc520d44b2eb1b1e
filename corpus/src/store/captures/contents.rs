//! Reads a capture's links, text and markup.

use linkweave_pages::Place;

use super::CaptureRow;
use crate::error::{Error, Result};
use crate::ids::{CaptureId, PageId};
use crate::store::compression::decompress;
use crate::store::db::{Db, blob, numbers};
use crate::store::error::SqlResult;

/// Visits the links of each capture that was added after this one.
pub fn each_links_after(
    db: Db<'_>,
    after: CaptureId,
    mut visit: impl FnMut(CaptureId, &[PageId]) -> Result<()>,
) -> Result<()> {
    let mut targets = Vec::new();
    db.each_row(
        "SELECT capture, targets FROM links WHERE capture > ? ORDER BY capture",
        [after],
        |row| {
            targets.clear();
            targets.extend(numbers(blob(row, 1)?.unwrap_or_default()));
            Ok(visit(row.get(0)?, &targets)?)
        },
    )
}

/// The pages that a capture links to, each once. All are below `page_count`.
pub fn targets(db: Db<'_>, id: CaptureId, page_count: usize) -> Result<Vec<PageId>> {
    let targets = db.row("SELECT targets FROM links WHERE capture = ?", [id], |row| {
        Ok(numbers(blob(row, 0)?.unwrap_or_default()).collect())
    })?;
    let targets: Vec<PageId> = targets.unwrap_or_default();
    if targets.iter().max().is_some_and(|&last| last as usize >= page_count) {
        return Err(Error::damaged("a link leads to no page"));
    }
    Ok(targets)
}

/// Where each link is on its page. The list is empty if that is not known.
pub fn places(db: Db<'_>, id: CaptureId) -> Result<Vec<Place>> {
    let bytes: Option<Vec<u8>> = db.value("SELECT places FROM links WHERE capture = ?", [id])?.flatten();
    let place = |byte| if byte == 1 { Place::Navigation } else { Place::Content };
    Ok(bytes.unwrap_or_default().into_iter().map(place).collect())
}

/// The captures with links whose places are not known, by id.
pub fn with_unplaced_links(db: Db<'_>) -> Result<Vec<CaptureId>> {
    let mut captures = unplaced_of_format_1(db)?;
    let query = "SELECT id FROM captures WHERE source = 'wat' AND link_count > 0 ORDER BY id";
    captures.extend(db.values::<CaptureId>(query, [])?);
    Ok(captures)
}

/// Format 1 kept no places. Its captures come first in the file, so this stops at the first capture that has places.
fn unplaced_of_format_1(db: Db<'_>) -> SqlResult<Vec<CaptureId>> {
    let query = "SELECT capture, places NOTNULL, length(targets) > 0 FROM links ORDER BY capture";
    let mut statement = db.connection.prepare_cached(query)?;
    let mut rows = statement.query([])?;

    let mut captures = Vec::new();
    while let Some(row) = rows.next()? {
        let has_places: bool = row.get(1)?;
        if has_places {
            break;
        }
        let has_links: bool = row.get(2)?;
        if has_links {
            captures.push(row.get(0)?);
        }
    }
    Ok(captures)
}

/// The texts of a capture's links, one on each line.
pub fn anchors(db: Db<'_>, id: CaptureId) -> Result<String> {
    Ok(compressed(db, "SELECT anchors FROM contents WHERE capture = ?", id)?.unwrap_or_default())
}

pub fn page_text(db: Db<'_>, id: CaptureId) -> Result<Option<String>> {
    compressed(db, "SELECT text FROM contents WHERE capture = ?", id)
}

/// Whether a page that was read has any link or any text.
pub fn has_content(db: Db<'_>, capture: &CaptureRow) -> Result<bool> {
    Ok(capture.summary.has_links || page_text(db, capture.id)?.is_some_and(|text| !text.is_empty()))
}

pub fn html(db: Db<'_>, id: CaptureId) -> Result<Option<String>> {
    compressed(db, "SELECT html FROM bodies WHERE capture = ?", id)
}

/// Reads and decompresses the one cell of a query.
fn compressed(db: Db<'_>, query: &str, id: CaptureId) -> Result<Option<String>> {
    let text = db.row(query, [id], |row| Ok(blob(row, 0)?.map(decompress).transpose()?))?;
    Ok(text.flatten())
}
