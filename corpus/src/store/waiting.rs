//! The answers from archive files that cannot be judged until the last record is read.
//!
//! A large crawl has millions, so they wait in a temporary table, which is not part of the corpus's file.

use linkweave_pages::{Capture, Content, Document, Failure, Outcome, Source, Url, milliseconds};
use rusqlite::{Row, params};

use super::db::{Db, text};
use super::error::SqlResult;
use crate::error::{Error, Result};
use crate::time::system_time;

/// The condition on which a waiting answer is added.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    /// It is always added.
    None,
    /// A link must lead to it, or it must seem to be for a page of a site.
    LinkedOrOnSite,
    /// A link must lead to it.
    Linked,
}

/// The table has each condition's position here, so the list must be in the order of the variants.
const CONDITIONS: [Condition; 3] = [Condition::None, Condition::LinkedOrOnSite, Condition::Linked];

pub struct Waiting {
    pub capture: Capture,
    pub condition: Condition,
    /// The number of its crawl, if our own crawler wrote it.
    pub crawl: Option<u32>,
}

/// Creates the table. If the transaction fails, the table goes with it.
pub fn begin(db: Db<'_>) -> Result<()> {
    // `detail` is a page's markup, a redirect's target or a failure's message.
    db.execute_batch(
        "CREATE TEMP TABLE waiting (
            id INTEGER PRIMARY KEY, url, time, source, status, media_type, partial, outcome, detail, condition, crawl,
            taken
        );
        CREATE INDEX temp.waiting_by_url ON waiting (url, taken, time);",
    )
}

pub fn end(db: Db<'_>) -> Result<()> {
    db.execute_batch("DROP TABLE temp.waiting")
}

/// Whether a capture would come back from the table unchanged. Only a page's markup is kept there, so links that depend
/// on the encoding or the headers would differ.
pub fn can_wait(capture: &Capture) -> bool {
    capture
        .document()
        .is_none_or(|document| Document::from_html(document.html.clone(), &capture.url).links == document.links)
}

pub fn add(
    db: Db<'_>,
    Waiting {
        capture,
        condition,
        crawl,
    }: &Waiting,
) -> Result<()> {
    let detail = match &capture.content {
        Content::Page(document) => document.html.as_str(),
        Content::File => "",
        Content::Redirect(target) => target.as_str(),
        Content::Failure(failure) => failure.message.as_str(),
    };
    db.execute(
        "INSERT INTO temp.waiting VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
        params![
            capture.url.as_str(),
            milliseconds(capture.time),
            capture.source.name(),
            capture.status,
            capture.media_type,
            capture.is_partial,
            capture.outcome().name(),
            detail,
            *condition as u8,
            crawl,
        ],
    )
}

const ROWS: &str =
    "SELECT url, time, source, status, media_type, partial, outcome, detail, condition, crawl, id FROM temp.waiting";

/// The first answer after this one that still waits, with its number. Numbers begin at 1.
pub fn next_after(db: Db<'_>, number: i64) -> Result<Option<(i64, Waiting)>> {
    let query = format!("{ROWS} WHERE id > ? AND NOT taken ORDER BY id LIMIT 1");
    db.row(&query, [number], |row| Ok((row.get(10)?, read(row)?)))
}

/// Takes the answers that wait for a URL, up to a time, oldest first.
pub fn take(db: Db<'_>, url: &str, until: i64) -> Result<Vec<Waiting>> {
    let chosen = "url = ? AND taken = 0 AND time <= ?";
    let answers = db.rows(&format!("{ROWS} WHERE {chosen} ORDER BY time, id"), (url, until), read)?;
    if !answers.is_empty() {
        db.execute(
            &format!("UPDATE temp.waiting SET taken = 1 WHERE {chosen}"),
            (url, until),
        )?;
    }
    Ok(answers)
}

/// The last answer for a URL. One that still waits comes before one that has been taken.
pub fn last_of(db: Db<'_>, url: &str) -> Result<Option<Waiting>> {
    db.row(
        &format!("{ROWS} WHERE url = ? ORDER BY taken, id DESC LIMIT 1"),
        [url],
        read,
    )
}

fn read(row: &Row<'_>) -> SqlResult<Waiting> {
    let lost = || Error::damaged("a temporary table cannot be read");
    let url = Url::parse(text(row, 0)?).map_err(|_| lost())?;
    let detail = text(row, 7)?;
    let content = match Outcome::from_name(text(row, 6)?).ok_or_else(lost)? {
        Outcome::Page => Content::Page(Box::new(Document::from_html(detail.to_owned(), &url))),
        Outcome::File => Content::File,
        Outcome::Redirect => Content::Redirect(Url::parse(detail).map_err(|_| lost())?),
        other => Content::Failure(Failure::new(other, detail)),
    };
    let source = Source::from_name(text(row, 2)?).ok_or_else(lost)?;
    let mut capture = Capture::new(url, content)
        .at(system_time(row.get(1)?))
        .with_source(source);
    capture.status = row.get(3)?;
    capture.media_type = row.get(4)?;
    capture.is_partial = row.get(5)?;
    let condition = *CONDITIONS.get(usize::from(row.get::<_, u8>(8)?)).ok_or_else(lost)?;
    Ok(Waiting {
        capture,
        condition,
        crawl: row.get(9)?,
    })
}
