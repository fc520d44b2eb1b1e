//! The second step: from HTML to text.

use std::path::Path;

use super::corrections::{Edits, TextFile};
use super::folder::{Folder, HTMLS};
use super::note::Note;
use super::runs::Site;
use super::summary::{ExtractSummary, Step};
use super::text::TextKind;
use crate::table::Table;
use crate::table::build::{numbers, texts, times};
use crate::{Job, Result};

/// A row of [`extract`].
struct Row<'a> {
    site: &'a Site,
    page_id: u64,
    note: Note,
    text: String,
}

/// Writes each site's text, by block. Text that was typed or corrected by hand stays.
///
/// It gives a row for each page: `area`, `site`, `page_id`, `url`, `fetched_at` and `text`.
///
/// # Errors
///
/// Fails if `datadir` has no scrape, if one of its files cannot be read or written, or if the job is cancelled.
pub fn extract(datadir: &Path, kind: TextKind, job: &Job) -> Result<Step<ExtractSummary>> {
    let folder = Folder::open(datadir, &[HTMLS], "scrape")?;
    folder.remove_abandoned();
    let sites = folder.sites()?;
    let mut steps = folder.steps()?;

    job.progress().begin("extracting", "pages", None)?;
    let mut rows = Vec::new();
    let mut edits = Edits::default();
    for site in &sites {
        let file = TextFile::read(&folder, site)?;
        let mut pages = file.site_pages()?;
        pages.retain(|page| page.is_kept);
        let texts = file.rewrite(&pages, kind, &mut edits, job)?;
        for (page, text) in pages.into_iter().zip(texts) {
            rows.push(Row {
                site,
                page_id: page.id,
                note: page.note,
                text: text.text.concat(),
            });
        }
    }
    edits.report("extract", job);
    steps.main = kind == TextKind::Main;
    folder.save_steps(&steps)?;

    let summary = ExtractSummary {
        pages: rows.len() as u64,
        files: sites.len() as u64,
        without_text: rows.iter().filter(|row| row.text.is_empty()).count() as u64,
    };
    Ok(Step {
        table: table(&rows)?,
        summary,
    })
}

fn table(rows: &[Row<'_>]) -> Result<Table> {
    Table::from_columns([
        ("area", texts(rows.iter().map(|row| Some(&row.site.area)))),
        ("site", texts(rows.iter().map(|row| Some(&row.site.name)))),
        ("page_id", numbers(rows.iter().map(|row| Some(row.page_id)))),
        ("url", texts(rows.iter().map(|row| Some(&row.note.url)))),
        ("fetched_at", times(rows.iter().map(|row| row.note.fetched_at))),
        ("text", texts(rows.iter().map(|row| Some(row.text.trim_end())))),
    ])
}
