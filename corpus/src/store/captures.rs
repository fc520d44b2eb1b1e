//! Captures, with their links and texts.

use linkweave_pages::{Capture, Document, Outcome, Place, Source, Summary};
use rusqlite::{Row, params};

use super::compression::{compress, decompress};
use super::db::{Db, blob, bytes_of, numbers, text};
use super::texts::bytes_of_zones;
use super::words::NewWords;
use crate::error::{Error, Result};
use crate::ids::{CaptureId, JobId, PageId, StepId};
use crate::period::Period;

/// The index keeps a capture's id in 30 bits.
const MAX_CAPTURES: i64 = 1 << 30;

/// What brought a capture in. Undoing that hides it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Origin {
    Job(u32),
    Step(u32),
}

impl Origin {
    pub fn job(self) -> Option<JobId> {
        match self {
            Self::Job(job) => Some(job.into()),
            Self::Step(_) => None,
        }
    }

    pub fn step(self) -> Option<StepId> {
        match self {
            Self::Step(step) => Some(step.into()),
            Self::Job(_) => None,
        }
    }
}

/// Which of a page's bulky parts to keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Keep {
    pub text: bool,
    pub html: bool,
}

/// A capture on its way into the file.
pub struct NewCapture {
    pub url: String,
    /// The pages that it links to, or the one that it redirects to.
    pub targets: Vec<String>,
    pub summary: Summary,
    origin: Origin,
    depth: Option<u32>,
    media_type: Option<String>,
    error: Option<String>,
    page: Option<NewPage>,
}

struct NewPage {
    title: Option<String>,
    rendered: bool,
    places: Option<Vec<u8>>,
    anchors: Vec<u8>,
    text: Option<NewText>,
    html: Option<Vec<u8>>,
}

struct NewText {
    text: Vec<u8>,
    zones: Vec<u8>,
    words: NewWords,
}

impl NewText {
    fn new(url: &str, document: &Document) -> Result<Self> {
        Ok(Self {
            text: compress(document.text())?,
            zones: bytes_of_zones(document.zones()),
            words: NewWords::new(url, document.title.as_deref(), document.text(), document.zones()),
        })
    }
}

impl NewCapture {
    /// Compresses what is to be kept, so that this is not done while the file is locked.
    pub fn new(capture: &Capture, origin: Origin, depth: Option<u32>, keep: Keep) -> Result<Self> {
        let mut targets = Vec::from_iter(capture.redirect().map(String::from));
        let mut page = None;
        if let Some(document) = capture.document() {
            targets = document.links.iter().map(|link| link.url.as_str().to_owned()).collect();
            let anchors: Vec<_> = document.links.iter().map(|link| link.text.as_str()).collect();
            // A WAT file has only a page's title and links, of which the reader has made some markup.
            let is_whole = capture.source != Source::Wat;
            let places = document
                .links
                .iter()
                .map(|link| u8::from(link.place == Place::Navigation));
            page = Some(NewPage {
                title: document.title.clone(),
                rendered: document.rendered,
                places: is_whole.then(|| places.collect()),
                anchors: compress(&anchors.join("\n"))?,
                text: (keep.text && is_whole)
                    .then(|| NewText::new(capture.url.as_str(), document))
                    .transpose()?,
                html: (keep.html && is_whole).then(|| compress(&document.html)).transpose()?,
            });
        }
        Ok(Self {
            url: capture.url.as_str().to_owned(),
            targets,
            summary: capture.summary(),
            origin,
            depth,
            media_type: capture.media_type.clone(),
            error: capture.error().map(String::from),
            page,
        })
    }

    /// Which of the bulky parts it has.
    pub fn parts(&self) -> Keep {
        let page = self.page.as_ref();
        Keep {
            text: page.is_some_and(|page| page.text.is_some()),
            html: page.is_some_and(|page| page.html.is_some()),
        }
    }
}

