//! The second step: from HTML to text.

use std::path::Path;

use super::corrections::{Edits, FiledText};
use super::folder::{Folder, HTMLS};
use super::records::Steps;
use super::step::Step;
use crate::job::{counted, grouped};
use crate::table::Table;
use crate::table::build::{numbers, texts, times};
use crate::{Job, Result};

/// Writes each site's visible text, by block; with `main`, less menus and footers. It gives a row for each page:
/// `area`, `site`, `page_id`, `url`, `fetched_at`, `text`. Text that was typed or corrected by hand stays.
pub fn extract(datadir: &Path, main: bool, job: &Job) -> Result<Step> {
    let folder = Folder::open(datadir, &[HTMLS], "scrape")?;
    folder.remove_abandoned();
    let (sites, steps) = (folder.sites()?, folder.steps()?);
    job.progress().begin("extracting", "pages", None)?;
    let mut rows = Vec::new();
    let mut by_hand = Edits::default();
    for site in &sites {
        let filed = FiledText::read(&folder, site)?;
        let mut pages = filed.site_pages()?;
        pages.retain(|page| page.is_kept);
        let texts = filed.rewrite(&pages, main, &mut by_hand, job)?;
        rows.extend(
            pages
                .into_iter()
                .zip(texts)
                .map(|(page, text)| (site, page.id, page.note, text.text.concat())),
        );
    }
    by_hand.report("extract", job);
    folder.save_steps(&Steps { main, ..steps })?;
    let table = Table::from_columns([
        ("area", texts(rows.iter().map(|row| Some(&row.0.area)))),
        ("site", texts(rows.iter().map(|row| Some(&row.0.name)))),
        ("page_id", numbers(rows.iter().map(|row| Some(row.1)))),
        ("url", texts(rows.iter().map(|row| Some(&row.2.url)))),
        ("fetched_at", times(rows.iter().map(|row| row.2.fetched_at))),
        ("text", texts(rows.iter().map(|row| Some(row.3.trim_end())))),
    ])?;
    let mut summary = format!(
        "the text of {}, in {}",
        counted(rows.len() as u64, "page"),
        counted(sites.len() as u64, "file")
    );
    let empty = rows.iter().filter(|row| row.3.is_empty()).count() as u64;
    summary.extend((empty > 0).then(|| format!("; {} with none", grouped(empty))));
    Ok(Step { table, summary })
}
