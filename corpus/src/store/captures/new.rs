//! Writes captures to the file.

use linkweave_pages::{Capture, Document, Outcome, Place, Source, Summary};
use rusqlite::params;

use super::{Keep, MAX_CAPTURES, Origin};
use crate::error::{Error, Result};
use crate::ids::{CaptureId, PageId};
use crate::store::compression::{compress, decompress};
use crate::store::db::{Db, blob, bytes_of};
use crate::store::texts::bytes_of_zones;
use crate::store::words::NewWords;

/// A capture that is ready to be written.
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

/// What a capture has if its page was read. The anchors, the text and the markup are compressed.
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

impl NewPage {
    fn new(capture: &Capture, document: &Document, keep: Keep) -> Result<Self> {
        let anchors: Vec<_> = document.links.iter().map(|link| link.text.as_str()).collect();
        let mut page = Self {
            title: document.title.clone(),
            rendered: document.rendered,
            places: None,
            anchors: compress(&anchors.join("\n"))?,
            text: None,
            html: None,
        };
        // A WAT file has only a page's title and links. Its reader has made up the markup around them.
        if capture.source == Source::Wat {
            return Ok(page);
        }

        let places = document
            .links
            .iter()
            .map(|link| u8::from(link.place == Place::Navigation));
        page.places = Some(places.collect());
        if keep.text {
            page.text = Some(NewText::new(capture.url.as_str(), document)?);
        }
        if keep.html {
            page.html = Some(compress(&document.html)?);
        }
        Ok(page)
    }

    fn add(&self, db: Db<'_>, id: CaptureId, targets: &[PageId]) -> Result<()> {
        db.execute(
            "INSERT INTO links VALUES (?, ?, ?)",
            (id, bytes_of(targets), &self.places),
        )?;

        let text = self.text.as_ref().map(|new| &new.text);
        let zones = self.text.as_ref().map(|new| &new.zones);
        db.execute(
            "INSERT INTO contents VALUES (?, ?, ?, ?, ?)",
            (id, &self.title, &self.anchors, text, zones),
        )?;
        if let Some(new) = &self.text {
            new.words.add(db, id, self.title.as_deref())?;
        }
        if let Some(html) = &self.html {
            db.execute("INSERT INTO bodies VALUES (?, ?)", (id, html))?;
        }
        Ok(())
    }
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
            page = Some(NewPage::new(capture, document, keep)?);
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

    /// Which of the large parts the capture has.
    pub fn parts(&self) -> Keep {
        let page = self.page.as_ref();
        Keep {
            text: page.is_some_and(|page| page.text.is_some()),
            html: page.is_some_and(|page| page.html.is_some()),
        }
    }
}

/// Writes a capture of a page. `targets` has the ids of the capture's own targets.
pub fn add(db: Db<'_>, capture: &NewCapture, page: PageId, targets: &[PageId]) -> Result<()> {
    let summary = capture.summary;
    let redirect = if summary.outcome == Outcome::Redirect {
        targets.first()
    } else {
        None
    };
    let link_count = if capture.page.is_some() { targets.len() } else { 0 };
    let parts = capture.parts();
    let id = db.insert(
        "INSERT INTO captures VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            page,
            summary.time,
            summary.source.name(),
            capture.origin.job(),
            capture.origin.step(),
            summary.outcome.name(),
            summary.status,
            redirect,
            summary.is_partial,
            capture.page.as_ref().is_some_and(|page| page.rendered),
            link_count as i64,
            parts.text,
            parts.html,
            capture.depth,
            capture.media_type,
            capture.error,
        ],
    )?;
    if id >= MAX_CAPTURES {
        return Err(Error::TooManyCaptures {
            limit: MAX_CAPTURES as u64,
        });
    }

    match &capture.page {
        Some(page) => page.add(db, id as CaptureId, targets),
        None => Ok(()),
    }
}

/// Whether a stored capture has the same title as a new one. The text and the markup are compared too, if both
/// captures have them.
pub fn has_contents_of(db: Db<'_>, id: CaptureId, new: &NewCapture) -> Result<bool> {
    let Some(page) = &new.page else { return Ok(true) };

    // Older formats have no zones, and found a page's text by other rules. Their text is not compared.
    let query = "SELECT title, iif(zones ISNULL, NULL, text), html FROM contents LEFT JOIN bodies USING (capture)
        WHERE capture = ?";
    let is_same = db.row(query, [id], |row| {
        Ok(row.get::<_, Option<String>>(0)? == page.title
            && texts_agree(blob(row, 1)?, page.text.as_ref().map(|new| new.text.as_slice()))?
            && texts_agree(blob(row, 2)?, page.html.as_deref())?)
    })?;
    Ok(is_same.unwrap_or(false))
}

/// Whether two compressed texts are the same, or one is missing.
fn texts_agree(stored: Option<&[u8]>, new: Option<&[u8]>) -> Result<bool> {
    match (stored, new) {
        // Another release may compress the same text in another way.
        (Some(stored), Some(new)) if stored != new => Ok(decompress(stored)? == decompress(new)?),
        _ => Ok(true),
    }
}
