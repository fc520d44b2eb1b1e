//! Which pages failed, or have no passage.

use std::path::Path;

use hashbrown::HashMap;
use linkweave_pages::{Outcome, Terms, Url, names_a_file};

use super::folder::{self, Folder, FoundFile, HTMLS, PASSAGES, Passage, PassagePage, SiteFile};
use super::note::NoteOutcome;
use super::records::Steps;

use super::runs::{Page, Site};
use super::text::TextPage;
use crate::table::Table;
use crate::table::build::{numbers, texts};
use crate::{Job, Result};

const NO_PASSAGE: &str = "it has no passage";

/// A row of [`survey`].
struct Row {
    site: String,
    area: String,
    page_id: Option<u64>,
    source: String,
    reason: Option<String>,
    passages: Vec<Passage>,
}

/// A row for every page: `site`, `area`, `page_id`, `source`, the `reason` why it is empty if it is, and its `passages`
/// as JSON.
///
/// Linked pages that could not be fetched are among them, if a later try might succeed.
///
/// # Errors
///
/// Fails if `datadir` is not a scraper's folder, if one of its files cannot be read, or if the job is cancelled.
pub fn survey(datadir: &Path, job: &Job) -> Result<Table> {
    let folder = Folder::open(datadir, &[HTMLS, PASSAGES], "scrape")?;
    let sites = folder.sites()?;
    let steps = folder.steps()?;

    let mut rows = Vec::new();
    for site in &sites {
        job.progress().check()?;
        rows.extend(rows_of_site(&folder, site, &steps)?);
    }
    // A folder may have been shared without its HTML.
    for file in folder.files_with_sites(PASSAGES, &sites)? {
        if file.site.is_none() {
            rows.extend(rows_of_file(&file)?);
        }
    }

    Table::from_columns([
        ("site", texts(rows.iter().map(|row| Some(&row.site)))),
        ("area", texts(rows.iter().map(|row| Some(&row.area)))),
        ("page_id", numbers(rows.iter().map(|row| row.page_id))),
        ("source", texts(rows.iter().map(|row| Some(&row.source)))),
        ("reason", texts(rows.iter().map(|row| row.reason.as_ref()))),
        (
            "passages",
            texts(rows.iter().map(|row| serde_json::to_string(&row.passages).ok())),
        ),
    ])
}

fn rows_of_site(folder: &Folder, site: &Site, steps: &Steps) -> Result<Vec<Row>> {
    let pages = site.pages()?;
    let terms = steps.terms_for(&site.area, site.scraped())?;
    let passages = passages_of(folder, site, &pages, terms.as_ref(), steps)?;
    let mut rows = Vec::new();
    for (page, passages) in pages.iter().zip(passages) {
        rows.push(Row {
            site: site.name.clone(),
            area: site.area.clone(),
            page_id: Some(page.id),
            source: page.note.url.clone(),
            reason: why_empty(page, passages.as_deref()),
            passages: passages.unwrap_or_default(),
        });
    }
    Ok(rows)
}

/// The rows of a file of passages whose HTML is not in the folder.
fn rows_of_file(file: &FoundFile<'_>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for page in folder::read::<SiteFile<PassagePage>>(&file.path)?.pages {
        let passages = with_terms(page.passages);
        rows.push(Row {
            site: file.site_name.trim_end_matches(".json").to_owned(),
            area: file.area.clone(),
            page_id: page.page_id.number(),
            source: page.source,
            reason: passages.is_empty().then(|| NO_PASSAGE.to_owned()),
            passages,
        });
    }
    Ok(rows)
}

/// For each page, its passages in `passages/`, or else those that the terms give. It is `None` if neither is known.
pub(super) fn passages_of(
    folder: &Folder,
    site: &Site,
    pages: &[Page],
    terms: Option<&Terms>,
    steps: &Steps,
) -> Result<Vec<Option<Vec<Passage>>>> {
    let stored: Vec<PassagePage> = folder.read_pages(PASSAGES, &site.area, &site.name)?;
    let stored: HashMap<_, _> = stored
        .into_iter()
        .map(|page| (page.source, with_terms(page.passages)))
        .collect();

    let mut all = Vec::new();
    for page in pages {
        let mut passages = stored.get(&page.note.url).cloned();
        if passages.is_none()
            && let Some(terms) = terms
        {
            let text = TextPage::of(page, steps.text_kind());
            passages = Some(PassagePage::of(&text, terms, steps.context).passages);
        }
        all.push(passages);
    }
    Ok(all)
}

/// Why a page counts as empty, if it does. `passages` is `None` if they are not known.
pub(super) fn why_empty(page: &Page, passages: Option<&[Passage]>) -> Option<String> {
    let error = &page.note.error;
    if page.note.is_partial && error.is_some() {
        return error.clone();
    }
    if passages.is_some_and(|passages| !passages.is_empty()) {
        return None;
    }

    if error.is_some() && (page.html.is_empty() || page.note.is(Outcome::NotRendered)) {
        error.clone()
    } else if is_file(page) {
        Some("it is a PDF or another file, not a web page".into())
    } else if page.html.is_empty() {
        Some("it could not be fetched".into())
    } else if passages.is_some() {
        Some(NO_PASSAGE.into())
    } else {
        None
    }
}

/// Whether it is a PDF or another file, which no fetch will make a page of.
pub(super) fn is_file(page: &Page) -> bool {
    let has_file_name =
        || page.note.outcome == NoteOutcome::Failed && Url::parse(&page.note.url).is_ok_and(|url| names_a_file(&url));
    page.note.is(Outcome::File) || has_file_name()
}

/// Drops the passages that have no term. The original scraper writes one, to say that a page has no hit.
fn with_terms(mut passages: Vec<Passage>) -> Vec<Passage> {
    passages.retain(|passage| !passage.terms.is_empty());
    passages
}
