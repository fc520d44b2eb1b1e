//! What a scrape tells its caller: a table, a summary and warnings.

use std::fmt::Write;

use linkweave_pages::{MANY_WALLS, Outcome, asks_for_a_login};

use super::note::Note;
use super::records::Record;
use super::step::Step;
use crate::WarningKind;
use crate::job::{Cases, counted, grouped};
use crate::table::Table;
use crate::table::build::{flags, numbers, texts, times};
use crate::{Job, Result};

pub(super) fn report(records: &[Record], job: &Job) -> Result<Step> {
    let mut kept = Vec::new();
    let mut missed = Vec::new();
    for record in records {
        for (&id, note) in &record.pages {
            if id < record.kept {
                kept.push((record, id, note));
            } else {
                missed.push(note);
            }
        }
    }
    let mut failed = Cases::default();
    for (.., note) in &kept {
        if let Some(error) = &note.error {
            failed.add(|| format!("{} ({error})", note.url));
        }
    }
    failed.report(job, WarningKind::IncompleteCrawl, "the scrape", "page", "failed");
    warn_of_missed(&missed, job);

    let mut summary = format!(
        "{} kept, in {}",
        counted(kept.len() as u64, "page"),
        counted(records.len() as u64, "file")
    );
    if failed.count > 0 {
        let _ = write!(summary, "; {} of them failed", grouped(failed.count));
    }
    if !missed.is_empty() {
        let pages = counted(missed.len() as u64, "linked page");
        let _ = write!(
            summary,
            "; {pages} could not be fetched for now, which fill tries again"
        );
    }
    Ok(Step {
        table: table(&kept)?,
        summary,
    })
}

fn warn_of_missed(missed: &[&Note], job: &Job) {
    let is_walled = |note: &Note| note.is(Outcome::Wall) && !asks_for_a_login(&note.url);
    let has_many_walls = missed.iter().filter(|note| is_walled(note)).count() >= MANY_WALLS;
    let mut postponed = Cases::default();
    for note in missed
        .iter()
        .filter(|note| note.is_transient || (has_many_walls && is_walled(note)))
    {
        postponed.add(|| format!("{} ({})", note.url, note.outcome.name()));
    }
    postponed.report(
        job,
        WarningKind::IncompleteCrawl,
        "the scrape is incomplete",
        "linked page",
        "left for fill to try again",
    );
}

fn table(rows: &[(&Record, u64, &Note)]) -> Result<Table> {
    let notes = || rows.iter().map(|(.., note)| note);
    Table::from_columns([
        ("area", texts(rows.iter().map(|(record, ..)| Some(&record.area)))),
        ("site", texts(rows.iter().map(|(record, ..)| Some(&record.site)))),
        ("page_id", numbers(rows.iter().map(|&(_, id, _)| Some(id)))),
        ("url", texts(notes().map(|note| Some(&note.url)))),
        ("seed", flags(notes().map(|note| note.depth == 0))),
        ("depth", numbers(notes().map(|note| Some(note.depth)))),
        ("status", numbers(notes().map(|note| note.status))),
        ("outcome", texts(notes().map(|note| Some(note.outcome.name())))),
        ("error", texts(notes().map(|note| note.error.as_ref()))),
        ("fetched_at", times(notes().map(|note| note.fetched_at))),
    ])
}