/// `targets` are the capture's, numbered.
pub fn add(db: Db<'_>, capture: &NewCapture, page: PageId, targets: &[PageId]) -> Result<()> {
    let Summary {
        time,
        source,
        outcome,
        status,
        is_partial,
        ..
    } = capture.summary;
    let read = capture.page.as_ref();
    let id = db.insert(
        "INSERT INTO captures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            page,
            time,
            source.name(),
            capture.origin.job(),
            capture.origin.step(),
            outcome.name(),
            status,
            targets.first().filter(|_| outcome == Outcome::Redirect),
            is_partial,
            read.is_some_and(|read| read.rendered),
            read.map_or(0, |_| targets.len() as i64),
            read.is_some_and(|read| read.text.is_some()),
            read.is_some_and(|read| read.html.is_some()),
            capture.depth,
            capture.media_type,
            capture.error,
        ],
    )?;
    if id >= MAX_CAPTURES {
        return Err(Error::Argument(format!(
            "a corpus holds fewer than {MAX_CAPTURES} captures"
        )));
    }
    let Some(read) = read else { return Ok(()) };
    db.execute(
        "INSERT INTO links VALUES (?, ?, ?)",
        (id, bytes_of(targets), &read.places),
    )?;
    let (text, zones) = read.text.as_ref().map(|new| (&new.text, &new.zones)).unzip();
    db.execute(
        "INSERT INTO contents VALUES (?, ?, ?, ?, ?)",
        (id, &read.title, &read.anchors, text, zones),
    )?;
    if let Some(new) = &read.text {
        new.words.add(db, id as CaptureId, read.title.as_deref())?;
    }
    if let Some(html) = &read.html {
        db.execute("INSERT INTO bodies VALUES (?, ?)", (id, html))?;
    }
    Ok(())
}

/// What memory keeps of every capture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CaptureRow {
    pub id: CaptureId,
    pub page: PageId,
    pub origin: Origin,
    pub summary: Summary,
    pub redirect: Option<PageId>,
    pub rendered: bool,
    pub has_text: bool,
    pub has_html: bool,
}

pub fn last_id(db: Db<'_>) -> Result<CaptureId> {
    match db.value("SELECT coalesce(max(id), 0) FROM captures", [])? {
        Some(id @ 0..MAX_CAPTURES) => Ok(id as CaptureId),
        _ => Err(Error::damaged("a capture's id is out of range")),
    }
}

/// Whether any capture, hidden or not, is dated in a period.
pub fn any_in(db: Db<'_>, period: Period) -> Result<bool> {
    Ok(db
        .value::<i64>(
            "SELECT 1 FROM captures WHERE time BETWEEN ? AND ?",
            (period.first, period.last),
        )?
        .is_some())
}

/// The job and the time of each capture that a crawl of a web archive found, if it was made after this time.
pub fn archived_after(db: Db<'_>, time: i64, mut visit: impl FnMut(JobId, i64)) -> Result<()> {
    let query = "SELECT job, time FROM captures WHERE time > ? AND source = 'archive' AND job NOTNULL
        AND (status NOTNULL OR redirect NOTNULL)";
    db.each_row(query, [time], |row| {
        visit(row.get(0)?, row.get(1)?);
        Ok(())
    })
}

const ROWS: &str = "SELECT id, page, time, source, job, step, outcome, status, redirect, partial, rendered, link_count,
    has_text, has_html FROM captures";

pub fn each_after(db: Db<'_>, after: CaptureId, mut visit: impl FnMut(CaptureRow) -> Result<()>) -> Result<()> {
    db.each_row(&format!("{ROWS} WHERE id > ? ORDER BY id"), [after], |row| {
        visit(read_row(row)?)
    })
}

pub fn row(db: Db<'_>, id: CaptureId) -> Result<CaptureRow> {
    db.rows(&format!("{ROWS} WHERE id = ?"), [id], read_row)?
        .pop()
        .ok_or_else(missing)
}

fn read_row(row: &Row<'_>) -> Result<CaptureRow> {
    let summary = Summary {
        time: row.get(2)?,
        source: Source::from_name(text(row, 3)?).ok_or_else(|| Error::damaged("a capture's source is unknown"))?,
        outcome: Outcome::from_name(text(row, 6)?).ok_or_else(|| Error::damaged("a capture's outcome is unknown"))?,
        status: row.get(7)?,
        is_partial: row.get(9)?,
        has_links: row.get::<_, i64>(11)? > 0,
    };
    let origin = match row.get(4)? {
        Some(job) => Origin::Job(job),
        None => Origin::Step(row.get::<_, Option<u32>>(5)?.unwrap_or_default()),
    };
    Ok(CaptureRow {
        id: row.get(0)?,
        page: row.get(1)?,
        origin,
        summary,
        redirect: row.get(8)?,
        rendered: row.get(10)?,
        has_text: row.get(12)?,
        has_html: row.get(13)?,
    })
}

/// Visits the links of each page that was captured after this one.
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
            visit(row.get(0)?, &targets)
        },
    )
}

