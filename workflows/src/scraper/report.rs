//! What a scrape tells its caller: a table, a summary and warnings.

use linkweave_pages::{MANY_WALLS, Outcome, asks_for_a_login};

use super::note::Note;
use super::records::Record;
use super::summary::{ScrapeSummary, Step};
use crate::table::Table;
use crate::table::build::{flags, numbers, texts, times};
use crate::warning::Cases;
use crate::{Case, Job, Result, WarningKind};

struct KeptPage<'a> {
    record: &'a Record,
    id: u64,
    note: &'a Note,
}

pub(super) fn report(records: &[Record], job: &Job) -> Result<Step<ScrapeSummary>> {
    let mut kept = Vec::new();
    let mut missed = Vec::new();
    for record in records {
        for (&id, note) in &record.pages {
            if id < record.kept {
                kept.push(KeptPage { record, id, note });
            } else {
                missed.push(note);
            }
        }
    }
    let mut failed = Cases::default();
    for KeptPage { note, .. } in &kept {
        if let Some(error) = &note.error {
            failed.add(|| Case::of(&note.url).because(error));
        }
    }
    failed.report_under(job, WarningKind::IncompleteCrawl, "the scrape", "page", "failed");
    warn_of_missed(&missed, job);

    let summary = ScrapeSummary {
        pages: kept.len() as u64,
        files: records.len() as u64,
        failed: failed.count,
        missed: missed.len() as u64,
    };
    Ok(Step {
        table: table(&kept)?,
        summary,
    })
}

fn warn_of_missed(missed: &[&Note], job: &Job) {
    let is_walled = |note: &Note| note.is(Outcome::Wall) && !asks_for_a_login(&note.url);
    let has_many_walls = missed.iter().filter(|note| is_walled(note)).count() >= MANY_WALLS;
    let mut postponed = Cases::default();
    for note in missed {
        if note.is_transient || (has_many_walls && is_walled(note)) {
            postponed.add(|| Case::of(&note.url).because(note.outcome.name()));
        }
    }
    postponed.report_under(
        job,
        WarningKind::IncompleteCrawl,
        "the scrape is incomplete",
        "linked page",
        "left for fill to try again",
    );
}

fn table(pages: &[KeptPage<'_>]) -> Result<Table> {
    let notes = || pages.iter().map(|page| page.note);
    Table::from_columns([
        ("area", texts(pages.iter().map(|page| Some(&page.record.area)))),
        ("site", texts(pages.iter().map(|page| Some(&page.record.site)))),
        ("page_id", numbers(pages.iter().map(|page| Some(page.id)))),
        ("url", texts(notes().map(|note| Some(&note.url)))),
        ("seed", flags(notes().map(|note| note.depth == 0))),
        ("depth", numbers(notes().map(|note| Some(note.depth)))),
        ("status", numbers(notes().map(|note| note.status))),
        ("outcome", texts(notes().map(|note| Some(note.outcome.name())))),
        ("error", texts(notes().map(|note| note.error.as_ref()))),
        ("fetched_at", times(notes().map(|note| note.fetched_at))),
    ])
}
