//! The index of words.

use linkweave_pages::{Phrase, Zone, plain_words, word_endings};
use rayon::prelude::*;
use rusqlite::{Row, params};

use super::db::{Db, blob};
use super::error::SqlResult;
use super::occurrences::Occurrences;
use super::texts;
use crate::error::Result;
use crate::ids::CaptureId;
use crate::listings::is_listing;
use crate::text::{BlockMark, blocks};

/// Raise this with any change to `words.sql`, to plain words, to the marks of blocks or to what a listing is.
pub(super) const VERSION: u32 = 4;
/// The mark between two blocks, which keeps a phrase from running from one into the next. No plain word has this sign.
const BLOCK_END: &str = "¶ ";
/// How many texts are indexed at once, on all threads.
const BATCH: usize = 512;

/// A page's words, ready to be written to the index.
pub(super) struct NewWords {
    title: String,
    main: String,
    aside: String,
    endings: String,
    length: usize,
    is_listing: bool,
    blocks: Vec<u8>,
}

impl NewWords {
    pub fn new(url: &str, title: Option<&str>, text: &str, zones: &[Zone]) -> Self {
        let title = title.unwrap_or_default();
        let mut main = String::with_capacity(text.len());
        let mut aside = String::new();
        let mut endings = String::new();
        let mut length = 0;
        let mut marks = Vec::new();
        for (block, zone) in blocks(text, zones).filter(|(_, zone)| *zone != Zone::Navigation) {
            let words = plain_words(block);
            length += words.bytes().filter(|&byte| byte == b' ').count();
            endings += &word_endings(&words);
            let column = if zone == Zone::Main { &mut main } else { &mut aside };
            column.extend([&words, BLOCK_END]);
            marks.extend(BlockMark::new(block, zone, title).to_bytes());
        }
        Self {
            title: plain_words(title),
            main,
            aside,
            endings,
            length,
            is_listing: is_listing(url),
            blocks: marks,
        }
    }

    pub fn add(&self, db: Db<'_>, capture: CaptureId, title: Option<&str>) -> Result<()> {
        db.execute(
            "INSERT INTO index_words (rowid, title, main, aside, endings) VALUES (?, ?, ?, ?, ?)",
            params![capture, self.title, self.main, self.aside, self.endings],
        )?;
        db.execute(
            "INSERT INTO index_texts VALUES (?, ?, ?, ?, ?)",
            (capture, title, self.length as i64, self.is_listing, &self.blocks),
        )?;
        Ok(())
    }
}

/// Makes the index again, unless it is of the present version.
pub fn bring_up_to_date(db: Db<'_>) -> Result<()> {
    let exists = db.exists("SELECT 1 FROM sqlite_schema WHERE name = 'index_words_version'", [])?;
    if exists && db.value("SELECT version FROM index_words_version", [])? == Some(VERSION) {
        return Ok(());
    }

    db.execute_batch(include_str!("words.sql"))?;
    db.execute("INSERT INTO index_words_version VALUES (?)", [VERSION])?;

    let query =
        "SELECT captures.id, url FROM captures JOIN pages ON pages.id = page WHERE has_text ORDER BY captures.id";
    let captures: Vec<(CaptureId, String)> = db.rows(query, [], |row| Ok(row.try_into()?))?;
    db.progress
        .begin("indexing the text", "pages", Some(captures.len() as u64))?;
    for batch in captures.chunks(BATCH) {
        index_batch(db, batch)?;
        db.progress.advance(batch.len() as u64)?;
    }
    Ok(())
}

/// Indexes some captures, each given with its URL. Their words are found on all threads.
fn index_batch(db: Db<'_>, captures: &[(CaptureId, String)]) -> Result<()> {
    let mut packed = Vec::with_capacity(captures.len());
    for (capture, _) in captures {
        packed.push(texts::packed(db, *capture)?);
    }

    let words: Result<Vec<_>> = captures
        .par_iter()
        .zip(&packed)
        .map(|((_, url), packed)| {
            let page = packed.unpack()?;
            Ok(NewWords::new(url, page.title.as_deref(), &page.text, &page.zones))
        })
        .collect();

    for (position, words) in words?.iter().enumerate() {
        let (capture, _) = captures[position];
        words.add(db, capture, packed[position].title.as_deref())?;
    }
    Ok(())
}

/// Visits the captures that have a phrase, hidden or not, by id.
pub fn each_with(db: Db<'_>, phrase: &Phrase, mut visit: impl FnMut(CaptureId, Occurrences)) -> Result<()> {
    // Plain words have no sign that means anything to SQLite.
    let quoted = format!("\"{}\"{}", phrase.words(), if phrase.is_stem() { "*" } else { "" });
    db.each_row(
        "SELECT rowid, occurrences(index_words) FROM index_words(?)",
        [quoted],
        |row| {
            visit(row.get(0)?, Occurrences::unpack(row.get(1)?));
            Ok(())
        },
    )
}

/// The captures in which a plain word is the ending of another.
pub fn with_ending(db: Db<'_>, word: &str) -> Result<Vec<CaptureId>> {
    db.values(
        "SELECT rowid FROM index_words WHERE endings MATCH ?",
        [format!("\"{word}\"")],
    )
}

/// What the index has of a text, apart from its words.
#[derive(Debug, Clone, Default)]
pub struct Entry {
    pub title: Option<String>,
    /// The number of words of content.
    pub length: u32,
    /// Whether its URL is that of a list of posts.
    pub is_listing: bool,
    pub blocks: Vec<BlockMark>,
}

/// The entries of some captures, which must be sorted by id. A capture with no text has an empty entry.
pub fn entries(db: Db<'_>, captures: &[CaptureId]) -> Result<Vec<Entry>> {
    /// Stepping over this many rows takes as long as finding one.
    const SHORT_GAP: CaptureId = 16;
    let mut entries = Vec::with_capacity(captures.len());
    for run in captures.chunk_by(|earlier, later| later - earlier <= SHORT_GAP) {
        let query = "SELECT capture, title, length, listing, blocks FROM index_texts WHERE capture BETWEEN ? AND ?";
        db.each_row(query, (run[0], run[run.len() - 1]), |row| {
            let capture: CaptureId = row.get(0)?;
            while captures[entries.len()] < capture {
                entries.push(Entry::default());
            }
            if captures[entries.len()] == capture {
                entries.push(read_entry(row)?);
            }
            Ok(())
        })?;
    }
    entries.resize(captures.len(), Entry::default());
    Ok(entries)
}

fn read_entry(row: &Row<'_>) -> SqlResult<Entry> {
    let marks = blob(row, 4)?.unwrap_or_default().as_chunks().0;
    let blocks = marks.iter().map(|&bytes| BlockMark::from_bytes(bytes)).collect();
    Ok(Entry {
        title: row.get(1)?,
        length: row.get(2)?,
        is_listing: row.get(3)?,
        blocks,
    })
}