/// The pages that a capture links to, each once. All are below `page_count`.
pub fn targets(db: Db<'_>, id: CaptureId, page_count: usize) -> Result<Vec<PageId>> {
    let read = |row: &Row<'_>| Ok(numbers(blob(row, 0)?.unwrap_or_default()).collect::<Vec<_>>());
    let targets = db
        .rows("SELECT targets FROM links WHERE capture = ?", [id], read)?
        .pop()
        .unwrap_or_default();
    if targets.iter().max().is_some_and(|&last| last as usize >= page_count) {
        return Err(Error::damaged("a link leads to no page"));
    }
    Ok(targets)
}

/// Where each link stands, if the capture tells.
pub fn places(db: Db<'_>, id: CaptureId) -> Result<Vec<Place>> {
    let bytes: Option<Vec<u8>> = db.value("SELECT places FROM links WHERE capture = ?", [id])?.flatten();
    let place = |byte| if byte == 1 { Place::Navigation } else { Place::Content };
    Ok(bytes.unwrap_or_default().into_iter().map(place).collect())
}

/// The captures with links whose places are not known, by id.
pub fn with_unplaced_links(db: Db<'_>) -> Result<Vec<CaptureId>> {
    // Format 1 left them out, and its captures come first.
    let mut captures = Vec::new();
    let mut statement = db
        .connection
        .prepare_cached("SELECT capture, places ISNULL, length(targets) FROM links ORDER BY capture")?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()?
        && row.get(1)?
    {
        if row.get::<_, i64>(2)? > 0 {
            captures.push(row.get(0)?);
        }
    }
    captures.extend(db.values::<CaptureId>(
        "SELECT id FROM captures WHERE source = 'wat' AND link_count > 0 ORDER BY id",
        [],
    )?);
    Ok(captures)
}

/// Whether a capture has a new one's title, and its text and its markup where both have those.
pub fn has_contents_of(db: Db<'_>, id: CaptureId, new: &NewCapture) -> Result<bool> {
    let Some(page) = &new.page else { return Ok(true) };
    let agree = |stored: Option<&[u8]>, new: Option<&Vec<u8>>| match (stored, new) {
        // Another release may compress one text in another way.
        (Some(stored), Some(new)) if stored != new => Ok::<_, Error>(decompress(stored)? == decompress(new)?),
        _ => Ok(true),
    };
    // Older formats, which have no zones, found a page's text by other rules.
    let query = "SELECT title, iif(zones ISNULL, NULL, text), html FROM contents LEFT JOIN bodies USING (capture)
        WHERE capture = ?";
    let compare = |row: &Row<'_>| {
        Ok(row.get::<_, Option<String>>(0)? == page.title
            && agree(blob(row, 1)?, page.text.as_ref().map(|new| &new.text))?
            && agree(blob(row, 2)?, page.html.as_ref())?)
    };
    Ok(db.rows(query, [id], compare)?.pop().unwrap_or_default())
}

/// For each day on which archive files that stand have any capture, the time of the last. They rise.
pub fn days_in_files(db: Db<'_>) -> Result<Vec<i64>> {
    let query = "SELECT max(time) FROM captures
        WHERE source IN ('warc', 'wat') AND step IN (SELECT id FROM history WHERE undone_by ISNULL)
        GROUP BY time / 86400000 ORDER BY 1";
    db.values(query, [])
}

/// A line for each link.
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

fn compressed(db: Db<'_>, query: &str, id: CaptureId) -> Result<Option<String>> {
    Ok(db
        .rows(query, [id], |row| blob(row, 0)?.map(decompress).transpose())?
        .pop()
        .flatten())
}

/// What only the file has of a capture, apart from its links and its text.
#[derive(Debug, Default)]
pub struct Details {
    pub depth: Option<u32>,
    pub media_type: Option<String>,
    pub error: Option<String>,
    pub link_count: u32,
    pub title: Option<String>,
}

pub fn details(db: Db<'_>, id: CaptureId) -> Result<Details> {
    let query = "SELECT depth, media_type, error, link_count, title
        FROM captures LEFT JOIN contents ON capture = id WHERE id = ?";
    let read = |row: &Row<'_>| {
        let (depth, media_type, error, link_count, title) = row.try_into()?;
        Ok(Details {
            depth,
            media_type,
            error,
            link_count,
            title,
        })
    };
    db.rows(query, [id], read)?.pop().ok_or_else(missing)
}

fn missing() -> Error {
    Error::damaged("a capture is missing")
}
